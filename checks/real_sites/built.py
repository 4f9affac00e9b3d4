"""Reading a built site as a browser would, apart from the generator's own link checker."""

from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit


class Page(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.anchors: set[str] = set()
        self.references: list[str] = []
        self.text = ""
        self._in_script = False
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value for name, value in attrs if value}
        self._in_script = tag in ("script", "style")
        self.anchors |= {values[name] for name in ("id", "name") if name in values}
        if reference := values.get({"a": "href", "img": "src"}.get(tag, "")):
            self.references.append(reference)

    def handle_endtag(self, tag: str) -> None:
        self._in_script = False

    def handle_data(self, data: str) -> None:
        self.text += "" if self._in_script else data


class BuiltSite:
    def __init__(self, root: Path) -> None:
        self._root = root
        self.pages = {file: Page(file.read_text(encoding="utf-8")) for file in sorted(root.rglob("*.html"))}

    def page(self, address: str) -> Page | None:
        file = self._file(address)
        return self.pages.get(file) if file else None

    def broken_references(self) -> Iterator[str]:
        for file, page in self.pages.items():
            # A "not found" page is shown at any address, and its language menu leads to other such pages.
            if "404" in (file.stem, file.parent.name):
                continue
            address = f"/{file.relative_to(self._root).as_posix()}"
            for reference in page.references:
                if problem := self._problem(urljoin(address, reference)):
                    yield f"{address}: {reference} {problem}"

    def _problem(self, url: str) -> str | None:
        parts = urlsplit(url)
        if parts.scheme or parts.netloc:
            return None
        file = self._file(unquote(parts.path))
        if not file:
            return "leads nowhere"
        if parts.fragment and file in self.pages and unquote(parts.fragment) not in self.pages[file].anchors:
            return "finds no anchor"
        return None

    def _file(self, address: str) -> Path | None:
        path = address.strip("/")
        candidates = (self._root / path, self._root / path / "index.html", self._root / f"{path}.html")
        return next((file for file in candidates if file.is_file()), None)
