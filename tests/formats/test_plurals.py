import gettext
import io
import json

import pytest
from babel import Locale
from babel.messages.plurals import PLURALS

from dragoman.errors import Failure
from dragoman.formats.gettext.plural_forms import locale_rule, parse_rule
from dragoman.formats.plurals import plural_forms, rules_code
from tests.support.catalogs import js, msgfmt, po, translate, units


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


@pytest.mark.parametrize("locale", ["qya", "oc"])
def test_without_rules_a_key_for_one_stays(locale):
    source = js({"a_one": "A cat", "a_other": "Cats", "b": "{n, selectordinal, one {#st try} other {#th try}}"})
    assert json.loads(translate(source, locale)) == {
        "a_one": "A CAT",
        "a_other": "CATS",
        "b": "{n, selectordinal, other {#TH TRY}}",
    }


def test_without_rules_gettext_follows_the_existing_header():
    assert "Plural-Forms" not in translate(po('msgid "Hi"\nmsgstr ""'), "szl")
    catalog = po('msgid "%d cat"\nmsgid_plural "%d cats"\nmsgstr[0] ""')
    with pytest.raises(Failure, match=r"plural rules of the locale szl.*header that has Plural-Forms"):
        units(catalog.following("szl", lambda: None), "szl")
    existing = 'msgid ""\nmsgstr "Plural-Forms: nplurals=3; plural=n==1 ? 0 : n<5 ? 1 : 2;\\n"\n'
    follower = catalog.following("szl", existing.encode)
    output = translate(follower, "szl", lambda unit: f"%d {unit.note[-1]}", existing)
    compiled = gettext.GNUTranslations(io.BytesIO(msgfmt(output)))
    assert [compiled.ngettext("%d cat", "", n) for n in (1, 4, 9)] == ["%d 1", "%d 3", "%d 6"]
