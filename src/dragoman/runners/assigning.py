"""From a project's stored settings and credentials to what its worker, or a poll, may use."""

from sqlalchemy import Connection

from dragoman.errors import DragomanError
from dragoman.providers.model import Credential
from dragoman.providers.names import SERVICES
from dragoman.publishing.model import ForgeKind, GitHubApp, Remote
from dragoman.runners.assignment import Assignment
from dragoman.sessions.addresses import may_reach_private
from dragoman.store.accounts import get_account
from dragoman.store.credentials import CredentialKind, list_credentials, reveal
from dragoman.store.projects import StoredProject, get_project
from dragoman.store.sessions import Session
from dragoman.store.vault import Vault


def assign(connection: Connection, vault: Vault, session: Session) -> Assignment:
    """Workers can write to sessions, so whose secrets these are is read from the project alone."""
    project = get_project(connection, session.project_id)
    if not project or not session.token:
        raise DragomanError("The session's project was deleted.", "Add it again to translate it.")
    return Assignment(
        session_id=session.id,
        token=session.token,
        account_id=project.account_id,
        project_id=project.id,
        remote=remote_of(connection, vault, project),
        keys=_keys(connection, vault, project),
        model=project.settings.model,
        allow_drafts=project.settings.allow_drafts,
        may_reach_private=is_trusted(connection, project),
        allowed_commands=project.allowed_commands,
    )


def is_trusted(connection: Connection, project: StoredProject) -> bool:
    account = get_account(connection, project.account_id)
    return account is not None and may_reach_private(account, project)


def remote_of(connection: Connection, vault: Vault, project: StoredProject) -> Remote:
    settings = project.settings
    token = app = None
    for stored in list_credentials(connection, project.account_id):
        if stored.id == settings.forge_credential_id and stored.kind is CredentialKind.GITHUB_APP:
            app = GitHubApp(stored.app_id or "", reveal(connection, vault, stored))
        elif stored.id == settings.forge_credential_id:
            token = reveal(connection, vault, stored)
    forge = ForgeKind(settings.forge) if settings.forge else None
    return Remote(settings.url, forge, settings.forge_api_url, token, app)


def _keys(connection: Connection, vault: Vault, project: StoredProject) -> dict[str, Credential]:
    """L10N.md names the providers, so the worker gets one key for each: the project's choice, or else the newest."""
    preferred = project.settings.provider_credential_id
    ranked = sorted(list_credentials(connection, project.account_id), key=lambda stored: stored.id == preferred)
    chosen = {stored.provider: stored for stored in ranked if stored.provider in SERVICES}
    return {
        provider: Credential(reveal(connection, vault, stored), stored.base_url or SERVICES[provider].default_url)
        for provider, stored in chosen.items()
    }
