import pytest

from dragoman.config.locales import english_name, is_right_to_left, language, native_name, normalise


@pytest.mark.parametrize(
    ("locale", "normal", "name", "right_to_left"),
    [
        ("pt-br", "pt_BR", "Portuguese (Brazil)", False),
        ("ZH-hant-tw", "zh_Hant_TW", "Chinese (Traditional, Taiwan)", False),
        ("es-419", "es_419", "Spanish (Latin America)", False),
        ("sr@latin", "sr@latin", "Serbian (Latin)", False),
        ("no", "no", "Norwegian", False),
        ("ar_EG", "ar_EG", "Arabic (Egypt)", True),
        ("he", "he", "Hebrew", True),
        ("pa", "pa", "Punjabi", False),
        ("pa-PK", "pa_PK", "Punjabi (Pakistan)", True),
        ("ug-Cyrl", "ug_Cyrl", "Uyghur (Cyrillic)", False),
        ("qqq", "qqq", "qqq", False),
    ],
)
def test_what_is_known_of_a_locale(locale, normal, name, right_to_left):
    assert (normalise(locale), english_name(locale), is_right_to_left(locale)) == (normal, name, right_to_left)


def test_language_and_native_name():
    assert language("PT_br") == "pt"
    assert [native_name(locale) for locale in ("de", "pt-br", "qqq")] == ["Deutsch", "Português (Brasil)", "qqq"]
