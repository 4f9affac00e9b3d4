import shutil

import pytest

from dragoman.engine.options import Command
from dragoman.runners.mirror import Mirror


@pytest.fixture
def tree(tmp_path):
    (tmp_path / "tree/docs").mkdir(parents=True)
    (tmp_path / "tree/docs/page.md").write_text("one")
    return tmp_path / "tree"


@pytest.fixture
def prepare(tree, tmp_path):
    mirror = Mirror(tmp_path / "copy")
    environment = {"L10N_TARGET_PATH": str(tree / "docs/page.md"), "L10N_LOCALE": "de"}
    return lambda: mirror.prepare(Command(["check"], tree / "docs", environment, tree))


def test_the_command_moves_to_the_copy(prepare, tmp_path):
    copy = tmp_path / "copy"
    environment = {"L10N_TARGET_PATH": str(copy / "docs/page.md"), "L10N_LOCALE": "de"}
    assert prepare() == Command(["check"], copy / "docs", environment, copy)


def test_the_copy_follows_the_tree_and_keeps_a_commands_own_files(prepare, tree):
    copy = prepare().root
    (copy / "cache").write_text("kept")
    (copy / "docs/page.md").write_text("changed by the command")
    (tree / "docs/candidate.md").write_text("bad")
    prepare()
    assert [(copy / name).read_text() for name in ("docs/page.md", "docs/candidate.md")] == ["one", "bad"]
    (tree / "docs/candidate.md").unlink()
    (tree / "docs/page.md").write_text("two")
    prepare()
    assert not (copy / "docs/candidate.md").exists()
    assert [(copy / name).read_text() for name in ("docs/page.md", "cache")] == ["two", "kept"]


@pytest.mark.parametrize("change", ["rewrite", "delete the file", "delete the folder"])
def test_a_link_that_a_command_left_is_not_followed(prepare, tree, tmp_path, change):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "page.md").write_text("untouched")
    copy = prepare().root
    shutil.rmtree(copy / "docs")
    (copy / "docs").symlink_to(outside)
    if change == "delete the file":
        (tree / "docs/page.md").unlink()
    elif change == "delete the folder":
        shutil.rmtree(tree / "docs")
    prepare()
    assert (outside / "page.md").read_text() == "untouched" and not (copy / "docs").is_symlink()


def test_a_link_in_the_repository_is_copied_as_a_link(prepare, tree, tmp_path):
    (tmp_path / "secret").write_text("secret")
    (tree / "link").symlink_to(tmp_path / "secret")
    assert (prepare().root / "link").is_symlink()
