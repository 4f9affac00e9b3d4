"""What a repository's L10N.md files amount to. Paths are relative to the project's root, with `/`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Literal

Generator = Literal["docusaurus", "hugo"]


class Format(StrEnum):
    MARKDOWN = "markdown"
    GETTEXT = "gettext"
    JSON = "json"
    YAML = "yaml"
    TEXT = "text"


@dataclass(frozen=True)
class Validation:
    command: tuple[str, ...]
    declared_in: str
    """The file that declares the command, which is `L10N_DOC_PATH`."""
    folder: str
    """Where the command runs: the folder that the declaring file governs, or "" for the root."""


@dataclass(frozen=True, eq=False)
class Settings:
    """Everything that governs one folder in one locale. Its items share the one object."""

    source_language: str
    locale: str
    """As the user spelled it, with `-` or `_`."""
    model: str | None = None
    guidance: str = ""
    glossary: Mapping[str, str] = field(default_factory=dict)
    """From term to translation. An empty translation asks for consistency and is not checked."""
    preserve: tuple[str, ...] = ()
    frontmatter: Literal["preserve", "translate"] | tuple[str, ...] = "preserve"
    anchors: bool = True
    links: Literal["relocate", "keep"] | None = None
    validation: Validation | None = None


@dataclass(frozen=True, slots=True)
class Item:
    """One source file in one locale."""

    source: str
    target: str
    format: Format
    settings: Settings
    generator: Generator | None = None
    """What builds the translation, where that decides how an anchor is written."""

    @property
    def locale(self) -> str:
        return self.settings.locale


@dataclass(frozen=True)
class Project:
    root: Path
    items: Sequence[Item]
    """Sorted by source, so that the locales of one source are neighbours."""
    skipped: Sequence[str] = ()
    """Files that a broad pattern matched, in no format that Dragoman knows."""
    hints: Sequence[str] = ()
    """Sentences for the user, such as a key that looks like a typo."""
