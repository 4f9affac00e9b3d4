"""The pages of credentials."""

from fastapi import Response

from dragoman.store.credentials import CredentialKind
from dragoman.web.actions import credentials
from dragoman.web.actions.shapes import Id, Paging
from dragoman.web.pages.visit import Visit, go_to, page_router
from dragoman.web.refusals import Invalid

router = page_router()


@router.get("/credentials")
def list_credentials(visit: Visit) -> Response:
    found = credentials.list_credentials(visit.caller, visit.read_query(Paging))
    return visit.show("credentials.html", credentials=found)


@router.get("/credentials/new")
def offer_credential(visit: Visit, kind: CredentialKind = CredentialKind.PROVIDER) -> Response:
    return visit.show("credential.html", credential=None, kind=kind)


@router.post("/credentials/new")
def add_credential(visit: Visit, kind: CredentialKind = CredentialKind.PROVIDER) -> Response:
    try:
        new = visit.read_form(credentials.NewCredential).model_copy(update={"kind": kind})
        credentials.add_credential(visit.caller, new)
    except Invalid as invalid:
        return visit.show_again("credential.html", invalid, credential=None, kind=kind)
    return go_to("/credentials?done=credential-added")


@router.get("/credentials/{credential_id}")
def show_credential(visit: Visit, credential_id: Id) -> Response:
    credential = credentials.get_credential(visit.caller, credential_id)
    return visit.show("credential.html", credential=credential, kind=credential.kind, form=dict(credential))


@router.post("/credentials/{credential_id}")
def change_credential(visit: Visit, credential_id: Id) -> Response:
    credential = credentials.get_credential(visit.caller, credential_id)
    try:
        credentials.change_credential(visit.caller, credential_id, visit.read_form(credentials.CredentialChanges))
    except Invalid as invalid:
        return visit.show_again("credential.html", invalid, credential=credential, kind=credential.kind)
    return go_to("/credentials?done=saved")


@router.get("/credentials/{credential_id}/remove")
def confirm_removal(visit: Visit, credential_id: Id) -> Response:
    return visit.show("remove_credential.html", credential=credentials.get_credential(visit.caller, credential_id))


@router.post("/credentials/{credential_id}/remove")
def remove_credential(visit: Visit, credential_id: Id) -> Response:
    credentials.remove_credential(visit.caller, credential_id)
    return go_to("/credentials?done=removed")
