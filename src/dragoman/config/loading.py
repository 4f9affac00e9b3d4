"""From a folder to its project: L10N files, then the files that they choose, then items."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from dragoman.config.documents import NAME, Document, misnamed_documents, read_documents
from dragoman.config.items import format_of, plan_items
from dragoman.config.listing import Listing, list_files
from dragoman.config.locales import normalise
from dragoman.config.matching import match_files
from dragoman.config.model import Project
from dragoman.config.outputs import without_outputs
from dragoman.config.paths import STATE_FOLDER, require_inside
from dragoman.config.patterns import exclude_pattern
from dragoman.config.scopes import DEFAULT_SOURCE_LANGUAGE, Scopes
from dragoman.config.values import Rule
from dragoman.errors import ConfigError


def find_root(start: Path) -> Path:
    """The top of the git working tree. Outside git, the topmost folder with an L10N.md, or else `start`."""
    start = start.resolve()
    folders = [start, *start.parents]
    in_git = (folder for folder in folders if (folder / ".git").exists())
    configured = (folder for folder in reversed(folders) if (folder / NAME).is_file())
    return next(in_git, None) or next(configured, start)


def load_project(start: Path) -> Project:
    """The project that the folder `start` belongs to. Raises `ConfigError` for what a person has to put right."""
    root = find_root(start)
    listing = list_files(root)
    documents = read_documents(listing)
    hints = [*(hint for document in documents for hint in document.hints), *misnamed_documents(listing)]
    rules = [rule for document in documents for rule in document.declared.get("sources", ())]
    if not rules:
        raise _nothing_configured(root, documents, hints)
    _check_fixed_paths(root, rules)

    scopes = Scopes(documents)
    try:
        matches = [match for document in documents for match in match_files(document, scopes, listing)]
    except ConfigError as error:  # A misspelled key is the likeliest reason for a missing one.
        error.next_step = " ".join([error.next_step, *hints])
        raise
    matches, doubts = without_outputs(matches, listing)
    sources = sorted((match for match in matches if listing.is_on_disk(match.path)), key=lambda match: match.path)
    items = plan_items([match for match in sources if format_of(match.path)], listing)
    skipped = sorted({match.path for match in sources if not format_of(match.path)})
    hints += [*doubts, *_idle_patterns(rules, listing), *_idle_locales(documents, scopes)]
    hints += _misplaced_exclusions(documents, [match.path for match in sources], listing)
    return Project(root, items, skipped, list(dict.fromkeys(hints)))


def _nothing_configured(root: Path, documents: Sequence[Document], hints: Sequence[str]) -> ConfigError:
    if documents:
        next_step = 'Add `sources:` with a line such as "docs/**/*.md": "docs/{locale}/{relpath}".'
        return ConfigError("No `sources` are set.", " ".join([next_step, *hints]), path=documents[0].path, line=1)
    if (root / NAME).is_file():
        return ConfigError("Git ignores this file.", "Take it out of .gitignore.", path=NAME)
    return ConfigError(f"There is no {NAME} in {root} that git sees.", "Run `dragoman init` to write one.")


def _check_fixed_paths(root: Path, rules: Sequence[Rule]) -> None:
    """A rule that points outside is wrong even while it matches nothing."""
    state = root / STATE_FOLDER
    # Through a link, git would hold the lockfiles under other names than Dragoman looks for.
    if state.is_symlink() or state.is_file():
        cause = "Lockfiles need a plain folder of this name, not a file or a symbolic link."
        raise ConfigError(cause, "Replace it with a folder.", path=STATE_FOLDER)
    for rule in rules:
        try:
            require_inside(root, rule.pattern.prefix)
            require_inside(root, rule.template.folder)
        except ConfigError as error:
            raise rule.place.error(error.cause, error.next_step) from error


def _idle_patterns(rules: Sequence[Rule], listing: Listing) -> Iterator[str]:
    for rule in rules:
        if not any(rule.pattern.select(listing)):
            yield (
                f"{rule.place}: {rule.pattern.text} matches no file. Patterns start at the folder of their {NAME}, "
                "and pass over submodules, what git ignores, and translations that have a lockfile."
            )


def _misplaced_exclusions(documents: Sequence[Document], sources: Sequence[str], listing: Listing) -> Iterator[str]:
    """Those that match nothing, but would from another folder. People write `drafts` as they do in .gitignore."""
    for pattern in (pattern for document in documents for pattern in document.declared.get("exclude", ())):
        if not any(map(pattern.matches, listing.paths)):
            anywhere = exclude_pattern(f"**/{pattern.text.lstrip('/')}", "", pattern.place)
            if missed := next(filter(anywhere.matches, sources), None):
                yield (
                    f"{pattern.place}: {pattern.text} does not exclude {missed}. "
                    f"Patterns start at the folder of their {NAME}, and **/ stands for any folders."
                )


def _idle_locales(documents: Sequence[Document], scopes: Scopes) -> Iterator[str]:
    wanted = {normalise(locale) for document in documents for locale in document.declared.get("targets", ())}
    for document in documents:
        source_language = scopes.of(document.folder).declared.get("source_language", DEFAULT_SOURCE_LANGUAGE)
        if normalise(source_language) in map(normalise, document.declared.get("targets", ())):
            yield f"{document.path}: {source_language} is the source language, so it is left out of `targets`."
        if document.locale and document.locale not in wanted:
            yield f"{document.path}: {document.locale} is not in `targets`, so this file is not used."
