"""Finding and reading L10N.md files, and the L10N/<locale>.md files beside them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, TypedDict

from dragoman.config import values
from dragoman.config.listing import Listing
from dragoman.config.locales import is_locale, normalise
from dragoman.config.model import Validation
from dragoman.config.nodes import Node, Place, parse_yaml
from dragoman.config.paths import STATE_FOLDER, require_inside
from dragoman.config.patterns import Pattern
from dragoman.config.values import Rule, Term
from dragoman.errors import ConfigError

NAME = "L10N.md"
MAX_BYTES = 20_000_000

_PATH = re.compile(r"(?:(?P<folder>.+)/)?L10N(?:/(?P<locale>[^/]+))?\.(?i:md)", re.DOTALL)
_OPENING = re.compile(r"\s*(---|\+\+\+)[ \t]*(?:\n|\Z)")
_CLOSING = re.compile(r"^(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
_CREDENTIAL = re.compile(r"api.?key|base.?url|api.?base|token|secret|endpoint", re.IGNORECASE)
_OTHER_NAMES = {
    **dict.fromkeys(["locales", "languages", "target_locales", "target_languages"], "targets"),
    **dict.fromkeys(["ignore", "skip"], "exclude"),
    "include": "sources",
}


class Declared(TypedDict, total=False):
    """The settings that one file declares."""

    source_language: str
    model: str | None
    targets: tuple[str, ...]
    sources: tuple[Rule, ...]
    exclude: tuple[Pattern, ...]
    preserve: tuple[str, ...]
    glossary: tuple[Term, ...]
    frontmatter: Literal["preserve", "translate"] | tuple[str, ...]
    anchors: bool
    links: Literal["relocate", "keep"] | None
    validation: Validation | None


KEYS = (*Declared.__annotations__, "target_path", "output", "locale")


@dataclass(frozen=True, eq=False)
class Document:
    path: str
    folder: str
    """The folder that it governs."""
    locale: str | None
    """The one locale that it governs, normalised."""
    declared: Declared
    body: str
    hints: tuple[str, ...]


def is_document(path: str) -> bool:
    found = "L10N" in path and _PATH.fullmatch(path)
    return bool(found and (found["locale"] is None or is_locale(found["locale"])))


def read_documents(listing: Listing) -> list[Document]:
    documents: dict[tuple[str, str | None], Document] = {}
    for path in listing.paths:
        if is_document(path) and not path.startswith(f"{STATE_FOLDER}/") and (text := _read(listing, path)) is not None:
            document = parse_document(path, text)
            other = documents.setdefault((document.folder, document.locale), document)
            if other is not document:
                raise ConfigError(f"{other.path} governs the same files.", "Keep one of the two.", path=path)
    return list(documents.values())


def misnamed_documents(listing: Listing) -> Iterator[str]:
    for path in listing.paths:
        if "L10N/" in path and _PATH.fullmatch(path) and not is_document(path) and not path.endswith("/README.md"):
            yield f"{path} is not used. Name it after a locale's code, as in L10N/de.md."


def parse_document(path: str, text: str) -> Document:
    named = _PATH.fullmatch(path)
    assert named, path
    folder, locale = named["folder"] or "", named["locale"] and normalise(named["locale"])
    settings, body = _split(path, re.sub(r"\r\n?", "\n", text))
    _check_locale(settings, locale)
    declared = _guidance_settings(settings) | _file_settings(settings, folder)
    if "validation" in settings:
        command = values.read_command(settings["validation"])
        declared["validation"] = Validation(command, path, folder) if command else None
    hints = _hints(settings) if settings else _settings_in_guidance(path, text)
    return Document(path, folder, locale, declared, _tidy(body), tuple(hints))


def guidance_in(text: str) -> str:
    """What follows the settings, whether or not they are valid. All of the text, if they have no end."""
    opening = _OPENING.match(text)
    closing = opening and _CLOSING.search(text, opening.end())
    return text[closing.end() + 1 :] if closing else text


def _read(listing: Listing, path: str) -> str | None:
    require_inside(listing.root, path)
    try:
        data = listing.read(path, MAX_BYTES + 1)
        if data and len(data) > MAX_BYTES:
            raise ConfigError("The file is larger than 20 MB.", "Shorten it.", path=path)
        return None if data is None else data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Place(path, line).error("The file is not UTF-8 text.", "Save it as UTF-8.") from error
    except OSError as error:
        raise ConfigError(f"Cannot read the file: {error.strerror}.", "Check its permissions.", path=path) from error


def _split(path: str, text: str) -> tuple[Mapping[str, Node], str]:
    opening = _OPENING.match(text)
    if not opening:
        return {}, text
    place = Place(path, text.count("\n", 0, opening.start(1)) + 1)
    if opening[1] == "+++":
        raise place.error("The settings are in TOML.", "Write them in YAML, between two lines of ---.")
    closing = _CLOSING.search(text, opening.end())
    if not closing:
        raise place.error("The settings that start here never end.", "Add a line of --- after them.")
    node = parse_yaml(text[opening.end() : closing.start()], path, place.line + 1)
    if node.value is not None and not isinstance(node.value, dict):
        raise node.place.error("The settings are not a map.", "Write one `key: value` on each line.")
    return node.value or {}, text[closing.end() :]


def _tidy(body: str) -> str:
    """An editor that trims lines must not count as a change of guidance."""
    return "\n".join(line.rstrip() for line in body.strip().split("\n"))


def _check_locale(settings: Mapping[str, Node], locale: str | None) -> None:
    if not locale:
        return
    if (node := settings.get("locale")) and normalise(values.read_locale(node)) != locale:
        raise node.place.error(
            f"The file's name says {locale}, but `locale` says {node.value}.", "Correct one of them."
        )
    if node := settings.get("targets"):
        raise node.place.error("A file for one locale cannot set `targets`.", f"Move the setting to {NAME}.")


def _file_settings(settings: Mapping[str, Node], folder: str) -> Declared:
    declared: Declared = {}
    if node := settings.get("targets"):
        declared["targets"] = values.read_targets(node)
    shared_target = settings.get("output") or settings.get("target_path")
    if node := settings.get("sources"):
        declared["sources"] = values.read_sources(node, shared_target, folder)
    elif shared_target:
        raise shared_target.place.error(
            "This target has no `sources` beside it.", "List the patterns in the same file."
        )
    if node := settings.get("exclude"):
        declared["exclude"] = values.read_exclude(node, folder)
    return declared


def _guidance_settings(settings: Mapping[str, Node]) -> Declared:
    declared: Declared = {}
    if node := settings.get("source_language"):
        declared["source_language"] = values.read_locale(node)
    if node := settings.get("model"):
        declared["model"] = None if node.value is None else values.read_text(node, "a model such as openai/gpt-5")
    if node := settings.get("preserve"):
        declared["preserve"] = values.read_words(node, "a word")
    if node := settings.get("glossary"):
        declared["glossary"] = values.read_glossary(node)
    if node := settings.get("frontmatter"):
        declared["frontmatter"] = values.read_frontmatter(node)
    if node := settings.get("anchors"):
        declared["anchors"] = values.read_anchors(node)
    if node := settings.get("links"):
        declared["links"] = values.read_links(node)
    return declared


def _hints(settings: Mapping[str, Node]) -> Iterator[str]:
    for key, node in settings.items():
        if key in KEYS or key.startswith("x-"):
            continue
        if "*" in key or "/" in key or not key.isprintable():
            yield f"{node.place}: `{key}` is not a setting. If it is part of one, indent it with plain spaces."
        elif _CREDENTIAL.search(key):
            yield f"{node.place}: `{key}` is ignored. Keys and base URLs come from the environment, never from a file."
        elif meant := _closest_key(key.lower()):
            yield f"{node.place}: `{key}` is not a setting. Did you mean `{meant}`?"


def _settings_in_guidance(path: str, text: str) -> Iterator[str]:
    if found := re.search(rf"^({'|'.join(KEYS)}):", text, re.MULTILINE):
        place = Place(path, text.count("\n", 0, found.start()) + 1)
        yield f"{place}: `{found[1]}` is read as guidance. Settings go at the very top, between two lines of ---."


def _closest_key(key: str) -> str | None:
    from difflib import get_close_matches

    return _OTHER_NAMES.get(key) or next(iter(get_close_matches(key, KEYS, n=1, cutoff=0.72)), None)
