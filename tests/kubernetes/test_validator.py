import asyncio
import os
import tempfile
from pathlib import Path

import pytest

from dragoman.clock import Clock
from dragoman.engine.options import Command
from dragoman.errors import Failure, FailureKind
from dragoman.runners.kubernetes.validator import remote_runner, serve

IMPATIENT = Clock(sleep=lambda seconds: asyncio.sleep(0))


@pytest.fixture
def socket():
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder, "socket")


@pytest.fixture
def clone(tmp_path):
    (tmp_path / "clone").mkdir()
    (tmp_path / "clone/de.md").write_text("Hallo")
    return tmp_path / "clone"


@pytest.fixture
async def run(socket, clone, tmp_path):
    """The first call connects before the server listens."""

    async def start_late():
        await asyncio.sleep(0.01)
        await serve(socket, tmp_path / "scratch")

    serving = asyncio.create_task(start_late())
    runner = remote_runner(socket, Clock(sleep=lambda seconds: asyncio.sleep(0.05)))
    environment = {"PATH": os.defpath, "L10N_TARGET_PATH": str(clone / "de.md")}
    yield lambda *arguments: runner(Command(arguments, clone, environment, clone))
    serving.cancel()


async def test_a_command_accepts_or_rejects_the_candidate_as_it_stands(run, clone):
    check = ("sh", "-c", 'grep -q Hallo "$L10N_TARGET_PATH" || { echo "Grüße fehlen"; exit 1; }')
    assert await run(*check) is None
    (clone / "de.md").write_text("Tschüss")
    assert "Grüße fehlen" in await run(*check)


async def test_what_a_command_writes_stays_in_its_copy(run, clone):
    assert await run("sh", "-c", 'mkdir site && echo built > "$L10N_TARGET_PATH" && touch "$HOME/cache"') is None
    assert {path.name: path.read_text() for path in clone.iterdir()} == {"de.md": "Hallo"}


async def test_a_command_that_cannot_start_is_a_failure(run):
    with pytest.raises(Failure, match="no-such-program") as raised:
        await run("no-such-program")
    assert raised.value.kind is FailureKind.VALIDATION_COMMAND


async def test_validation_is_not_skipped_if_the_container_never_listens(socket, clone):
    with pytest.raises(Failure, match="gave no answer"):
        await remote_runner(socket, IMPATIENT)(Command(["true"], clone, {}, clone))


async def test_validation_is_not_skipped_if_the_container_dies_during_a_command(socket, clone):
    async def die(reader, writer):
        await reader.readline()
        writer.close()

    async with await asyncio.start_unix_server(die, socket):
        with pytest.raises(Failure, match="gave no answer"):
            await remote_runner(socket, IMPATIENT)(Command(["true"], clone, {}, clone))
