"""What a recipe looks at, and what it gives back."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from dragoman.config.documents import MAX_BYTES
from dragoman.config.listing import Listing, list_files
from dragoman.config.loading import find_root
from dragoman.config.locales import is_locale, normalise
from dragoman.config.matching import is_reserved
from dragoman.config.paths import join, require_inside

# These hold other people's sites and catalogs, or samples.
_FOREIGN = re.compile(
    r"(?:^|/)(?:\.(?!vitepress/)[^/]+|node_modules|site-packages|vendor|_vendor|third_party|deps|themes"
    r"|tests?|__tests__|testdata|_*fixtures_*|examples?|exampleSite)/"
)


@dataclass(frozen=True)
class Step:
    """What a person has to do so that their tool serves a new locale."""

    action: Literal["create", "append", "insert", "replace", "merge", "run", "build"]
    """`insert` goes after `anchor`, `replace` in its place, and `merge` wherever the file has room.

    `run` is a command for before the first translation, and `build` one for after each.
    """
    path: str
    """The file to change, or the folder to run in."""
    lines: str
    anchor: str = ""


@dataclass(frozen=True)
class Languages:
    source: str
    targets: Sequence[str]
    """Spelled as the layout's paths spell them."""
    has_own_document: bool = False
    """Whether an L10N.md is written into the layout's folder."""


@dataclass(frozen=True, kw_only=True)
class Layout:
    name: str
    folder: str
    """Where its configuration lies, and with it an L10N.md if it needs its own."""
    sources: Mapping[str, str]
    """From pattern to template, as seen from `folder`."""
    spelling: str | None = None
    """How the tool spells a locale in a path, if it minds: a key of `SPELLINGS`."""
    links: Literal["relocate", "keep"] | None = None
    frontmatter: tuple[str, ...] = ()
    source_language: str = ""
    """Empty if its configuration does not say."""
    locales: Sequence[str] = ()
    """Those that its configuration names already."""
    steps: Callable[[Languages], list[Step]] = lambda languages: []

    @property
    def is_docs(self) -> bool:
        return self.links is not None


class Tree:
    """The files below the folder in which `init` runs, as seen from there."""

    def __init__(self, folder: Path) -> None:
        self._root = find_root(folder)
        prefix = "".join(f"{name}/" for name in folder.resolve().relative_to(self._root).parts)
        paths = (path.removeprefix(prefix) for path in list_files(self._root).below(prefix[:-1]))
        self.files = Listing(folder, [path for path in paths if not is_reserved(path)])
        self._own = [path for path in self.files.paths if not _FOREIGN.search(path)]

    def find(self, expression: str) -> Iterator[re.Match[str]]:
        """The project's own files whose paths end so, in any folder. The group `folder` is what comes before."""
        compiled = re.compile(f"(?P<folder>(?:[^/]+/)*?)(?:{expression})")
        return (found for path in self._own if (found := compiled.fullmatch(path)) and self.files.is_on_disk(path))

    def has_pages(self, *folder: str) -> bool:
        return any(
            path.lower().endswith((".md", ".mdx"))
            for path in self.files.below(join("", "/".join(filter(None, folder))))
        )

    def text(self, path: str) -> str:
        """A configuration file, to be searched for ASCII keys, or "" if there is none."""
        require_inside(self._root, self.files.root / path)
        return (self.files.read(path, MAX_BYTES) or b"").decode("utf-8-sig", "replace").replace("\r\n", "\n")


def folder_in(found: re.Match[str]) -> str:
    return found["folder"].rstrip("/")


def first(expression: str, text: str) -> str:
    """The group of the first match, or all of it if there is no group, or "". `^` starts a line."""
    found = re.search(expression, text, re.MULTILINE)
    return found[found.lastindex or 0] if found else ""


def locales_in(expression: str, text: str) -> list[str]:
    return [locale for locale in re.findall(expression, text, re.MULTILINE) if is_locale(locale)]


def not_among(known: Sequence[str], locales: Sequence[str]) -> list[str]:
    return [locale for locale in locales if normalise(locale) not in map(normalise, known)]


def list_dash(key: str, config: str) -> str:
    """The indent and the dash of the entries of a YAML list at the top level, or "" if it has no such form."""
    return first(rf"^{key}:.*\n(?: *(?:#.*)?\n)*( *-) ", config)


def insertion(path: str, anchor: str, lines: Sequence[str]) -> list[Step]:
    """Lines to add after `anchor`. A configuration of an unusual form has none, and a person finds the place."""
    return [Step("insert" if anchor else "merge", path, "\n".join(lines), anchor)] if lines else []
