"""A lockfile's header. The rows belong to pages and catalogs; docs/lockfile.md has the format."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from dragoman.errors import Failure, FailureKind

VERSION = 1
_SIGNATURE = "dragoman-lock"
_MERGE_MARKERS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")


class Origin(StrEnum):
    MACHINE = "m"
    DRAFT = "d"
    PERSON = "p"


class Flag(StrEnum):
    PERSON = "person"
    """Some of the translation is a person's work."""
    INVALID = "invalid"
    """Some of that fails a check."""
    UNVERIFIED = "unverified"
    """Nobody knows which source the translation was made from."""


class Seal(NamedTuple):
    """Whole-file hashes. While all three hold, nothing has to be parsed."""

    source: str
    settings: str
    output: str


@dataclass(frozen=True)
class Lock:
    source: str
    locale: str
    seal: Seal | None = None
    makers: frozenset[str] = frozenset()
    """The model and guidance, hashed, behind its machine-written units."""
    drafters: frozenset[str] = frozenset()
    """The models, hashed, behind its drafts."""
    flags: frozenset[Flag] = frozenset()
    rows: Sequence[str] = ()
    merged: bool = False
    """It holds both sides of a merge, so some of its rows are out of date."""

    def encode(self) -> bytes:
        header = [
            f"{_SIGNATURE} {VERSION}",
            f"source {json.dumps(self.source)}",
            f"locale {self.locale}",
            *(f"made {maker}" for maker in sorted(self.makers)),
            *(f"drafted {drafter}" for drafter in sorted(self.drafters)),
            *(f"holds {flag}" for flag in sorted(self.flags)),
            *([f"seal {' '.join(self.seal)}"] if self.seal else []),
        ]
        return "\n".join([*header, "", *self.rows, ""]).encode()


def decode(data: bytes) -> Lock:
    """Read a lockfile, or both sides of a merged one. Raises `ValueError` if it is damaged."""
    lines = data.decode("utf-8-sig").splitlines()
    fields: dict[str, list[str]] = {
        name: [] for name in (_SIGNATURE, "source", "locale", "made", "drafted", "holds", "seal")
    }
    rows, marked = [], False
    for line in lines:
        name, _, value = line.partition(" ")
        if name in fields:
            fields[name].append(value)
        elif name in _MERGE_MARKERS:
            marked = True
        elif line:
            rows.append(line)
    if max(map(int, fields[_SIGNATURE])) > VERSION:
        raise Failure(FailureKind.CONFLICT, "Its lockfile was written by a newer Dragoman.", "Upgrade Dragoman.")
    seals = [seal.split() for seal in fields["seal"]]
    if not (fields["source"] and fields["locale"]) or any(len(seal) != len(Seal._fields) for seal in seals):
        raise ValueError("incomplete header")
    merged = marked or len(seals) > 1
    return Lock(
        source=str(json.loads(fields["source"][0])),
        locale=fields["locale"][0],
        seal=Seal(*seals[0]) if seals and not merged else None,
        makers=frozenset(fields["made"]),
        drafters=frozenset(fields["drafted"]),
        flags=frozenset(map(Flag, fields["holds"])),
        rows=rows,
        merged=merged,
    )


def decode_header(data: bytes) -> Lock | None:
    """Read as little as will tell whether a lockfile's seal holds. `None` if that takes a closer look."""
    header, gap, rows = data.replace(b"\r", b"").partition(b"\n\n")
    try:
        return decode(header) if gap and b"seal " not in rows and b"=======" not in rows else None
    except (ValueError, Failure):
        return None
