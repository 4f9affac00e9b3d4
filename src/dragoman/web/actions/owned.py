"""Finding what belongs to the caller. To anyone else, it does not exist."""

from sqlalchemy import Connection

from dragoman.store.credentials import StoredCredential, list_credentials
from dragoman.store.projects import StoredProject, get_project
from dragoman.store.sessions import Session, get_session
from dragoman.web.context import Caller
from dragoman.web.refusals import NotFound


def own_project(connection: Connection, caller: Caller, project_id: int) -> StoredProject:
    project = get_project(connection, project_id)
    if not project or project.account_id != caller.account.id:
        raise NotFound("project")
    return project


def own_session(connection: Connection, caller: Caller, session_id: int) -> Session:
    session = get_session(connection, session_id)
    if not session or session.account_id != caller.account.id:
        raise NotFound("session")
    return session


def own_credential(connection: Connection, caller: Caller, credential_id: int) -> StoredCredential:
    for credential in list_credentials(connection, caller.account.id):
        if credential.id == credential_id:
            return credential
    raise NotFound("credential")
