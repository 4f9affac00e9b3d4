"""`dragoman sessions`: the recorded history of `publish`, and of a server that shares the database."""

from contextlib import closing
from dataclasses import asdict
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import click

from dragoman.cli.selection import json_option
from dragoman.cli.terminal import say, say_json
from dragoman.errors import ConfigError

if TYPE_CHECKING:
    from sqlalchemy import Connection

_LARGEST_ID = 2**63 - 1


@click.command()
@click.argument("number", type=click.IntRange(1, _LARGEST_ID), required=False)
@click.option("--limit", type=click.IntRange(1, 10_000), default=20, show_default=True, help="How many to list.")
@json_option
def command(number: int | None, limit: int, as_json: bool) -> None:
    """List recent sessions, or show the one with NUMBER."""
    from dragoman.sessions.presence import lose_if_gone
    from dragoman.store.database import Database
    from dragoman.store.sessions import running_on_the_command_line

    with closing(Database()) as database:
        with database.transaction() as connection:
            for running in running_on_the_command_line(connection):
                lose_if_gone(connection, running, datetime.now(UTC))
        with database.transaction(read_only=True) as connection:
            if number:
                _show(connection, number, as_json)
            else:
                _list(connection, limit, as_json)


def _list(connection: "Connection", limit: int, as_json: bool) -> None:
    from dragoman.cli.history import history_lines, session_json
    from dragoman.store.projects import project_names
    from dragoman.store.sessions import find_sessions

    found = find_sessions(connection, limit=limit)
    names = project_names(connection, {session.project_id for session in found})
    if as_json:
        say_json(
            {"sessions": [session_json(session) | {"project": names.get(session.project_id)} for session in found]}
        )
    elif found:
        say("\n".join(history_lines(found, names if len(names) > 1 else {})))
    else:
        say("No sessions yet. `dragoman publish` runs one.")


def _show(connection: "Connection", number: int, as_json: bool) -> None:
    from dragoman.cli.history import detail_lines, session_json
    from dragoman.store.outcomes import list_outcomes
    from dragoman.store.sessions import get_session, lineage

    if not (session := get_session(connection, number)):
        raise ConfigError(f"There is no session {number}.", "`dragoman sessions` lists them.")
    members, outcomes = lineage(connection, session), list_outcomes(connection, number)
    if as_json:
        items = [asdict(outcome) for outcome in outcomes]
        say_json(session_json(session) | {"lineage": [member.id for member in members], "items": items})
    else:
        say("\n".join(detail_lines(session, members, outcomes)))
