"""Telling translations from sources, where a pattern covers both: `docs/**/*.md` also matches `docs/de/index.md`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from dragoman.config.listing import Listing
from dragoman.config.locales import english_name, is_known_locale, normalise
from dragoman.config.matching import Match
from dragoman.config.paths import lock_path
from dragoman.config.values import Rule


def without_outputs(matches: Sequence[Match], listing: Listing, hints: list[str]) -> list[Match]:
    """The matches that are sources. The tests come cheapest first, since most matches may be outputs."""
    locked = {match.path for match in matches if lock_path(match.path) in listing}
    by_rule: dict[Rule, list[Match]] = defaultdict(list)
    for match in matches:
        if match.path not in locked:
            by_rule[match.rule].append(match)
    # A file that a pattern spells out is meant as a source, whatever its name looks like.
    doubtful = {
        match.path: match for group in by_rule.values() for match in group if not match.rule.pattern.names(match.path)
    }
    outputs = locked.copy()
    for rule, group in by_rule.items():
        outputs.update(_shaped_like_outputs(rule, group, doubtful, listing, hints))
    sources = [match for match in matches if match.path not in outputs]
    # Git may have been told to ignore `*.lock`, so the disk has the last word.
    outputs.update(match.path for match in sources if listing.is_on_disk(lock_path(match.path)))
    for match in sources:
        outputs.update(target for target in match.targets() if target in doubtful and target != match.path)
    # A file that would be its own translation stays, to be reported.
    return [match for match in sources if match.path not in outputs or _is_own_target(match)]


def _is_own_target(match: Match) -> bool:
    return match.path in match.targets()


def _shaped_like_outputs(
    rule: Rule, group: Sequence[Match], doubtful: Mapping[str, Match], listing: Listing, hints: list[str]
) -> Iterator[str]:
    """Files that stand where the rule puts translations, whether or not their sources still exist."""
    settings = {settings for match in group for settings in match.settings}
    wanted = {normalise(each.locale) for each in settings}
    source_languages = {normalise(each.source_language) for each in settings}
    for locale, found in _by_locale(rule, doubtful, listing).items():
        if normalise(locale) in wanted:
            yield from (place.string for place in found if _stands_alone(place))
        elif normalise(locale) not in source_languages and is_known_locale(locale):
            paths = [place.string for place in found if place.start(1) >= _fixed_length(doubtful[place.string])]
            if rule.is_mirrored((match.path for match in group), paths, locale, group[0].settings[0].source_language):
                hints.append(
                    f"{paths[0]} looks like a translation into {english_name(locale)}, so files like it are left "
                    f"alone. Add {locale} to `targets`, list them under `exclude`, or give them their own pattern."
                )
                yield from paths


def _by_locale(rule: Rule, doubtful: Mapping[str, Match], listing: Listing) -> dict[str, list[re.Match[str]]]:
    found = defaultdict(list)
    for path in listing.below(rule.template.folder):
        if path in doubtful and (place := rule.template.shape.fullmatch(path)) and place.groups():
            found[place[1]].append(place)
    return found


def _stands_alone(place: re.Match[str]) -> bool:
    """`it/faq.md` and `faq.it.md` are Italian. `use-it.md` is only if there is a `use.md`."""
    before, after = place.string[: place.start(1)], place.string[place.end(1) :]
    return before[-1:] in ("", "/", ".") and after[:1] in ("/", ".")


def _fixed_length(match: Match) -> int:
    return len(match.rule.pattern.prefix)
