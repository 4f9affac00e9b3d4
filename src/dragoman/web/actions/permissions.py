"""What only the operator may grant a project: its validation commands, and private addresses."""

from itertools import islice
from typing import Annotated

from pydantic import ConfigDict, Field
from sqlalchemy import Connection

from dragoman.store import listings, projects
from dragoman.store.accounts import COMMAND_LINE, Account, get_account
from dragoman.web.actions.projects import ProjectFilter
from dragoman.web.actions.shapes import Input, Page, Text, View, page_of
from dragoman.web.context import Caller
from dragoman.web.refusals import NotFound

Command = Annotated[list[str], Field(min_length=1)]


class Permissions(View):
    project_id: int
    project_name: str
    url: str
    account: str
    of_operator: bool = Field(description="An operator's project always may reach private addresses.")
    allow_private: bool
    allowed_commands: list[list[Text]]
    waiting_commands: list[list[Text]] = Field(description="Found by its latest session, and not allowed.")


class PermissionFilter(ProjectFilter):
    waiting: bool = Field(default=False, description="Only projects with a command that waits to be allowed.")


class Grant(Input):
    """What is left out stays as it is."""

    model_config = ConfigDict(str_strip_whitespace=False)

    allow_private: bool | None = None
    allow_command: Command | None = Field(default=None, description="The exact list of arguments, as L10N.md gives it.")
    revoke_command: Command | None = None


def require_operator(caller: Caller) -> None:
    if not caller.account.operator:
        raise NotFound("page")


def list_permissions(caller: Caller, wanted: PermissionFilter) -> Page[Permissions]:
    require_operator(caller)
    with caller.reading() as connection:
        found = listings.everyones_projects(
            connection, search=wanted.search, before=wanted.cursor, waiting=wanted.waiting, limit=wanted.limit + 1
        )
        views = [_view(project, owner) for project, owner in islice(found, wanted.limit + 1)]
    return page_of(views, wanted, lambda permissions: permissions.project_id)


def change_permissions(caller: Caller, project_id: int, grant: Grant) -> Permissions:
    require_operator(caller)
    with caller.writing() as connection:
        projects.lock_project(connection, project_id)
        before, _ = _with_owner(connection, project_id)
        named = (grant.allow_command, grant.revoke_command)
        commands = [command for command in before.allowed_commands if list(command) not in named]
        projects.update_project(
            connection,
            project_id,
            allowed_commands=[*commands, grant.allow_command] if grant.allow_command else commands,
            allow_private=before.allow_private if grant.allow_private is None else grant.allow_private,
        )
        if grant.allow_private:
            projects.update_project(connection, project_id, poll_at=caller.now)
        changed = _view(*_with_owner(connection, project_id))
    caller.services.wake()
    return changed


def _with_owner(connection: Connection, project_id: int) -> tuple[projects.StoredProject, Account]:
    project = projects.get_project(connection, project_id)
    owner = project and get_account(connection, project.account_id)
    if not project or not owner or owner.name == COMMAND_LINE:
        raise NotFound("project")
    return project, owner


def _view(project: projects.StoredProject, owner: Account) -> Permissions:
    return Permissions(
        project_id=project.id,
        project_name=project.settings.name,
        url=project.settings.url,
        account=owner.name,
        of_operator=owner.operator,
        allow_private=project.allow_private,
        allowed_commands=[list(command) for command in project.allowed_commands],
        waiting_commands=[list(command) for command in listings.waiting_commands(project)],
    )
