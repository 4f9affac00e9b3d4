import pytest
from hypothesis import given
from hypothesis import strategies as st

from dragoman.formats.model import Rejected, Unit
from dragoman.formats.phrases import accept_phrase, find_problem, make_phrase
from dragoman.formats.variables import Syntax, has_prose, protected_spans

PIECES = [
    "%",
    "%s",
    "%(a)d",
    "%1$",
    "{",
    "}",
    "{a}",
    "{{",
    "}}",
    "$t(",
    ")",
    "<",
    ">",
    "<b>",
    "</b>",
    "#",
    "a",
    " ",
    "5",
    "\n",
]
noise = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=12).map("".join)


def phrase(text, **syntax):
    return make_phrase(text, "", 1, Syntax(**syntax))


@pytest.mark.parametrize(
    "span",
    [
        *("%s", "%-8.2f", "%2$d", "%.*s", "%lu", "%@", "%%", "%(name)03d", "%1"),
        *("{name}", "{}", "{0}", "{a.b:>4}", "{n, number, ::currency/EUR}", "${name}", "$NAME$"),
        *("%{name}", "%<price>.2f", "{{name}}", "{{- name}}", "{{n, currency(EUR)}}", '$t(key, {"count": {{n}} })'),
        *("<g1>", "</g1>", "<g2/>", '<a href="%s">', "<0>", "&amp;", "#", "@:common.save"),
        *("https://example.com/a?b=c", "me@example.com"),
    ],
)
def test_protected(span):
    text = f"Take {span}, please."
    assert [text[start:end] for start, end in protected_spans(text)] == [span]
    assert not has_prose(f"{span}: 5")


@pytest.mark.parametrize("text", ["50% off", "100%ig", "a 5%-os ár", "a < b > c", "C# and $5", "a { b c }", "Q&A"])
def test_prose_that_looks_like_a_variable(text):
    assert protected_spans(text) == []
    assert accept_phrase(phrase("Cheap"), text) == text


@pytest.mark.parametrize(
    ("source", "reply"),
    [
        ("{a} then {b}", "{b}, {a} und {b}"),
        ("%1$s then %2$d", "%2$d nach %1$s"),
        ("%(a)s then %(b)s", "%(b)s nach %(a)s"),
        ("%s is 5%% done", "%s ist zu fünf Prozent fertig"),
        ("%{n} off", "%{n} % weniger"),
        ("50% off", "%50 indirim"),
        ("Sure", "100 %ig"),
        ("Posted %B %d", "Am %d. %B"),
        ("<b>a</b> <i>b</i>", "<i>b</i> <b>a</b>"),
        ('<a href="/" title="Home">a</a>', '<a href="/" title="Start">b</a>'),
        ("a<br/>b", "a<br />b"),
        ("<no name>", "<kein Name>"),
        ("a\nb", "c\nd"),
    ],
)
def test_accepted(source, reply):
    assert accept_phrase(phrase(source), f" {reply}\n") == reply


@pytest.mark.parametrize(
    ("source", "reply", "reason"),
    [
        ("Hi", " ", "empty"),
        ("Hi", "a\0b", "U\\+0000"),
        ("Hi", "a\ud800", "U\\+D800"),
        ("Hi", "a\nb", "line breaks"),
        ("a\nb", "ab", "line breaks"),
        ("Hi {name}", "Hallo {Name}", "must keep {name}"),
        ("Hi {{name}}", "Hallo {name}", "must keep {{name}}"),
        ("Hi %{name}", "Hallo {name}", "must keep %{name}"),
        ("Hi %<n>.2f", "Hallo %<n>d", "must keep"),
        ("Hi $t(app)", "Hallo $t(App)", "must keep"),
        ("Copy %1 to %2", "Kopiere %1", "must keep %2"),
        ("Hi", "Hallo %s", "has %s"),
        ("Hi", "Hallo {{name}}", "has {{name}}"),
        ("%s has %d", "%d hat %s", "order"),
        ("%s and %s", "nur %s", "order"),
        ("%s has it", "%s hat %s", "order"),
        ("{} of {:d}", "{:d} von {}", "order"),
        ("Half of %s", "50% von %s", "lone %"),
        ("Hi {name}", "Hallo {name} :-}", "stray }"),
        ("Hi {{name}}", "{{ Hallo {{name}}", "stray {{"),
        ("<b>Hi</b>", "Hallo", "must keep <b>"),
        ("<1>Hi</1>", "</1>Hallo<1>", "open before"),
        ("<b>a</b><i>b</i>", "<b>a<i></b>b</i>", "overlap"),
        ("a<br>b<br>c", "a<br>bc", "must keep <br>"),
        ('<a href="/a">Hi</a>', '<a href="/b">Hallo</a>', "must keep"),
        ('<a title="Hi">Hi</a>', '<a title="x" onclick="y">Hallo</a>', "must keep"),
        ("Hi", "<script>x</script>", "has <script>"),
        ("<b>Hi</b>", "<img src=x <b>Hallo</b>", "start a tag"),
    ],
)
def test_rejected(source, reply, reason):
    with pytest.raises(Rejected, match=reason):
        accept_phrase(phrase(source), reply)


@pytest.mark.parametrize("reply", ["100% sicher", "100 %", "zu 5%."])
def test_a_format_string_needs_its_percent_signs_doubled(reply):
    with pytest.raises(Rejected, match="%%"):
        accept_phrase(phrase("100%% sure", printf=True), reply)


def test_a_sign_may_move_where_variables_are_bare_braces():
    assert accept_phrase(phrase("Pay ${price}, {n}% off", braces=True), "{price} $, %{n}") == "{price} $, %{n}"


@pytest.mark.parametrize(
    ("source", "translation", "is_fine"),
    [
        ("%s has %d", "%2$d hat %1$s", True),
        ("%s has %d", "%1$d hat %2$s", False),
        ("a\nb", "ab", True),
        ("a<br>b", "ab", True),
        ('<a href="/en">Hi</a>', '<a href="/de">Hallo</a>', True),
        ("{{n}} left", "{{n, number}} übrig", True),
        ("%b %d at noon", "%d.%m. mittags", True),
        ("Hi %(name)s", "Hallo", False),
        ("<b>Hi</b>", "<b>Hallo", False),
    ],
)
def test_people_have_more_freedom(source, translation, is_fine):
    assert (find_problem(phrase(source), translation) is None) == is_fine


@given(noise)
def test_spans_are_ordered_and_apart(text):
    ends = [end for span in protected_spans(text) for end in span]
    assert ends == sorted(ends)


@given(noise.filter(lambda text: text.strip() and text.isprintable()), st.booleans())
def test_an_echo_always_passes_and_keeps_its_outer_spaces(text, printf):
    unit = phrase(text, printf=printf)
    assert unit.restore(accept_phrase(unit, unit.text)) == text
    assert find_problem(unit, text) is None


@pytest.mark.parametrize(
    "piece", ["%(", "{", "{a:", "$t(", "$t(()", "<a ", "a.", "a@", "%0", "{{", "www.", "<a title='"]
)
def test_scanning_is_linear(piece):
    """In quadratic time this would outlast the suite's time limit."""
    text = piece * 100_000
    assert len(protected_spans(text)) <= 100_000
    assert accept_phrase(phrase(text), text) == text.strip()


@pytest.mark.parametrize(
    ("source", "reply"),
    [("{n}% done", "%{n} tamam"), ("{n} $ pro Jahr", "${n} a year"), ("%Complete", "% fertig"), ("%dmin%ds", "%d:%d")],
)
def test_signs_that_are_prose_may_move(source, reply):
    assert accept_phrase(Unit(text=source), reply) == reply


def test_a_name_between_percent_signs_is_a_variable():
    assert accept_phrase(Unit(text="%name% has %count%"), "%count% hat %name%")
    with pytest.raises(Rejected, match="must keep %name%"):
        accept_phrase(Unit(text="Hello %name%"), "Salut %nom%")


@pytest.mark.parametrize(
    ("source", "reply"),
    [("Usage: show <object> <link>", "Aufruf: show <Objekt> <Verweis>"), ("One {} for %s", "%s: ein {}")],
)
def test_command_line_help_is_not_mistaken_for_syntax(source, reply):
    assert accept_phrase(Unit(text=source), reply) == reply
