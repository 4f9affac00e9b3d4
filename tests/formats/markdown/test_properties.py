import re
from collections import Counter
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from dragoman.formats.model import Rejected
from dragoman.formats.tags import TAG, check_tags
from tests.support.markdown import parse, shouted, translate

SECOND_OPINION = MarkdownIt("commonmark").enable(["table", "strikethrough"])

PUNCTUATION = r"""* ** _ __ ~~ ` ``` [ ] ( ) ]( ![ [^1] [ref] < > <b> </b> </div> <!-- --> # - + 1. --- === | \ & &amp;
    { } {{ }} {% %} {{< >}} {#a} $ $$ ::: !!! " ' : :smile: ++a++ == ^^ \( . 「 。"""
SYNTAX = [*PUNCTUATION.split(), "import", "word", "語", "é"]
FRAGMENTS = [
    *SYNTAX,
    *(" ", " ", "\t", "    ", "\n", "\n", "\n\n", "\r\n", "\r", "  \n", "\0", "\ufeff", "\xa0", "> ", "- ", "# ", ": "),
    *("\n[ref]: a\n", "\n[^1]: ", "\n|a|b|\n|-|-|\n", "](a)", "http://a.test", "a@b.test", "&lt;g1>", "<g1>"),
    *("<div>", '<A title="a b">', "</A>", '<img alt="a">', "<code>", "</code>", "<pre>", '<p translate="no">'),
    *("<!-- dragoman:off -->", "{% if a %}", "{% endif %}", '{{< a title="b" >}}', "{{< /a >}}", '{.a title="b"}'),
    *("::: tip ", ":::a[", '!!! a "', "[!NOTE]", "{++", "++}", 'import a from "b"\n', "<div markdown>"),
]
INLINE = ["word", "two words", "`code`", "*a*", "_a_", "**a `b` c**", "~~a~~", "[a *b*](c)", "![a](b)", "[ref]"]
INLINE += ["<b>a</b>", '<img alt="a">', "<https://a.test>", "&amp;", "{{ a }}"]
BLOCKS = ["{}", "# {}", "{}\n---", "- {}\n- b", "1. a\n   - {}", "> {}", "| {} | b |\n|-|-|", "<p>{}</p>"]

soups = st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join)
sentences = st.lists(st.sampled_from(INLINE), max_size=4).map(lambda parts: " ".join(["A", *parts]))
blocks = st.builds(str.format, st.sampled_from(BLOCKS), sentences)
pages = st.lists(blocks, min_size=1, max_size=3).map(lambda parts: "\n\n***\n\n".join([*parts, "[ref]: a"]))


def hostile(text, random):
    """The same tags, shuffled, among words that look like markup."""

    def noise():
        return "".join(random.choices([*SYNTAX, *" " * 15, "\n"], k=random.randint(0, 3)))

    def scrambled(parts):
        parts = [*parts, random.choice(["word", "語"])]
        random.shuffle(parts)
        return noise() + "".join(part + noise() for part in parts)

    levels = [[]]
    for tag in TAG.findall(text):
        if tag.endswith("/>"):
            levels[-1].append(tag)
        elif tag.startswith("</"):
            inner = scrambled(levels.pop())
            levels[-1].append(tag.replace("/", "") + inner + tag)
        else:
            levels.append([])
    return scrambled(levels[0])


def elements(text):
    return Counter(re.findall(r"<([a-z]\w*)", SECOND_OPINION.render(text)))


def unnumbered(text):
    return TAG.sub(lambda tag: re.sub(r"\d", "", tag[0]), text)


@settings(max_examples=max(400, settings.default.max_examples))
@given(soups, st.booleans())
def test_an_echo_returns_any_document_byte_for_byte(source, mdx):
    assert translate(source, lambda text: text, mdx=mdx, anchors=["word"]) == source


@settings(max_examples=max(600, settings.default.max_examples))
@given(soups, st.booleans())
def test_any_document_has_sound_passages(source, mdx):
    page = parse(source, mdx=mdx)
    assert all(one.end <= other.start for one, other in pairwise(u for u in page.units if u.parent is None))
    for unit in page.units:
        check_tags(unit.text, unit.text)
        assert sum(not tag.startswith("</") for tag in TAG.findall(unit.text)) == len(unit.tags)
        assert all(unit.start <= start < end <= unit.end for tag in unit.tags for start, end in tag.spans)
    assert page.relocated(lambda destination: destination).text == source


@settings(max_examples=max(400, settings.default.max_examples))
@given(soups, st.booleans())
def test_a_translation_has_its_sources_passages_or_is_refused(source, mdx):
    try:
        written = translate(source, shouted, mdx=mdx)
    except Rejected:
        return
    before, after = ([(u.role, u.parent) for u in parse(text, mdx=mdx).units] for text in (source, written))
    assert before == after


@settings(max_examples=max(400, settings.default.max_examples))
@given(pages, st.randoms(use_true_random=True))
def test_no_reply_changes_the_structure_or_loses_a_character(source, random):
    page = parse(source)
    replies = {
        i: page.accept(unit, hostile(unit.text, random)) for i, unit in enumerate(page.units) if unit.translatable
    }
    result = page.render(replies)
    assert elements(result.text) == elements(source)
    assert {i: unnumbered(result.units[i].text) for i in replies} == {i: unnumbered(r) for i, r in replies.items()}


@given(sentences, st.sampled_from(["\n", "\r\n", " \n  "]), st.sampled_from(["", "> "]))
def test_wrapping_changes_no_unit(sentence, newline, quote):
    wrapped = re.sub(" (?!alt)", newline + quote, sentence)
    one, other = (parse(f"{quote}{text}\n\n[ref]: a").units[0] for text in (sentence, wrapped))
    assert (one.text, [tag.identity for tag in one.tags]) == (other.text, [tag.identity for tag in other.tags])
