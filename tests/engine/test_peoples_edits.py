"""What a person changed in a page's translation stays, or the file is left alone."""

import pytest

from tests.engine.sample import CODE, SOURCE, TARGET, translate_sample
from tests.support.provider import accented

BACKUP, SETTINGS, COLOUR = map(accented, ["Keep a backup", "Open the settings", "Choose a colour"])
EDITS = {
    "rewording": (BACKUP, "Sichern Sie"),
    "a note": (f"> {BACKUP}\n", f"> {BACKUP}\n\n*Anmerkung der Übersetzerin.*\n"),
    "a note at the top": ("# ", "<!-- Geprüft -->\n\n# "),
    "a split": (BACKUP, "Sichern Sie.\n>\n> Täglich."),
    "a localised link": ("example.com/guide", "example.com/de/anleitung"),
    "an added link": (BACKUP, "Eine [Sicherung](https://example.de)"),
    "a comment in code": ("setup --all", "setup --all  # alles"),
    "a deletion": (f"> {BACKUP}\n\n", ""),
    "a cell": (accented("Port"), "Anschluss"),
    "a move": (f"> {BACKUP}\n\n{CODE}", f"{CODE}> {BACKUP}\n\n"),
    "a formatter's table": ("| ---- | ------- |", "|------|---|"),
    "a formatter's wrapping": (accented("before you"), accented("before\nyou")),
}
CHANGES = [
    ("a colour", "a theme", ["Choose a theme"]),
    ("the tool\n", "the tool\n\nFirst words.\n", ["First words."]),
    ("`setup`", "`install`", []),
    ("Where it listens", "Where it waits", ["Where it waits"]),
]


@pytest.fixture
def site(site):
    return translate_sample(site)


@pytest.mark.parametrize(("old", "new"), EDITS.values(), ids=EDITS)
def test_an_edit_outlives_changes_elsewhere(site, old, new):
    site.edit(TARGET, old, new)
    expected = site.read(TARGET)
    site.assert_settled()

    for before, after, sent in CHANGES:
        site.edit(SOURCE, before, after)
        assert site.translate() == sent
        translated = (text if "`" in text else accented(text) for text in (before, after))
        expected = expected.replace(*translated, 1)
        assert site.read(TARGET) == expected
    site.assert_settled()


def test_a_heading_with_a_persons_markup_keeps_its_anchor(site):
    site.edit(TARGET, accented("Install the tool"), "Das *Werkzeug* installieren")
    site.write("docs/other.md", "[There](page.md#install-the-tool)\n")

    site.translate()

    heading = site.read(TARGET).partition("\n")[0]
    assert "Das *Werkzeug* installieren" in heading and '"install-the-tool"' in heading
    site.assert_settled()


def test_a_new_list_item_gets_the_formatters_bullet(site):
    site.edit(TARGET, f"- {SETTINGS}\n- {COLOUR}", f"* {SETTINGS}\n* {COLOUR}")
    site.edit(SOURCE, "- Choose a colour", "- Wait\n- Choose a theme")

    site.translate()

    assert accented("* Open the settings\n* Wait\n* Choose a theme\n") in site.read(TARGET)
    assert site.report("status")["coverage"]["de"]["edited"] == 0


def test_a_new_list_item_goes_before_a_note_that_follows_the_list(site):
    site.edit(TARGET, f"{COLOUR}\n", f"{COLOUR}\n\nAnmerkung.\n")
    site.edit(SOURCE, "a colour\n", "a colour\n- Wait\n")

    site.translate()

    assert f"- {COLOUR}\n- {accented('Wait')}\n\nAnmerkung.\n" in site.read(TARGET)


def test_wording_whose_source_changes_goes_to_the_model_as_reference(site):
    site.edit(TARGET, BACKUP, "Sichern Sie")
    site.commit()
    site.edit(SOURCE, "a backup", "two backups")

    assert site.translate() == ["Keep two backups"]
    assert "Sichern Sie" in site.provider.prompts[0]
    assert "as reference" in site.printed
    site.assert_settled()


def test_a_localised_link_outlives_a_change_of_its_sentence(site):
    site.edit(TARGET, "example.com/guide", "example.com/de/anleitung")
    site.commit()
    site.edit(SOURCE, "short guide", "long guide")

    site.translate()

    assert f"[{accented('long guide')}](https://example.com/de/anleitung)" in site.read(TARGET)
    site.translate("--refresh")
    assert "example.com/de/anleitung" in site.read(TARGET)


@pytest.mark.parametrize("wording", ["Lesen Sie", "Lesen Sie [hier](https://example.de)", "Erst.\n\nDann"])
def test_a_changed_destination_reaches_a_persons_wording(site, wording):
    site.edit(TARGET, accented("and read"), wording)
    expected = site.read(TARGET).replace("example.com/guide", "example.org/manual")
    site.edit(SOURCE, "example.com/guide", "example.org/manual")

    assert site.translate() == []
    assert site.read(TARGET) == expected


CONFLICTS = {
    "a split": (EDITS["a split"], ("a backup", "two backups")),
    "a localised link": (EDITS["a localised link"], ("example.com/guide", "example.org/manual")),
    "code": (EDITS["a comment in code"], ("setup --all", "setup --most")),
    "a move": (EDITS["a move"], ("a backup", "two backups")),
}


@pytest.mark.parametrize(("edit", "change"), CONFLICTS.values(), ids=CONFLICTS)
def test_what_cannot_be_merged_is_a_conflict_until_it_is_settled(site, edit, change):
    site.edit(TARGET, *edit)
    site.commit()
    site.edit(SOURCE, *change)
    before = site.snapshot()

    assert site.translate(status=1) == []
    assert f"{TARGET}:" in site.printed and "--adopt" in site.printed
    assert site.snapshot() == before
    assert site.state(TARGET) == "conflict"

    site.edit(SOURCE, "a colour", "a theme")
    assert site.translate("--adopt") == ["Choose a theme"]
    assert edit[1] in site.read(TARGET)
    site.assert_settled()


@pytest.mark.parametrize("change", [("a backup", "two backups"), ("> Keep a backup\n\n", "")])
def test_text_that_git_does_not_hold_is_never_displaced(site, change):
    site.edit(TARGET, BACKUP, "Sichern Sie")
    site.edit(SOURCE, *change)

    site.translate(status=1)
    assert "Sichern Sie" in site.read(TARGET)

    site.git("add", TARGET)
    site.translate()
    assert "Sichern Sie" not in site.read(TARGET) and "git still holds it" in site.printed


def test_force_overwrites_peoples_work(site):
    fresh = site.read(TARGET)
    site.edit(TARGET, *EDITS["a split"])

    site.translate("--force")

    assert site.read(TARGET) == fresh


def test_an_edit_made_during_a_run_is_not_overwritten(site):
    site.edit(SOURCE, "a colour", "a theme")
    site.provider.fault = lambda exchange: site.edit(TARGET, BACKUP, "Sichern Sie")

    site.translate(status=1)

    assert "Sichern Sie" in site.read(TARGET)
    site.provider.fault = lambda exchange: None
    assert site.translate() == []
    assert "Sichern Sie" in site.read(TARGET) and accented("a theme") in site.read(TARGET)


@pytest.mark.parametrize(
    ("change", "edit"),
    [
        (("Keep a backup", "Keep two backups"), (BACKUP, "Sichern Sie zweimal")),
        (("the tool\n", "the tool\n\nFirst words.\n"), (accented("tool\n"), accented("tool\n") + "\nErste Worte.\n")),
        (("Choose a colour", "Choose a theme\n- Wait"), (COLOUR, "Thema wählen\n- Warten")),
        (("setup --all", "setup --most"), ("setup --all", "setup --most  # fast alles")),
    ],
)
def test_a_translation_committed_with_its_source_is_adopted(site, change, edit):
    site.edit(SOURCE, *change)
    site.edit(TARGET, *edit)
    site.commit()
    expected = site.read(TARGET)
    site.call("check")

    assert site.translate() == []
    assert site.read(TARGET) == expected
    site.assert_settled()


def test_a_typo_fixed_in_the_same_commit_adopts_nothing_else(site):
    site.edit(SOURCE, "a colour", "a theme")
    site.edit(TARGET, SETTINGS, "Einstellungen öffnen")
    site.commit()

    assert site.translate() == ["Choose a theme"]


def test_equal_sources_keep_their_own_translations(site):
    site.write(SOURCE, "# One\n\nOpen\n\n# Two\n\nOpen\n")
    site.translate()
    site.write(TARGET, "# Eins\n\nÖffnen\n\n# Zwei\n\nOffen\n")
    site.edit(SOURCE, "# Two", "Between.\n\n# Two")

    site.translate()

    assert site.read(TARGET) == f"# Eins\n\nÖffnen\n\n{accented('Between.')}\n\n# Zwei\n\nOffen\n"


def test_a_translation_with_merge_markers_is_a_conflict(site):
    site.edit(TARGET, f"> {BACKUP}\n", "<<<<<<< HEAD\n> Sichern\n=======\n> Speichern\n>>>>>>> other\n")

    assert site.state(TARGET) == "conflict"
    site.translate("--adopt", status=1)


LONG = [f"{name} is a paragraph of some length, and it ends with {name}." for name in ("Alpha", "Beta", "Gamma")]


@pytest.fixture
def prose(site):
    site.write(SOURCE, "\n\n".join(LONG) + "\n")
    site.translate()
    site.commit()
    return site


def test_a_review_of_every_paragraph_with_a_note_is_no_conflict(prose):
    reviewed = [accented(text.replace("some", "MUCH")) for text in LONG]
    prose.write(TARGET, "\n\n".join([*reviewed[:2], "Anmerkung.", reviewed[2]]) + "\n")
    prose.commit()
    prose.edit(SOURCE, "with Beta", "on Beta")

    assert len(prose.translate()) == 1
    expected = [reviewed[0], accented(LONG[1].replace("with", "on")), "Anmerkung.", reviewed[2]]
    assert prose.read(TARGET) == "\n\n".join(expected) + "\n"


def test_a_deletion_and_a_note_do_not_shift_the_edit_between_them(prose):
    beta = accented(LONG[1].replace("some", "MUCH"))
    prose.write(TARGET, f"{beta}\n\nAnmerkung.\n\n{accented(LONG[2])}\n")
    prose.commit()
    prose.edit(SOURCE, "with Alpha", "on Alpha")

    prose.translate()

    assert f"\n\n{beta}\n\nAnmerkung.\n" in prose.read(TARGET)


def test_half_a_paragraph_that_became_a_list_is_no_note(prose):
    prose.edit(TARGET, accented("length, and it ends with Beta"), accented("length:\n\n- and it ends with Beta"))
    prose.commit()
    prose.edit(SOURCE, "with Beta", "on Beta")

    assert prose.state(TARGET) == "conflict"


def test_a_note_stays_below_a_list_whose_last_item_moves_up(site):
    site.edit(SOURCE, "a colour\n", "a colour\n- Wait\n")
    site.translate()
    site.edit(TARGET, accented("- Wait\n"), accented("- Wait\n") + "\nAnmerkung.\n")
    site.edit(
        SOURCE, "- Open the settings\n- Choose a colour\n- Wait", "- Wait\n- Open the settings\n- Choose a colour"
    )

    assert site.translate() == []
    assert f"- {COLOUR}\n\nAnmerkung.\n" in site.read(TARGET)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("example.com/guide", "example.org/manual"),
        ("setup --all\n", "setup --all\nsetup --more\n"),
        (f"> Keep a backup\n\n{CODE}", f"{CODE}> Keep a backup\n\n"),
    ],
)
def test_the_same_change_to_both_files_is_nobodys_work(site, old, new):
    site.edit(SOURCE, old, new)
    site.edit(TARGET, *(text.replace("Keep a backup", BACKUP) for text in (old, new)))
    expected = site.read(TARGET)

    assert site.translate() == []
    assert site.read(TARGET) == expected
    assert site.report("status")["coverage"]["de"]["edited"] == 0


def test_a_translation_committed_with_its_source_may_be_corrected_later(site):
    site.edit(SOURCE, "a backup", "two backups")
    site.edit(TARGET, BACKUP, "Sichern Sie zweimahl")
    site.commit()
    site.edit(TARGET, "zweimahl", "zweimal")

    assert site.translate() == []


def test_a_block_added_to_both_files_is_stale_when_its_source_changes_before_a_run(site):
    site.edit(SOURCE, "the way.\n", "the way.\n\nLast words.\n")
    site.write(TARGET, site.read(TARGET) + "\nLetzte Worte.\n")
    site.commit()
    site.edit(SOURCE, "Last words", "Famous words")

    assert site.translate() == ["Famous words."]
    assert "Letzte Worte." in site.provider.prompts[0] and "Letzte Worte." not in site.read(TARGET)


UNFORMATTED = "---\ntitle: My tool\n---\n\nSee [Docs][^1].\n\n[^1]: More here.\n\n[Docs]: /a\n\nThe end.\n"


@pytest.mark.parametrize(
    "formatted",
    [
        "---\ntitle:\n  My tool\n---\n\nSee [Docs][^1].\n\n[^1]:\n    More here.\n\n[Docs]:\n  /a\n\nThe end.\n",
        "---\ntitle: My tool\n---\n\nSee [Docs][^1].\n\nThe end.\n\n[^1]: More here.\n\n[docs]: /a\n",
    ],
    ids=["wrapped", "definitions last"],
)
@pytest.mark.parametrize("source_too", [False, True])
def test_what_a_formatter_does_is_nobodys_work(site, formatted, source_too):
    site.provider.translate = lambda text: text.replace("e", "ė")
    site.configure(frontmatter="translate")
    site.write(SOURCE, UNFORMATTED)
    site.translate()
    expected = formatted.replace("e", "ė").replace("titlė", "title")
    site.write(TARGET, expected)
    site.write(SOURCE, formatted if source_too else UNFORMATTED)
    site.call("check")

    site.edit(SOURCE, "More here", "Less here")
    assert site.translate() == ["Less here."]
    assert site.read(TARGET) == expected.replace("Morė", "Lėss")
    assert site.report("status")["coverage"]["de"]["edited"] == 0
    site.assert_settled()


def test_a_new_line_of_code_is_indented_as_the_formatter_did_its_neighbours(site):
    site.write(SOURCE, "- Run\n\n  ```\n  if a:\n  ```\n")
    site.translate()
    site.write(TARGET, f"-   {accented('Run')}\n\n    ```\n    if a:\n    ```\n")
    site.edit(SOURCE, "a:\n", "a:\n    b()\n")

    site.translate()

    assert "\n    if a:\n      b()\n    ```" in site.read(TARGET)


def test_front_matter_that_is_translated_from_now_on_keeps_a_persons_fields(site):
    site.edit(SOURCE, "# Install", "---\ntitle: The tool\ndescription: What it does\n---\n\n# Install")
    site.translate()
    site.edit(TARGET, "The tool", "Das Werkzeug")
    site.configure(frontmatter="translate")

    assert site.translate() == ["What it does"]
    assert "title: Das Werkzeug\n" in site.read(TARGET) and "person" not in site.printed
    site.assert_settled()
