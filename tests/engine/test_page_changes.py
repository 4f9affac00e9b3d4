"""A change to a source costs only its new words, and leaves the same file as a fresh translation would."""

import pytest

from tests.engine.sample import CODE, PAGE, SOURCE, TARGET, translate_sample
from tests.support.provider import accented

ROW = "| Port | Where it listens |\n"


@pytest.fixture
def site(site):
    return translate_sample(site)


@pytest.mark.parametrize(
    ("old", "new", "sent"),
    [
        ("# Install", "First words.\n\n# Install", ["First words."]),
        ("# Install", "---\ntitle: Tool\n---\n\n# Install", []),
        ("the way.\n", "the way.\n\n## More\n\nLast words.\n", ["More", "Last words."]),
        ("- Choose", "- Wait a while\n- Choose", ["Wait a while"]),
        ("a colour", "a theme", ["Choose a theme"]),
        ("- Open the settings\n", "", []),
        ("- Open the settings\n- Choose a colour", "- Choose a colour\n- Open the settings", []),
        ("- Open the settings\n- Choose a colour", "1. Open the settings\n2. Choose a colour", []),
        ("> Keep a backup\n\n" + CODE, CODE + "> Keep a backup\n\n", []),
        ("> Keep a backup", "## Keep a backup", []),
        ("> Keep a backup", "> Keep a backup\n\nKeep a backup", []),
        ("# Install", "## Install", []),
        ("before\nyou", "before you", []),
        ("setup --all", "  setup --most", []),
        ("`setup`", "`install`", []),
        ("example.com/guide", "example.org/manual", []),
        ("map.png", "plan.png", []),
        ("**start the server**", "*start the server*", []),
        ("A small map", "A large map", ["A large map"]),
        ("shows the way", "tells the way", ["The <g1/> tells the way."]),
        ("Where it listens", "Where it waits", ["Where it waits"]),
        (ROW, ROW + "| Host | Where it runs |\n", ["Host", "Where it runs"]),
        (PAGE, "", []),
    ],
)
def test_only_new_words_are_sent(site, old, new, sent):
    site.edit(SOURCE, old, new)

    assert site.translate() == sent
    site.assert_settled()
    patched = site.read(TARGET)
    site.translate("--force")
    assert patched == site.read(TARGET)


def test_a_changed_unit_goes_with_its_previous_translation(site):
    site.edit(SOURCE, "Keep a backup", "Something else entirely.\n>\n> Keep a daily backup")

    site.translate()

    assert f'{{"2":"{accented("Keep a backup")}"}}' in site.provider.prompts[0]


def test_one_of_two_equal_links_changes_at_the_right_words(site):
    site.provider.translate = lambda text: " ".join(reversed(text.split()))
    site.write(SOURCE, "[Left](https://a.example) or [right](https://a.example)\n")
    site.translate()
    site.edit(SOURCE, "a.example", "b.example")

    site.translate()

    assert site.read(TARGET) == "[right](https://a.example) or [Left](https://b.example)\n"


def test_a_unit_that_moves_to_another_page_is_not_sent(site):
    site.edit(SOURCE, "> Keep a backup\n\n", "")
    site.write("docs/other.md", "New here.\n\nKeep a backup\n")

    assert site.translate() == ["New here."]
    assert site.read("out/de/other.md") == accented("New here.\n\nKeep a backup\n")


def test_a_renamed_page_takes_its_translation_along(site):
    site.edit(TARGET, accented("Keep a backup"), "Sichern Sie\n\n> Eine Anmerkung")
    site.git("mv", SOURCE, "docs/renamed.md")
    site.edit("docs/renamed.md", "a colour", "a theme")

    assert site.translate() == ["Choose a theme"]
    assert "> Sichern Sie\n\n> Eine Anmerkung\n" in site.read("out/de/renamed.md")
    assert not site.exists(TARGET) and not site.exists(f".dragoman/{TARGET}.lock")
    site.assert_settled()


def test_a_translation_renamed_by_hand_keeps_its_lockfile(site):
    site.git("mv", SOURCE, "docs/renamed.md")
    site.git("mv", TARGET, "out/de/renamed.md")

    assert site.translate() == []
    assert site.report("status")["coverage"]["de"]["edited"] == 0
    site.assert_settled()


def test_line_ends_that_git_converts_change_nothing(site):
    for name, content in site.snapshot().items():
        site.write(name, content.replace(b"\n", b"\r\n"))
    site.assert_settled()

    site.edit(SOURCE, "- Choose", "- Wait\r\n- Choose")

    assert site.translate() == ["Wait"]
    assert "\n" not in site.read(TARGET).replace("\r\n", "")


def test_a_new_link_pins_the_anchor_of_a_current_page(site):
    site.write("docs/other.md", "[There](page.md#install-the-tool)\n")

    assert site.state(TARGET) == "stale"
    assert len(site.translate()) == 1
    assert '"install-the-tool"' in site.read(TARGET)
    site.assert_settled()


def test_a_glossary_change_redoes_the_machines_units_that_hold_the_term(site):
    site.edit(TARGET, accented("Open the settings"), "Einstellungen öffnen")
    site.configure(glossary={"backup": "Sicherung", "settings": "Optionen"})
    site.provider.translate = lambda text: accented(text.replace("backup", "@")).replace("@", "Sicherung")

    assert site.translate() == ["Keep a backup"]
    assert "Einstellungen öffnen" in site.read(TARGET)
    site.assert_settled()


@pytest.mark.parametrize("change", [{"guidance": "Be brief."}, {"model": "openai/other"}])
def test_new_guidance_or_another_model_is_reported_and_applied_by_refresh(site, change):
    site.edit(TARGET, accented("Keep a backup"), "Sichern Sie")
    site.configure(**change)

    assert site.translate() == []
    assert "--refresh" in site.call("status")
    sent = site.translate("--refresh")
    assert "Choose a colour" in sent and "Keep a backup" not in sent
    assert "Sichern Sie" in site.read(TARGET)
    assert "--refresh" not in site.call("status")


def test_a_deleted_source_takes_a_machines_translation_with_it(site):
    site.edit(TARGET, "- ", "* ")
    site.edit(TARGET, "\n- ", "\n* ")
    (site.root / SOURCE).unlink()

    site.translate()

    assert sorted(site.snapshot()) == [".dragoman/.gitattributes", "L10N.md"]


def test_a_deleted_source_leaves_a_persons_translation_and_says_so(site):
    site.edit(TARGET, accented("Keep a backup"), "Sichern Sie")
    (site.root / SOURCE).unlink()

    site.translate()

    assert "Sichern Sie" in site.read(TARGET)
    assert TARGET in site.printed


def test_an_excluded_or_sparse_source_is_not_a_deleted_one(site):
    site.configure(exclude=[SOURCE])
    site.translate()
    site.configure()
    site.git("sparse-checkout", "set", "out", ".dragoman")
    site.translate()

    assert not site.exists(SOURCE) and site.exists(TARGET)


def test_drafts_are_redone_by_a_real_model_and_replace_nothing(site):
    site.edit(SOURCE, "the way.\n", "the way.\n\nLast words.\n")
    site.translate("--model", "pseudo", "--refresh")
    assert accented("Keep a backup") in site.read(TARGET)
    assert site.state(TARGET) == "draft"
    site.call("check", status=1)
    site.call("check", "--allow-drafts")

    assert site.translate() == ["Last words."]
    site.assert_settled()

    site.edit(SOURCE, "Last words", "Final words")
    site.translate("--model", "pseudo", status=1)
    assert "--force" in site.printed and accented("Last words.") in site.read(TARGET)
    site.translate("--model", "pseudo", "--force")
    assert accented("Keep a backup") not in site.read(TARGET)


@pytest.mark.parametrize("moved_by_hand", [False, True])
def test_a_changed_target_template_moves_the_translation(site, moved_by_hand):
    site.edit(TARGET, accented("Keep a backup"), "Sichern Sie")
    expected = site.read(TARGET)
    site.configure(sources={"docs/**/*": "i18n/{locale}/{relpath}"})
    if moved_by_hand:
        site.git("mv", "out", "i18n")

    assert site.translate() == []
    assert site.read("i18n/de/page.md") == expected and not site.exists(TARGET)
    site.assert_settled()


def test_a_renamed_source_that_cannot_be_read_keeps_its_translation_until_it_can(site):
    site.git("mv", SOURCE, "docs/renamed.md")
    site.write("docs/renamed.md", PAGE.encode() + b"\xff")
    site.translate(status=1)
    site.write("docs/renamed.md", PAGE)

    assert site.translate() == []


@pytest.mark.parametrize("shortcode", ['{{< relref "/page" >}}', '{{% ref "page.md" %}}'])
def test_a_fragment_after_a_shortcode_pins_the_anchor(site, shortcode):
    site.write("docs/other.md", f"[There]({shortcode}#install-the-tool)\n")

    site.translate()

    assert "install-the-tool" in site.read(TARGET)
