"""The JSON API."""

from http import HTTPStatus
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request
from fastapi.security import HTTPBearer

from dragoman.web.actions import credentials, permissions, projects, sessions, tokens
from dragoman.web.actions.shapes import Id, Page, Paging, Position
from dragoman.web.context import SignedIn
from dragoman.web.errors import ErrorReply

# The gate checks the token. This only describes it to OpenAPI.
_BEARER = Depends(HTTPBearer(scheme_name="token", description="An API token from the Account page.", auto_error=False))

router = APIRouter(
    prefix="/api", dependencies=[_BEARER], responses={"4XX": {"model": ErrorReply, "description": "A refusal"}}
)


@router.get("/openapi.json", include_in_schema=False)
def describe_api(request: Request) -> dict[str, Any]:
    description: dict[str, Any] = request.app.openapi()
    return description


@router.get("/projects")
def list_projects(caller: SignedIn, wanted: Annotated[projects.ProjectFilter, Query()]) -> Page[projects.Project]:
    return projects.list_projects(caller, wanted)


@router.post("/projects", status_code=HTTPStatus.CREATED)
def add_project(caller: SignedIn, new: projects.NewProject) -> projects.Project:
    """Its first session starts by itself."""
    return projects.add_project(caller, new)


@router.get("/projects/{project_id}")
def get_project(caller: SignedIn, project_id: Id) -> projects.Project:
    return projects.get_project(caller, project_id)


@router.patch("/projects/{project_id}")
def change_project(caller: SignedIn, project_id: Id, changes: projects.ProjectChanges) -> projects.Project:
    return projects.change_project(caller, project_id, changes)


@router.delete("/projects/{project_id}", status_code=HTTPStatus.NO_CONTENT)
def remove_project(caller: SignedIn, project_id: Id) -> None:
    """Its history goes with it. The repository is left as it is."""
    projects.remove_project(caller, project_id)


@router.post("/projects/{project_id}/webhook")
def renew_webhook_secret(caller: SignedIn, project_id: Id) -> projects.Webhook:
    """The previous secret stops working."""
    return projects.renew_webhook(caller, project_id)


@router.post("/projects/{project_id}/run", status_code=HTTPStatus.ACCEPTED)
def run_project(caller: SignedIn, project_id: Id) -> sessions.Session:
    """Answers with the session that is at work already, if there is one."""
    return sessions.run_project(caller, project_id)


@router.get("/sessions")
def list_sessions(caller: SignedIn, wanted: Annotated[sessions.SessionFilter, Query()]) -> Page[sessions.Session]:
    return sessions.list_sessions(caller, wanted)


@router.get("/sessions/{session_id}")
def get_session(caller: SignedIn, session_id: Id) -> sessions.SessionWithLineage:
    return sessions.get_session(caller, session_id)


@router.post("/sessions/{session_id}/cancel")
def cancel_session(caller: SignedIn, session_id: Id) -> sessions.Session:
    """Cancels whichever session of its lineage is active, and answers with that one."""
    return sessions.cancel_session(caller, session_id)


@router.post("/sessions/{session_id}/retry", status_code=HTTPStatus.ACCEPTED)
def retry_session(caller: SignedIn, session_id: Id) -> sessions.Session:
    """Starts a session on the newest commit, unless one is at work already."""
    return sessions.retry_session(caller, session_id)


@router.get("/sessions/{session_id}/items")
def list_items(
    caller: SignedIn, session_id: Id, wanted: Annotated[sessions.ItemFilter, Query()]
) -> Page[sessions.Item]:
    """In the order in which they ended."""
    return sessions.list_items(caller, session_id, wanted)


@router.get("/sessions/{session_id}/items/{position}")
def get_item(caller: SignedIn, session_id: Id, position: Position) -> sessions.ItemWithPairs:
    return sessions.get_item(caller, session_id, position)


@router.get("/credentials")
def list_credentials(caller: SignedIn, paging: Annotated[Paging, Query()]) -> Page[credentials.Credential]:
    return credentials.list_credentials(caller, paging)


@router.post("/credentials", status_code=HTTPStatus.CREATED)
def add_credential(caller: SignedIn, new: credentials.NewCredential) -> credentials.Credential:
    return credentials.add_credential(caller, new)


@router.get("/credentials/{credential_id}")
def get_credential(caller: SignedIn, credential_id: Id) -> credentials.Credential:
    return credentials.get_credential(caller, credential_id)


@router.patch("/credentials/{credential_id}")
def change_credential(
    caller: SignedIn, credential_id: Id, changes: credentials.CredentialChanges
) -> credentials.Credential:
    """A new base URL needs the secret again."""
    return credentials.change_credential(caller, credential_id, changes)


@router.delete("/credentials/{credential_id}", status_code=HTTPStatus.NO_CONTENT)
def remove_credential(caller: SignedIn, credential_id: Id) -> None:
    credentials.remove_credential(caller, credential_id)


@router.get("/tokens")
def list_tokens(caller: SignedIn, paging: Annotated[Paging, Query()]) -> Page[tokens.Token]:
    return tokens.list_tokens(caller, paging)


@router.post("/tokens", status_code=HTTPStatus.CREATED)
def add_token(caller: SignedIn, new: tokens.NewToken) -> tokens.IssuedToken:
    return tokens.add_token(caller, new)


@router.delete("/tokens/{token_id}", status_code=HTTPStatus.NO_CONTENT)
def revoke_token(caller: SignedIn, token_id: Id) -> None:
    tokens.revoke_token(caller, token_id)


@router.get("/operator/projects")
def list_permissions(
    caller: SignedIn, wanted: Annotated[permissions.PermissionFilter, Query()]
) -> Page[permissions.Permissions]:
    """For operators: what the projects of every account are allowed."""
    return permissions.list_permissions(caller, wanted)


@router.patch("/operator/projects/{project_id}")
def change_permissions(caller: SignedIn, project_id: Id, grant: permissions.Grant) -> permissions.Permissions:
    """For operators."""
    return permissions.change_permissions(caller, project_id, grant)
