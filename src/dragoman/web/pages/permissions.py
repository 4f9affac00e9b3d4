"""The operator's page."""

from urllib.parse import urlencode

from fastapi import Response
from pydantic import Json

from dragoman.web.actions import permissions
from dragoman.web.actions.shapes import Id
from dragoman.web.pages.visit import Visit, go_to, page_router

router = page_router()


class _GrantForm(permissions.Grant):
    """A button sends the very command that stood beside it, so one that changed meanwhile is not allowed unseen."""

    allow_command: Json[permissions.Command] | None = None
    revoke_command: Json[permissions.Command] | None = None


@router.get("/operator")
def list_permissions(visit: Visit) -> Response:
    wanted = visit.read_query(permissions.PermissionFilter)
    return visit.show("operator.html", projects=permissions.list_permissions(visit.caller, wanted), wanted=wanted)


@router.post("/operator/projects/{project_id}")
def change_permissions(visit: Visit, project_id: Id) -> Response:
    changed = permissions.change_permissions(visit.caller, project_id, visit.read_form(_GrantForm))
    return go_to(f"/operator?{urlencode({'search': changed.url[:200], 'done': 'permitted'})}")
