"""`dragoman translate`"""

import os
import sys
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from dragoman.cli.selection import select, selecting
from dragoman.cli.terminal import INTERRUPTED, complain, say_json

if TYPE_CHECKING:
    from dragoman.engine.events import Report
    from dragoman.engine.scan import Scan


@click.command("translate")
@selecting
@click.option("--model", "-m", metavar="MODEL", help="Use this model, such as openai/gpt-5, instead of L10N.md's.")
@click.option("--concurrency", type=click.IntRange(min=1), metavar="N", help="At most N requests at once.")
@click.option("--dry-run", is_flag=True, help="Estimate tokens and cost. Send nothing and write nothing.")
@click.option("--refresh", is_flag=True, help="Also redo what a machine wrote. People's work stays.")
@click.option("--force", is_flag=True, help="Redo everything, and overwrite people's work.")
@click.option("--adopt", is_flag=True, help="Accept unverified and conflicting translations as they stand.")
def command(
    paths: tuple[str, ...],
    locales: tuple[str, ...],
    as_json: bool,
    model: str | None,
    concurrency: int | None,
    dry_run: bool,
    refresh: bool,
    force: bool,
    adopt: bool,
) -> None:
    """Translate what is missing or stale in the working tree."""
    from dragoman.cli.summary import exit_status, print_summary, some_of, summary_json
    from dragoman.engine.events import Report
    from dragoman.engine.scan import check_models, scan

    if force and adopt:
        raise click.UsageError("--adopt keeps people's work and --force overwrites it. Choose one.")
    project, options = select(paths, locales)
    options = replace(options, model=model, concurrency=concurrency, refresh=refresh, force=force, adopt=adopt)
    check_models(project, options)
    work = scan(project, options)
    report, interrupted = Report(current=len(work.sealed)), False
    if dry_run:
        from dragoman.engine.estimate import estimate

        report = estimate(work)
    elif not work.idle:
        interrupted = _run(work, report)
    if as_json:
        say_json({**summary_json(report), "skipped": project.skipped, "dry_run": dry_run, "interrupted": interrupted})
    else:
        if project.skipped:
            complain(f"Skipped, in no format that Dragoman knows: {some_of(project.skipped)}.")
        print_summary(report, estimated=dry_run)
    if interrupted:
        os._exit(INTERRUPTED)  # Python would wait for the parser's thread, which may be deep in a large file.
    sys.exit(exit_status(report))


def _run(work: "Scan", report: "Report") -> bool:
    """Fills in the report, and returns whether the user interrupted the run."""
    import asyncio

    from dragoman.cli.progress import show_progress
    from dragoman.cli.signals import on_stop_signal
    from dragoman.engine.events import Event
    from dragoman.engine.options import Surroundings
    from dragoman.engine.run import carry_out
    from dragoman.errors import DragomanError
    from dragoman.providers.names import environment_credentials
    from dragoman.store.database import Database

    database = Database()
    surroundings = Surroundings(environment_credentials, database, "", str(work.project.root))

    async def run() -> None:
        def listen(event: Event) -> None:
            report(event)
            show(event)

        engine = asyncio.create_task(carry_out(work, surroundings, listen))

        def stop(number: int) -> None:
            engine.cancel()

        with on_stop_signal(stop), show_progress() as show:
            report.stopped_by = (await engine).stopped_by

    try:
        asyncio.run(run())
    except asyncio.CancelledError:
        report.stopped_by = DragomanError("Interrupted.", "Finished work is kept: run again to go on.")
        return True
    except DragomanError as error:
        if not report.outcomes:
            raise
        report.stopped_by = error
    finally:
        database.close()
    return False
