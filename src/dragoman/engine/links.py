"""Relative links that work from a source but would lead nowhere from its translation's place."""

import os
import posixpath
import re
from functools import cached_property
from urllib.parse import quote, unquote

from dragoman.config.model import Item, Project
from dragoman.config.paths import folder_of, join
from dragoman.errors import Failure, FailureKind
from dragoman.formats.model import Page

_RELATIVE = re.compile(r"(?![A-Za-z][\w+.-]*:|/)([^#?]+)(.*)", re.DOTALL)


class Links:
    def __init__(self, project: Project) -> None:
        self._project = project

    @cached_property
    def _planned(self) -> set[str]:
        """Every translation that the project will have, and its folders."""
        planned = {item.target for item in self._project.items}
        folders = planned
        while folders := set(map(folder_of, folders)) - planned:
            planned |= folders
        return planned

    @cached_property
    def _targets(self) -> dict[tuple[str, str], str]:
        return {(item.source, item.locale): item.target for item in self._project.items}

    def relocate(self, item: Item, page: Page) -> Page:
        if item.settings.links != "relocate" or not any(self._mended(item, link.destination) for link in page.links()):
            return page
        return page.relocated(lambda destination: self._mended(item, destination) or destination)

    def require_working(self, item: Item, page: Page) -> None:
        for link in page.links() if item.settings.links is None else ():
            if self._mended(item, link.destination):
                raise Failure(
                    FailureKind.SOURCE_READ,
                    f"The link {link.destination} would lead nowhere from {item.target}.",
                    "In L10N.md set `links: relocate` to rewrite such links, "
                    "or `links: keep` if your site generator resolves them.",
                    path=item.source,
                    line=link.line,
                )

    def _mended(self, item: Item, destination: str) -> str | None:
        """The destination as the translation must spell it, or `None` if it needs no change."""
        relative = _RELATIVE.fullmatch(destination)
        if not relative or "\0" in (path := unquote(relative[1])):
            return None
        meant, reached = join(folder_of(item.source), path), join(folder_of(item.target), path)
        if meant.split("/")[0] == ".." or not self._exists(meant) or reached in self._planned or self._exists(reached):
            return None
        goal = self._targets.get((meant, item.locale), meant)
        moved = posixpath.relpath(f"/{goal}", f"/{folder_of(item.target)}") + "/" * path.endswith("/")
        if path.startswith("./") and not moved.startswith("../"):
            moved = f"./{moved}"
        return re.sub(r"[ ()<>%#?\"']", lambda unsafe: quote(unsafe[0]), moved) + relative[2]

    def _exists(self, path: str) -> bool:
        return os.path.exists(f"{self._project.root}/{path}")  # noqa: PTH110 (a Path raises for a name too long)
