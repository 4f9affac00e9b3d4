"""Which parser reads which format. Each is imported only when a file needs it."""

from dragoman.config.model import Format, Item
from dragoman.formats.model import Catalog, Page


def parse_page(item: Item, data: bytes) -> Page:
    """Parse an item's source or its translation."""
    if item.format is Format.TEXT:
        from dragoman.formats.text import TextPage

        return TextPage(data)
    from dragoman.formats.markdown.page import MarkdownPage

    mdx = item.source.lower().endswith(".mdx")
    return MarkdownPage(data, mdx=mdx, frontmatter=item.settings.frontmatter, generator=item.generator)


def parse_catalog(item: Item, data: bytes) -> Catalog:
    language = item.settings.source_language
    if item.format is Format.GETTEXT:
        from dragoman.formats.gettext.catalog import GettextCatalog

        return GettextCatalog(data, language)
    if item.format is Format.JSON:
        from dragoman.formats.json.catalog import JsonCatalog

        return JsonCatalog(data, language, arb=item.source.lower().endswith(".arb"))
    from dragoman.formats.yaml.catalog import YamlCatalog

    return YamlCatalog(data, language)


def is_page(item: Item) -> bool:
    return item.format in (Format.MARKDOWN, Format.TEXT)
