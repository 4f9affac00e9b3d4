"""Validation commands in a Job: the worker asks, and a container that holds no secret runs them.

Both see the clone at the same path. A call is one line of JSON each way, over a Unix socket.
"""

import asyncio
import json
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from dragoman.clock import REAL_CLOCK, Clock
from dragoman.engine.options import Command, CommandRunner
from dragoman.engine.validation import run_command
from dragoman.errors import DragomanError, Failure, FailureKind
from dragoman.runners.mirror import Mirror

LONGEST_LINE = 2**20
PATIENCE_SECONDS = 60


def remote_runner(socket: Path, clock: Clock = REAL_CLOCK) -> CommandRunner:
    async def run(command: Command) -> str | None:
        try:
            reader, writer = await _connect(socket, clock)
            with closing(writer):
                await _send(writer, _describe(command))
                reply = json.loads(await reader.readline())
        except (OSError, ValueError) as error:
            raise Failure(
                FailureKind.VALIDATION_COMMAND,
                "The Job's validator container gave no answer, so the validation command has no result.",
                "The operator should read that container's log, and check job.validator.resources.",
            ) from error
        if "cause" in reply:
            raise Failure(FailureKind.VALIDATION_COMMAND, reply["cause"], reply["next_step"])
        message: str | None = reply["message"]
        return message

    return run


async def serve(socket: Path, scratch: Path) -> None:
    """Answer for ever. Commands run one at a time, in a copy of the clone under `scratch`."""
    mirror, turn = Mirror(scratch / "tree"), asyncio.Lock()
    own_folders = {"HOME": str(scratch), "TMPDIR": str(scratch)}

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(ConnectionError, json.JSONDecodeError):
            command = _command(json.loads(await reader.readline()))
            async with turn:
                reply = await _run(replace(command, environment={**command.environment, **own_folders}), mirror)
            await _send(writer, reply)

    async with await asyncio.start_unix_server(answer, socket, limit=LONGEST_LINE) as server:
        await server.serve_forever()


async def _run(command: Command, mirror: Mirror) -> dict[str, Any]:
    try:
        return {"message": await run_command(await asyncio.to_thread(mirror.prepare, command))}
    except DragomanError as error:
        return {"cause": error.cause, "next_step": error.next_step}


async def _connect(socket: Path, clock: Clock) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    """The container may still be starting, or starting again because an earlier command took all its memory."""
    for _ in range(PATIENCE_SECONDS):
        with suppress(FileNotFoundError, ConnectionRefusedError):
            return await asyncio.open_unix_connection(socket, limit=LONGEST_LINE)
        await clock.sleep(1)
    raise TimeoutError


async def _send(writer: asyncio.StreamWriter, message: dict[str, Any]) -> None:
    writer.write(json.dumps(message).encode() + b"\n")
    await writer.drain()


def _describe(command: Command) -> dict[str, Any]:
    return {
        "arguments": list(command.arguments),
        "folder": str(command.folder),
        "environment": dict(command.environment),
        "root": str(command.root),
    }


def _command(described: dict[str, Any]) -> Command:
    return Command(described["arguments"], Path(described["folder"]), described["environment"], Path(described["root"]))
