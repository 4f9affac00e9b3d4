"""Telling translations from sources, where a pattern covers both: `docs/**/*.md` also matches `docs/de/index.md`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from dragoman.config.listing import Listing
from dragoman.config.locales import is_known_locale, normalise
from dragoman.config.matching import Match
from dragoman.config.paths import lock_path
from dragoman.config.values import Rule


def without_outputs(matches: Sequence[Match], listing: Listing) -> tuple[list[Match], list[str]]:
    """The matches that are sources, and hints."""
    shapes = _Shapes(matches, listing)
    outputs = set(shapes.outputs())
    matches = [match for match in matches if match.path not in outputs]
    # Git may have been told to ignore `*.lock`, so the disk has the last word.
    matches = [match for match in matches if not listing.is_on_disk(lock_path(match.path))]
    reached = {path for match in matches for path in match.targets() if path in shapes.doubtful and path != match.path}
    # A file that would be its own translation stays, to be reported as such.
    return [match for match in matches if match.path not in reached or match.path in match.targets()], shapes.hints


class _Shapes:
    """Finds files that stand where a rule puts translations, whether or not their sources still exist."""

    def __init__(self, matches: Sequence[Match], listing: Listing) -> None:
        self._listing = listing
        self._by_rule: dict[Rule, list[Match]] = defaultdict(list)
        for match in matches:
            self._by_rule[match.rule].append(match)
        # A file that a pattern spells out is meant as a source, whatever its name looks like.
        self.doubtful = {match.path: match for match in matches if not match.rule.pattern.names(match.path)}
        self.hints: list[str] = []

    def outputs(self) -> Iterator[str]:
        for rule, matches in self._by_rule.items():
            settings = {settings for match in matches for settings in match.settings}
            wanted = {normalise(each.locale) for each in settings}
            source_languages = {normalise(each.source_language) for each in settings}
            for locale, places in self._by_locale(rule).items():
                if normalise(locale) in wanted:
                    yield from (place.string for place in places if _stands_alone(place))
                elif normalise(locale) not in source_languages and is_known_locale(locale):
                    yield from self._in_other_locale(rule, locale, places)

    def _by_locale(self, rule: Rule) -> dict[str, list[re.Match[str]]]:
        places = defaultdict(list)
        for path in self._listing.below(rule.template.folder):
            if path in self.doubtful and (place := rule.template.shape.fullmatch(path)) and place.groups():
                places[place[1]].append(place)
        return places

    def _in_other_locale(self, rule: Rule, locale: str, places: Sequence[re.Match[str]]) -> list[str]:
        """A locale that is no target needs evidence: it was a target once, or its files mirror the sources."""
        paths = [place.string for place in places if not self._has_own_pattern(place)]
        sources = [match.path for match in self._by_rule[rule]]
        language = self._by_rule[rule][0].settings[0].source_language
        if not paths or any(rule.targets(path, [locale], language)[0] in self._listing.locked for path in sources):
            return paths
        if not rule.is_mirrored(sources, paths, locale, language):
            return []
        self.hints.append(
            f"{paths[0]} looks like a translation, so it and others in `{locale}` are left alone. "
            f"Add {locale} to `targets`, list them under `exclude`, or give them a pattern of their own."
        )
        return paths

    def _has_own_pattern(self, place: re.Match[str]) -> bool:
        return place.start(1) < len(self.doubtful[place.string].rule.pattern.prefix)


def _stands_alone(place: re.Match[str]) -> bool:
    """`it/faq.md` and `faq.it.md` are Italian. `use-it.md` is only if there is a `use.md`."""
    before, after = place.string[: place.start(1)], place.string[place.end(1) :]
    return before[-1:] in ("", "/", ".") and after[:1] in ("/", ".")
