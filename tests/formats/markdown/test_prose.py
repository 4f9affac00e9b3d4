"""What is prose. Each example is a page's translation into capitals; its source is the same in lower case."""

import pytest

from tests.support.markdown import parse, sent, translate

COMMONMARK = [
    "# ONE\n\nTWO\n===\n\n### THREE ###\n",
    "- ONE\n  1. TWO\n\n     THREE\n- [x] FOUR\n\n> FIVE\n>> SIX\n",
    "ONE `code` *TWO* __THREE__ ~~FOUR~~",
    "[ONE](path 'title') ![TWO](<a b.png>) [THREE][label]\n\n[label]: path \"title\"\n",
    "[ONE][defined elsewhere]",
    "ONE  \nTWO\\\nTHREE",
    "> ONE  \n> TWO",
    "    code\n\n```js title\ncode\n```\n~~~\n```\n~~~\nONE",
    "> ```\n> code\n\nONE\n\n```\nunclosed\n",
    "- ```\n  <!-- code\n  ```\n- ONE -->",
    "| ONE | `a|b` |\n|-|-|\n| TWO \\| THREE | 4 |\n",
    "1. ONE\n\n    ```sh\ncode\n    ```\n2. TWO",
    "ONE\\\\[^a] TWO[^b c]\n\n[^b c]: THREE",
    "ONE[^note][^unknown]\n\n[^note]: TWO\n\n    THREE\n",
    "> [!note]\n> ONE\n\n> [!tip] TWO\n> THREE\n",
    "SEE https://a.test/_b_/c?d=(e), www.a.test, <https://a.test> OR me@a.test.",
    "ONE :smile: TWO :+1:",
    "ONE&nbsp;TWO &amp; &#169; THREE",
    "- src/main.rs\n- docs/\n- IN/OUT",
    "[ONE](my page.md#two) ![TWO](a.png =10x20) [THREE](NO LINK)",
    "    <!-- code\n    <script>\n\nONE\n\n<!-- remark -->",
    "ONE [module.name][] AND [`code`][]",
    "ONE [label]\n\n{{#include part.md}}",
]
HTML = [
    '<div title="ONE" class="wide">\n  <p>TWO <b>THREE</b></p>\n  FOUR\n</div>\n',
    "<details><summary>ONE</summary>\n\nTWO\n\n</details>\n",
    "<details>\n<summary>ONE</summary>\n- TWO\n- THREE [FOUR](path) `code`\n</details>\n",
    'ONE <img alt=\'TWO\' src=a.png data-title="data"> <input placeholder="THREE">',
    '> <img\n>   alt="ONE"\n>   src="a.png">\n',
    "<p>[ONE][label] [label] [TWO]</p>\n\n[label]: path",
    '<a href="path">\nONE\n</a>\n',
    "ONE <code>code</code> <kbd>key</kbd> TWO",
    "<pre>\ncode\n\ncode\n</pre>\n<script>\nlet a = '<p>code</p>'\n\n</script>\n<style>a { b: c }</style>\n\nONE",
    "<!-- comment\n\ncomment -->\nONE <!-- comment --> TWO\n\n<!-- comment --> THREE",
    "<?php code ?>\n<!doctype html>\n\nONE",
    "USE <var> FOR ONE\n\nTWO",
    "<div class\nunfinished\n\nONE",
    '<div>\nONE [TWO](path "title") ![THREE](a.png)\n</div>',
    "<hr>\n> ONE\n> TWO",
    '<code title="ONE">code</code>',
    "<table>\n  <tr>\n    <td>ONE</td>\n\n    <td>TWO</td>\n  </tr>\n</table>",
    "<div>\n    ONE\n\n    TWO\n\n        code\n</div>",
    "<div>\n\n    <b>code</b>\n\n</div>",
    "<details>\n  ONE\n\n    code\n\n</details>",
    "<details>\n    <summary>ONE</summary>\n\n    code\n\n</details>",
    "<my-card>\n\n    ONE\n\n    - TWO\n\n</my-card>",
    "    <my-card>\n        code\n    </my-card>\n\nONE",
]
PROTECTED = [
    "ONE\n\n<!-- dragoman:off -->\n# one\n\n- two\n<!-- dragoman:on -->\n\nTWO",
    "ONE <!-- dragoman:off -->one *two*<!-- dragoman:on --> TWO",
    "ONE <!-- dragoman:off --> one\n\ntwo",
    "<!-- dragoman:off -->\n```\n<!-- dragoman:on -->\n```\none",
    "`<!-- dragoman:off -->` ONE\n\n```\n<!-- dragoman:off -->\n```\nTWO",
    'ONE <span translate="no" title="one">two <img alt="three"></span> TWO',
    '<div translate="no">\n<div>one</div>\n\n![two](a.png) <img alt="three">\n\n</div>\n\nONE',
    '<p class="big notranslate">one\n\nONE',
    '# one {.notranslate}\n\ntwo\n{: translate="no"}\n\n[three](path){translate="no"} ONE',
    "{/* dragoman:off */}\none\n\n{/* dragoman:on */}\n\nONE {/* remark */}",
]
CONTAINERS = [
    ":::tip[ONE **TWO**]{.wide}\nTHREE\n:::\n",
    ":::: details ONE `code` {open}\n::: warning\nTWO\n:::\n::::\nTHREE",
    "::: tip :bulb: ONE\nTWO\n:::",
    '::card{title="ONE" icon="pen"}\nTWO\n::',
    ":::{note} ONE\nTWO {ref}`target`\n:::\n\n(label)=\n# THREE",
    "::: package.module\n  options:\n    members: true\n\nONE",
    "[[toc]]\n\n<<< @/snippet.js{2}\n\nONE",
    '!!! note "ONE *TWO*"\n\n    THREE\n\n        code\n\n    ???+ tip inline end\n        FOUR\n',
    '=== "ONE"\n\n    TWO\n\n===  "THREE"\n\n\tFOUR\n',
    '!!! note ""\n    ONE',
    "/// tip | ONE\n    open: true\n\nTWO\n///\n",
    "ONE\n:   TWO\n\n    THREE\n",
    ":   <!-- version --> ONE [TWO](path)",
    '<div class="grid" markdown>\n- ONE\n\n=== "TWO"\n\n    THREE\n</div>\n[label]: ./path\n',
    '--8<-- "part.md"\n\n--8<--\nfile one\nfile two\n--8<--\n\nONE',
    "*[abbr]: abbreviation\n\nONE",
    ":::tabs key:one\n== ONE\nTWO\n== THREE\n:::",
    "{* ../app.py hl[1] *}\n\n{!> ../app.py !}\n\nONE",
    "| ONE | `a|b` |\n| TWO | THREE |",
]
EXTENSIONS = [
    '# ONE {#one}\n\n[TWO](path){ .button title="THREE" }\n\nFOUR\n{: .wide }\n',
    "# ONE \\{#one}\n\n# TWO <!-- #two -->",
    "PRESS ++ctrl+alt+del++ IN C++ OR C++ :material-pen:{ .big }",
    "{++ONE++} {--TWO--} {==THREE==}{>>remark<<} {~~old~>new~~} ==FOUR== ^^FIVE^^",
    "ONE [[page name]] ![[image.png]] :badge[new]{type=tip} {name}",
    "[ONE] [label] AND\n[other]: ./path\n\n[label]: ./path",
    "**{type}** ONE",
    "{::comment}\nremark\n{:/comment}\nONE",
    "ONE $a_b * c$ $`d`$ \\(e^f\\) \\\\( g \\\\) COSTS $5 OR $6",
    "ONE $p(a | b)$ $ \\alpha + c $ \\\\(de\\\\) \\(TWO\\)",
    "$$\n- a\n\nb\n$$\nONE\n\n\\[ a = b \\]\n\n\\begin{align}\na\n\\end{align}\n",
]
TEMPLATES = [
    "ONE {{ a | b: '*c*' }} {# remark #} TWO",
    "{% if a %}\nONE\n{% else %}\n- TWO\n{% endif %}\n",
    "ONE {% if a %}TWO{% else %}THREE{% endif %} {% raw %}{{ b }}{% endraw %}",
    "{% highlight ruby %}\ncode\n\n```\n{% endhighlight %}\n{% comment %}remark{% endcomment %}\n\nONE",
    '{% include card.html title="ONE" label=page.label kind="wide" %}',
    '<a href="{{ "a" | url }}" {% if b %}hidden{% endif %} title="ONE {{ c }}">TWO</a>',
    '{{< figure src="a.png"\n    caption="ONE \\"TWO\\"" alt=`THREE` >}}',
    '[ONE]({{< ref "a b.md" >}}) {{</* shown */>}}',
    "ONE {% raw %}{%{% endraw %} $n$TH",
    "{{% note %}}ONE\n\nTWO{{% /note %}}",
    '{{< code file="a" >}}\n\nONE\n\n{{< code >}}\ncode\n{{< /code >}}',
    '{{< tab lang="go" >}}\ncode\n{{< /tab >}}',
    '{{#include a.md}}\nONE\n\n<listing file-name="a.rs" caption="TWO `code`">',
    '{{< tabs name="id" >}}\n{{% tab name="ONE" %}}\nTWO\n{{% /tab %}}\n{{< tab "THREE" />}}\n{{< /tabs >}}',
    '{{% notice tip "ONE" %}}\nTWO\n{{% /notice %}}',
    '{{< tabpane >}}\n{{< tab header="ONE" >}}\ncode\n{{< /tab >}}\n{{< /tabpane >}}',
    "{{< tabpane text=true >}}\n{{< tab lang=en >}}\nONE\n{{< /tab >}}\n{{< /tabpane >}}",
    "{{< a.inline >}}{{ if . }}code{{ end }}{{< /a.inline >}}",
    "{{< tabs >}}\n\t{{< tab >}}\n\t\tONE\n\n\t\tTWO\n\n\t\t\tcode\n\t{{< /tab >}}\n{{< /tabs >}}",
    "{{% tab %}}\n\n    code\n\n{{% /tab %}}",
    "ONE {% TWO {{< THREE\n\nFOUR {% a %} {{< b >}}",
    '{% assign title = "name" %}',
    "{% raw %}\n    code\n{% endraw %}",
    "{{< table >}}\nONE | TWO\n:-|-\nTHREE | FOUR\n{{< /table >}}",
    "{{< note >}}\n3. ONE\n4. TWO\n{{< /note >}}",
    "- ONE\n{% if a %}- TWO{% endif %}\n\n{% if b %}## THREE{% endif %}",
    '<template #slot><button @click="a > b" :title="c">ONE</button></template>',
]
MDX = [
    "import a from 'a'\nexport const b = {\n  c: 'text',\n\n  d: <p>text</p>,\n}\n\nONE",
    '<tabs>\n    <tab value="a" label="ONE">\n        TWO\n\n        - THREE\n            - FOUR\n    </tab>\n</tabs>',
    "1. ONE\n\n      <note>\n            ```\n      code\n        ```\n            TWO\n      </note>",
    '```mdx-code-block\n<tab label="ONE">\n```\n\nTWO\n\n```mdx-code-block\n</tab>\n```\nTHREE',
    "> <note>\n>       ONE\n> </note>",
    "<tab>ONE</tab>\n<tab>TWO</tab>",
    "ONE {a + '}'} {`${b}`} {/* it's a remark */} <x.y {...z} /> <>TWO</>",
    "{items.map((item) => (\n\n  <p>don't {item}</p>\n))}\n\nONE",
    "<card label={`ONE`} title={`${a} b`} caption={'a\\nb'} />",
    "<card title={'ONE'} alt={name} data={{ title: 'data' }} />",
    "## ONE {/* #one */}\n\n## TWO {#two}",
    "{/* dragoman:off */}\n\none\n\n{/* dragoman:on */}\n\nONE",
    "ONE \\{TWO\\}",
]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("translation", COMMONMARK + HTML + PROTECTED + CONTAINERS + EXTENSIONS + TEMPLATES)
def test_only_prose_is_translated(translation, newline):
    translation = translation.replace("\n", newline)
    assert translate(translation.lower()) == translation


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("translation", MDX)
def test_only_prose_is_translated_in_mdx(translation, newline):
    translation = translation.replace("\n", newline)
    assert translate(translation.lower(), mdx=True) == translation


@pytest.mark.parametrize("translation", ["# ONE", ":::tip ONE", "import a from 'a'\n\nONE", "---\na: b\n---\nONE"])
def test_a_bom_changes_nothing(translation):
    assert translate(f"\ufeff{translation.lower()}") == f"\ufeff{translation}"


def test_a_space_that_prettier_spelled_out_is_a_space():
    assert sent('<p>\n  One{" "}\n  <b>two</b>{" "}\n</p>', mdx=True) == ["One <g1>two</g1>"]


def test_a_page_with_imports_is_mdx_whatever_its_name():
    assert sent("import Tab from 'tab';\n\n<Tab>\n\n    Indented\n\n</Tab>") == ["Indented"]


@pytest.mark.parametrize(("front", "units"), [("", ["One", "Two <g1/>"]), ("mdx:\n  format: md\n", ["Two {a + b}"])])
def test_docusaurus_reads_a_page_as_mdx_unless_it_declines(front, units):
    assert sent(f"---\n{front}---\n\n    One\n\nTwo {{a + b}}", generator="docusaurus") == units


@pytest.mark.parametrize(
    ("source", "units"),
    [
        ("Read *the [guide](a)* and `b`.", ["Read <g1>the <g2>guide</g2></g1> and <g3/>."]),
        ("> One\r\n>   two\nthree", ["One two three"]),
        ("詳細はhttps://a.test/bを、www.a.test/語。", ["詳細は<g1/>を、<g2/>。"]),
        ("日本語の\n文章", ["日本語の文章"]),
        ("\\*a\\* &amp; &#98;", ["*a* & b"]),
        ("See [`code`](a) or <kbd>Esc</kbd>", ["See <g1/> or <g2/>"]),
        ('A <img alt="cat"> sleeps', ["A <g1/> sleeps", "cat"]),
        ("A\n{{< term >}}\nwraps", ["A <g1/> wraps"]),
        ("A &lt;g1&gt;, \\</g1> and <g2/>", ["A <g1/>, <g2/> and <g3/>"]),
        ("A \\(remark\\) in brackets", ["A (remark) in brackets"]),
        ("<!-- a --> B *c* `d`", ["B <g1>c</g1> <g2/>"]),
        ("<!-- a --> B *c*\nd", ["B <g1>c</g1><g2/>d"]),
        ("<!-- dragoman:on -->\nA *b*\nc", ["A <g1>b</g1> c"]),
        ("<p>A **b <i>c</i>** [d](e)</p>", ["A <g1>b <g2>c</g2></g1> <g3>d</g3>"]),
        ("<div>\n| *A* | b |\n|-|-|\n</div>", ["<g1>A</g1>", "b"]),
        ("<p>A *b <i>c* d</i></p>", ["A *b <g1>c* d</g1>"]),
        ('<Listing caption="A *b* `<T>`">', ["A <g1>b</g1> <g2/>"]),
        ("A <details> element, <svg><title>b</title></svg>", ["A <g1/> element, <g2><g3>b</g3></g2>"]),
        ("A\n{% data variables.name %}\nwraps", ["A <g1/> wraps"]),
        ("A\n{% ifversion a %}\nb\n{% endif %}", ["A", "b"]),
        ("| `a` | 1 | b |\n|-|-|-|", ["b"]),
    ],
)
def test_what_the_model_gets(source, units):
    assert sent(source) == units


def test_a_passage_knows_its_place():
    page = parse('é\n\n## [Ä *b*](c) {#d}\n\n| `e` |\n|-|\n\n::: tip f <img alt="g">\n\n<h3>h</h3>')
    assert [(page.text[u.start : u.end], u.role, u.level, u.line, u.parent, u.translatable) for u in page.units] == [
        ("é", "paragraph", 0, 1, None, True),
        ("[Ä *b*](c)", "heading", 2, 3, None, True),
        ("`e`", "cell", 0, 5, None, False),
        ('f <img alt="g">', "title", 0, 8, None, True),
        ("g", "attribute", 0, 8, 3, True),
        ("h", "heading", 3, 10, None, True),
    ]
    link = page.units[1].tags[0]
    assert (link.identity, link.markup, link.spans) == ("link:c", ("[", "](c)"), ((6, 7), (12, 16)))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("*a* __b__", "_a_ **b**"),
        ("[a](<b> 'c')", '[a](b "c")'),
        ("[A]\n\n[a]: b", "[b][a]\n\n[a]: b"),
        ("a `b\nc`", "a ``b c``"),
        ("a  \nb", "a\\\nb"),
        ("a <img src='b'\n  alt='c'>", 'a <img src="b" alt="d" />'),
    ],
)
def test_markup_that_means_the_same_has_one_identity(one, other):
    identities = [[tag.identity for tag in parse(source).units[0].tags] for source in (one, other)]
    assert identities[0] == identities[1] != []
