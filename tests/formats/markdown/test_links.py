import pytest

from dragoman.formats.model import Link
from tests.support.markdown import parse, shouted, translate


def german(text):
    return f"{text} de"


@pytest.mark.parametrize(
    ("heading", "anchor"),
    [
        ("What's *new* in `v1.2`?", "whats-new-in-v12"),
        ("What's *new* in `v1.2`?", "what-s-new-in-v1-2"),
        ("A & B", "a--b"),
        ("A & B", "a-b"),
        ("2. Step", "_2-step"),
        ("2. Step", "step"),
        ("Café", "café"),
        ("Café", "cafe"),
        ("Use [`run`](a)", "use-run"),
        (":rocket: Start", "rocket-start"),
        (":rocket: Start", "start"),
    ],
)
def test_a_heading_keeps_the_anchor_that_its_generator_made(heading, anchor):
    assert translate(f"# {heading}\n", german, anchors=[anchor]) == f'# {heading} de<a id="{anchor}"></a>\n'


@pytest.mark.parametrize(
    ("source", "anchor", "written"),
    [
        ("# A\n# B", "b", '# A de\n# B de<a id="b"></a>'),
        ("# A\n# A", "a-1", '# A de\n# A de<a id="a-1"></a>'),
        ("# A\n# A", "a_1", '# A de\n# A de<a id="a_1"></a>'),
        ("# É", "%C3%A9", '# É de<a id="é"></a>'),
        ("A\n===", "a", 'A de<a id="a"></a>\n==='),
        ("# A {.wide}", "a", '# A de<a id="a"></a> {.wide}'),
        ("<h2>A</h2>", "a", '<h2>A de<a id="a"></a></h2>'),
        ('<h2 id="a">A</h2>', "a", '<h2 id="a">A de</h2>'),
        ("+++\n+++\n<h2>A</h2>", "a", '+++\n+++\n<h2>A de<a id="a"></a></h2>'),
        ("# A {#a}", "a", "# A de {#a}"),
        ('# <a name="a"></a> A', "a", '# <a name="a"></a> A de'),
        ("+++\n+++\n# A", "a", "+++\n+++\n# A de {#a}"),
        ("+++\n+++\n## A ##", "a", "+++\n+++\n## A de {#a}"),
        ("# A\n{{< toc >}}", "a", "# A de {#a}\n{{< toc >}}"),
    ],
)
def test_where_an_anchor_is_pinned(source, anchor, written):
    assert translate(source, german, anchors=[anchor]) == written


@pytest.mark.parametrize("mdx", [False, True])
@pytest.mark.parametrize(("generator", "pin"), [(None, '<a id="a"></a>'), ("hugo", " {#a}"), ("docusaurus", " \\{#a}")])
def test_a_pin_suits_the_generator_and_is_no_part_of_the_heading(generator, pin, mdx):
    written = translate("# A", german, anchors=["a"], generator=generator, mdx=mdx)
    assert written == f"# A de{pin}"
    units = parse(written, mdx=mdx).units
    assert [(unit.text, unit.tags, written[unit.start : unit.end]) for unit in units] == [("A de", (), "A de")]


def test_an_anchor_that_the_translation_has_is_not_pinned():
    assert translate("# Start", shouted, anchors=["start"]) == "# START"


@pytest.mark.parametrize(
    "page",
    [
        "[a](@b.md#c 'title') ![a](<@b c.png>) [![a](@b)](@c)",
        "[a]\n\n[a]: @b.md\n> [c]:\n>   <@d e> 'title'",
        '<a href="@b"><img src=@c srcset="@d 1x, @e,f 2x"></a>',
        "<!-- dragoman:off -->\n[a](@b)",
        "<div>\n![a](@b.png)\n</div>",
        "```rust\n{{#include @a.rs:1:2}}\n```\n{{#include @b.md}}",
        "<!--@include: @./a.md{1,2}-->\n\n<<< @./b.js#region".replace("@include", "\0include"),
        "<script setup>\nimport A from '@./A.vue'\n</script>",
        "import a from '@./a'\nimport b from 'b'\n\n<img src={require('@./c.png').default} />",
        "---\nhero:\n  file: '@./a.png'\nslug: b\n---\n",
        "+++\nimage = '@./a.png'\n+++\n",
        "`[a](b)` [a]({{< ref 'b' >}})\n\n    <img src='b'>\n\n```\n[a](b)\n```",
    ],
)
def test_every_destination_is_relocated(page):
    """Each `@` stands before one."""
    source, moved = (page.replace("@", prefix).replace("\0", "@") for prefix in ("", "../"))
    assert parse(source).relocated(lambda destination: f"../{destination}").text == moved
    assert len(parse(source).links()) == page.count("@")


def test_links_are_decoded_and_have_lines():
    assert parse("a\r\n[b](c\\_d?e&amp;f)\r\n\r\n[g]: h").links() == [Link("c_d?e&f", 2), Link("h", 4)]


@pytest.mark.parametrize(
    ("source", "moved"),
    [
        ("[a](b)", "[a](my%20docs%20%281%29/b)"),
        ("[a](b c.md)", "[a](my%20docs%20%281%29/b)"),
        ('<img src="b">', '<img src="my%20docs%20%281%29/b">'),
        ("import a from './b'", "import a from './my docs (1)/b'"),
    ],
)
def test_a_new_destination_is_escaped(source, moved):
    assert parse(source).relocated(lambda _: "my docs (1)/b").text == moved
