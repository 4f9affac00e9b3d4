"""`dragoman accounts`"""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import click

from dragoman.cli.selection import json_option
from dragoman.cli.terminal import say, say_json
from dragoman.errors import ConfigError
from dragoman.web import settings

if TYPE_CHECKING:
    from sqlalchemy import Connection

    from dragoman.store.accounts import Account

_NAME = re.compile(r"\w[\w.@+-]{0,63}")

_port_option = click.option(
    "--port",
    default=settings.DEFAULT_PORT,
    show_default=True,
    type=click.IntRange(1, 65535),
    help="The server's port, for the link. DRAGOMAN_PUBLIC_URL comes first.",
)


@click.group()
def command() -> None:
    """Manage the server's accounts."""


@command.command()
@click.argument("name")
@click.option("--operator", is_flag=True, help="Let it reach private addresses and grant permissions to projects.")
@_port_option
def create(name: str, operator: bool, port: int) -> None:
    """Create an account and print its sign-in link."""
    from dragoman.store.accounts import add_account

    if not _NAME.fullmatch(name):
        raise ConfigError(f"{name!r} cannot name an account.", "Use up to 64 letters, digits and the signs . @ + - _")
    with _transaction() as connection:
        # `serve` signs its starter in to the account of this name.
        account = add_account(connection, name, datetime.now(UTC), operator=operator or name == settings.OPERATOR)
        made = _new_link(connection, account, port)
    say(made)


@command.command()
@click.argument("name")
@_port_option
def link(name: str, port: int) -> None:
    """Print a new sign-in link. It works once, within 24 hours."""
    with _transaction() as connection:
        made = _new_link(connection, _existing(connection, name), port)
    say(made)


@command.command()
@click.argument("name")
def revoke(name: str) -> None:
    """End all of an account's logins, links and API tokens."""
    from dragoman.store.access import revoke_all

    with _transaction() as connection:
        revoke_all(connection, _existing(connection, name).id)
    say(f"{name} is signed out everywhere, and its tokens are revoked.")


@command.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the accounts."""
    from dragoman.store.accounts import list_accounts

    with _transaction() as connection:
        accounts = list_accounts(connection)
    if as_json:
        say_json([vars(account) | {"created_at": account.created_at.isoformat()} for account in accounts])
        return
    width = max((len(account.name) for account in accounts), default=0)
    for account in accounts:
        say(f"{account.name:{width}}  {'operator' if account.operator else 'member':8}  {account.created_at:%Y-%m-%d}")
    if not accounts:
        say("There are no accounts yet. `dragoman serve` makes the operator's.")


@contextmanager
def _transaction() -> Iterator["Connection"]:
    from dragoman.store.database import Database

    with closing(Database()) as database, database.transaction() as connection:
        yield connection


def _existing(connection: "Connection", name: str) -> "Account":
    from dragoman.store.accounts import find_account

    if account := _NAME.fullmatch(name) and find_account(connection, name):
        return account
    raise ConfigError(
        f"There is no account named {name}.",
        "See `dragoman accounts list`, with the server's DRAGOMAN_HOME or DRAGOMAN_DATABASE_URL.",
    )


def _new_link(connection: "Connection", account: "Account", port: int) -> str:
    from dragoman.store.access import KeyKind, issue_key

    _, secret = issue_key(connection, account.id, KeyKind.LINK, datetime.now(UTC))
    return settings.sign_in_link(settings.public_url() or settings.local_url(port=port), secret)
