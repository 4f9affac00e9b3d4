"""Turning an error into a reply: JSON for programs, a page for people."""

import logging
from http import HTTPStatus

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from dragoman.errors import DragomanError
from dragoman.web.refusals import Invalid, NotFound, Refusal
from dragoman.web.rendering import render

log = logging.getLogger(__name__)

HANDLED = (DragomanError, RequestValidationError, HTTPException, Exception)


class ErrorReply(BaseModel):
    cause: str
    next_step: str
    fields: dict[str, str] = Field(default={}, description="From a field's name to what is wrong with it.")


def is_for_programs(request: Request) -> bool:
    return request.scope["path"].removeprefix("/").partition("/")[0] in ("api", "metrics", "webhooks")


async def reply_to_error(request: Request, error: Exception) -> Response:
    status, reply = _explain(error)
    if is_for_programs(request):
        response: Response = JSONResponse(reply.model_dump(), status)
    elif status == HTTPStatus.UNAUTHORIZED:
        response = render(request, "sign_in.html", status, key="")
    else:
        response = render(request, "error.html", status, error=reply, title=HTTPStatus(status).phrase)
    if status == HTTPStatus.UNAUTHORIZED:
        response.headers["WWW-Authenticate"] = "Bearer"
    if isinstance(error, HTTPException):
        response.headers.update(error.headers or {})
    return response


def _explain(error: Exception) -> tuple[int, ErrorReply]:
    if isinstance(error, RequestValidationError):
        in_path = any(detail["loc"][0] == "path" for detail in error.errors())
        error = NotFound("page") if in_path else Invalid.from_validation(error.errors())
    if isinstance(error, HTTPException):
        if error.status_code != HTTPStatus.NOT_FOUND:
            cause = f"The request was refused: {HTTPStatus(error.status_code).phrase.lower()}."
            return error.status_code, ErrorReply(cause=cause, next_step="Check its method, its size and its form.")
        error = NotFound("page")
    if isinstance(error, Refusal):
        fields = dict(error.fields) if isinstance(error, Invalid) else {}
        return error.status, ErrorReply(cause=error.cause, next_step=error.next_step, fields=fields)
    # The rest are the server's own faults, whose text may name its files and hosts.
    is_known = isinstance(error, DragomanError)
    if is_known:
        log.error("%s", error)
    return HTTPStatus.SERVICE_UNAVAILABLE if is_known else HTTPStatus.INTERNAL_SERVER_ERROR, ErrorReply(
        cause="The server could not answer.",
        next_step="Try again in a moment. Its operator finds the cause in the log.",
    )
