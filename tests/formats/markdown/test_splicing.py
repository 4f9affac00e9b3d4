"""Whatever a model answers stays prose."""

import pytest

from dragoman.formats.model import Rejected, Unspliceable
from tests.support.markdown import parse, translate


@pytest.mark.parametrize(
    ("reply", "written"),
    [
        ("# a", "\\# a"),
        ("- a", "\\- a"),
        ("1. a", "1\\. a"),
        ("> a", "\\> a"),
        ("---", "\\---"),
        (": a", "&#58; a"),
        ("::: tip", "&#58;:: tip"),
        ("!!! note", "\\!!! note"),
        ("*a* __b__ `c`", "\\*a\\* \\_\\_b\\_\\_ \\`c\\`"),
        ("~~a~~", "&#126;&#126;a&#126;&#126;"),
        ("[a](b) [^c]", "\\[a](b) \\[^c]"),
        ("<b> &copy;", "&lt;b> &amp;copy;"),
        ("<3 <= 4", "&lt;3 &lt;= 4"),
        ("{{ a }} {% b %}", "&#123;&#123; a }} &#123;% b %}"),
        ("a {#b}", "a &#123;#b}"),
        ("$a$", "&#36;a&#36;"),
        ("a :b: ++c++", "a &#58;b: \\++c++"),
        ("http://a.test", "http&#58;//a.test"),
        ("a\\*", "a\\\\\\*"),
        ("import a from 'b'", "&#105;mport a from 'b'"),
        ("  a\n\n    b\0  ", "a b"),
    ],
)
def test_what_looks_like_markup_is_escaped(reply, written):
    assert translate("Text\n", reply) == f"{written}\n"
    assert parse(written).units[0].text == " ".join(reply.replace("\0", "").split())


@pytest.mark.parametrize(
    "reply", ["a * b < c > d & e", "snake_case", "5$ (ca. ~3), C++ & C#!", "„a“ \"b\" 'c' 10:30", "-5"]
)
def test_nothing_else_is_escaped(reply):
    assert translate("Text", reply) == reply


@pytest.mark.parametrize(
    ("source", "reply", "written"),
    [
        ("# Text", "a #", "# a \\#"),
        ("# Text", "1. a", "# 1. a"),
        ("> Text\n> ---", "- a", "> \\- a\n> ---"),
        ("| Text |\n|-|", "a | b", "| a \\| b |\n|-|"),
        ("- Text", "[x] a", "- \\[x] a"),
        ("One  \ntwo", "a<g1/> - b", "a  \n\\- b"),
        ("[Text](b)", "<g1>a] [c</g1>", "[a\\] \\[c](b)"),
        ("[Text](b)", "<g1>^ [a]: c</g1>", "[&#94; \\[a&#93;: c](b)"),
        ("Text [b](c)", "a!<g1>b</g1>", "a\\![b](c)"),
        ("Text[^1]\n\n[^1]: 1", "a<g1/>(b)", "a[^1]&#40;b)\n\n[^1]: 1"),
        ("Text [sic] H~2~O", "a [sic] H~2~O", "a [sic] H~2~O"),
        ("A&nbsp;b \\$1", "c\xa0d 1 $", "c&nbsp;d 1 \\$"),
        ("A &lt;g1&gt;", "<g1/> b", "&lt;g1&gt; b"),
        ("<p>Text</p>", "<b> *a* & c", "<p>&lt;b> &#42;a&#42; & c</p>"),
        ('<img alt="Text">', "$a$", '<img alt="&#36;a&#36;">'),
        ("A | 1\n-|-\n2 | 3", "1. a", "1\\. a | 1\n-|-\n2 | 3"),
        ("{% if a %}Text{% endif %}", "<g1>- a</g1>", "{% if a %}\\- a{% endif %}"),
        ("> [!TIP] Text", "# a*", "> [!TIP] &#35; a&#42;"),
        ("One  \n{.a} two", "Eins<g1/><g2/> zwei", "Eins  \n{.a} zwei"),
        ("Use <div> here", "<g1/> hier nutzen", "hier<div> nutzen"),
        ("One  \ntwo <!-- c -->", "a<g1/><g2/> b", "a  \nb<!-- c -->"),
        ("[A][a] or [b][b]", "<g1>c</g1><g2>d</g2>", "[c][a] [d][b]"),
        ("See https://a.test now", "<g1/>: a", "https://a.test : a"),
        ("[A](a) b", "\\<g1>^a\\</g1>", "&#92;[&#94;a&#92;](a)"),
        ('<A title={"Text"} />', 'C:\\u "a"', '<A title={"C:\\\\u \\"a\\""} />'),
        ("<A title={`Text`} />", "`${a}`", "<A title={`\\`$\\{a}\\``} />"),
        ('<img alt="Text">', "\"a\" 'b' <c> [d]", "<img alt=\"&quot;a&quot; 'b' &lt;c> [d]\">"),
        ("<img alt='Text'>", "l'a", "<img alt='l&#39;a'>"),
        ('> <img alt="Long\n> text">', "sehr langer text", '> <img alt="sehr langer\n> text">'),
        ('<img alt="Long\ntext">', "長文", '<img alt="長文\n">'),
        ("<img alt=Text>", 'a "b"', '<img alt="a &quot;b&quot;">'),
        ('{{< x title="Text" >}}', '"a" >}} \\', '{{< x title="\\"a\\" >} }" >}}'),
        ('!!! note "Text"', 'a "b"', '!!! note "a &quot;b&quot;"'),
        (":::note[Text]", "a] b", ":::note[a&#93; b]"),
        ("Text <!-- c -->", "<g1/> a", "a<!-- c -->"),
    ],
)
def test_escapes_suit_their_place(source, reply, written):
    assert translate(source, reply) == written


@pytest.mark.parametrize(
    ("reply", "written"), [("{a} < b", "\\{a\\} &lt; b"), ("import tax", "&#105;mport tax"), ("<A />", "&lt;A />")]
)
def test_mdx_gets_no_expression_tag_or_import(reply, written):
    assert translate("Text", reply, mdx=True) == written


@pytest.mark.parametrize(
    ("source", "reply", "written"),
    [
        ("A **b** c", "これは<g1>太字</g1>です", "これは**太字**です"),
        ("A _b_ c", "これは<g1>斜体</g1>です", "これは*斜体*です"),
        ("A **b** c", "これは<g1>「語」</g1>です", "これ&#x306F;**「語」**&#x3067;す"),
        ("A **`b`** c", "。<g1><g2/></g1>です", "。**`b`**&#x3067;す"),
        ("A *b* c", "a<g1> b </g1>c", "a *b* c"),
        ("*A* *b*", "<g1>a</g1><g2>b</g2>", "*a*_b_"),
        ("**A *b***", "<g1><g2>b</g2></g1>", "__*b*__"),
        ("~~A~~ ~~b~~", "<g1>a</g1><g2>b</g2>", "~~a~~ ~~b~~"),
        ("See https://a.test.", "詳細は<g1/>を参照。", "詳細は https://a.test を参照。"),
        ("See https://a.test.", "Siehe (<g1/>).", "Siehe (https://a.test)."),
        ("See **https://a.test** b", "<g1><g2/></g1>。", "**https://a.test** 。"),
        ("`a` or `b`", "<g1/><g2/>か", "`a` `b`か"),
    ],
)
def test_markup_still_parses_without_spaces_around_it(source, reply, written):
    assert translate(source, reply) == written


@pytest.mark.parametrize(
    ("source", "reply", "written"),
    [
        ("[Guide]", "<g1>Anleitung</g1>", "[Anleitung][Guide]"),
        ("![Guide][]", "<g1>Anleitung</g1>", "![Anleitung][Guide]"),
        ("> [Long\n> guide]", "<g1>Anleitung</g1>", "> [Anleitung][Long guide]"),
        ("See [Guide]", "Siehe <g1>Guide</g1>", "Siehe [Guide]"),
    ],
)
def test_a_shortcut_reference_keeps_its_label(source, reply, written):
    definitions = "\n\n[guide]: a\n[long guide]: b"
    assert translate(source + definitions, reply) == written + definitions


@pytest.mark.parametrize("include", ["{{#include ../links.md}}", '--8<-- "refs.txt"', "{% include urls.html %}"])
def test_a_shortcut_reference_keeps_a_label_that_an_included_file_defines(include):
    assert translate(f"See [guide].\n\n{include}") == f"SEE [GUIDE][guide].\n\n{include}"


@pytest.mark.parametrize(
    ("source", "reply", "reason"),
    [
        ("Text", " \n", "empty"),
        ("Run `a`", "<g1/>", "empty"),
        ("Run `a`", "Los", "lost <g1/>"),
        ("Run", "Los <g1/>", "does not have"),
        ("Run `a`", "Los <g1/><g1/>", "repeats"),
        ("*A* **b**", "<g1>a <g2>b</g1></g2>", "nested"),
        ("*A* b", "<g1>.</g1> a b", "words between"),
        ("[A](a) [b](b)", "<g1>a <g2>b</g2></g1>", "outside"),
        ("![A](a) `b`", "<g1>a <g2/></g1>", "outside"),
        ("A {% raw %}b {{ c }}{% endraw %}", "a <g1>b</g1> <g2/>", "inside"),
        ("A  \nb", "a b<g1/>", "line break"),
        ("A {.a} b", "a b <g1/>", "first nor the last"),
        ("A {% if a %}b{% else %}c{% endif %}", "a <g2/>c <g1>b</g1>", "order"),
    ],
)
def test_a_reply_is_rejected_with_the_reason(source, reply, reason):
    page = parse(source)
    with pytest.raises(Rejected, match=reason):
        page.accept(page.units[0], reply)


def test_a_link_that_was_the_whole_passage_stays_so():
    assert translate("- **[Start](a.md)**", "Der <g1><g2>Anfang</g2></g1>.") == "- **[Der Anfang.](a.md)**"


def test_an_unchanged_passage_keeps_its_bytes():
    page = parse("One\n  &amp; _two_\n\nThree\n")
    assert page.render({0: page.units[0].text, 1: "Drei"}).text == "One\n  &amp; _two_\n\nDrei\n"


def test_passages_in_reordered_tags_keep_their_indexes():
    page = parse('<img alt="cat"> and <img alt="dog">\n\nEnd')
    result = page.render({0: "<g2/> und <g1/>", 1: "Katze", 2: "Hund"})
    assert result.text == '<img alt="Hund"> und <img alt="Katze">\n\nEnd'
    assert [unit.text for unit in result.units] == ["<g1/> und <g2/>", "Katze", "Hund", "End"]


def test_a_translation_that_cannot_fit_is_named():
    page = parse("One\n\nTwo *a* three\n\nFour")
    with pytest.raises(Unspliceable) as caught:
        page.render({0: "Eins", 1: "Zwei <g1/> drei", 2: "Vier"})
    assert caught.value.index == 1
