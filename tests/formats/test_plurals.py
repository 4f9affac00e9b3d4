import pytest
from babel import Locale
from babel.messages.plurals import PLURALS

from dragoman.errors import Failure
from dragoman.formats.gettext.plural_forms import locale_rule, parse_rule
from dragoman.formats.plurals import plural_forms, rules_code
from tests.support.catalogs import js, po, translate, units


@pytest.mark.parametrize(
    ("locale", "examples"),
    [
        ("ja", {"other": 1}),
        ("de-AT", {"one": 1, "other": 2}),
        ("fr", {"one": 1, "many": 1_000_000, "other": 2}),
        ("cs", {"one": 1, "few": 2, "many": 1.5, "other": 5}),
        ("sr@latin", {"one": 1, "few": 2, "other": 5}),
        ("iw", {"one": 1, "two": 2, "other": 3}),
        ("ar", {"zero": 0, "one": 1, "two": 2, "few": 3, "many": 11, "other": 100}),
    ],
)
def test_forms(locale, examples):
    assert {category: form.numbers[0] for category, form in plural_forms(locale).items()} == examples


@pytest.mark.parametrize(("locale", "is_single"), [("de", True), ("pt-pt", True), ("pt_BR", False), ("ru", False)])
def test_whether_one_stands_for_one_number(locale, is_single):
    assert plural_forms(locale)["one"].is_single == is_single
    assert locale_rule(locale).forms[0].is_single == is_single


def test_every_locale_has_all_its_forms():
    for code in filter(rules_code, PLURALS):
        forms = plural_forms(code)
        assert set(forms) == Locale.parse(rules_code(code)).plural_form.tags | {"other"}, code
        assert all(locale_rule(code).forms), code


@pytest.mark.parametrize("locale", ["ja", "de", "fr", "is", "lv", "he", "ro", "ru", "pl", "cs", "sl", "ga", "cy", "ar"])
def test_gettext_parts_whole_numbers_as_cldr_does(locale):
    whole = {form for form in plural_forms(locale).values() if isinstance(form.numbers[0], int)}
    assert set(locale_rule(locale).forms) == whole


@pytest.mark.parametrize(
    "header",
    [
        "nplurals=INTEGER; plural=EXPRESSION;",
        "nplurals=2; plural=n;",
        "nplurals=2; plural=1/n;",
        "nplurals=2; plural=exit();",
    ],
)
def test_unusable_expressions(header):
    assert parse_rule(header) is None


def test_an_unknown_locale_fails_only_where_plurals_need_it():
    assert "HI" in translate(js({"a": "Hi"}), "qya")
    assert "Plural-Forms" not in translate(po('msgid "Hi"\nmsgstr ""'), "qya")
    for catalog in (js({"a_one": "A cat", "a_other": "Cats"}), po('msgid "a"\nmsgid_plural "b"\nmsgstr[0] ""')):
        with pytest.raises(Failure, match="plural rules of the locale qya"):
            units(catalog, "qya")
