"""Projects: listing, adding, changing and removing them, and their webhooks."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from pydantic import Field
from sqlalchemy import Connection

from dragoman.providers.names import is_draft, service_of
from dragoman.publishing.location import check_remote, forge_kind, parse_url
from dragoman.publishing.model import ForgeKind, Remote
from dragoman.sessions.addresses import may_reach_private
from dragoman.store import listings, projects
from dragoman.store.credentials import list_credentials
from dragoman.store.projects import ProjectSettings, StoredProject
from dragoman.web.actions.owned import own_project
from dragoman.web.actions.sessions import Session, session_view
from dragoman.web.actions.shapes import Id, Input, Line, Name, Page, Paging, Text, View, WebUrl, page_of
from dragoman.web.context import Caller
from dragoman.web.refusals import Invalid, blaming

DEFAULT_POLL_SECONDS = 300


class ProjectChanges(Input):
    """What is left out stays as it is."""

    name: Name | None = Field(default=None, description="By default, the last part of the URL.")
    forge: ForgeKind | None = Field(default=None, description="By default, what the host is known to run.")
    forge_api_url: WebUrl | None = Field(
        default=None, description="By default, the forge's usual place on the same host."
    )
    forge_credential_id: Id | None = None
    provider_credential_id: Id | None = Field(
        default=None, description="By default, the newest key for the model's provider."
    )
    model: Line | None = Field(default=None, description="Replaces the model of L10N.md.")
    allow_drafts: bool = False
    poll_seconds: int | None = Field(
        default=DEFAULT_POLL_SECONDS, ge=30, le=7 * 86400, description="Null turns polling off."
    )


class NewProject(ProjectChanges):
    """A repository to keep translated."""

    url: Line


class Project(View):
    id: int
    name: str
    url: str
    forge: ForgeKind | None
    effective_forge: ForgeKind = Field(description="With `none`, the branch is pushed and no pull request is opened.")
    forge_api_url: str | None
    forge_credential_id: int | None
    provider_credential_id: int | None
    model: str | None
    allow_drafts: bool
    poll_seconds: int | None
    poll_at: datetime | None = Field(description="When the repository is next asked for its newest commit.")
    poll_error: str | None
    default_branch: str | None
    coverage: dict[str, dict[str, int]] = Field(description="By locale, the number of files in each state.")
    pull_request_url: str | None
    webhook_url: str
    waiting_commands: list[list[Text]] = Field(description="Validation commands that the operator has yet to allow.")
    latest_session: Session | None
    created_at: datetime


class ProjectFilter(Paging):
    search: str = Field(default="", max_length=200, description="Part of a name or a URL.")


class Webhook(View):
    url: str
    secret: str = Field(description="Shown this once.")


def list_projects(caller: Caller, wanted: ProjectFilter) -> Page[Project]:
    with caller.reading() as connection:
        found = listings.list_projects(
            connection, caller.account.id, search=wanted.search, before=wanted.cursor, limit=wanted.limit + 1
        )
        return page_of(_views(connection, caller, found), wanted, lambda project: project.id)


def get_project(caller: Caller, project_id: int) -> Project:
    with caller.reading() as connection:
        return _views(connection, caller, [own_project(connection, caller, project_id)])[0]


def add_project(caller: Caller, new: NewProject) -> Project:
    """Its first session starts as soon as the repository has named its newest commit."""
    with caller.writing() as connection:
        settings = _checked(connection, caller, ProjectSettings(**new.model_dump()), None)
        with blaming("url"):
            project = projects.add_project(connection, caller.account.id, settings, caller.now)
        projects.update_project(connection, project.id, poll_at=caller.now)
    caller.services.wake()
    return get_project(caller, project.id)


def change_project(caller: Caller, project_id: int, changes: ProjectChanges) -> Project:
    with caller.writing() as connection:
        projects.lock_project(connection, project_id)
        project = own_project(connection, caller, project_id)
        settings = replace(project.settings, **changes.model_dump(exclude_unset=True))
        projects.change_settings(connection, project, _checked(connection, caller, settings, project), caller.now)
    caller.services.wake()
    return get_project(caller, project_id)


def remove_project(caller: Caller, project_id: int) -> None:
    with caller.writing() as connection:
        projects.delete_project(connection, own_project(connection, caller, project_id).id)


def has_webhook_secret(caller: Caller, project_id: int) -> bool:
    with caller.reading() as connection:
        return listings.has_webhook_secret(connection, own_project(connection, caller, project_id).id)


def renew_webhook(caller: Caller, project_id: int) -> Webhook:
    with caller.writing() as connection:
        project = own_project(connection, caller, project_id)
        secret = projects.renew_webhook_secret(connection, caller.services.vault, project.id)
    return Webhook(url=_webhook_url(caller, project), secret=secret)


def _checked(
    connection: Connection, caller: Caller, settings: ProjectSettings, project: StoredProject | None
) -> ProjectSettings:
    guarded = not may_reach_private(caller.account, project)
    with blaming("url"):
        if objection := _objection(settings.url, guarded=guarded):
            raise Invalid({"url": objection})
        check_remote(_remote(settings), guarded)
    if settings.model and not is_draft(settings.model):
        with blaming("model"):
            service_of(settings.model)
    owned = list_credentials(connection, caller.account.id)
    for field, for_provider in ("provider_credential_id", True), ("forge_credential_id", False):
        fitting = [credential.id for credential in owned if bool(credential.provider) == for_provider]
        if getattr(settings, field) not in (None, *fitting):
            raise Invalid({field: "Choose one of this account's credentials of that kind."})
    last_part = settings.url.rstrip("/").rpartition("/")[2].removesuffix(".git")
    return replace(settings, name=settings.name or last_part[:100] or settings.url[:100])


def _objection(url: str, *, guarded: bool) -> str | None:
    """To the mistakes that people are likely to make."""
    protocol = parse_url(url).protocol
    if "ssh" in protocol:
        return "The server has no SSH key of yours. Use the repository's https:// URL, with a forge token."
    if protocol == "file" and not url.startswith(("/", "file://")):
        return "Write the whole URL, starting with https://."
    if protocol == "file" and guarded:
        return "Only an operator may add a repository by its path on the server. Use its https:// URL."
    return None


def _views(connection: Connection, caller: Caller, found: Sequence[StoredProject]) -> list[Project]:
    newest = listings.newest_sessions(connection, [project.id for project in found])
    return [
        Project.model_validate(
            {
                **vars(project),
                **vars(project.settings),
                "effective_forge": forge_kind(_remote(project.settings)),
                "webhook_url": _webhook_url(caller, project),
                "waiting_commands": listings.waiting_commands(project),
                "latest_session": (session := newest.get(project.id)) and session_view(session, project.settings.name),
            }
        )
        for project in found
    ]


def _remote(settings: ProjectSettings) -> Remote:
    return Remote(settings.url, ForgeKind(settings.forge) if settings.forge else None, settings.forge_api_url)


def _webhook_url(caller: Caller, project: StoredProject) -> str:
    return f"{caller.base_url}/webhooks/{project.id}"
