"""`dragoman serve`"""

import sys
from typing import TYPE_CHECKING

import click

from dragoman.cli.terminal import printable, say
from dragoman.errors import ConfigError
from dragoman.web import settings

if TYPE_CHECKING:
    from dragoman.store.database import Database


@click.command()
@click.option("--host", default=settings.DEFAULT_HOST, show_default=True, help="The address to listen on.")
@click.option(
    "--port",
    default=settings.DEFAULT_PORT,
    show_default=True,
    type=click.IntRange(0, 65535),
    help="0 picks a free one.",
)
def command(host: str, port: int) -> None:
    """Run the server: pages, API, webhooks and workers."""
    import asyncio
    from contextlib import closing
    from ipaddress import ip_address

    from dragoman.store.database import Database

    try:
        from dragoman.web.server import listen, serve
    except ModuleNotFoundError as error:
        raise ConfigError(
            f"The server needs {error.name}, which is not installed.", "Install dragoman[server]."
        ) from error

    public_url = settings.public_url()
    _log_to_terminal()
    with listen(host, port) as listener, closing(Database()) as database:
        address, port = listener.getsockname()[:2]
        url = public_url or settings.local_url(address, port)
        # A server that others reach has its output collected, and a link there would let its readers in.
        is_private = sys.stdout.isatty() or (ip_address(address).is_loopback and not public_url)
        asyncio.run(serve(listener, database, public_url, lambda: _welcome(database, url, with_link=is_private)))


def _welcome(database: "Database", url: str, *, with_link: bool) -> None:
    from datetime import UTC, datetime

    from dragoman.store.access import KeyKind, issue_key
    from dragoman.store.accounts import ensure_account

    now = datetime.now(UTC)
    with database.transaction() as connection:
        operator = ensure_account(connection, settings.OPERATOR, now, operator=True)
        secret = with_link and issue_key(connection, operator.id, KeyKind.LINK, now)[1]
    if secret:
        link = settings.sign_in_link(url, secret)
        say(f"Dragoman is running. Sign in with this link, which works once:\n\n  {link}\n")
    else:
        say(f"Dragoman is running at {url}. For a sign-in link, run: dragoman accounts link {operator.name}")


def _log_to_terminal() -> None:
    import logging

    class Printable(logging.Formatter):
        def format(self, record: logging.LogRecord) -> str:
            return printable(super().format(record))

    handler = logging.StreamHandler()
    handler.setFormatter(Printable("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    logging.getLogger().addHandler(handler)
    logging.getLogger("dragoman").setLevel(logging.INFO)
