"""From a survey to the L10N.md files that `init` writes, and the steps that it prints."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from dragoman.config.documents import NAME
from dragoman.config.layouts.model import Languages, Layout, Step
from dragoman.config.layouts.survey import Survey
from dragoman.config.locales import SPELLINGS, normalise
from dragoman.config.paths import join
from dragoman.config.patterns import escape


@dataclass(frozen=True)
class Proposal:
    model: str
    targets: Sequence[str]
    settings: Mapping[str, str]
    """From the path of each L10N.md to the lines between its two `---`."""
    steps: Sequence[tuple[Layout, Sequence[Step]]]


def propose(survey: Survey, locales: Sequence[str], model: str) -> Proposal:
    """One file holds all sources and targets. A layout that needs other settings gets a small one of its own."""
    needed = {layout.spelling for layout in survey.layouts}
    spelling = next((name for name in ("hyphen", "underscore") if name in needed), None)
    targets = list({normalise(locale): _spell(locale, spelling) for locale in locales}.values())
    top = _own_settings(next((layout for layout in survey.layouts if layout.is_docs), survey.layouts[0]))
    top["source_language"] = survey.source_language
    lines = [
        f"source_language: {_scalar(survey.source_language)}",
        f"model: {_scalar(model)}",
        f"targets: {_list(targets)}",
        "sources:",
        *(line for layout in survey.layouts for line in _source_lines(layout, spelling)),
        *(f"{key}: {value}" for key, value in top.items() if key != "source_language"),
    ]
    settings = {NAME: "\n".join(lines)}
    for layout in survey.layouts:
        own = _own_settings(layout)
        if layout.is_docs and "frontmatter" in top:
            own.setdefault("frontmatter", "preserve")
        if different := [f"{key}: {value}" for key, value in own.items() if top.get(key) != value]:
            settings.setdefault(join(layout.folder, NAME), "\n".join(different))
    steps = [(layout, layout.steps(_languages(layout, targets, settings))) for layout in survey.layouts]
    return Proposal(model, targets, settings, steps)


def _own_settings(layout: Layout) -> dict[str, str]:
    settings = {
        "source_language": layout.source_language,
        "links": layout.links,
        "frontmatter": _list(layout.frontmatter) if layout.frontmatter else None,
    }
    return {key: value for key, value in settings.items() if value}


def _source_lines(layout: Layout, spelling_of_targets: str | None) -> list[str]:
    placeholder = "{locale}" if layout.spelling in (None, spelling_of_targets) else f"{{locale:{layout.spelling}}}"
    lines = []
    for pattern, template in layout.sources.items():
        pair = join(escape(layout.folder), pattern), join(layout.folder, template.replace("{locale}", placeholder))
        lines.append("  " + ": ".join(json.dumps(text, ensure_ascii=False) for text in pair))
    return lines


def _languages(layout: Layout, targets: Sequence[str], settings: Mapping[str, str]) -> Languages:
    source = layout.source_language
    others = [_spell(locale, layout.spelling) for locale in targets if normalise(locale) != normalise(source)]
    return Languages(_spell(source, layout.spelling), others, join(layout.folder, NAME) in settings)


def _spell(locale: str, spelling: str | None) -> str:
    return SPELLINGS[spelling](locale) if spelling else locale


def _list(words: Sequence[str]) -> str:
    return f"[{', '.join(map(_scalar, words))}]"


def _scalar(text: str) -> str:
    """In quotes unless every YAML reader takes it for text. Some take Norwegian for false."""
    plain = text[:1].isalpha() and all(char.isalnum() or char in "-_./" for char in text)
    return text if plain and text.lower() not in ("no", "yes", "on", "off", "null") else json.dumps(text)
