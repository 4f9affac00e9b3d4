"""Validation commands on a server, under the real bubblewrap."""

import os
import socket
from pathlib import Path

import pytest

from dragoman.engine.options import Command
from dragoman.errors import Failure
from dragoman.home import home
from dragoman.runners.sandbox import Sandbox
from dragoman.store.outcomes import list_outcomes
from dragoman.store.vault import open_vault
from tests.support.programs import require
from tests.support.provider import accented
from tests.support.sessions import on_sqlite

pytestmark = on_sqlite

CHECK = f"""#!/bin/sh
if grep -q "{accented("slow")}" "$L10N_TARGET_PATH"; then echo "Too slow for $L10N_LOCALE."; exit 1; fi
test -s "$L10N_TARGET_PATH"
"""


@pytest.fixture
def bubblewrap(monkeypatch, tmp_path):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/bwrap").symlink_to(require("bwrap"))
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def run(bubblewrap, database, docs):
    """Gives the output of a shell script that fails, or `None`."""
    open_vault()
    with database.transaction(), Sandbox(database) as sandbox:
        yield lambda script: sandbox(Command(["bash", "-c", script], docs.root, {"PATH": os.defpath}, docs.root))


@pytest.fixture
def validated(docs):
    docs.configure("de", validation=["./check.sh", "--strict"])
    docs.write("check.sh", CHECK)
    (docs.root / "check.sh").chmod(0o755)
    docs.push()


async def test_a_command_sees_the_repository_and_none_of_the_servers_files(run, database, docs):
    assert await run("grep -q first docs/first.md && git status") is None
    for path in (
        home() / "secret.key",
        database.path,
        docs.root,
        docs.url,
        Path(__file__),
        f"/proc/{os.getpid()}/environ",
    ):
        assert Path(path).exists() and await run(f"test ! -e '{path}'") is None


async def test_the_servers_folders_stay_hidden_inside_one_that_the_operator_adds(run, database, monkeypatch, tmp_path):
    (tmp_path / "toolchain").write_text("here")
    monkeypatch.setenv("DRAGOMAN_SANDBOX_PATHS", str(home().parent))
    assert await run(f"test -s {tmp_path}/toolchain -a ! -w {tmp_path}/toolchain") is None
    assert await run(f"test ! -e {home()}/secret.key -a ! -e {database.path}") is None


async def test_a_command_reaches_no_server(run):
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert "refused" in await run(f"echo > /dev/tcp/127.0.0.1/{server.getsockname()[1]}")


async def test_what_a_command_writes_never_reaches_the_worker(run, docs):
    settings = docs.read(".git/config")
    assert await run("echo x >> .git/config && mkdir -p .git/hooks && touch .git/hooks/pre-push && rm -r docs") is None
    assert docs.read(".git/config") == settings and docs.exists("docs") and not docs.exists(".git/hooks/pre-push")
    assert await run("test -s docs/first.md") is None


async def test_no_process_outlives_its_command(run):
    assert await run("setsid flock lock sleep 600 & until ! flock -n lock true; do :; done") is None
    assert await run("flock -n lock true") is None


async def test_arguments_stay_text(bubblewrap, database, docs):
    arguments = ["sh", "-c", 'printf "[%s]" "$@"; false', "sh", "a b", "$HOME", "*", "", "--bind"]
    with Sandbox(database) as sandbox:
        assert (
            await sandbox(Command(arguments, docs.root, {"PATH": os.defpath}, docs.root)) == "[a b][$HOME][*][][--bind]"
        )


async def test_a_command_that_cannot_start_is_no_rejection(bubblewrap, database, docs):
    with Sandbox(database) as sandbox, pytest.raises(Failure, match="DRAGOMAN_SANDBOX_PATHS"):
        await sandbox(Command(["no-such-program"], docs.root, {"PATH": os.defpath}, docs.root))


async def test_a_session_fails_until_its_exact_command_is_allowed(bubblewrap, validated, backstage, provider, docs):
    backstage.change_project(allowed_commands=[["./check.sh"], ["./check.sh --strict"]])
    refused = await backstage.run()
    assert refused.failure.kind == "validation_command" and "`./check.sh --strict`" in refused.failure.cause
    assert not provider.requests and not docs.published()
    backstage.change_project(allowed_commands=backstage.stored_project().requested_commands)
    [failed] = backstage.do(list_outcomes, (await backstage.run()).id, result="failed")
    assert "Too slow for de." in failed.failure.cause and docs.published() == ["first", "second"]
    assert not list((home() / "workers/copies").iterdir())


@pytest.mark.parametrize("remedy", ["install bubblewrap", "create user namespaces"])
async def test_without_isolation_a_session_fails_before_any_request(
    validated, backstage, provider, docs, monkeypatch, tmp_path, remedy
):
    program = tmp_path / "bwrap"
    if "namespaces" in remedy:
        real = require("bwrap")
        program.write_text(f'#!/bin/sh\nexec {real} --unshare-user --disable-userns --dev-bind / / {real} "$@"\n')
        program.chmod(0o755)
    monkeypatch.setattr("dragoman.runners.sandbox.PROGRAM", str(program))
    backstage.change_project(allowed_commands=[["./check.sh", "--strict"]])
    session = await backstage.run()
    assert remedy in session.failure.next_step and not provider.requests and not docs.published()
