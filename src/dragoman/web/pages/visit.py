"""One request for a page: who asks, the form that they sent, and the ways to answer."""

import hmac
import re
from collections.abc import Mapping
from dataclasses import dataclass
from http import HTTPStatus
from typing import Annotated, TypeVar

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, ValidationError

from dragoman.web.context import Caller, SignedIn
from dragoman.web.refusals import Forbidden, Invalid
from dragoman.web.rendering import render

Shape = TypeVar("Shape", bound=BaseModel)

_USER_OR_QUERY = re.compile(r"(?<=//).*@|\?.*")


@dataclass(frozen=True)
class _Visit:
    request: Request
    caller: Caller
    form: Mapping[str, str]

    def read_form(self, shape: type[Shape]) -> Shape:
        """A field that was left empty is null."""
        return _validated(shape, {name: value.strip() or None for name, value in self.form.items()})

    def read_query(self, shape: type[Shape], **fixed: object) -> Shape:
        return _validated(shape, {name: value for name, value in self.request.query_params.items() if value} | fixed)

    def show(self, template: str, **values: object) -> Response:
        return render(self.request, template, **values)

    def show_again(self, template: str, invalid: Invalid, **values: object) -> Response:
        """The form as it was filled in, less its secrets, with what is wrong."""
        kept = {
            name: _USER_OR_QUERY.sub("", value) if name.endswith("url") else value
            for name, value in self.form.items()
            if name != "secret"
        }
        return render(self.request, template, invalid.status, **values, form=kept, problems=invalid.fields)


def _validated(shape: type[Shape], values: Mapping[str, object]) -> Shape:
    try:
        return shape.model_validate(values)
    except ValidationError as error:
        raise Invalid.from_validation(error.errors()) from None


async def text_fields(request: Request) -> dict[str, str]:
    async with request.form(max_files=0) as form:
        return {name: str(value) for name, value in form.items()}


async def _visit(request: Request, caller: SignedIn) -> _Visit:
    if request.method != "POST":
        return _Visit(request, caller, {})
    form = await text_fields(request)
    if not hmac.compare_digest(form.pop("form_token", "").encode(), request.state.form_token.encode()):
        raise Forbidden("This form is from another login or another site.", "Go back, reload it and send it again.")
    return _Visit(request, caller, form)


Visit = Annotated[_Visit, Depends(_visit)]


def page_router() -> APIRouter:
    """Every form that reaches one of its routes has had its token checked."""
    return APIRouter(dependencies=[Depends(_visit)], include_in_schema=False)


def go_to(path: str) -> Response:
    return RedirectResponse(path, HTTPStatus.SEE_OTHER)
