"""Push webhooks from GitHub, GitLab and Gitea or Forgejo.

A delivery only makes the server ask the repository for its newest commit. So one that comes twice, late or out of
order starts nothing wrong, and none needs to be remembered.
"""

from collections.abc import Mapping
from http import HTTPStatus

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool

from dragoman.errors import DragomanError
from dragoman.publishing.forges.model import BadSignature
from dragoman.publishing.forges.webhooks import read_push
from dragoman.store import projects
from dragoman.web.actions.shapes import Id
from dragoman.web.context import Services, now, services_of
from dragoman.web.refusals import NotSignedIn, Refusal

LARGEST_DELIVERY = 5_000_000

router = APIRouter(include_in_schema=False)


@router.post("/webhooks/{project_id}", status_code=HTTPStatus.ACCEPTED, max_body_size=LARGEST_DELIVERY)
async def receive_delivery(request: Request, project_id: Id) -> dict[str, str]:
    is_push = await run_in_threadpool(_receive, services_of(request), project_id, request.headers, await request.body())
    return {"result": "The repository will be checked." if is_push else "Ignored: no push to the default branch."}


def _receive(services: Services, project_id: int, headers: Mapping[str, str], body: bytes) -> bool:
    with services.database.transaction(read_only=True) as connection:
        secret = projects.webhook_secret(connection, services.vault, project_id)
    # One answer for a wrong signature and an unknown project.
    unsigned = NotSignedIn("The delivery is not signed with this project's secret.", "Enter the secret in the forge.")
    if not secret:
        raise unsigned
    try:
        push = read_push(headers, body, secret)
    except BadSignature:
        raise unsigned from None
    except DragomanError as error:
        raise Refusal(error.cause, error.next_step) from error
    if push:
        with services.database.transaction() as connection:
            projects.update_project(connection, project_id, poll_at=now())
        services.wake()
    return bool(push)
