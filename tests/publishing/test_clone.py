"""Repositories and machines as people really have them."""

import os
import subprocess

import pytest

from dragoman.errors import ConfigError, FailureKind
from dragoman.publishing.clone import remove_clone
from dragoman.publishing.model import BRANCH, Remote
from dragoman.publishing.origin import origin_of
from tests.publishing.harness import PAGE, Site
from tests.support.provider import accented

NEW = {"docs/new.md": "A new page.\n"}


async def test_ignored_targets_attributes_and_the_user_s_settings_change_nothing(site, tmp_path, monkeypatch, provider):
    site.push({".gitignore": "out/\n.dragoman/\n", ".gitattributes": "*.md text eol=crlf filter=absent\n"})
    site.author.git("remote", "add", "origin", site.url)
    hooks = tmp_path / "hooks"
    hooks.mkdir()
    for name in ("pre-commit", "pre-push", "post-checkout", "pre-merge-commit", "reference-transaction"):
        (hooks / name).write_text("#!/bin/sh\nexit 1\n")
        (hooks / name).chmod(0o755)
    (tmp_path / "gitconfig").write_text(
        f'[core]\nautocrlf = true\n[includeIf "gitdir:{site.clone}/"]\npath = {tmp_path}/strict\n'
    )
    (tmp_path / "strict").write_text(
        f"[core]\nhooksPath = {hooks}\n[commit]\ngpgSign = true\n[merge]\nff = only\nverifySignatures = true\n"
        '[user]\nuseConfigOnly = true\n[filter "absent"]\nrequired = true\n'
    )
    site.remote = origin_of(site.author.root)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    await site.publish()
    site.push(NEW)
    await site.publish()
    assert (site.clone / "out/de/guide.md").read_bytes() == accented(PAGE).encode()
    assert site.read("out/de/guide.md") and site.read("out/de/new.md")
    assert len(provider.units) == 4


async def test_odd_names_and_a_linked_folder_are_committed_where_git_has_them(site):
    name = 'ü "x" [a]*\\ b.md'
    site.author.write("real/.keep", "")
    (site.author.root / "out").symlink_to("real")
    site.push({f"docs/{name}": "Odd.\n"})
    await site.publish()
    assert site.read("out") == "real"
    assert site.read(f"real/de/{name}") == "Odd.\n"
    assert (await site.publish()).pushed is None


async def test_a_target_in_a_submodule_fails_alone(site):
    commit = site.author.commit()
    site.author.configure("de", "fr")
    site.author.write(".gitmodules", '[submodule "fr"]\npath = out/fr\nurl = ../fr.git\n')
    (site.author.root / "out/fr").mkdir(parents=True)
    site.author.git("update-index", "--add", "--cacheinfo", f"160000,{commit},out/fr")
    site.push()
    [failed] = (await site.publish()).report.failed
    assert (failed.target, failed.failure.kind) == ("out/fr/guide.md", FailureKind.PUBLICATION)
    assert [path for path in site.changed_by(site.history()[0]) if path.startswith("out/")] == ["out/de/guide.md"]


def leave_debris(clone):
    for name in (".git/index.lock", f".git/refs/remotes/origin/{BRANCH}.lock", "docs/stray.md", "out/de/guide.md"):
        (clone / name).parent.mkdir(parents=True, exist_ok=True)
        (clone / name).write_text("Debris.\n")
        os.utime(clone / name, (0, 0))


def empty_objects(clone):
    for path in clone.glob(".git/objects/*/*"):
        path.unlink()
        path.touch()


def empty_index(clone):
    (clone / ".git/index").write_bytes(b"")


def halve_creation(clone):
    (clone / ".git/info/attributes").unlink()
    (clone / ".git/HEAD").unlink()


@pytest.mark.parametrize("damage", [leave_debris, empty_objects, empty_index, halve_creation, remove_clone])
async def test_a_damaged_clone_is_mended(site, provider, damage):
    site.push()
    await site.publish()
    damage(site.clone)
    site.push(NEW)
    await site.publish()
    assert site.read("out/de/guide.md") == accented(PAGE)
    assert provider.units[3:] == ["A new page."]


async def test_a_warm_clone_adopts_a_person_s_translation_as_a_new_one_would(site):
    site.push()
    await site.publish()
    site.author.git("push", "-q", site.url, f":{BRANCH}")
    site.push({"out/de/guide.md": "# Anleitung\n\nErster Absatz.\n\nZweiter Absatz.\n"})
    assert (await site.publish()).coverage["de"]["current"] == 1


async def test_a_translation_keeps_its_mode(site):
    site.push()
    await site.publish()
    site.merge()
    (site.author.root / "out/de/guide.md").chmod(0o755)
    site.push({"docs/guide.md": ("Second", "Later")})
    await site.publish()
    assert site.reviewer.git("ls-tree", site.history()[0], "out/de/guide.md").startswith("100755")


async def test_a_folder_that_a_person_uses_is_not_taken_for_the_clone(site):
    site.push()
    with pytest.raises(ConfigError, match="Choose an empty folder"):
        await site.publish(folder=site.author.root)
    assert site.author.git("status", "--porcelain", "--branch") == "## main\n"


async def test_a_run_from_a_git_hook_leaves_the_user_s_checkout_alone(site, monkeypatch):
    site.push()
    site.author.write("docs/guide.md", "Unsaved work.\n")
    with monkeypatch.context() as hook:
        hook.setenv("GIT_DIR", str(site.author.root / ".git"))
        hook.setenv("GIT_WORK_TREE", str(site.author.root))
        hook.setenv("GIT_INDEX_FILE", str(site.author.root / ".git/index"))
        await site.publish()
    assert site.author.git("status", "--porcelain", "--branch") == "## main\n M docs/guide.md\n"
    assert site.read("out/de/guide.md") == accented(PAGE)


async def test_a_remote_whose_head_names_no_branch(site, bare):
    with pytest.raises(ConfigError, match="no default branch"):
        await site.publish()
    site.push()
    (bare / "HEAD").write_text("ref: refs/heads/master\n")
    assert (await site.publish()).default.branch == "main"


async def test_a_repository_with_sha_256(tmp_path, store, provider, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    subprocess.run(["git", "init", "-q", "--bare", "-b", "main", tmp_path / "long.git"], check=True)
    site = Site(tmp_path, str(tmp_path / "long.git"), Remote(str(tmp_path / "long.git")), store)
    monkeypatch.delenv("GIT_DEFAULT_HASH")
    site.push()
    assert len((await site.publish()).pushed) == 64
