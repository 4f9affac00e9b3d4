"""`dragoman worker`: what a server's runner starts for each session."""

from contextlib import closing
from pathlib import Path
from typing import TextIO

import click


@click.command(hidden=True)
@click.option(
    "--assignment", "source", type=click.File(), default="-", help="The assignment, if not on standard input."
)
@click.option("--folder", type=click.Path(path_type=Path), help="Where to keep the clone.")
@click.option("--validator", type=click.Path(path_type=Path), help="The socket of a container that runs validation.")
def command(source: TextIO, folder: Path | None, validator: Path | None) -> None:
    """Run one session that a server has assigned."""
    import asyncio
    import logging

    from dragoman.cli.signals import on_stop_signal
    from dragoman.runners.assignment import Assignment
    from dragoman.runners.kubernetes.validator import remote_runner
    from dragoman.runners.worker import WorkerDatabase, work_on

    assignment = Assignment.load(source.read())
    logging.basicConfig(level=logging.INFO, format=f"Session {assignment.session_id}: %(message)s")
    run_command = remote_runner(validator) if validator else None

    async def work() -> None:
        leaving = asyncio.Event()
        with closing(WorkerDatabase(assignment)) as database, on_stop_signal(lambda _: leaving.set()):
            await work_on(assignment, database, leaving, folder=folder, validator=run_command)

    asyncio.run(work())
