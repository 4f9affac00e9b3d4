import json
import random

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from dragoman.errors import Failure, FailureKind
from dragoman.formats.source import Edit, splice
from dragoman.formats.yaml.catalog import YamlCatalog
from dragoman.formats.yaml.parser import parse_yaml
from dragoman.formats.yaml.scalars import write_scalar
from tests.support.catalogs import block, echo, js, problems, translate, units, yml

RAILS = """
    # Shop é😀
    ---
    en:
      base: &base
        # On a button
        save: &save !!str save # short
      form: {<<: *base, name: 'it''s'}
      again: *save
      text: | # letter
        dear you,
          bye
      folded: >-
        one
        two

        three
      formats: {day: "%-d %b %Y", stamp: "%Y-%m-%dT%H:%M:%SZ", money: "%u%n"}
      fallback: :day
      order: [~, 2, Yes, 2020-01-01, !ruby/regexp /a/]
"""
FILES = 'en:\n  files: # counted\n    one: One file # single\n    other: "%{count} files"\n  last: x\n'


def load(text):
    return yaml.load(text, yaml.CSafeLoader)


def test_only_translations_and_the_root_key_change():
    assert [unit.text for unit in units(yml(RAILS))] == ["save", "it's", "dear you,\n  bye", "one two\nthree"]
    assert units(yml(RAILS))[0].note == "base.save: On a button short"
    assert translate(yml(RAILS), model=echo) == block(RAILS).replace("en:", "de:")
    expected = block(RAILS).replace("en:", '"no":').replace("one\n    two", "ONE TWO").replace("str save", "str SAVE")
    for words in ("it''s", "dear you", "bye", "three"):
        expected = expected.replace(words, words.upper())
    assert translate(yml(RAILS), "no") == expected


def test_crlf_a_bom_and_indentation_give_the_same_units():
    for source in (block(RAILS), FILES):
        saved = YamlCatalog(("\ufeff" + source.replace("\n", "\r\n")).encode(), "en")
        assert saved.messages("ru") == yml(source).messages("ru")
        assert translate(saved, "ru") == "\ufeff" + translate(yml(source), "ru").replace("\n", "\r\n")
    assert yml(FILES.replace("  ", "    ")).messages("ru") == yml(FILES).messages("ru")


@pytest.mark.parametrize("text", ["", "# Nothing yet\n", "---\n"])
def test_empty(text):
    assert translate(yml(text)) == text


@pytest.mark.parametrize(
    "reply", ["No", "a: b", "a #b", "- a", "*a", ":a", "1,000", "y", "null", "[a]", "'a", "12:30", "="]
)
def test_a_translation_that_looks_like_syntax_is_quoted(reply):
    assert translate(yml("a: Hi"), model=lambda unit: reply) == f'a: "{reply}"'


def test_plural_maps():
    assert translate(yml(FILES), "ja") == 'ja:\n  files: # counted\n    other: "%{count} FILES"\n  last: X\n'
    assert list(load(translate(yml(FILES), "ru"))["ru"]["files"]) == ["one", "few", "many", "other"]
    flow = yml("a: {zero: Nothing, one: A cat, other: Cats, title: Pets}\ngender: {male: Man, other: Other}")
    assert translate(flow, "ja") == "a: {zero: NOTHING, other: CATS, title: PETS}\ngender: {male: MAN, other: OTHER}"


def test_a_form_that_an_alias_names_stays():
    assert load(translate(yml("a:\n  one: &cat A cat\n  other: Cats\nb: *cat"), "ja"))["b"] == "A CAT"


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("a: b\nc: d: e\n", 2, "mapping values are not allowed"),
        ("a:\n\tb: c\n", 2, "cannot start any token"),
        ("a: b\nc: \x01\n", 2, "control characters"),
        ("en:\n  a: b\n  'a': c\n", 3, "'a' stands twice, on lines 2 and 3"),
        ("a: b\n---\nc: d\n", 2, "second YAML document"),
        ("a: &a [*a]\n", 1, r"alias \*a"),
        ("[a]: b\n", 1, "A key is a list"),
        ("[" * 100_000, 1, "deeper than 100"),
        ("a: &a " + "[" * 60 + "]" * 60 + "\nb: " + "[" * 60 + "*a" + "]" * 60, 2, "deeper than 100"),
        (BOMB, 7, "alias bomb"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_malformed(text, line, cause):
    with pytest.raises(Failure, match=cause) as caught:
        yml(text)
    assert (caught.value.kind, caught.value.line) == (FailureKind.SOURCE_READ, line)


def test_what_people_wrote_stays():
    source = """
        en:
          # From the source
          a: Hi
          long: Text
          user: User
          files: {one: A file, other: "%{count} files"}
          number:
            delimiter: ","
            precision: 2
            order: [1, 2]
          new: New
    """
    existing = """
        # Translated by the team
        ru:
            # From the source
            # Agreed with sales
            a: 'Привет'  # informal
            long: >
                Очень
                длинно
            user:
                one: Пользователь
                other: Пользователи
            files: "Файлов: %{count}"
            # No longer used
            gone:
                - Моё
            number: {delimiter: "", precision: 3, order: [2, "1"]}
            new:
        # The end
    """
    assert problems(yml(source), "ru", existing) == []
    assert translate(yml(source), "ru", existing=existing) == block("""
        # Translated by the team
        ru:
          # From the source
          # Agreed with sales
          a: 'Привет'  # informal
          long: >
              Очень
              длинно
          user:
              one: Пользователь
              other: Пользователи
          files: "Файлов: %{count}"
          # No longer used
          gone:
              - Моё
          number:
            delimiter: ""
            precision: 3
            order: [2, "1"]
          new: NEW
        # The end
    """)


def test_a_persons_aliases_keep_their_meaning():
    existing = "de:\n  a: &x {b: Hallo}\n  c: *x\n  d: &y Ja\n  e: *y\n  f: Eigenes\n  gone: *x\n"
    catalog = yml("en:\n  a: {b: Hi}\n  c: {b: Hi}\n  d: &z Sure\n  e: Sure\n  f: *z\n")
    assert load(translate(catalog, existing=existing)) == load(existing)


def test_a_comment_that_left_the_source_leaves_the_translation():
    old = yml("# Old\na: Hi\n")
    existing = translate(old) + "# Mine\n"
    output = translate(yml("# New\na: Hi\n"), existing=existing, inherited=old.comments.__contains__)
    assert output == "# New\na: HI\n# Mine\n"
    assert [old.read("de", text.encode()).annotated for text in (translate(old), existing)] == [False, True]


def test_entries_read_the_same_after_a_formatter():
    catalog = yml(FILES)
    output = translate(catalog, "ru")
    formatted = yaml.dump(load(output), default_style="'", width=10)
    before, after = (
        {key: it.text for key, it in catalog.read("ru", text.encode()).entries.items()} for text in (output, formatted)
    )
    assert before == after


@pytest.mark.parametrize("source", [RAILS, FILES])
def test_a_copy_of_the_source_equals_it(source):
    entries = yml(source).read("ru", block(source).encode()).entries
    sources = {message.key: message.source for message in yml(source).messages("ru") if message.source != "~"}
    assert {key: entry.text for key, entry in entries.items() if entry.text != "~"} == sources


def test_a_translation_under_another_root_key_is_a_conflict():
    with pytest.raises(Failure, match="one root key") as caught:
        yml(FILES).read("de", b"fr:\n  last: x\n")
    assert caught.value.kind is FailureKind.CONFLICT


SITES = ["a: x # c", "a: 'x'", 'a: "x"', "a: | # c\n  x\n", "a: >-\n  x\n", "a: |+\n  x\n\n", "a: >2\n   x\n", "{a: x}"]
strings = st.text(" \n\t:#-'\"\\,[|>%aN1é\x85\u2028\ufeff\r", max_size=12)


@given(st.sampled_from(SITES), strings)
def test_any_string_reads_back_from_any_style(text, value):
    tree = parse_yaml(text)
    site = tree.root.members["a"].value
    assert load(splice(text, [Edit(site.start, site.end, write_scalar(tree, site, value))])) == {"a": value}


def random_tree(dice, depth=0):
    shape = dice.random() if depth else 1
    if shape < 0.6 or depth == 3:
        return dice.choice(["Hi", "two\nlines\n", "a, b\n\n", "%{count} long words " * 6, "7"])
    if shape < 0.7:
        return [random_tree(dice, depth + 1) for _ in range(dice.randint(1, 3))]
    keys = dice.sample(["a", "b", "c", "one", "other", "x_one", "x_few", "x_other"], dice.randint(1, 4))
    return {key: random_tree(dice, depth + 1) for key in keys}


def random_yaml(dice, tree):
    return yaml.dump(
        tree,
        Dumper=yaml.CSafeDumper,
        sort_keys=False,
        indent=dice.choice([2, 4]),
        default_flow_style=dice.choice([None, False, False, True]),
        default_style=dice.choice([None, None, "'", "|", ">"]),
    )


def leaves(node, path=()):
    if not isinstance(node, dict | list):
        return {path: node}
    children = node.items() if isinstance(node, dict) else enumerate(node)
    return {inner: leaf for key, child in children for inner, leaf in leaves(child, (*path, key)).items()}


@pytest.mark.parametrize("as_json", [False, True])
def test_whatever_a_person_wrote_stays_or_is_a_conflict(as_json):
    dice, merged = random.Random(1), 0
    for _ in range(400):
        source, theirs = random_tree(dice), random_tree(dice)
        catalog = js(json.dumps(source, indent=dice.choice([None, 2]))) if as_json else yml(random_yaml(dice, source))
        existing = json.dumps(theirs, indent=4) if as_json else "# Mine\n" + random_yaml(dice, theirs)
        try:
            output = translate(catalog, "ru", existing=existing)
        except Failure as failure:
            assert failure.kind is FailureKind.CONFLICT
        else:
            merged += 1
            assert leaves(theirs).items() <= leaves(load(output)).items()
            assert as_json or "# Mine" in output
    assert merged > 200


SHARED_ROOT = """
    defaults: &defaults
      ok: Fine
    en:
      <<: *defaults
      hi: Hello
"""


def test_a_locale_key_is_renamed_beside_other_root_keys():
    output = translate(yml(SHARED_ROOT))
    assert yaml.safe_load(output)["de"] == {"ok": "FINE", "hi": "HELLO"}
    edited = output.replace("HELLO", "Servus\n  own: Meins")
    assert translate(yml(SHARED_ROOT), existing=edited) == edited


def test_a_locale_key_may_be_a_symbol():
    assert translate(yml(":en:\n  :hi: Hello\n")) == "de:\n  :hi: HELLO\n"


def test_a_file_with_several_locales_is_refused():
    with pytest.raises(Failure, match="several locales, en and fr") as caught:
        yml("en:\n  hi: Hello\nfr:\n  hi: Bonjour\n")
    assert caught.value.line == 3


def test_the_settings_of_rails_are_not_prose():
    source = yml("""
        en:
          date: {order: [year, month, day], day_names: [Sunday]}
          number: {format: {round_mode: default}}
          shop: {order: Order}
    """)
    assert [unit.text for unit in units(source)] == ["Sunday", "Order"]
    assert "[day, month, year]" in translate(source, existing="de:\n  date: {order: [day, month, year]}\n")


@pytest.mark.parametrize(("locale", "forms"), [("ru", ["one", "few", "many", "other"]), ("ja", ["other"])])
def test_forms_may_be_aliases_or_have_symbols_as_keys(locale, forms):
    source = yml("""
        en:
          flock: &sheep "%{count} sheep"
          aliased: {one: *sheep, other: *sheep}
          symbols:
            :one: "%{count} cat"
            :other: "%{count} cats"
    """)
    output = yaml.safe_load(translate(source, locale))[locale]
    assert output["aliased"] == dict.fromkeys(forms, "%{count} SHEEP")
    assert list(output["symbols"]) == [f":{form}" for form in forms]
