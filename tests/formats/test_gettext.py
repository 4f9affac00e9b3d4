import subprocess

import polib
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dragoman.errors import Failure, FailureKind
from dragoman.formats.gettext.catalog import GettextCatalog
from dragoman.formats.gettext.entries import parse_po, write_string
from dragoman.formats.model import Rejected
from tests.support.catalogs import block, echo, msgfmt, po, problems, shout, translate, units
from tests.support.programs import require

TEMPLATE = r"""
# Copyright Acme
#, fuzzy
msgid ""
msgstr ""
"Project-Id-Version: shop 1\n"
"POT-Creation-Date: 2020-01-02 03:04+0000\n"
"Content-Type: text/plain; charset=CHARSET\n"
"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\n"

#. Translators: a button,
#. so keep it short
#: shop.c:1
msgctxt "verb"
msgid "Order"
msgstr ""

#, fuzzy, c-format
#| msgid "Hello %s"
msgid ""
" Hi \"%s\","
"\nwelcome\n"
msgstr ""

msgid "%s: %s"
msgstr ""

#~ msgid "Gone"
#~ msgstr ""
"""
FILES = '#, c-format\nmsgid "One file"\nmsgid_plural "%d files"\nmsgstr[0] ""\nmsgstr[1] ""\n'


def header(plural_forms):
    return f'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\nPlural-Forms: {plural_forms}\\n"\n\n'


def forms(*texts, msgid="One file"):
    lines = "".join(f'msgstr[{index}] "{text}"\n' for index, text in enumerate(texts))
    return f'#, c-format\nmsgid "{msgid}"\nmsgid_plural "%d files"\n{lines}\n'


def body(output):
    msgfmt(output)
    return output.partition("\n\n")[2]


def test_a_template_becomes_a_catalog():
    assert [(unit.text, unit.note) for unit in units(po(TEMPLATE))] == [
        ("Order", "verb: a button, so keep it short"),
        ('Hi "%s",\nwelcome', ""),
    ]
    assert translate(po(TEMPLATE), "de-at") == block(r"""
        # Copyright Acme
        msgid ""
        msgstr ""
        "Project-Id-Version: shop 1\n"
        "POT-Creation-Date: 2020-01-02 03:04+0000\n"
        "PO-Revision-Date: 2020-01-02 03:04+0000\n"
        "Last-Translator: Dragoman\n"
        "Language-Team: none\n"
        "Language: de_AT\n"
        "MIME-Version: 1.0\n"
        "Content-Type: text/plain; charset=UTF-8\n"
        "Content-Transfer-Encoding: 8bit\n"
        "Plural-Forms: nplurals=2; plural=(n != 1);\n"

        #. Translators: a button,
        #. so keep it short
        #: shop.c:1
        msgctxt "verb"
        msgid "Order"
        msgstr "ORDER"

        #, c-format
        msgid ""
        " Hi \"%s\","
        "\nwelcome\n"
        msgstr ""
        " HI \"%s\",\n"
        "WELCOME\n"

        msgid "%s: %s"
        msgstr "%s: %s"
    """)


def test_crlf_and_a_bom_give_the_same_catalog_without_the_bom_that_msgfmt_refuses():
    saved = GettextCatalog(("\ufeff" + block(TEMPLATE).replace("\n", "\r\n")).encode(), "en")
    assert saved.messages("ru") == po(TEMPLATE).messages("ru")
    assert translate(saved) == translate(po(TEMPLATE)).replace("\n", "\r\n")
    msgfmt(translate(saved))


@pytest.mark.parametrize(("charset", "word"), [("ISO-8859-1", "Café"), ("Shift_JIS", "表示"), ("UTF-8", "Café")])
def test_declared_charsets(charset, word):
    escaped = "".join(f"\\{byte:03o}" for byte in word.encode(charset))
    source = (
        f'msgid ""\nmsgstr "Content-Type: text/plain; charset={charset}\\n"\n\nmsgid "{word} {escaped}"\nmsgstr ""\n'
    )
    output = translate(GettextCatalog(source.encode(charset), "en"), "ru", lambda unit: "Кафе")
    assert f"{word} {word}\0".encode() in msgfmt(output)
    assert "Кафе".encode() in msgfmt(output)


def test_only_the_header_declares_a_charset():
    assert units(po('msgid ""\n"Content-Type: text/html; charset=latin1 é"\nmsgstr ""'))[0].text.endswith("é")


@pytest.mark.parametrize(("language", "unit"), [("en_GB", ("Welcome", "home.title")), ("fr", ("home.title", ""))])
def test_a_catalog_in_the_source_language_is_translated_from_its_msgstr(language, unit):
    catalog = po(f'msgid ""\nmsgstr "Language: {language}\\n"\n\nmsgid "home.title"\nmsgstr "Welcome"\n')
    assert [(it.text, it.note) for it in units(catalog)] == [unit]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ('msgid "a"\nmsgstr "b\n', 2, "quote"),
        ('msgid "a"b"\nmsgstr ""\n', 1, "quote"),
        ('msgid "a"\nmsgstr ""\n<<<<<<< HEAD\n', 3, "not gettext"),
        ('msgid "a"\n\nmsgid "b"\nmsgstr ""\n', 3, "where msgstr"),
        ('msgid "a"\nmsgid_plural "b"\nmsgstr[1] ""\n', 3, r"where msgstr\[0\]"),
        ('msgid\u00a0"a"\nmsgstr ""\n', 1, "not gettext|quote"),
        ('\nmsgid "a"\n', 2, "ends before"),
        ('msgid "a\\q"\nmsgstr ""\n', 1, "escape"),
        ('msgid "a"\nmsgstr ""\n\nmsgid "a"\nmsgstr ""\n', 4, "twice, on lines 1 and 4"),
        ('msgid ""\nmsgstr "Content-Type: text/plain; charset=nonsense\\n"\n', 2, "charset NONSENSE"),
        ('msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-16\\n"\n', 2, "charset UTF-16"),
    ],
)
def test_malformed(text, line, cause):
    with pytest.raises(Failure, match=cause) as caught:
        GettextCatalog(text.encode(), "en")
    assert (caught.value.kind, caught.value.line) == (FailureKind.SOURCE_READ, line)


def test_only_a_form_for_one_number_may_leave_out_the_count():
    catalog = po(FILES)
    assert [unit.text for unit in units(catalog, "de")] == ["One file", "%d files"]
    assert catalog.accept(units(catalog, "de")[0], "%d Datei") == "%d Datei"
    assert catalog.accept(units(catalog, "ar")[2], "ملفان") == "ملفان"
    assert (units(catalog, "ru")[0].text, units(catalog, "ru")[0].note) == ("%d files", "plural form for 1, 21")
    with pytest.raises(Rejected, match="%d"):
        catalog.accept(units(catalog, "ru")[0], "Один файл")


@pytest.mark.parametrize(
    ("flag", "singular", "plural"),
    [
        ("python", "One file", "%d files"),
        ("c", "One file in %s", "%d files in %s"),
        ("python", "%(name)s", "%(n)d files"),
    ],
)
def test_a_singular_that_msgfmt_would_refuse_is_made_from_the_plural(flag, singular, plural):
    catalog = po(f'#, {flag}-format\nmsgid "{singular}"\nmsgid_plural "{plural}"\nmsgstr[0] ""\n')
    assert units(catalog)[0].text == plural
    msgfmt(translate(catalog))


def test_what_people_wrote_stays():
    existing = r"""
        # Translated by the team
        msgid ""
        msgstr ""
        "Last-Translator: The team\n"
        "Language: de\n"
        "Content-Type: text/plain; charset=UTF-8\n"
        "Plural-Forms: nplurals=2; plural=n!=1;\n"
        "X-Generator: Editor\n"

        # Agreed with sales
        #: old.c:9
        msgid "Order"
        msgstr "Be"
        "stellen"

        # Check this
        #, fuzzy
        msgid "Pay"
        msgstr "Geraten"

        #: old.c:7
        msgid "Removed"
        msgstr "Entfernt"

        msgid "Made by a model"
        msgstr "Maschinell"

        #~ msgid "Back"
        #~ msgstr "Zurück"

        #~ msgid "Old"
        #~ msgstr "Alt"

        # The end
    """
    catalog = po('#: new.c:1\nmsgid "Order"\nmsgstr ""\n\nmsgid "Pay"\nmsgstr ""\n\nmsgid "Back"\nmsgstr ""\n')
    output = translate(catalog, existing=existing, dropped=["Made by a model"])
    assert output.partition("\n\n")[0] == block(existing).partition("\n\n")[0]
    assert body(output) == block("""
        # Agreed with sales
        #: new.c:1
        msgid "Order"
        msgstr "Be"
        "stellen"

        # Check this
        msgid "Pay"
        msgstr "PAY"

        msgid "Back"
        msgstr "Zurück"

        #~ msgid "Removed"
        #~ msgstr "Entfernt"

        #~ msgid "Old"
        #~ msgstr "Alt"

        # The end
    """)
    assert catalog.read("de", output.encode()).annotated
    assert not po(TEMPLATE).read("de", translate(po(TEMPLATE)).encode()).annotated


def test_an_obsolete_twin_becomes_a_comment_since_msgfmt_refuses_it():
    existing = 'msgid "a"\nmsgstr "neu"\n\n#~ msgid "a"\n#~ msgstr "alt"\n'
    assert body(translate(po('msgid "a"\nmsgstr ""'), existing=existing)) == '# msgstr "alt"\nmsgid "a"\nmsgstr "neu"\n'
    assert (
        body(translate(po(""), existing=existing)) == '#~ msgid "a"\n#~ msgstr "neu"\n\n# msgid "a"\n# msgstr "alt"\n'
    )


def test_a_comment_that_left_the_source_leaves_the_catalog():
    old = po('# Old remark\nmsgid "a"\nmsgstr ""')
    output = translate(po('msgid "a"\nmsgstr ""'), existing=translate(old), inherited=old.comments.__contains__)
    assert "Old remark" not in output


@pytest.mark.parametrize(
    ("locale", "rule", "examples"),
    [
        ("lv", "nplurals=3; plural=n%10==1 && n%100!=11 ? 0 : n != 0 ? 1 : 2;", ["1, 21", "2, 3", "10, 11"]),
        ("fr", "nplurals=2; plural=n>1;", ["1, 0", "2, 3"]),
        ("tr", "nplurals=1; plural=0;", ["2, 3"]),
        (
            "cs",
            "nplurals=4; plural=n==1 ? 0 : n>=2 && n<=4 ? 1 : n%1!=0 ? 2 : 3;",
            ["exactly 1", "2, 3", "5, 6", "5, 6"],
        ),
    ],
)
def test_new_plurals_follow_the_order_of_an_existing_header(locale, rule, examples):
    theirs = [f"%d form {index}" for index in range(len(examples))]
    catalog = po(FILES + "\n" + forms("", "", msgid="Theirs"))
    output = translate(catalog, locale, lambda unit: f"%d {unit.note}", header(rule) + forms(*theirs, msgid="Theirs"))
    msgfmt(output)
    new, old = polib.pofile(output)
    assert polib.pofile(output).metadata["Plural-Forms"] == rule
    assert list(new.msgstr_plural.values()) == [f"%d plural form for {example}" for example in examples]
    assert list(old.msgstr_plural.values()) == theirs


def test_an_english_rule_that_nothing_depends_on_is_corrected():
    output = translate(po(FILES), "ru", existing=header("nplurals=2; plural=n!=1;") + FILES)
    assert "nplurals=3" in output
    msgfmt(output)


@pytest.mark.parametrize(
    ("locale", "entry", "problem"),
    [
        ("de", forms("Eine Datei", "%d Dateien"), None),
        ("fr", forms("Un fichier", "%d fichiers"), None),
        ("de", forms("Eine Datei", "Dateien"), "must keep %d"),
        ("de", forms("Eine Datei", ""), "empty"),
        ("de", forms("Eine Datei\\n", "%d Dateien"), "line break"),
        ("ru", forms("Один файл", "%d файла", "%d файлов"), "must keep %d"),
        ("ru", forms("%d файл"), "has 1 plural forms"),
        ("de", 'msgid "One file"\nmsgstr "Eine Datei"\n', "has none"),
    ],
)
def test_a_persons_entry_is_checked_and_kept(locale, entry, problem):
    found = problems(po(FILES), locale, entry)
    assert [problem in it for it in found] == ([True] if problem else [])
    assert entry.strip() in translate(po(FILES), locale, existing=entry)


def test_entries_read_the_same_after_msgcat():
    catalog = po(TEMPLATE + "\n" + FILES)
    output = translate(catalog, "ru", lambda unit: shout(unit) + " long words" * 20).encode()
    rewrapped = subprocess.run([require("msgcat"), "--width=30", "-"], input=output, capture_output=True).stdout
    before, after = (
        {key: it.text for key, it in catalog.read("ru", data).entries.items()} for data in (output, rewrapped)
    )
    assert rewrapped != output
    assert before == after


@pytest.mark.parametrize("locale", ["ja", "de", "ar"])
def test_a_copy_of_the_source_equals_it(locale):
    catalog = po(TEMPLATE + "\n" + FILES)
    entries = catalog.read(locale, translate(catalog, locale, echo).encode()).entries
    assert {key: it.text for key, it in entries.items()} == {it.key: it.source for it in catalog.messages(locale)}


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0")) | st.just(" word" * 9)).map("".join))
def test_strings_read_back(text):
    lines = ['msgid "a"', *write_string("msgstr", text)]
    assert parse_po("\n".join(lines).encode()).entries["a"].texts == [text]


LINES = [
    'msgid "a"',
    'msgid ""',
    'msgctxt "c"',
    'msgid_plural "b"',
    'msgstr "x"',
    'msgstr[0] "y"',
    '"z"',
    '"',
    "msgid",
    "# c",
    "",
]


@given(st.lists(st.tuples(st.sampled_from(["", "", "#~ "]), st.sampled_from(LINES)).map("".join), max_size=8))
def test_any_file_is_read_or_refused(lines):
    try:
        output = translate(po('msgid "a"\nmsgstr ""'), existing="\n".join(lines))
    except Failure as failure:
        assert failure.line
    else:
        assert "a" in parse_po(output.encode()).entries


LINGUI = """
    msgid "You have {n, plural, one {# book} other {# books}}.\\n"
    msgstr ""

    msgid "{n, plural, one {book} other {books}}"
    msgstr ""
"""


def test_icu_messages_travel_as_sentences():
    assert [unit.text for unit in units(po(LINGUI))] == ["You have # book.", "You have # books.", "book", "books"]
    output = translate(po(LINGUI), "ja")
    assert 'msgstr "{n, plural, other {YOU HAVE # BOOKS.}}\\n"' in output
    msgfmt(output)


def test_a_persons_broken_icu_message_is_reported():
    existing = 'msgid "{n, plural, one {book} other {books}}"\nmsgstr "{n, plural, eins {Buch} other {Bücher}}"'
    assert problems(po(LINGUI), "de", existing) == [
        "The translation is not a valid ICU message: eins is not a plural category."
    ]


def test_an_earlier_plural_is_text_that_a_model_can_read():
    entry = 'msgid "cat"\nmsgid_plural "cats"\nmsgstr[0] "{}"\nmsgstr[1] "{}"\n'
    existing = po(entry.format("", "")).read("de", entry.format("Katze", "Katzen").encode())
    assert existing.entries["cat"].text == "form 1: Katze\nform 2: Katzen"


def test_a_line_may_hold_several_strings():
    catalog = po('msgid "Say " "\\"" "" "hi\\""\nmsgstr ""\n')
    assert [unit.text for unit in units(catalog)] == ['Say "hi"']
    msgfmt(translate(catalog))
