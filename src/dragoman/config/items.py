"""From sources to items, each with a target that is safe to write and that no other item has."""

from collections.abc import Iterator, Sequence

from dragoman.config.generators import Generators
from dragoman.config.listing import Listing
from dragoman.config.matching import Match, is_reserved
from dragoman.config.model import Format, Item
from dragoman.config.paths import Boundary, folder_of, split_extension
from dragoman.errors import ConfigError

_FORMATS = {
    **dict.fromkeys(["md", "mdx", "markdown"], Format.MARKDOWN),
    **dict.fromkeys(["po", "pot"], Format.GETTEXT),
    **dict.fromkeys(["json", "arb"], Format.JSON),
    **dict.fromkeys(["yml", "yaml"], Format.YAML),
    "txt": Format.TEXT,
}


def format_of(path: str) -> Format | None:
    return _FORMATS.get(split_extension(path)[1].lower())


def plan_items(sources: Sequence[Match], listing: Listing) -> list[Item]:
    """Paths are compared by where they really are, so that a symbolic link hides no clash."""
    boundary, generators = Boundary(listing.root), Generators(listing)
    real_sources: set[str] = set()
    items: dict[str, Item] = {}
    try:
        for match in sources:
            real_sources.add(boundary.resolve(match.path))
        for match in sources:
            for item in _items(match, generators):
                real = boundary.resolve(item.target)
                _check_target(item, real, real in real_sources, items.get(real))
                items[real] = item
    except ConfigError as error:
        raise match.rule.place.error(error.cause, error.next_step) from error
    return list(items.values())


def _items(match: Match, generators: Generators) -> Iterator[Item]:
    if kind := format_of(match.path):
        for target, settings in zip(match.targets, match.settings, strict=True):
            yield Item(match.path, target, kind, settings, generators.of(folder_of(target)))


def _check_target(item: Item, real: str, is_source: bool, rival: Item | None) -> None:
    if is_source or is_reserved(real):
        what = "a source" if is_source else "one of Dragoman's own files"
        raise ConfigError(
            f"The translation of {item.source} would be written to {item.target}, which is {what}.",
            "Give translations a place of their own, with {locale} in the target.",
        )
    if rival and rival.source == item.source:
        raise ConfigError(
            f"{item.source} would be written to {item.target} in both {rival.locale} and {item.locale}.",
            "Put {locale} in the target.",
        )
    if rival:
        raise ConfigError(
            f"Both {rival.source} and {item.source} would be written to {item.target}.",
            "Put {relpath} in the target, or exclude one of the two.",
        )
