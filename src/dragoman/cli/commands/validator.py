"""`dragoman validator`: the second container of a session's Kubernetes Job."""

from pathlib import Path

import click


@click.command(hidden=True)
@click.argument("socket", type=click.Path(path_type=Path))
def command(socket: Path) -> None:
    """Run validation commands for the worker that connects to SOCKET."""
    import asyncio
    import shutil
    import tempfile

    from dragoman.runners.kubernetes.validator import serve

    # Its volume outlives a restart of the container, and has room for one copy of the clone.
    scratch = Path(tempfile.gettempdir(), "validator")
    shutil.rmtree(scratch, ignore_errors=True)
    asyncio.run(serve(socket, scratch))
