"""What a request is served with, and for whom."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated

from fastapi import Depends, Request
from sqlalchemy import Connection

from dragoman.store.accounts import Account
from dragoman.store.database import Database
from dragoman.store.vault import Vault


@dataclass(frozen=True)
class Services:
    database: Database
    vault: Vault
    wake: Callable[[], None]
    """Tells this replica's dispatcher that there is work. Any replica would find it within a second."""
    public_url: str | None = None


@dataclass(frozen=True)
class Caller:
    account: Account
    services: Services
    now: datetime
    base_url: str
    """Where the caller reaches the server."""

    def reading(self) -> AbstractContextManager[Connection]:
        return self.services.database.transaction(read_only=True)

    def writing(self) -> AbstractContextManager[Connection]:
        return self.services.database.transaction()


def now() -> datetime:
    return datetime.now(UTC)


def services_of(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


async def _caller(request: Request) -> Caller:
    services = services_of(request)
    return Caller(request.state.account, services, now(), services.public_url or str(request.base_url).rstrip("/"))


SignedIn = Annotated[Caller, Depends(_caller)]
