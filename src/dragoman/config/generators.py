"""Which site generator builds a translation. Two of them need a heading's anchor written in their own way."""

from functools import cache

from dragoman.config.listing import Listing
from dragoman.config.model import Generator
from dragoman.config.paths import join

HUGO_FORMATS = ("toml", "yaml", "yml", "json")
_HUGO_STEMS = ("hugo", "config/_default/hugo", "config/_default/config")


class Generators:
    def __init__(self, listing: Listing) -> None:
        self._listing = listing
        self.of = cache(self._of)
        self._holds = cache(self._holds_file)

    def _of(self, folder: str) -> Generator | None:
        if not folder:
            return None
        site, _, name = folder.rpartition("/")
        if name.startswith("docusaurus-plugin-content-"):
            return "docusaurus"
        # Many tools have a `config.toml`, but few have a `content/` beside it.
        stems = (*_HUGO_STEMS, "config") if name.startswith("content") else _HUGO_STEMS
        return "hugo" if self._holds(site, stems) else self.of(site)

    def _holds_file(self, folder: str, stems: tuple[str, ...]) -> bool:
        return any(join(folder, f"{stem}.{kind}") in self._listing for stem in stems for kind in HUGO_FORMATS)
