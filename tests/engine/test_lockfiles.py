"""Translations that were there first, and lockfiles that are lost, damaged or merged."""

import re
import shutil
from pathlib import Path

import pytest

from dragoman.config.loading import load_project
from dragoman.engine.merging import Version, merge_versions
from dragoman.errors import Failure
from tests.support.provider import accented

SOURCE, TARGET, LOCK = "docs/page.md", "out/de/page.md", ".dragoman/out/de/page.md.lock"
PAGE = "# Title\n\nFirst thing.\n\n- One\n- Two\n\n```\ncode\n```\n\nLast thing.\n"
GERMAN = "# Titel {#title}\n\nErste Sache.\n\n* Eins\n* Zwei\n\n```\ncode  # Kode\n```\n\nLetzte Sache.\n"


@pytest.fixture
def elsewhere(monkeypatch, tmp_path):
    """Become another machine, which has never seen this working tree."""
    return lambda: monkeypatch.setenv("DRAGOMAN_HOME", str(tmp_path / "other-home"))


@pytest.fixture
def translated(site):
    site.write(SOURCE, PAGE)
    site.translate()
    return site


def test_an_existing_translation_is_adopted_as_a_persons(site):
    site.write(SOURCE, PAGE)
    site.write(TARGET, GERMAN)

    assert site.translate() == site.translate("--refresh") == []
    assert site.read(TARGET) == GERMAN
    site.edit(SOURCE, "- Two", "- Half\n- Two")
    assert site.translate() == ["Half"]
    assert site.read(TARGET) == GERMAN.replace("* Zwei", f"* {accented('Half')}\n* Zwei")


def test_adoption_notices_that_the_source_moved_on(site):
    site.write(SOURCE, PAGE)
    site.write(TARGET, GERMAN)
    site.commit()
    site.edit(SOURCE, "Last thing", "Final thing")
    site.commit()

    assert site.translate() == ["Final thing."]
    assert "Letzte Sache." in site.provider.prompts[0]


@pytest.mark.parametrize("german", [GERMAN.replace("* Zwei\n", ""), GERMAN + "\nMehr.\n", "Ganz anders.\n"])
def test_a_translation_that_does_not_line_up_is_a_conflict(site, german):
    site.write(SOURCE, PAGE)
    site.write(TARGET, german)

    assert site.translate(status=1) == []
    assert site.read(TARGET) == german and site.state(TARGET) == "conflict"
    site.translate("--adopt")
    assert all(line in site.read(TARGET) for line in german.splitlines())
    site.assert_settled()


@pytest.mark.parametrize("copy", [PAGE, PAGE.replace("- ", "* "), "", "\n"])
def test_a_copy_of_the_source_counts_as_missing(site, copy):
    site.write(SOURCE, PAGE)
    site.write(TARGET, copy)

    assert site.state(TARGET) == "missing"
    assert len(site.translate()) == 5


@pytest.mark.parametrize("body", ["", "\nSome words.\n"])
def test_a_copy_keeps_what_a_person_changed_around_its_prose(site, body):
    site.write(SOURCE, f"---\ntitle: Guides\n---\n{body}")
    site.write(TARGET, f"---\ntitle: Anleitungen\n---\n{body}")

    site.translate()

    assert site.read(TARGET) == f"---\ntitle: Anleitungen\n---\n{accented(body)}"
    site.assert_settled()


def test_a_translation_with_its_definitions_elsewhere_lines_up(site):
    german = "Siehe [dies][a].\n\n# Ende\n\n[a]: /a\n"
    site.write(SOURCE, "See [this][a].\n\n[a]: /a\n\n# End\n")
    site.write(TARGET, german)

    assert site.translate() == []
    assert site.read(TARGET) == german
    site.assert_settled()


@pytest.mark.parametrize("damage", [None, "garbage\n", "header"])
def test_a_lost_lockfile_is_rebuilt_from_git(translated, elsewhere, damage):
    site = translated
    site.commit()
    if damage is None:
        shutil.rmtree(site.root / ".dragoman")
    else:
        site.write(LOCK, site.read(LOCK) + "x > y|z\n" if damage == "header" else damage)
    site.commit()
    site.edit(SOURCE, "Last thing", "Final thing")
    elsewhere()

    assert site.translate() == ["Final thing."]
    assert site.report("status")["coverage"]["de"]["edited"] == 0
    site.assert_settled()


@pytest.mark.parametrize(("flag", "sent"), [("--adopt", 0), ("--force", 5)])
def test_a_lockfile_that_git_never_had_leaves_its_translation_unverified(translated, elsewhere, flag, sent):
    site = translated
    (site.root / LOCK).unlink()
    site.edit(SOURCE, "Last thing", "Final thing")
    before = site.read(TARGET)
    elsewhere()

    assert site.translate() == []
    assert "--adopt" in site.printed and site.read(TARGET) == before
    site.commit()
    assert site.state(TARGET) == "unverified"
    site.call("check", status=1)
    assert len(site.translate(flag)) == sent
    site.assert_settled()


def test_this_machine_remembers_what_it_wrote(translated):
    shutil.rmtree(translated.root / ".dragoman")
    translated.edit(SOURCE, "Last thing", "Final thing")
    translated.commit()

    assert translated.state(TARGET) == "unverified"


def test_a_translation_put_back_by_git_is_not_taken_for_an_edit(translated):
    translated.commit()
    translated.edit(SOURCE, "Last thing", "Final thing")
    translated.translate()
    translated.git("checkout", TARGET)

    assert translated.state(TARGET) == "stale"


def branch(site, name, *edits):
    site.git("checkout", "-q", "-B", name, "main")
    for edit in edits:
        site.edit(*edit)
    site.translate()
    site.commit()


@pytest.mark.parametrize("markers", [False, True])
def test_branches_that_changed_other_paragraphs_merge_at_no_cost(translated, markers):
    site = translated
    if markers:
        site.write(".dragoman/.gitattributes", "")
    site.commit()
    branch(site, "left", (SOURCE, "First thing.", "First things.\n\nLeft."))
    branch(site, "right", (SOURCE, "Last thing", "Final thing"), (TARGET, accented("Two"), "Zwei"))

    site.git("merge", "left", check=not markers)

    assert ("<<<<<<<" in site.read(LOCK)) == markers
    site.call("check")
    assert site.translate() == []
    assert site.read(TARGET) == accented(site.read(SOURCE)).replace(accented("code"), "code").replace(
        accented("Two"), "Zwei"
    )
    assert site.read(LOCK).count("seal") == 1 and "<<<<<<<" not in site.read(LOCK)


def versions(site, *names):
    return [Version(*(site.git("show", f"{name}:{path}").encode() for path in (TARGET, LOCK))) for name in names]


def test_a_merge_keeps_both_peoples_work_and_prefers_it_to_a_machines(translated):
    site = translated
    site.commit()
    branch(site, "left", (TARGET, accented("One"), "Eins"), (TARGET, accented("Last thing"), "Letzte Sache"))
    branch(site, "right", (TARGET, accented("Two"), "Zwei"), (SOURCE, "Last thing", "Final thing"))

    merged = merge_versions(site.root, load_project(site.root).items[0], *versions(site, "main", "right", "left"))

    site.write(TARGET, merged.output)
    site.write(LOCK, merged.lock)
    assert "- Eins\n- Zwei\n" in site.read(TARGET) and "Letzte Sache" in site.read(TARGET)
    site.git("add", "-A")
    assert site.translate() == ["Final thing."]


def test_two_peoples_edits_of_one_passage_do_not_merge(translated):
    site = translated
    site.commit()
    branch(site, "left", (TARGET, accented("One"), "Eins"))
    branch(site, "right", (TARGET, accented("One"), "Erstens"))

    with pytest.raises(Failure, match="two branches"):
        merge_versions(site.root, load_project(site.root).items[0], *versions(site, "main", "right", "left"))


def test_edits_of_neighbours_on_two_branches_stay_at_their_units(translated):
    site = translated
    site.commit()
    branch(site, "left", (TARGET, accented("One"), "Eins"))
    branch(site, "right", (SOURCE, "Two", "Three"))
    site.edit(TARGET, accented("Three"), "Drei")
    site.commit()

    merged = merge_versions(site.root, load_project(site.root).items[0], *versions(site, "main", "right", "left"))

    site.write(TARGET, merged.output)
    site.write(LOCK, merged.lock)
    assert site.translate() == []
    assert "- Eins\n- Drei\n" in site.read(TARGET)


def test_an_edit_after_a_merge_belongs_to_the_merged_source(translated):
    site = translated
    site.write(SOURCE, "First thing.\n\nLast thing.\n")
    site.translate()
    site.commit()
    branch(site, "left", (SOURCE, "First thing", "Early thing"))
    branch(site, "right", (SOURCE, "Last thing", "Final thing"))
    site.git("merge", "left")
    site.edit(TARGET, accented("Early thing"), "Frühe Sache")

    assert site.translate() == []
    assert site.read(TARGET) == f"Frühe Sache.\n\n{accented('Final thing.')}\n"


def test_a_first_run_in_parts_adopts_every_part(site):
    for name in ("one", "two"):
        site.write(f"docs/{name}.md", PAGE)
        site.write(f"out/de/{name}.md", GERMAN)

    assert site.translate("docs/one.md") == site.translate() == []
    site.call("check")


def test_a_lockfile_holds_no_text(translated):
    rows = translated.read(LOCK).partition("\n\n")[2]

    assert rows and re.fullmatch(r"[0-9a-f mp>=~|:,+\n]+", rows)


def test_a_lockfile_from_a_newer_release_is_left_alone(translated):
    translated.edit(LOCK, "dragoman-lock 1", "dragoman-lock 2")
    translated.edit(SOURCE, "Last thing", "Final thing")

    assert translated.translate(status=1) == []
    assert "Upgrade" in translated.printed


@pytest.mark.parametrize("version", sorted((Path(__file__).parent / "released").iterdir()), ids=lambda path: path.name)
def test_released_lockfiles_still_open_whole(site, version):
    """Never regenerate these folders: they are what users have committed."""
    shutil.copytree(version, site.root, dirs_exist_ok=True)
    before = {name: content for name, content in site.snapshot().items() if name.startswith("out/")}
    for lock in (site.root / ".dragoman").rglob("*.lock"):
        lock.write_text(re.sub(r"(?m)^seal \w+", "seal 0", lock.read_text()))

    assert site.translate() == []
    assert before.items() <= site.snapshot().items()
    edited = {item["target"] for item in site.report("status")["items"] if item["edited"]}
    assert edited == {name for name in before if "edited" in name}
