"""Telling translations from sources, where a pattern covers both: `docs/**/*.md` also matches `docs/de/index.md`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from dragoman.config.items import format_of
from dragoman.config.listing import Listing
from dragoman.config.locales import is_known_locale, normalise
from dragoman.config.matching import Match
from dragoman.config.paths import lock_path
from dragoman.config.values import Rule

_WAYS_OUT = "give it a pattern of its own if it is a source, or list it under `exclude`"


def without_outputs(matches: Sequence[Match], listing: Listing) -> tuple[list[Match], list[str]]:
    """The matches that are sources, and a hint wherever a file is left out on a guess."""
    # Git may have been told to ignore `*.lock`, so the disk has the last word.
    matches = [match for match in matches if not listing.is_on_disk(lock_path(match.path))]
    shapes = _Shapes(matches, listing)
    outputs = set(shapes.outputs())
    matches = [match for match in matches if match.path not in outputs]
    # A file that would be its own translation stays, to be reported as such.
    reached = {path for match in matches for path in match.targets if path in shapes.doubtful and path != match.path}
    sources = [match for match in matches if match.path not in reached or match.path in match.targets]
    if strays := sorted(path for path in shapes.in_target_locales - reached if format_of(path)):
        shapes.hints.append(
            f"{_some(strays)} stands where translations go, but no source belongs to it, so it is left alone. "
            f"Check its path, {_WAYS_OUT}."
        )
    return sources, shapes.hints


class _Shapes:
    """Finds files that stand where a rule puts translations, whether or not their sources still exist."""

    def __init__(self, matches: Sequence[Match], listing: Listing) -> None:
        self._listing = listing
        self._by_rule: dict[Rule, list[Match]] = defaultdict(list)
        for match in matches:
            self._by_rule[match.rule].append(match)
        # A file that a pattern spells out is meant as a source, whatever its name looks like.
        self.doubtful = {match.path: match for match in matches if not match.rule.pattern.names(match.path)}
        self._claims = Counter(target for match in matches for target in match.targets)
        self.in_target_locales: set[str] = set()
        self.hints: list[str] = []

    def outputs(self) -> Iterator[str]:
        for rule, matches in self._by_rule.items():
            settings = {settings for match in matches for settings in match.settings}
            wanted = {normalise(each.locale) for each in settings}
            source_languages = {normalise(each.source_language) for each in settings}
            for locale, places in self._by_locale(rule).items():
                if normalise(locale) in wanted:
                    self.in_target_locales.update(place.string for place in places if _stands_alone(place))
                elif normalise(locale) not in source_languages and is_known_locale(locale):
                    yield from self._in_other_locale(rule, locale, [place.string for place in places])
        yield from self.in_target_locales

    def _by_locale(self, rule: Rule) -> dict[str, list[re.Match[str]]]:
        places = defaultdict(list)
        for path in self._listing.below(rule.template.folder):
            if (match := self.doubtful.get(path)) and (place := rule.template.shape.fullmatch(path)) and place.groups():
                if place.start(1) < len(match.rule.pattern.prefix):  # Its pattern spells out the folder.
                    del self.doubtful[path]
                elif not self._was_translated(match):
                    places[place[1]].append(place)
        return places

    def _was_translated(self, match: Match) -> bool:
        """Then it stays a source. `de.json` is no proof for `fr.json`, since `en.json` lays claim to it too."""
        return any(target in self._listing.locked and self._claims[target] == 1 for target in match.targets)

    def _in_other_locale(self, rule: Rule, locale: str, paths: list[str]) -> list[str]:
        """A locale that is no target needs evidence: it was a target once, or its files mirror the sources."""
        sources = [match.path for match in self._by_rule[rule]]
        language = self._by_rule[rule][0].settings[0].source_language
        was_target = any(rule.targets(path, [locale], language)[0] in self._listing.locked for path in sources)
        if not (was_target or rule.is_mirrored(sources, paths, locale, language)):
            return []
        self.hints.append(
            f"{_some(paths)} looks like a translation, so it is left alone. Add {locale} to `targets`, {_WAYS_OUT}."
        )
        return paths


def _stands_alone(place: re.Match[str]) -> bool:
    """`it/faq.md` and `faq.it.md` are Italian. `use-it.md` is only if there is a `use.md`."""
    before, after = place.string[: place.start(1)], place.string[place.end(1) :]
    return before[-1:] in ("", "/", ".") and after[:1] in ("/", ".")


def _some(paths: Sequence[str]) -> str:
    return f"{paths[0]} (like {len(paths) - 1:,} more)" if len(paths) > 1 else paths[0]
