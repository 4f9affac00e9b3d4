"""Validation commands and repair attempts."""

import json
import os
import re
import signal
from pathlib import Path

import pytest

from tests.support.programs import eventually
from tests.support.provider import NO_CREDIT, accented

SOURCE, TARGET = "docs/page.md", "out/de/page.md"
NO_BAD_WORD = ["sh", "-c", '! grep -rh BAD out || { echo "Do not say that."; exit 1; }']


@pytest.fixture
def site(site):
    site.write(SOURCE, "Hello.\n")
    return site


def test_the_command_gets_its_variables_and_folder_and_no_secret(site, monkeypatch, tmp_path):
    monkeypatch.setenv("SOME_TOKEN", "secret")
    monkeypatch.setenv("MY_TOOL_HOME", "/opt/tool")
    monkeypatch.setenv("DRAGOMAN_VALIDATION_ENV", "MY_TOOL_HOME")
    command = ["sh", "-c", f'env > {tmp_path}/env; cp "$L10N_TARGET_PATH" {tmp_path}/seen']
    site.write("docs/L10N.md", f"---\nvalidation: {json.dumps(command)}\n---\n")

    site.translate()

    seen = dict(line.split("=", 1) for line in (tmp_path / "env").read_text().splitlines())
    assert seen.items() >= {
        "L10N_SOURCE_PATH": f"{site.root}/{SOURCE}",
        "L10N_TARGET_PATH": f"{site.root}/{TARGET}",
        "L10N_DOC_PATH": f"{site.root}/docs/L10N.md",
        "L10N_LOCALE": "de",
        "PWD": f"{site.root}/docs",
        "MY_TOOL_HOME": "/opt/tool",
    }.items()  # fmt: skip
    assert not {"SOME_TOKEN", "OPENAI_API_KEY", "DRAGOMAN_HOME"} & seen.keys()
    assert (tmp_path / "seen").read_text() == accented("Hello.\n")


def test_a_repair_attempt_carries_the_validators_message(site):
    site.configure(validation=NO_BAD_WORD)
    site.provider.translate = lambda text: "Gut." if len(site.provider.requests) > 1 else "BAD"

    assert site.translate() == ["Hello.", "Hello."]
    assert "Do not say that." in site.provider.prompts[1]
    assert site.read(TARGET) == "Gut.\n"


def test_a_rejection_restores_the_file_and_fails_no_other(site):
    site.configure(validation=NO_BAD_WORD)
    site.translate()
    before = site.snapshot()
    site.write(SOURCE, "Hello again.\n")
    for number in range(4):
        site.write(f"docs/{number}.md", f"Page {number}.\n")
    site.provider.translate = lambda text: "BAD" if "again" in text else text

    report = site.report("translate", status=1)

    assert site.provider.units.count("Hello again.") == 1 + 2
    assert report["counts"]["translated"] == 4
    assert [item["failure"]["kind"] for item in report["items"] if item["failure"]] == ["validation_command"]
    assert all(site.snapshot()[name] == content for name, content in before.items() if name != SOURCE)


def test_checkpoints_of_an_invalid_document_are_replayed_once(site):
    site.configure(validation=["false"])

    assert [len(site.translate(status=1)) for _ in range(3)] == [3, 2, 3]
    site.configure(validation=["true"])
    assert site.translate() == []


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["./absent"], "Cannot run"),
        (["sh", "-c", "absent-linter"], "absent-linter"),
        (["sleep", "60"], "did not finish"),
    ],
)
def test_a_command_that_cannot_judge_starts_no_repair(site, monkeypatch, command, cause):
    monkeypatch.setenv("DRAGOMAN_VALIDATION_TIMEOUT", "0.2" if "sleep" in command else "60")
    site.configure(validation=command)

    assert site.translate(status=1) == ["Hello."]
    assert cause in site.printed and not site.exists("out") and not site.exists(".dragoman")


def test_a_change_made_during_validation_is_not_undone(site):
    site.configure(validation=["sh", "-c", 'echo "Von Hand." >> "$L10N_TARGET_PATH"; false'])

    site.translate(status=1)

    assert "Von Hand." in site.read(TARGET) and site.state(TARGET) == "unverified"


def test_what_a_rewritten_candidate_displaced_is_saved(site):
    site.translate()
    site.write(TARGET, "Von Hand.\n")
    site.write(SOURCE, "Hello.\n\nMore.\n")
    site.configure(validation=["sh", "-c", 'echo Junk > "$L10N_TARGET_PATH"'])

    site.translate(status=1)

    assert Path(re.search(r"saved as (.*\.md)", site.printed)[1]).read_text() == "Von Hand.\n"


@pytest.mark.parametrize("script", ['rm "$L10N_TARGET_PATH"', 'true > "$L10N_TARGET_PATH"; false', "rm -r out"])
def test_a_command_that_deletes_the_candidate_loses_nothing(site, script):
    site.translate()
    site.write(TARGET, "Von Hand.\n")
    site.write(SOURCE, "Hello.\n\nMore.\n")
    site.configure(validation=["sh", "-c", script])
    before = site.snapshot()

    assert site.translate(status=1) == ["More."]

    assert "deleted or emptied" in site.printed and site.snapshot() == before


def test_a_flood_of_output_fills_no_disk_and_its_end_is_the_message(site):
    site.configure(validation=["sh", "-c", "ulimit -f 8; yes | head -c 5000000 && echo The end. >&2; false"])

    site.translate(status=1)

    assert "The end." in site.provider.prompts[1] and len(site.provider.prompts[1]) < 5000


def test_what_a_command_leaves_behind_is_killed_and_not_waited_for(site, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    site.configure(validation=["sh", "-c", f"exec 3> {pipe}; sleep 9999 &"])

    site.translate()

    os.set_blocking(reader, True)
    assert os.read(reader, 1) == b"", "it ends once no process holds the other end"
    os.close(reader)


def test_a_repair_attempt_is_resumed_from_its_checkpoints_and_validated_again(site, tmp_path):
    site.configure(validation=["sh", "-c", f"cat {TARGET} >> {tmp_path}/seen; ! grep BAD {TARGET}"])
    site.write(SOURCE, f"Hello.\n\n{'Long. ' * 1100}End.\n")
    site.provider.translate = lambda text: "Gut." if "rejected" in site.provider.requests[-1].prompt else "BAD"
    site.provider.fault = lambda exchange: NO_CREDIT if exchange.number == 3 else None
    site.translate("--concurrency", "1", status=1)
    site.provider.fault = lambda exchange: None

    assert len(site.translate()) == 1

    assert (tmp_path / "seen").read_text().split() == ["BAD"] * 4 + ["Gut."] * 2


def test_check_validates_what_a_person_changed(site):
    site.configure(validation=NO_BAD_WORD)
    site.translate()
    site.write(TARGET, "BAD\n")

    assert site.report("check", status=1)["items"][0]["state"] == "invalid"


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGINT])
def test_a_candidate_does_not_outlive_a_crash(site, tmp_path, blow):
    site.translate()
    site.write(TARGET, "Von Hand.\n")
    site.write(SOURCE, "Hello.\n\nMore.\n")
    site.configure(validation=["sh", "-c", f"touch {tmp_path}/running; while kill -0 $PPID; do sleep 0.1; done"])
    process = site.start("translate")
    eventually((tmp_path / "running").exists)
    assert accented("More.") in site.read(TARGET)

    process.send_signal(blow)
    process.communicate()

    assert site.state(TARGET) == "stale"
    site.configure(validation=["false"])
    site.translate(status=1)
    assert site.read(TARGET) == "Von Hand.\n" and not site.exists(".dragoman/pending")
