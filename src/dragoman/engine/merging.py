"""Settling a git merge conflict in a translation or its lockfile, so that no person's text is lost."""

import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from dragoman.config.model import Item, Project
from dragoman.engine import files
from dragoman.engine.lockfile import Flag, Lock
from dragoman.engine.plan import Planner, conflict
from dragoman.engine.provenance import readable
from dragoman.engine.scan import Task
from dragoman.engine.sources import Sources
from dragoman.errors import Failure
from dragoman.git import Git

# Longer than any line of these characters that a document holds.
_MARKER_SIZE = 71


@dataclass(frozen=True)
class Version:
    """An item's two files on one side of a merge. `None` is a file that does not exist there."""

    output: bytes | None
    lock: bytes | None


def merge_versions(root: Path, item: Item, base: Version, ours: Version, theirs: Version) -> Version:
    """Where the sides clash, a person's text wins over a machine's. Two people's is a conflict."""
    planner = Sources(Project(root, [item])).planner(Task(item), files.read(root, item.source) or b"")
    inherited = planner.prints(base.output) if base.output else set()
    people = {piece for side in (ours, theirs) for piece in _peoples_prints(planner, side)} - inherited
    if ours.output is None or theirs.output is None:
        # One side deleted it. The next run deletes it again, or reports it, if its source is gone.
        return theirs if ours.output is None else ours
    for output in _candidates(base.output or b"", ours.output, theirs.output):
        with suppress(Failure):
            if people <= planner.prints(output):
                return Version(output, _both(planner, ours, theirs))
    cause = "People changed the same passage in different ways on two branches."
    raise conflict(item, cause, next_step="Merge the two by hand. Either side's lockfile will do.")


def _peoples_prints(planner: Planner, side: Version) -> set[str]:
    lock = readable(side.lock) or Lock("", "")
    return planner.prints(side.output) - planner.machine_prints(lock.rows) if side.output else set()


def _both(planner: Planner, ours: Version, theirs: Version) -> bytes | None:
    """A lockfile with two headers is read as both sides of a merge."""
    if not (ours.lock and theirs.lock) or ours.lock == theirs.lock:
        return ours.lock or theirs.lock
    return _with_edits(planner, ours) + _with_edits(planner, theirs)


def _with_edits(planner: Planner, side: Version) -> bytes:
    """A side's lockfile, which also tells what source each of its people's edits was made for."""
    lock = readable(side.lock)
    with suppress(ValueError):
        if lock and side.output and Flag.UNVERIFIED not in lock.flags:
            return replace(lock, rows=planner.with_edits(side.output, lock)).encode()
    return side.lock or b""


def _candidates(base: bytes, ours: bytes, theirs: bytes) -> Iterator[bytes]:
    """Git's merge, with clashes of neighbouring lines settled line by line, and the rest for one side or the other."""
    with tempfile.TemporaryDirectory() as folder:
        for name, data in (("ours", ours), ("base", base), ("theirs", theirs)):
            Path(folder, name).write_bytes(data)
        arguments = ("merge-file", "--stdout", "--diff3", f"--marker-size={_MARKER_SIZE}", "ours", "base", "theirs")
        merged = Git(Path(folder)).attempt(*arguments).stdout
    for favourite in (0, 2):
        yield b"".join(_settled(merged.splitlines(keepends=True), favourite))


def _settled(lines: list[bytes], favourite: int) -> Iterator[bytes]:
    sides: list[list[bytes]] = []
    for line in lines:
        marker = line[:1] if line[:_MARKER_SIZE] == line[:1] * _MARKER_SIZE else b""
        if marker == b"<" or (sides and marker in (b"|", b"=")):
            sides.append([])
        elif sides and marker == b">":
            if len(set(map(len, sides))) == 1:
                for versions in zip(*sides, strict=True):
                    mine, original, other = versions
                    yield other if mine == original else mine if other == original else versions[favourite]
            else:
                yield from sides[favourite]
            sides = []
        elif sides:
            sides[-1].append(line)
        else:
            yield line
