"""Reuse and people's work in catalogs."""

import json
import subprocess

import pytest

from tests.support.programs import require
from tests.support.provider import accented

SOURCE, TARGET = "docs/app.json", "out/de/app.json"
MESSAGES = {"open": "Open", "hello": "Hello {{name}}", "steps": ["First", "Second"], "limit": 3}
TEMPLATE = """\
msgid ""
msgstr "Content-Type: text/plain; charset=UTF-8\\n"

#. A button
msgid "Save the file"
msgstr ""

msgid "Quit"
msgstr ""
"""


def change(site, path, **changes):
    messages = json.loads(site.read(path)) | changes
    site.write(path, json.dumps({key: value for key, value in messages.items() if value is not None}, indent=2))


def german(site):
    return json.loads(site.read(TARGET))


@pytest.fixture
def app(site):
    site.write(SOURCE, json.dumps(MESSAGES, indent=2))
    site.translate()
    site.commit()
    return site


@pytest.fixture
def gettext(site):
    site.write("docs/app.pot", TEMPLATE)
    site.translate()
    site.commit()
    return site


@pytest.mark.parametrize(
    ("changes", "sent"),
    [
        ({"close": "Close"}, ["Close"]),
        ({"open": "Open it"}, ["Open it"]),
        ({"open": None}, []),
        ({"limit": 4}, []),
        ({"steps": ["Zeroth", "First", "Second"]}, ["Zeroth"]),
        ({"steps": ["Second", "First"]}, []),
    ],
)
def test_only_new_words_are_sent(app, changes, sent):
    change(app, SOURCE, **changes)

    assert app.state(TARGET) == "stale"
    assert app.translate() == sent
    app.assert_settled()
    patched = german(app)
    app.translate("--force")
    assert patched == german(app)


def test_peoples_entries_stay_and_follow_their_list_item(app):
    change(app, TARGET, open="Öffnen", steps=["Erstens", accented("Second")], extra="Eigenes")
    app.assert_settled()
    change(app, SOURCE, steps=["Zeroth", "First", "Second"], open=None)

    assert app.translate() == ["Zeroth"]
    app.translate("--refresh")
    assert german(app)["steps"][1] == "Erstens"
    assert german(app).items() >= {"open": "Öffnen", "extra": "Eigenes"}.items()


def test_a_persons_entry_is_the_reference_for_its_changed_source(app):
    change(app, TARGET, open="Öffnen")
    change(app, SOURCE, open="Open it")
    app.translate(status=1)
    app.git("add", TARGET)

    assert app.translate() == ["Open it"]
    assert "Öffnen" in app.provider.prompts[0] and "as reference" in app.printed


def test_entries_committed_with_their_source_are_adopted(app):
    change(app, SOURCE, open="Open it", close="Close", copied="Copied")
    change(app, TARGET, open="Öffne es", close="Schließen", copied="Copied")
    app.commit()

    assert app.translate() == ["Copied"]


def test_a_persons_entry_that_fails_a_check_is_reported_and_never_replaced(app):
    change(app, TARGET, hello="Hallo")
    change(app, SOURCE, close="Close")

    assert app.translate() == ["Close"]
    assert "{{name}}" in app.printed and german(app)["hello"] == "Hallo"
    assert app.state(TARGET) == "invalid"


def test_a_malformed_translation_is_left_alone(app):
    app.write(TARGET, '{"open": "Öffnen",,}')

    app.translate(status=1)

    assert f"{TARGET}:1" in app.printed and app.read(TARGET) == '{"open": "Öffnen",,}'
    assert app.state(TARGET) == "invalid"


def test_adoption_pays_only_for_what_is_missing_and_a_copy_is_missing(site):
    site.configure("de", "fr")
    site.write(SOURCE, json.dumps(MESSAGES))
    site.write(TARGET, json.dumps({"open": "Öffnen", "steps": ["Erstens", "Zweitens"]}))
    site.write("out/fr/app.json", json.dumps(MESSAGES, indent=4))

    assert site.translate("--locale", "de") == ["Hello {{name}}"]
    assert site.state("out/fr/app.json") == "missing"
    assert len(site.translate()) == 4


def test_a_changed_note_redoes_a_machines_message_only(gettext):
    gettext.edit("docs/app.pot", "A button", "A menu item")
    assert gettext.translate() == ["Save the file"]
    assert "A menu item" in gettext.provider.prompts[0]

    gettext.edit("out/de/app.po", accented("Save the file"), "Datei speichern")
    gettext.edit("docs/app.pot", "A menu item", "A link")
    assert gettext.translate() == []


def test_a_reworded_message_goes_with_its_predecessor_which_is_retired(gettext):
    gettext.edit("out/de/app.po", accented("Save the file"), "Datei speichern")
    gettext.edit("docs/app.pot", "Save the file", "Save this file")

    assert gettext.translate() == ["Save this file"]
    assert "Datei speichern" in gettext.provider.prompts[0]
    assert '#~ msgstr "Datei speichern"' in gettext.read("out/de/app.po")
    gettext.assert_settled()


def test_a_fuzzy_entry_counts_as_missing(gettext):
    gettext.edit("out/de/app.po", 'msgid "Quit"', '#, fuzzy\nmsgid "Quit"')

    assert gettext.translate() == ["Quit"]
    assert "fuzzy" not in gettext.read("out/de/app.po")


def test_branches_that_changed_other_messages_merge_at_no_cost(app):
    for name, changes in {"left": {"open": "Open it"}, "right": {"steps": ["First", "Last"]}}.items():
        app.git("checkout", "-q", "-b", name, "main")
        change(app, SOURCE, **changes)
        app.translate()
        app.commit()

    app.git("merge", "left")

    assert app.translate() == []
    assert app.report("status")["coverage"]["de"]["edited"] == 0


def test_a_retired_entry_is_stale_when_its_key_returns_with_other_text(app):
    change(app, TARGET, open="Öffnen")
    change(app, SOURCE, open=None)
    app.translate()
    app.commit()
    change(app, SOURCE, open="Delete all")

    assert app.translate() == ["Delete all"]


def test_a_persons_entry_follows_its_renamed_key(app):
    change(app, TARGET, open="Öffnen")
    app.edit(SOURCE, '"open"', '"launch"')

    assert app.translate() == []
    assert german(app)["launch"] == "Öffnen" and "open" not in german(app)


def test_a_list_that_grew_in_both_files_keeps_each_translation_at_its_item(app):
    steps = ["Nulltens", *german(app)["steps"]]
    change(app, SOURCE, steps=["Zeroth", "First", "Second"])
    change(app, TARGET, steps=steps)
    app.commit()

    assert app.translate() == []
    assert german(app)["steps"] == steps
    assert {"First", "Second"} <= set(app.translate("--refresh"))


def test_a_changed_text_that_a_tool_copied_into_the_translation_is_missing(app):
    for path in (SOURCE, TARGET):
        change(app, path, open="Open it")
    app.commit()

    assert app.translate() == ["Open it"]


@pytest.mark.parametrize("edits", [{}, {"open": "Öffnen"}])
def test_a_deleted_source_takes_a_reformatted_translation_along_but_not_an_edited_one(app, edits):
    app.write(TARGET, json.dumps(german(app) | edits, indent=4))
    app.git("rm", SOURCE)
    app.commit()

    app.translate()

    assert app.exists(TARGET) == bool(edits)


@pytest.mark.parametrize("wording", ["Datei speichern", accented("Save the file")])
def test_what_msgmerge_made_fuzzy_is_the_reference(gettext, wording):
    gettext.edit("out/de/app.po", accented("Save the file"), wording)
    gettext.edit("docs/app.pot", "Save the file", "Save this file")
    subprocess.run(
        [require("msgmerge"), "-qU", "--backup=none", "out/de/app.po", "docs/app.pot"], cwd=gettext.root, check=True
    )

    assert gettext.translate() == ["Save this file"]
    assert wording in gettext.provider.prompts[0]
    assert ("marked fuzzy" in gettext.printed) == (wording == "Datei speichern")
