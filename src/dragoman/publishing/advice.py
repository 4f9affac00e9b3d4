"""What is refused before a run spends anything, and what the user is told after it."""

import os
from collections.abc import Iterator

from dragoman.config.locales import normalise
from dragoman.config.model import Project, Validation
from dragoman.engine.events import Report
from dragoman.engine.options import Options
from dragoman.errors import ConfigError, FailureKind
from dragoman.providers.names import is_draft
from dragoman.publishing.location import forge_kind, parse_url
from dragoman.publishing.model import ForgeKind, Remote

_BARE_CLONE = "runs in Dragoman's own clone, which holds committed files only: no node_modules, and no submodules"


def require_publishable(project: Project, options: Options, *, allow_drafts: bool) -> None:
    chosen = {normalise(locale) for locale in options.locales}
    for settings in dict.fromkeys(item.settings for item in project.items):
        if chosen and normalise(settings.locale) not in chosen:
            continue
        model = options.model or settings.model
        if model and is_draft(model) and not allow_drafts:
            raise ConfigError(
                f"The model {model} writes drafts, which are not published.", "Choose another, or pass --allow-drafts."
            )
        if settings.validation:
            _require_program(project, settings.validation)


def _require_program(project: Project, validation: Validation) -> None:
    """Otherwise every file would be paid for, and then fail."""
    program = validation.command[0]
    is_in_project = "/" in program and not program.startswith("/")
    if is_in_project and not os.path.lexists(project.root / validation.folder / program):
        raise ConfigError(
            f"The validation command {program} is missing. It {_BARE_CLONE}.",
            "Commit it, or install it on the PATH and call it by its name alone.",
            path=validation.declared_in,
        )


def about_project(project: Project, report: Report) -> Iterator[str]:
    yield from (f"Hint: {hint}" for hint in project.hints)
    if project.skipped:
        yield f"Files that were skipped for their format: {len(project.skipped):,}, such as {project.skipped[0]}."
    if any(outcome.failure and outcome.failure.kind is FailureKind.VALIDATION_COMMAND for outcome in report.failed):
        yield f"The validation command {_BARE_CLONE}. If it misses a tool, install that on the PATH."


def about_missing_pull_request(remote: Remote) -> Iterator[str]:
    kind, host = forge_kind(remote), parse_url(remote.url).host
    if kind is not ForgeKind.NONE:
        missing = f"Set {kind.upper()}_TOKEN or DRAGOMAN_FORGE_TOKEN" if remote.checkout else "Give the project one"
        yield f"No pull request was opened, since there is no token for {host}. {missing}."
    elif remote.checkout and not remote.forge and host:
        yield f"No pull request was opened. If {host} runs GitHub, GitLab, Gitea or Forgejo, name it with --forge."
