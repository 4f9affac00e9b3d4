"""Short ways to parse and translate a page."""

from dragoman.formats.markdown.page import MarkdownPage


def parse(source, *, mdx=False, frontmatter="preserve", generator=None):
    return MarkdownPage(source.encode(), mdx=mdx, frontmatter=frontmatter, generator=generator)


def sent(source, **settings):
    """What a model would get."""
    return [unit.text for unit in parse(source, **settings).units if unit.translatable]


def shouted(text):
    """A translation into capitals."""
    return text.upper().replace("<G", "<g").replace("</G", "</g")


def translate(source, model=shouted, *, anchors=(), **settings):
    """`model` is a function, or the one reply to every unit."""
    page = parse(source, **settings)
    replies = {
        index: page.accept(unit, model(unit.text) if callable(model) else model)
        for index, unit in enumerate(page.units)
        if unit.translatable
    }
    return page.render(replies, anchors).text
