"""Patterns that choose files: `*`, `**`, `?`, `[a-z]` and `{a,b}`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

import bracex

from dragoman.config.listing import Listing
from dragoman.config.nodes import Place
from dragoman.config.paths import folder_of, join, split_extension

_TOKEN = re.compile(r"(?P<stars>\*+)|(?P<one>\?)|\[(?P<not>[!^])?(?P<set>.[^\]]*)\]|\\?(?P<literal>.)", re.DOTALL)
_FIXED_NAME = re.compile(r"(?:\\.|[^*?\[{\\])*")


@dataclass(frozen=True)
class Pattern:
    text: str
    place: Place
    prefix: str
    """The part before the first name with a wildcard, as seen from the root. With no wildcard, that is all of it."""
    wildcards: re.Pattern[str]
    """Matches what lies below the prefix."""
    is_fixed: bool
    """With no wildcard, a pattern names a file, or a folder with what it holds."""

    def matches(self, path: str) -> bool:
        if self.prefix and not path.startswith(f"{self.prefix}/"):
            return self.is_fixed and _lower_extension(path) == _lower_extension(self.prefix)
        rest = self.relative(path)
        return bool(self.wildcards.fullmatch(rest) or self.wildcards.fullmatch(_lower_extension(rest)))

    def names(self, path: str) -> bool:
        """Whether the pattern spells out this one file that it matches."""
        return self.is_fixed and len(path) == len(self.prefix)

    def relative(self, path: str) -> str:
        """`{relpath}`: the part of a matching path below the fixed prefix."""
        if self.names(path):
            return path.rpartition("/")[2]
        return path[len(self.prefix) + 1 :] if self.prefix else path

    def select(self, listing: Listing) -> Iterator[str]:
        """The matching files that have no lockfile."""
        candidates = listing.below(self.prefix)
        if self.is_fixed and not candidates:
            candidates = [self.prefix] if self.prefix in listing else listing.below(folder_of(self.prefix))
        return (path for path in candidates if path not in listing.locked and self.matches(path))


def source_pattern(text: str, folder: str, place: Place) -> Pattern:
    """As in a shell, wildcards pass over names that start with a dot."""
    prefix, rest = _split(text, folder)
    wildcards = f"{rest}**" if rest[-1:] in ("", "/") else rest
    return Pattern(text, place, prefix, _compile([wildcards], place, hidden=False), is_fixed=not rest)


def exclude_pattern(text: str, folder: str, place: Place) -> Pattern:
    """It also covers hidden files, and all that lies in a folder that it matches."""
    if text.startswith("!"):
        raise place.error("A pattern under `exclude` cannot be negated.", "List only what is to be left out.")
    # As in .gitignore, a slash at the start stands for the file's own folder.
    prefix, rest = _split(text.strip("/"), folder)
    wildcards = [rest, f"{rest}/**"] if rest else ["**"]
    return Pattern(text, place, prefix, _compile(wildcards, place, hidden=True), is_fixed=not rest)


def escape(path: str) -> str:
    """A pattern that matches just this path."""
    return re.sub(r"[*?\[\]{}\\]", r"\\\g<0>", path)


def _split(text: str, folder: str) -> tuple[str, str]:
    names = text.split("/")
    fixed = list(takewhile(_FIXED_NAME.fullmatch, names))
    prefix = re.sub(r"\\(.)", r"\1", "".join(f"{name}/" for name in fixed))
    # Other tools read `**.md` as `**/*.md`, and nobody means `*.md` by it.
    return join(folder, prefix), re.sub(r"(?<![^/])\*\*(?=\.)", "**/*", "/".join(names[len(fixed) :]))


def _compile(texts: Sequence[str], place: Place, *, hidden: bool) -> re.Pattern[str]:
    """Not with wcmatch, whose import alone is felt in a run that has nothing to do."""
    try:
        plain = [each for text in texts for each in bracex.expand(text, keep_escapes=True)]
        spellings = dict.fromkeys([*plain, *map(_lower_extension, plain)])
        return re.compile("|".join(_expression(text, hidden) for text in spellings), re.DOTALL)
    except (bracex.ExpansionLimitException, RecursionError, re.error) as error:
        raise place.error(f"The pattern cannot be used: {error}.", "Write a simpler one.") from error


def _expression(text: str, hidden: bool) -> str:
    visible = "" if hidden else r"(?!\.)"
    folders = f"(?:{visible}[^/]+/)*"
    pieces: list[str] = []
    for name in filter(None, re.sub(r"(?<![^/])\*\*$", "**/*", text).split("/")):
        if name != "**":
            pieces.append(f"{'' if name.startswith('.') else visible}{_TOKEN.sub(_token, name)}/")
        elif pieces[-1:] != [folders]:
            pieces.append(folders)
    return "".join(pieces).removesuffix("/")


def _token(found: re.Match[str]) -> str:
    if found["set"]:
        members = "-".join(map(re.escape, found["set"].split("-")))
        return f"(?!/)[{'^' if found['not'] else ''}{members}]"
    return "[^/]*" if found["stars"] else "[^/]" if found["one"] else re.escape(found["literal"])


def _lower_extension(path: str) -> str:
    stem, extension = split_extension(path)
    return f"{stem}.{extension.lower()}" if extension else path
