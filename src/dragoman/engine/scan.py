"""The quick first look at a project, which only hashes files: what is current, and what needs a closer look."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby

from dragoman.config.locales import normalise
from dragoman.config.model import Format, Item, Project, Settings
from dragoman.config.paths import STATE_FOLDER, lock_path
from dragoman.engine import files, journal
from dragoman.engine.anchors import Anchors
from dragoman.engine.digests import digest, file_digest
from dragoman.engine.lockfile import Flag, Lock, Seal, decode_header
from dragoman.engine.options import Options
from dragoman.errors import ConfigError, Failure
from dragoman.providers.names import check_model


@dataclass(frozen=True, slots=True)
class Task:
    item: Item
    size: int = 0
    anchors: frozenset[str] = frozenset()
    """The anchors of its source that links point to."""

    @property
    def weight(self) -> int:
        """Its share of a run's work. An empty file is work too."""
        return self.size + 1

    @property
    def settings_digest(self) -> str:
        return digest(self.item.source, _settings_digest(self.item.settings), *sorted(self.anchors), length=16)


@dataclass(frozen=True)
class Scan:
    project: Project
    options: Options
    tasks: list[Task] = field(default_factory=list)
    """The largest first, with the locales of one source together."""
    sealed: list[tuple[Item, Lock]] = field(default_factory=list)
    """Items that are as the last run left them, each with the flags and makers of its lockfile."""
    strays: list[str] = field(default_factory=list)
    """Targets that have a lockfile, and no item any more."""

    @property
    def idle(self) -> bool:
        return not (self.tasks or self.strays or (self.project.root / journal.PATH).exists())


def scan(project: Project, options: Options) -> Scan:
    chosen = _choose(project, options)
    found = Scan(project, options, strays=list(_strays(project)))
    anchors = _anchors(project) if any(_wants_anchors(item) for item in chosen) else None
    for source, items in groupby(chosen, key=lambda item: item.source):
        data = _read_quietly(project, source)
        source_digest = file_digest(data)
        linked = anchors.of(source, data) if anchors else frozenset()
        for item in items:
            task = Task(item, len(data), linked if _wants_anchors(item) else frozenset())
            if lock := _sealed(project, options, task, source_digest):
                found.sealed.append((item, _summary(lock.makers, lock.drafters, lock.flags)))
            else:
                found.tasks.append(task)
    found.tasks.sort(key=lambda task: -task.size)
    return found


def model_of(item: Item, options: Options) -> str:
    return options.model or item.settings.model or ""


def maker_of(item: Item, options: Options) -> str:
    return digest(model_of(item, options), item.settings.guidance, length=8)


def drafter_of(item: Item, options: Options) -> str:
    return digest(model_of(item, options), length=8)


def has_outdated_drafts(item: Item, lock: Lock, options: Options) -> bool:
    return bool(lock.drafters and not options.keep_drafts and lock.drafters != {drafter_of(item, options)})


def is_chosen(options: Options, source: str, target: str, locale: str) -> bool:
    if not _has_locale(options, locale):
        return False
    return not options.paths or any(_within(source, path) or _within(target, path) for path in options.paths)


def _has_locale(options: Options, locale: str) -> bool:
    return not options.locales or normalise(locale) in map(normalise, options.locales)


def _within(file: str, path: str) -> bool:
    return not path or file == path or file.startswith(f"{path}/")


def _choose(project: Project, options: Options) -> Sequence[Item]:
    known = {normalise(locale) for locale in {item.locale for item in project.items}}
    for locale in options.locales:
        if normalise(locale) not in known:
            choices = ", ".join(sorted(known)) or "none"
            raise ConfigError(
                f"No file has {locale} among its targets.", f"Add it in L10N.md, or choose of: {choices}."
            )
    for path in options.paths:
        if not any(_within(item.source, path) or _within(item.target, path) for item in project.items):
            raise ConfigError(f"No source or translation is at {path}.", "Check the path, and `sources` in L10N.md.")
    return [item for item in project.items if is_chosen(options, item.source, item.target, item.locale)]


def _wants_anchors(item: Item) -> bool:
    return item.format is Format.MARKDOWN and item.settings.anchors


def _anchors(project: Project) -> Anchors:
    pages = {item.source for item in project.items if item.format is Format.MARKDOWN}
    anchors = Anchors(pages)
    for page in pages:
        anchors.scan(page, _read_quietly(project, page))
    return anchors


def _read_quietly(project: Project, path: str) -> bytes:
    """The closer look will say what is wrong with a file that cannot be read."""
    with suppress(Failure):
        return files.read(project.root, path) or b""
    return b"\0"


def _sealed(project: Project, options: Options, task: Task, source_digest: str) -> Lock | None:
    item = task.item
    if options.refresh or options.force:
        return None
    try:
        lock = decode_header(files.read(project.root, lock_path(item.target), limit=None) or b"")
        if not lock or Flag.INVALID in lock.flags or has_outdated_drafts(item, lock, options):
            return None
        output = files.read(project.root, item.target, limit=None)
    except Failure:
        return None
    holds = output is not None and lock.seal == Seal(source_digest, task.settings_digest, file_digest(output))
    return lock if holds else None


@lru_cache(maxsize=256)
def _summary(makers: frozenset[str], drafters: frozenset[str], flags: frozenset[Flag]) -> Lock:
    """Shared between items, of which there may be 100,000."""
    return Lock("", "", makers=makers, drafters=drafters, flags=flags)


@lru_cache(maxsize=256)
def _settings_digest(settings: Settings) -> str:
    """Of the settings that can make a translation out of date, or invalid."""
    return digest(
        settings.source_language,
        settings.locale,
        settings.links or "",
        *(settings.frontmatter if isinstance(settings.frontmatter, tuple) else [f"({settings.frontmatter})"]),
        *(f"{term}={wanted}" for term, wanted in sorted(settings.glossary.items())),
        *(f"={word}" for word in sorted(settings.preserve)),
        *(settings.validation.command if settings.validation else ()),
    )


def _strays(project: Project) -> Iterator[str]:
    state = f"{project.root}/{STATE_FOLDER}"
    targets = {item.target for item in project.items}
    for folder, _, names in os.walk(state):
        prefix = f"{folder.replace(os.sep, '/')}/"[len(state) + 1 :]
        stems = (prefix + name.removesuffix(".lock") for name in names if name.endswith(".lock"))
        yield from sorted(target for target in stems if target not in targets)


def check_models(project: Project, options: Options) -> None:
    """A model that cannot serve is an error before any work is done."""
    for item in {item.settings: item for item in project.items}.values():
        if _has_locale(options, item.locale) and (model := model_of(item, options)):
            check_model(model, item.settings.source_language, item.locale)
