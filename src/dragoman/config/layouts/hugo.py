"""Hugo reads `about.de.md` beside `about.md`, or a content folder for each language."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import yaml

from dragoman.config.generators import HUGO_FORMATS
from dragoman.config.layouts.model import Languages, Layout, Step, Tree, first, folder_in, insertion, not_among
from dragoman.config.locales import is_locale
from dragoman.config.paths import folder_of, join, split_extension
from dragoman.config.patterns import escape

_CONFIG = rf"(?:config/_default/)?(?:hugo|config)\.(?:{'|'.join(HUGO_FORMATS)})"


@dataclass(frozen=True)
class _Site:
    path: str
    """The file that lists the languages, or would."""
    text: str
    languages: dict[str, Any]
    own_file: bool
    """Whether that file holds nothing but the languages."""
    content: str | None
    """The template of a language's content folder, if each has its own."""


def find(tree: Tree) -> Iterator[Layout]:
    # Where a site has both, `hugo.toml` comes later and wins over `config.toml`.
    for folder, path in {folder_in(found): found.string for found in tree.find(_CONFIG)}.items():
        config = _parse(tree, path)
        if "baseurl" not in config and not path.rpartition("/")[2].startswith("hugo."):
            continue
        candidates = (join(folder, f"config/_default/languages.{kind}") for kind in HUGO_FORMATS)
        own_file = next(filter(tree.files.is_on_disk, candidates), None)
        languages = _parse(tree, own_file) if own_file else _lower_keys(config.get("languages"))
        source = str(config.get("defaultcontentlanguage", "en")).lower()
        own_folder = _lower_keys(languages.get(source)).get("contentdir")
        pages = join("", str(own_folder or config.get("contentdir", "content")))
        if not tree.has_pages(folder, pages):
            continue
        content = _sibling(pages, source) if own_folder else None
        site = _Site(own_file or path, tree.text(own_file or path), languages, bool(own_file), content)
        yield Layout(
            name="Hugo",
            folder=folder,
            sources={
                f"{escape(pages)}/**/*.md": f"{content}/{{relpath}}" if content else f"{pages}/**/*.{{locale}}.md"
            },
            spelling="lower",
            links="keep",
            frontmatter=("title", "linkTitle", "description", "summary"),
            source_language=source,
            locales=list(filter(is_locale, languages)),
            steps=partial(_steps, site),
        )


def _parse(tree: Tree, path: str) -> dict[str, Any]:
    """A file called `config` may belong to any tool, so one that does not parse is just not Hugo's."""
    text = tree.text(path)
    try:
        return _lower_keys(tomllib.loads(text) if path.endswith(".toml") else yaml.load(text, yaml.BaseLoader))
    except (tomllib.TOMLDecodeError, yaml.YAMLError, RecursionError):
        return {}


def _lower_keys(value: object) -> dict[str, Any]:
    return {str(key).lower(): entry for key, entry in value.items()} if isinstance(value, dict) else {}


def _sibling(pages: str, source: str) -> str:
    """`content/en` and `content.en` show where the other languages go."""
    if pages.lower().endswith((f"/{source}", f".{source}")):
        return pages[: -len(source)] + "{locale}"
    return join(folder_of(pages), "{locale}") if folder_of(pages) else f"{pages}.{{locale}}"


def _steps(site: _Site, languages: Languages) -> list[Step]:
    new = not_among(list(site.languages), [languages.source, *languages.targets])
    entries: dict[str, list[tuple[str, str]]] = {}
    for weight, locale in enumerate(new, len(site.languages) + 1):
        entries[locale] = [("weight", str(weight))]
        if site.content:
            entries[locale].append(("contentDir", f'"{site.content.replace("{locale}", locale)}"'))
    write = {"toml": _toml_steps, "json": _json_steps}.get(split_extension(site.path)[1], _yaml_steps)
    return write(site, entries) if entries else []


def _toml_steps(site: _Site, entries: dict[str, list[tuple[str, str]]]) -> list[Step]:
    lines = []
    for locale, settings in entries.items():
        lines += [
            f"[{'' if site.own_file else 'languages.'}{locale}]",
            *(f"{key} = {value}" for key, value in settings),
        ]
    return [Step("append", site.path, "\n".join(lines))]


def _yaml_steps(site: _Site, entries: dict[str, list[tuple[str, str]]]) -> list[Step]:
    indent = "" if site.own_file else first(r"^languages:.*\n(?: *(?:#.*)?\n)*( +)", site.text) or "  "
    lines = []
    for locale, settings in entries.items():
        lines += [f'{indent}"{locale}":', *(f"{indent}  {key}: {value}" for key, value in settings)]
    if site.languages and not site.own_file:
        return insertion(site.path, first("^languages:.*", site.text), lines)
    return [Step("append", site.path, "\n".join(lines if site.own_file else ["languages:", *lines]))]


def _json_steps(site: _Site, entries: dict[str, list[tuple[str, str]]]) -> list[Step]:
    fields = {locale: ", ".join(f'"{key}": {value}' for key, value in pairs) for locale, pairs in entries.items()}
    line = ", ".join(f'"{locale}": {{{text}}}' for locale, text in fields.items())
    if site.languages and not site.own_file:
        return insertion(site.path, first(r'"languages"\s*:\s*\{', site.text), [f"    {line},"])
    return insertion(site.path, "{", [f"  {line}," if site.own_file else f'  "languages": {{{line}}},'])
