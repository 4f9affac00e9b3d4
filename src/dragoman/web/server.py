"""Running the server: its socket, its dispatcher and its web application."""

import asyncio
import errno
import logging
import os
import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import uvicorn

from dragoman.errors import ConfigError
from dragoman.runners.service import run_sessions
from dragoman.store.database import Database
from dragoman.store.vault import open_vault
from dragoman.web.app import create_app
from dragoman.web.context import Services

log = logging.getLogger(__name__)

GRACE_SECONDS = 10


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise ConfigError(
                f"Port {port} is in use on {host}.", "Stop what listens there, or choose another with --port."
            ) from error
        raise ConfigError(
            f"Cannot listen on {host}, port {port}: {error.strerror}.", "Check --host and --port."
        ) from error
    # Asyncio does this only for sockets that it makes. Without it, each reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


async def serve(listener: socket.socket, database: Database, public_url: str | None, ready: Callable[[], None]) -> None:
    """Until SIGINT or SIGTERM."""
    vault = open_vault()
    if not database.path and not os.environ.get("DRAGOMAN_SECRET_KEY"):
        log.warning("The encryption key is in DRAGOMAN_HOME. Before you add a replica, set DRAGOMAN_SECRET_KEY to it.")
    async with run_sessions(database, vault) as dispatcher:
        app = create_app(Services(database, vault, dispatcher.wake, public_url))
        config = uvicorn.Config(
            app,
            lifespan="off",
            ws="none",
            log_config=None,
            # Its access log would show sign-in links. The envelope writes one that does not.
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=GRACE_SECONDS,
        )
        await asyncio.to_thread(ready)
        await _Server(config).serve([listener])
        log.info("Stopping.")


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Uvicorn's own raises the signal again, which would end the process before its workers are stopped."""
        for number in signal.SIGINT, signal.SIGTERM:
            signal.signal(number, self.handle_exit)
        yield
