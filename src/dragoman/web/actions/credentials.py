"""Provider keys and forge credentials. A secret goes in and never comes out."""

from datetime import datetime
from typing import Annotated, Any

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from pydantic import Field

from dragoman.providers.names import SERVICES
from dragoman.store import credentials
from dragoman.store.credentials import CredentialKind
from dragoman.web.actions.owned import own_credential
from dragoman.web.actions.shapes import Input, Name, Page, Paging, View, WebUrl, page_of
from dragoman.web.context import Caller
from dragoman.web.refusals import Invalid

Secret = Annotated[str, Field(max_length=16_000, json_schema_extra={"writeOnly": True})]


class CredentialChanges(Input):
    """What is left out stays as it is."""

    name: Name | None = None
    secret: Secret | None = Field(
        default=None, description="The key, the token, or a GitHub App's private key in PEM form."
    )
    base_url: WebUrl | None = Field(default=None, description="For a provider's key. By default, the provider's own.")
    app_id: Name | None = Field(default=None, description="For a GitHub App.")


class NewCredential(CredentialChanges):
    """A provider's key, a forge's token or a GitHub App."""

    kind: CredentialKind = CredentialKind.PROVIDER
    provider: str | None = Field(default=None, description="For a provider's key: its model prefix, such as `openai`.")


class Credential(View):
    id: int
    name: str
    kind: CredentialKind
    provider: str | None
    base_url: str | None
    app_id: str | None
    created_at: datetime


_OWN_FIELDS = {
    CredentialKind.PROVIDER: ("provider", "base_url"),
    CredentialKind.FORGE_TOKEN: (),
    CredentialKind.GITHUB_APP: ("app_id",),
}
_DEFAULT_NAMES = {CredentialKind.FORGE_TOKEN: "Forge token", CredentialKind.GITHUB_APP: "GitHub App"}


def all_credentials(caller: Caller) -> list[Credential]:
    """Newest first."""
    with caller.reading() as connection:
        found = credentials.list_credentials(connection, caller.account.id)
    return [Credential.model_validate(credential) for credential in reversed(found)]


def list_credentials(caller: Caller, paging: Paging) -> Page[Credential]:
    found = [credential for credential in all_credentials(caller) if not paging.cursor or credential.id < paging.cursor]
    return page_of(found, paging, lambda credential: credential.id)


def get_credential(caller: Caller, credential_id: int) -> Credential:
    with caller.reading() as connection:
        return Credential.model_validate(own_credential(connection, caller, credential_id))


def add_credential(caller: Caller, new: NewCredential) -> Credential:
    _check(new, needs_secret=True)
    name = new.name or (SERVICES[new.provider].title if new.provider else _DEFAULT_NAMES[new.kind])
    values: dict[str, Any] = new.model_dump() | {"name": name, "secret": new.secret or ""}
    with caller.writing() as connection:
        added = credentials.add_credential(connection, caller.services.vault, caller.account.id, caller.now, **values)
    return Credential.model_validate(added)


def change_credential(caller: Caller, credential_id: int, changes: CredentialChanges) -> Credential:
    with caller.writing() as connection:
        stored = own_credential(connection, caller, credential_id)
        kept = {name: getattr(stored, name) for name in NewCredential.model_fields if name != "secret"}
        new = NewCredential(**kept | changes.model_dump(exclude_unset=True))
        # Otherwise whoever can change the address could have the stored key sent to them.
        moved = new.base_url != stored.base_url
        _check(new, needs_secret=moved)
        credentials.change_credential(
            connection,
            caller.services.vault,
            stored,
            name=new.name or stored.name,
            secret=new.secret or ("" if moved else None),
            base_url=new.base_url,
            app_id=new.app_id,
        )
    return get_credential(caller, credential_id)


def remove_credential(caller: Caller, credential_id: int) -> None:
    with caller.writing() as connection:
        credentials.delete_credential(connection, own_credential(connection, caller, credential_id).id)


def _check(new: NewCredential, *, needs_secret: bool) -> None:
    foreign = {name for names in _OWN_FIELDS.values() for name in names} - set(_OWN_FIELDS[new.kind])
    wrong = {name: "This kind of credential has no such field." for name in foreign if getattr(new, name)}
    if new.kind is CredentialKind.PROVIDER and new.provider not in SERVICES:
        wrong["provider"] = f"Choose one of {', '.join(SERVICES)}."
    if new.kind is CredentialKind.GITHUB_APP and not new.app_id:
        wrong["app_id"] = "Fill this in."
    if new.secret and (objection := _objection(new.kind, new.secret)):
        wrong["secret"] = objection
    service = SERVICES.get(new.provider or "")
    if needs_secret and not new.secret and (not service or service.needs_key):
        wrong["secret"] = "Fill this in. A key is stored for one base URL only." if new.base_url else "Fill this in."
    if wrong:
        raise Invalid(wrong)


def _objection(kind: CredentialKind, secret: str) -> str | None:
    if kind is not CredentialKind.GITHUB_APP:
        fits_a_header = secret.isascii() and secret.isprintable()
        return None if fits_a_header else "It holds a line break or an unusual character. Copy it again."
    try:
        is_key = isinstance(load_pem_private_key(secret.encode(), None), RSAPrivateKey)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        is_key = False
    return None if is_key else "Paste the whole of the .pem file that GitHub made for the App."
