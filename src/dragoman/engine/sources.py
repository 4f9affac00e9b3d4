"""From a source's bytes to the planner for its format."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from dragoman.config.model import Project
from dragoman.engine import files
from dragoman.engine.digests import file_digest
from dragoman.engine.links import Links
from dragoman.engine.plan import Planner
from dragoman.engine.scan import Task
from dragoman.errors import Failure
from dragoman.formats.model import Catalog, Page
from dragoman.formats.registry import is_page, parse_catalog, parse_page

if TYPE_CHECKING:
    from dragoman.engine.pages.blocks import Block


@contextmanager
def blaming(path: str) -> Iterator[None]:
    """Formats know no paths, so a failure gets its file here."""
    try:
        yield
    except Failure as failure:
        failure.path = failure.path or path
        raise


@dataclass
class _Parsed:
    key: tuple[object, ...]
    document: Page | Catalog
    blocks: "Sequence[Block] | None" = None


class Sources:
    """Remembers the last source that it parsed, which then serves all its locales."""

    def __init__(self, project: Project) -> None:
        self.links = Links(project)
        self._root = project.root
        self._last: _Parsed | None = None

    def planner(self, task: Task, data: bytes) -> Planner:
        item = task.item
        key = (item.source, data, item.settings.frontmatter, item.settings.source_language)
        with blaming(item.source):
            if self._last is None or self._last.key != key:
                self._last = _Parsed(key, (parse_page if is_page(item) else parse_catalog)(item, data))
            parsed = self._last
            if isinstance(parsed.document, Catalog):
                from dragoman.engine.catalogs import CatalogPlanner

                catalog = parsed.document.following(item.locale, lambda: files.read(self._root, item.target))
                return CatalogPlanner(item, catalog, file_digest(data))
            from dragoman.engine.pages.blocks import cut
            from dragoman.engine.pages.planner import PagePlanner

            page = self.links.relocate(item, parsed.document)
            if page is not parsed.document:
                return PagePlanner(item, page, cut(page), task.anchors)
            parsed.blocks = parsed.blocks or cut(page)
            return PagePlanner(item, page, parsed.blocks, task.anchors)
