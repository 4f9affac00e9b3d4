"""The files of a project: what git tracks or would add, or all of them outside git."""

import os
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path

from dragoman.config.paths import STATE_FOLDER, target_of
from dragoman.git import Git

# Other people's packages are never sources, even where nobody told git to ignore them.
_PACKAGES = "node_modules"


@dataclass(frozen=True)
class Listing:
    """A listed file need not be on the disk: it may be deleted and still tracked, or lie outside a sparse checkout."""

    root: Path
    paths: Sequence[str]
    """Sorted."""
    sparse: frozenset[str] = frozenset()
    """Tracked files that a sparse checkout may have left out."""

    def __contains__(self, path: str) -> bool:
        index = bisect_left(self.paths, path)
        return index < len(self.paths) and self.paths[index] == path

    def below(self, folder: str) -> Sequence[str]:
        if not folder:
            return self.paths
        # "0" is the character after "/".
        return self.paths[bisect_left(self.paths, f"{folder}/") : bisect_left(self.paths, f"{folder}0")]

    @cached_property
    def locked(self) -> frozenset[str]:
        """The paths that have a lockfile, which makes them Dragoman's outputs."""
        return frozenset(target_of(path) for path in self.below(STATE_FOLDER) if path.endswith(".lock"))

    def is_on_disk(self, path: str) -> bool:
        return os.path.isfile(f"{self.root}/{path}")  # noqa: PTH113

    def read(self, path: str, limit: int) -> bytes | None:
        """Up to `limit` bytes of a file, from git's index if a sparse checkout left it out. None if it is deleted."""
        if self.is_on_disk(path):
            with (self.root / path).open("rb") as file:
                return file.read(limit)
        if path in self.sparse:
            return Git(self.root).run("cat-file", "blob", f":0:{path}")[:limit]
        return None


def list_files(root: Path) -> Listing:
    if not (root / ".git").exists():
        return Listing(root, sorted(_walk(root)))
    options = ["-z", "-t", "--cached", "--others", "--exclude-standard", f"--exclude={_PACKAGES}/"]
    entries = Git(root).paths("ls-files", *options)
    # A file with a merge conflict is listed once for each side.
    paths = [path for path, _ in groupby(sorted(entry[2:] for entry in entries))]
    return Listing(root, paths, frozenset(entry[2:] for entry in entries if entry[0] == "S"))


def _walk(root: Path) -> Iterator[str]:
    for folder, subfolders, names in os.walk(root):
        # As in git, another repository keeps to itself. So does a Python environment.
        if ".git" in subfolders or ".git" in names or "pyvenv.cfg" in names:
            subfolders.clear()
            continue
        subfolders[:] = [name for name in subfolders if name != _PACKAGES]
        prefix = "".join(f"{part}/" for part in Path(folder).relative_to(root).parts)
        yield from (prefix + name for name in names)
