"""Patterns that choose files: `*`, `**`, `?`, `[a-z]` and `{a,b}`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from wcmatch import glob
from wcmatch._wcparse import PatternLimitException

from dragoman.config.listing import Listing
from dragoman.config.nodes import Place
from dragoman.config.paths import folder_of, join, split_extension

_FLAGS = glob.GLOBSTAR | glob.BRACE | glob.FORCEUNIX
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
        return bool(self.wildcards.match(rest) or self.wildcards.match(_lower_extension(rest)))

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
    return Pattern(text, place, prefix, _compile([wildcards], _FLAGS, place), is_fixed=not rest)


def exclude_pattern(text: str, folder: str, place: Place) -> Pattern:
    """It also covers hidden files, and all that lies in a folder that it matches."""
    if text.startswith("!"):
        raise place.error("A pattern under `exclude` cannot be negated.", "List only what is to be left out.")
    # As in .gitignore, a slash at the start stands for the file's own folder.
    prefix, rest = _split(text.strip("/"), folder)
    wildcards = [rest, f"{rest}/**"] if rest else ["**"]
    return Pattern(text, place, prefix, _compile(wildcards, _FLAGS | glob.DOTGLOB, place), is_fixed=not rest)


def escape(path: str) -> str:
    """A pattern that matches just this path."""
    return re.sub(r"[*?\[\]{}\\]", r"\\\g<0>", path)


def _split(text: str, folder: str) -> tuple[str, str]:
    names = text.split("/")
    fixed = list(takewhile(_FIXED_NAME.fullmatch, names))
    prefix = re.sub(r"\\(.)", r"\1", "".join(f"{name}/" for name in fixed))
    # Other tools read `**.md` as `**/*.md`, and nobody means `*.md` by it.
    return join(folder, prefix), re.sub(r"(?<![^/])\*\*(?=\.)", "**/*", "/".join(names[len(fixed) :]))


def _compile(texts: Sequence[str], flags: int, place: Place) -> re.Pattern[str]:
    try:
        expressions, _ = glob.translate([*texts, *map(_lower_extension, texts)], flags=flags)
        return re.compile("|".join(expressions))
    except (PatternLimitException, RecursionError, re.error) as error:
        raise place.error(f"The pattern cannot be used: {error}.", "Write a simpler one.") from error


def _lower_extension(path: str) -> str:
    stem, extension = split_extension(path)
    return f"{stem}.{extension.lower()}" if extension else path
