import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dragoman.errors import Failure, FailureKind
from dragoman.formats.json.catalog import JsonCatalog
from dragoman.formats.json.parser import parse_json
from dragoman.formats.model import Rejected
from dragoman.formats.tree.slots import as_flow
from tests.support.catalogs import block, echo, js, problems, translate, units

ODD = '{\n\t"a" : "Caf\\u00e9\\/bar ",\n\t"b.c": [1.50, null, "Go", {"d": ""}],\n\t"e":"https://example.com"\n}'
FILES = {"file_one": "One file", "file_other": "{{count}} files"}


def test_only_translations_change():
    assert [(unit.text, unit.note, unit.line) for unit in units(js(ODD))] == [("Café/bar", "a", 2), ("Go", "b.c", 3)]
    assert translate(js(ODD), model=echo) == ODD
    assert translate(js(ODD)) == ODD.replace("Caf\\u00e9\\/bar", "CAFÉ/BAR").replace("Go", "GO")


def test_crlf_a_bom_and_indentation_give_the_same_units():
    clean = json.dumps({"a": {**FILES, "b": "Hi"}}, indent=2)
    saved = "\ufeff" + clean.replace("  ", "\t").replace("\n", "\r\n")
    catalog = JsonCatalog(saved.encode(), "en", arb=False)
    assert catalog.messages("ru") == js(clean).messages("ru")
    assert translate(catalog, "ru") == "\ufeff" + translate(js(clean), "ru").replace("  ", "\t").replace("\n", "\r\n")


@pytest.mark.parametrize("text", ["", " \n", "{}", "[]\n"])
def test_empty(text):
    assert translate(JsonCatalog(text.encode(), "en", arb=False)) == text


def test_keys_are_unique():
    catalog = js({"a.b": "x", "a": {"b": "x", "": "x"}, "c[0]": "x", "c": ["x"], "": {"a": "x"}})
    assert len({message.key for message in catalog.messages("de")}) == 6


@pytest.mark.parametrize(
    ("source", "locale", "keys"),
    [
        (FILES, "ja", ["file_other"]),
        (FILES, "ru", ["file_one", "file_few", "file_many", "file_other"]),
        ({**FILES, "file_zero": "None", "z": "z"}, "ja", ["file_other", "file_zero", "z"]),
        ({"a_other": "{{count}} cats", "a_one": "A cat"}, "ja", ["a_other"]),
        ({"a_other": "{{count}} cats"}, "de", ["a_one", "a_other"]),
        ({"step_one": "Mix", "step_two": "Bake"}, "ja", ["step_one", "step_two"]),
        ({"step_one": "Mix", "step_two": "Bake", "step_other": "Wait"}, "ja", ["step_one", "step_two", "step_other"]),
        ({"kind_other": "Other"}, "ru", ["kind_other"]),
    ],
)
def test_plural_keys(source, locale, keys):
    for indent in (None, 2):
        output = translate(js(json.dumps(source, indent=indent)), locale)
        assert list(json.loads(output)) == keys
        assert output == json.dumps(json.loads(output), indent=indent)


def test_zero_shows_the_count_where_it_stands_for_ten_too():
    catalog = js({"file_zero": "No files", **FILES})
    assert [units(catalog, locale)[0].text for locale in ("de", "ar", "lv")] == [
        "No files",
        "No files",
        "{{count}} files",
    ]


def test_a_root_locale_key_is_renamed():
    assert json.loads(translate(js({"en": {"a": "Hi"}}), "pt-BR")) == {"pt-BR": {"a": "HI"}}
    assert json.loads(translate(js({"en": "English"}))) == {"en": "ENGLISH"}


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ('{\n"a": "b"\n"c": 1}', 3, "Expecting ','"),
        ('{"a": "b",}', 1, "comma"),
        ('{\n// Hi\n"a": 1}', 2, "no comments"),
        ('{"x": {\n"a": "b",\n"\\u0061": "c"}}', 3, "'a' stands twice, on lines 2 and 3"),
        ('{\n"a": "\\ud83c"}', 2, "half of a character"),
        ("\n" + "[" * 101 + "]" * 101, 2, "deeper than 100"),
        ("[" * 100_000, 1, "deeper than 100"),
        ('"Hi"', 1, "single value"),
        ('{\n"a": "{n, plural, one {x}}"}', 2, "'a' is not valid ICU: the plural on n has no branch other"),
        ('{"a": "{n, plural, other {x}"}', 1, "lacks a brace"),
        ("""{"a": "<b>{n}</b> or '<b>'", "b": "{g, select, other {x}}"}""", 1, "both as a tag and as quoted text"),
        ('{"a": "{n, plural, some {x} other {y}}"}', 1, "some is not a plural category"),
        ('{"a": "{n, select, a {x} a {y} other {z}}"}', 1, "stands twice"),
        ('{"a": "' + "{n, select, other {" * 101 + "x" + "}}" * 101 + '"}', 1, "deeper than 100"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_malformed(text, line, cause):
    with pytest.raises(Failure, match=cause) as caught:
        JsonCatalog(text.encode(), "en", arb=False)
    assert (caught.value.kind, caught.value.line) == (FailureKind.SOURCE_READ, line)


def test_nesting_up_to_the_limit_works():
    icu = "".join(f"{{n{depth}, select, other {{" for depth in range(100)) + "x" + "}}" * 100
    assert "{X}" in translate(js("[" * 100 + json.dumps(icu) + "]" * 100))


def test_what_people_wrote_stays():
    existing = """
        {
          "extra": "Eigenes",
          "a": {"b": "Gr\\u00fc\\u00df dich", "blank": ""},
          "file_one": "Un fichier",
          "file_other": "{{count}} fichiers",
          "gone": {
            "machine": "X",
            "person": "Meins"
          },
          "link": "https://example.fr"
        }
    """
    catalog = js({"a": {"b": "Hi", "blank": "New"}, **FILES, "link": "https://example.com"})
    assert problems(catalog, "fr", existing) == []
    assert translate(catalog, "fr", existing=existing, dropped=["gone.machine"]) == block("""
        {
          "extra": "Eigenes",
          "a": {
            "b": "Gr\\u00fc\\u00df dich",
            "blank": "NEW"
          },
          "file_one": "Un fichier",
          "file_other": "{{count}} fichiers",
          "gone": {
            "person": "Meins"
          },
          "link": "https://example.fr"
        }""")


@pytest.mark.parametrize(
    ("existing", "problem"),
    [
        ({"file_one": "{{count}} a", "file_other": "{{count}} b"}, "few is missing"),
        ({"file_one": "{{count}} a", "file_few": ""}, "few is empty"),
        ({"file_one": "Один", "file_few": "{{count}} b", "file_many": "{{count}} c"}, "must keep {{count}}"),
    ],
)
def test_a_persons_plural_is_checked_and_kept(existing, problem):
    assert [problem in it for it in problems(js(FILES), "ru", json.dumps(existing))] == [True]
    assert json.loads(translate(js(FILES), "ru", existing=json.dumps(existing))) == existing


def test_an_entry_moves_with_its_item():
    catalog = js({"steps": ["New", "Old"]})
    existing = catalog.read("de", b'{"steps": ["Alt"]}')
    output = catalog.render("de", {"steps[0]": ["Neu"], "steps[1]": existing.entries["steps[0]"]}, existing)
    assert json.loads(output.data) == {"steps": ["Neu", "Alt"]}


def test_an_entry_with_no_place_is_a_conflict():
    with pytest.raises(Failure, match="'a', on line 1") as caught:
        translate(js({"a": {"b": "Hi"}}), existing='{"a": "Hallo"}')
    assert caught.value.kind is FailureKind.CONFLICT


def test_icu_travels_as_whole_sentences():
    catalog = js({"a": "You have {n, plural, =0 {none} one {a cat} other {# cats}}, it''s true."})
    assert [(unit.text, unit.note) for unit in units(catalog, "pl")] == [
        ("You have none, it's true.", "a; plural form for exactly 0"),
        ("You have a cat, it's true.", "a; plural form for exactly 1"),
        ("You have # cats, it's true.", "a; plural form for 2, 3"),
        ("You have # cats, it's true.", "a; plural form for 5, 6"),
        ("You have # cats, it's true.", "a; plural form for 1.5"),
    ]
    assert "You have {n, plural" in translate(catalog, "de", echo)
    with pytest.raises(Rejected, match="must keep #"):
        catalog.accept(units(catalog, "ru")[1], "Кошка")


def test_icu_choices_side_by_side_do_not_multiply_without_end():
    sentence = " and ".join(f"{{n{index}, plural, one {{# cat}} other {{# cats}}}}" for index in range(30))
    assert len(units(js({"a": sentence}), "ar")) == 1 + 30 * 6
    nested = "".join(f"{{n{index}, plural, other {{cats " for index in range(30)) + "}}" * 30
    with pytest.raises(Failure, match="more than 1000 branches"):
        units(js({"a": nested}), "ar")


@pytest.mark.parametrize(
    ("translation", "problem"),
    [
        ("{n}匹 <b>{who}</b>", None),
        ("{n, plural, =7 {七} other {#匹}} <b>{who}</b>", None),
        ("{n}匹 <b>l'{who}</b>", "must keep {who}"),
        ("{n}匹 <b>{who}</b> {x}", "has {x}"),
        ("{n, plural, one {#}} <b>{who}</b>", "not a valid ICU"),
    ],
)
def test_a_person_may_choose_their_own_icu_structure(translation, problem):
    catalog = js({"a": "{n, plural, one {# cat} other {# cats}} for <b>{who}</b>"})
    found = problems(catalog, "ja", json.dumps({"a": translation}))
    assert [problem in it for it in found] == ([True] if problem else [])


@pytest.mark.parametrize(
    ("neighbour", "arb", "written"),
    [
        ("Fine", False, "c'est l''{name}"),
        ("Hi {{user}}", False, "c'est l'{name}"),
        ("Delete '{file}'?", False, "c'est l'{name}"),
        ("Fine", True, "c'est l'{name}"),
        ("It''s fine", True, "c''est l''{name}"),
    ],
)
def test_apostrophes_are_written_for_the_catalogs_reader(neighbour, arb, written):
    catalog = js({"a": "It is {name}", "b": neighbour}, arb=arb)
    output = translate(catalog, "fr", lambda unit: "c'est l'{name}" if unit.note == "a" else unit.text)
    assert json.loads(output) == {"a": written, "b": neighbour}


def test_a_persons_apostrophe_is_fine_unless_the_catalog_is_surely_icu():
    existing = json.dumps({"a": "l'{name}"})
    assert problems(js({"a": "the {name}"}), "fr", existing) == []
    assert problems(js({"a": "the {name}", "b": "{g, select, other {x}}"}), "fr", existing) != []


def test_arb():
    metadata = {"description": "Greets", "placeholders": {"n": {"example": "many"}}}
    catalog = js({"@@locale": "en", "@@context": "shop", "a": "{n, plural, =1{A cat} other{{n} cats}}", "@a": metadata})
    assert units(catalog)[0].note == "a: Greets; plural form for exactly 1"
    assert json.loads(translate(catalog, "de-AT")) == {
        "@@locale": "de_AT",
        "@@context": "shop",
        "a": "{n, plural, =1 {A CAT} other {{n} CATS}}",
        "@a": metadata,
    }
    assert "=1 {A CAT} one {{n} CATS} few" in translate(catalog, "ru")
    with pytest.raises(Rejected, match="stray }"):
        catalog.accept(units(catalog)[0], "Katze :-}")


values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=10,
)


@given(values, st.sampled_from([None, 0, "\t"]), st.booleans())
def test_the_parser_agrees_with_the_standard_library(value, indent, ensure_ascii):
    assert json.loads(as_flow(parse_json(json.dumps(value, indent=indent, ensure_ascii=ensure_ascii)).root)) == value


@given(
    st.lists(st.sampled_from(["{n, plural,", "{g, select,", "other {", "one {", "=1 {", "}", "{n}", "#", "'", "a "]))
)
def test_any_icu_is_translated_or_refused(pieces):
    try:
        catalog = js({"a": "".join(pieces)})
    except Failure as failure:
        assert "not valid ICU" in failure.cause
    else:
        assert problems(catalog, "ru", translate(catalog, "ru")) == []


def test_arb_keys_are_never_plural_forms():
    source = js({"pick_one": "Pick one", "pick_other": "Pick another"}, arb=True)
    assert json.loads(translate(source, "ja")) == {"pick_one": "PICK ONE", "pick_other": "PICK ANOTHER"}


def test_the_ids_of_a_list_of_messages_stay():
    assert json.loads(translate(js([{"id": "app.title", "text": "Hi"}]))) == [{"id": "app.title", "text": "HI"}]


def test_outer_spaces_stay_outside_icu_branches():
    assert json.loads(translate(js([" {n, plural, other {# cats}} here\n"]), "ja")) == [
        " {n, plural, other {# CATS HERE}}\n"
    ]


def test_words_in_angle_brackets_are_prose_unless_they_are_markup():
    prose = ["<no name>", '<img src="cat.png" alt="A cat">']
    assert [unit.text for unit in units(js([*prose, "<br>", '<a href="/top"></a>', "<icon/>", "<0></0>"]))] == prose


def test_other_among_other_choices_is_no_plural():
    source = js({"tabs": {"all": "All ({{count}})", "other": "Other ({{count}})"}})
    assert json.loads(translate(source, "ru")) == {"tabs": {"all": "ALL ({{count}})", "other": "OTHER ({{count}})"}}
