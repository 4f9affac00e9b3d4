"""Accounts: each owns its credentials, projects and sessions."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, insert, select
from sqlalchemy.exc import IntegrityError

from dragoman.errors import ConfigError
from dragoman.store.rows import record
from dragoman.store.tables.projects import accounts

COMMAND_LINE = "(command line)"
"""The account of `dragoman publish`. Nobody signs in to it, and no server runs its sessions."""


@dataclass(frozen=True)
class Account:
    id: int
    name: str
    operator: bool
    created_at: datetime


def add_account(connection: Connection, name: str, now: datetime, *, operator: bool = False) -> Account:
    try:
        with connection.begin_nested():
            added = insert(accounts).values(name=name, operator=operator, created_at=now).returning(accounts)
            return record(Account, connection.execute(added).one())
    except IntegrityError as error:
        raise ConfigError(f"An account named {name} exists already.", "Choose another name.") from error


def ensure_account(connection: Connection, name: str, now: datetime, *, operator: bool = False) -> Account:
    """Find the account or add it, even while another process does the same."""
    try:
        return find_account(connection, name) or add_account(connection, name, now, operator=operator)
    except ConfigError:
        return _accounts(connection, accounts.c.name == name)[0]


def get_account(connection: Connection, account_id: int) -> Account | None:
    return next(iter(_accounts(connection, accounts.c.id == account_id)), None)


def find_account(connection: Connection, name: str) -> Account | None:
    return next(iter(_accounts(connection, accounts.c.name == name)), None)


def list_accounts(connection: Connection) -> list[Account]:
    return _accounts(connection, accounts.c.name != COMMAND_LINE)


def on_server(account_id: ColumnElement[int]) -> ColumnElement[bool]:
    """The condition that leaves out what belongs to the command line."""
    return account_id.not_in(select(accounts.c.id).where(accounts.c.name == COMMAND_LINE))


def _accounts(connection: Connection, condition: ColumnElement[bool]) -> list[Account]:
    rows = connection.execute(select(accounts).where(condition).order_by(accounts.c.name))
    return [record(Account, row) for row in rows]
