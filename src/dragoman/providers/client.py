"""The one way to ask any model. Each kind is imported only when it is connected to."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

from dragoman.providers.model import AddressGuard, Credentials, Reply, Request
from dragoman.providers.names import EMBEDDED, PSEUDO, provider_of, service_of

if TYPE_CHECKING:
    from dragoman.store.database import Database

OnWait = Callable[[str, float], None]
"""Told why requests are held back, as a sentence, and for how many seconds: 0 if that is not known."""


class Client(Protocol):
    default_concurrency: int
    identity: str
    """Stands for the effective credential and model, and gives neither away."""

    async def complete(self, build: Callable[[], Request]) -> Reply:
        """Paces and retries, calling `build` just before each send.

        Raises a `Failure` of the kind PROVIDER, CREDIT or CREDENTIALS, a `ConfigError` if the model or the address is
        refused, or a `DatabaseFault`.
        """

    async def close(self) -> None: ...


def connect(
    model: str,
    credentials: Credentials,
    database: "Database",
    *,
    on_wait: OnWait,
    address_guard: AddressGuard | None = None,
) -> Client:
    """Opens no connection yet."""
    if model == PSEUDO:
        from dragoman.providers.drafts.pseudo import PseudoClient

        return PseudoClient()
    if model == EMBEDDED:
        from dragoman.providers.drafts.embedded import EmbeddedClient

        return EmbeddedClient(on_wait)
    service_of(model)
    credential = credentials(provider_of(model))

    from dragoman.providers.endpoint import locate
    from dragoman.providers.remote import RemoteClient

    return RemoteClient(locate(model, credential), database, on_wait, address_guard)
