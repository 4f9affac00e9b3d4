"""The account's own page: API tokens, and signing out."""

from fastapi import Response

from dragoman.store.access import KeyKind, spend_key
from dragoman.web.actions import tokens
from dragoman.web.actions.shapes import Id, Paging
from dragoman.web.gate import login_of, set_login
from dragoman.web.pages.visit import Visit, go_to, page_router
from dragoman.web.refusals import Invalid

router = page_router()


@router.get("/account")
def show_account(visit: Visit) -> Response:
    return visit.show("account.html", **_account(visit))


@router.post("/account")
def add_token(visit: Visit) -> Response:
    try:
        issued = tokens.add_token(visit.caller, visit.read_form(tokens.NewToken))
    except Invalid as invalid:
        return visit.show_again("account.html", invalid, **_account(visit))
    return visit.show("account.html", **_account(visit), issued=issued)


@router.post("/tokens/{token_id}/revoke")
def revoke_token(visit: Visit, token_id: Id) -> Response:
    tokens.revoke_token(visit.caller, token_id)
    return go_to("/account?done=revoked")


@router.post("/sign-out")
def sign_out(visit: Visit) -> Response:
    with visit.caller.writing() as connection:
        spend_key(connection, KeyKind.LOGIN, login_of(visit.request), visit.caller.now)
    response = go_to("/sign-in?done=signed-out")
    set_login(visit.request, response, "")
    return response


def _account(visit: Visit) -> dict[str, object]:
    return {"tokens": tokens.list_tokens(visit.caller, visit.read_query(Paging)), "base_url": visit.caller.base_url}
