"""`dragoman check`"""

import sys
from typing import TYPE_CHECKING

import click

from dragoman.cli.selection import select, selecting
from dragoman.cli.terminal import say, say_json

if TYPE_CHECKING:
    from pathlib import Path

    from dragoman.engine.status import ItemStatus


@click.command("check")
@selecting
@click.option("--allow-drafts", is_flag=True, help="Accept what pseudo and local/t5-small wrote.")
def command(paths: tuple[str, ...], locales: tuple[str, ...], as_json: bool, allow_drafts: bool) -> None:
    """Exit 1 unless every translation is current and valid. Needs no key."""
    from dragoman.cli.statuses import print_items, statuses_json
    from dragoman.engine.status import State, survey
    from dragoman.words import counted

    project, options = select(paths, locales)
    accepted = {State.CURRENT, State.DRAFT} if allow_drafts else {State.CURRENT}
    statuses = [_validated(project.root, each) if each.state in accepted else each for each in survey(project, options)]
    faulty = [status for status in statuses if status.state not in accepted]
    if as_json:
        say_json({"ok": not faulty, **statuses_json(statuses, faulty)})
    elif faulty:
        print_items(faulty)
        advice = " Run `dragoman translate`." * any(status.state in (State.MISSING, State.STALE) for status in faulty)
        say(f"Not in order: {counted(len(faulty), 'translation')} of {len(statuses):,}.{advice}")
    else:
        say(f"In order: {counted(len(statuses), 'translation')}.")
    sys.exit(1 if faulty else 0)


def _validated(root: "Path", status: "ItemStatus") -> "ItemStatus":
    """Run the validation command on a translation that it has not seen as it stands."""
    validation = status.item.settings.validation
    if status.validated or validation is None:
        return status
    import asyncio
    from dataclasses import replace

    from dragoman.engine.status import State
    from dragoman.engine.validation import command_for, run_command

    message = asyncio.run(run_command(command_for(root, status.item, validation)))
    detail = f"The validation command rejects it: {message}"
    return status if message is None else replace(status, state=State.INVALID, detail=detail)
