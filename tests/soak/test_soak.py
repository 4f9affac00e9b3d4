"""The real `dragoman publish` on a real Gitea, in a storm of faults.

`SOAK_SEEDS=200 pytest tests/soak` runs 200 seeds, and `SOAK_SEEDS=200 pytest 'tests/soak/test_soak.py::test_storm[17]'`
one of them. A seed fixes the faults and their order, but not which of several concurrent requests meets each.
"""

import os
import signal

import polib
import pytest

from dragoman.publishing.clone import EMAIL
from dragoman.publishing.model import BRANCH
from tests.soak.storm import LOCALES, Storm
from tests.support.provider import unaccented
from tests.support.repository import Repository

SEEDS = int(os.environ.get("SOAK_SEEDS", "1"))
STORMY_RUNS = 3


@pytest.mark.parametrize("seed", range(SEEDS))
def test_storm(seed, hosted, provider, short_waits, monkeypatch, tmp_path):
    hosted.author.git("rm", "-q", "docs/guide.md")
    hosted.author.git("remote", "add", "origin", hosted.remote.url)
    monkeypatch.setenv("DRAGOMAN_FORGE", "gitea")
    monkeypatch.setenv("GITEA_TOKEN", hosted.remote.token)
    storm = Storm(seed, hosted, provider)

    for _ in range(STORMY_RUNS):
        status, output = storm.run()
        print(status, dict(storm.seen), output)
        assert not storm.errors
        assert status in (0, 1, 75, -signal.SIGKILL) and "Traceback" not in output
        assert len(hosted.forge.pulls()) <= 1

    storm.people.add_page()
    hosted.author.run("publish", "--no-wait")

    assert len(hosted.forge.pulls()) == 1
    assert_all_published_files_are_valid(hosted, storm.people)
    hosted.pull()
    hosted.author.git("pull", "-q", "--ff-only", hosted.url, BRANCH)
    hosted.author.run("check")
    assert translations(hosted.author) == calm_translations(tmp_path, storm.people)


def assert_all_published_files_are_valid(site, people):
    """In every commit that Dragoman ever pushed, a translation undoes to a text that its source once had."""
    site.refs()
    raw = ("--format=", "--raw", "--no-abbrev", "--no-renames", "--diff-merges=combined", "--diff-filter=d")
    log = site.reviewer.git("log", "--glob=refs/seen", f"--author={EMAIL}", *raw, "--", "out")
    published = {(line.split()[-1], line.split()[-3]) for line in log.splitlines() if line}
    assert len(published) >= len(LOCALES) * len(people.sources)
    for target, blob in published:
        text = site.reviewer.git("cat-file", "blob", blob)
        source = f"docs/{target.rpartition('/')[2]}"
        if target.endswith(".po"):
            entries = polib.pofile(text)
            assert len(entries) == 10 and all(unaccented(entry.msgstr) == entry.msgid for entry in entries), text
        else:
            for own, wording in people.corrections.get(target, {}).items():
                text = text.replace(own, wording)
            assert unaccented(text) in people.versions[source], target


def calm_translations(folder, people):
    """The last sources translated in one go, and then corrected as the people did."""
    calm = Repository(folder / "calm")
    calm.configure(*LOCALES)
    for path, text in people.sources.items():
        calm.write(path, text)
    calm.run("translate", env={"DRAGOMAN_HOME": str(folder / "calm-home")})
    for target, corrections in people.corrections.items():
        for own, wording in corrections.items():
            calm.edit(target, wording, own)
    return translations(calm)


def translations(repository):
    paths = (path.relative_to(repository.root) for path in repository.root.glob("out/*/*"))
    return {str(path): repository.read(path) for path in paths}
