import subprocess
import sys

import pytest

from dragoman.errors import Failure, FailureKind
from dragoman.formats.markdown.page import MarkdownPage
from tests.support.markdown import parse, sent, translate


def test_undecodable_input_fails_with_its_line():
    with pytest.raises(Failure, match="0xE9") as caught:
        MarkdownPage(b"One\n\ncaf\xe9", mdx=False, frontmatter="preserve")
    assert (caught.value.kind, caught.value.line) == (FailureKind.SOURCE_READ, 3)


@pytest.mark.parametrize(
    ("opener", "closer", "mdx"),
    [("> ", "", False), ("- ", "", False), ("*a ", " a*", False), ("<div>", "</div>", False), ("{", "}", True)],
)
def test_nesting_has_a_limit(opener, closer, mdx):
    assert sent(f"One\n\n{opener * 100}a{closer * 100}", mdx=mdx)[0] == "One"
    with pytest.raises(Failure, match="deeper than 100") as caught:
        parse(f"One\n\n{opener * 101}a{closer * 101}", mdx=mdx)
    assert caught.value.line == 3


@pytest.mark.parametrize("setting", ["preserve", "translate"])
def test_an_alias_bomb_is_refused(setting):
    levels = "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12))
    with pytest.raises(Failure, match="alias"):
        parse(f"---\na0: &a0 [x]\n{levels}---\n", frontmatter=setting)


@pytest.mark.parametrize("mdx", [False, True])
@pytest.mark.parametrize("opener", ["<", "{", "[", "<b ", "<!--", "{{", "{%", "$", "\\(", "<b>"])
def test_thousands_of_unclosed_delimiters_hide_no_prose(opener, mdx):
    assert translate(f"1 {opener * 3000}\n\none", lambda text: text.replace("one", "eins"), mdx=mdx).endswith("\neins")


@pytest.mark.parametrize("source", ["", "\n\n", "\ufeff", "---\n---\n"])
def test_a_page_may_be_empty(source):
    assert (parse(source).units, translate(source)) == ([], source)


def test_yaml_is_not_imported_for_front_matter_that_is_preserved():
    script = """import sys
from dragoman.formats.markdown.page import MarkdownPage
MarkdownPage(b"---\\ntitle: a\\n---\\n", mdx=False, frontmatter="preserve").links()
sys.exit("yaml" in sys.modules)"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
