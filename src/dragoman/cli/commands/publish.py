"""`dragoman publish`."""

import sys
from contextlib import closing
from pathlib import Path

import click

from dragoman.cli.selection import json_option, locale_option, split_locales
from dragoman.publishing.model import ForgeKind


@click.command()
@locale_option
@click.option("--model", "-m", metavar="MODEL", help="Use this model in place of the one in L10N.md.")
@click.option("--concurrency", type=click.IntRange(1), metavar="N", help="The most requests under way at once.")
@click.option("--allow-drafts", is_flag=True, help="Publish the work of a draft model.")
@click.option(
    "--wait/--no-wait",
    default=True,
    help="When the provider stops the run: wait and continue (the default), or exit with status 75.",
)
@click.option(
    "--forge",
    type=click.Choice([kind.value for kind in ForgeKind]),
    envvar="DRAGOMAN_FORGE",
    help="What the remote's host runs, if its name does not tell.",
)
@click.option(
    "--api-url", envvar="DRAGOMAN_FORGE_API_URL", metavar="URL", help="The forge's API, if not in its usual place."
)
@json_option
def command(
    locales: tuple[str, ...],
    model: str | None,
    concurrency: int | None,
    allow_drafts: bool,
    wait: bool,
    forge: str | None,
    api_url: str | None,
    as_json: bool,
) -> None:
    """Translate origin's default branch into one pull request.

    The work is done in a clone of its own, so your checkout is left alone.
    """
    from dragoman.cli.publication import publish_and_report
    from dragoman.engine.options import Options, Surroundings
    from dragoman.providers.names import environment_credentials
    from dragoman.publishing.origin import origin_of
    from dragoman.sessions.attempt import Work
    from dragoman.store.accounts import COMMAND_LINE
    from dragoman.store.database import Database

    remote = origin_of(Path.cwd(), ForgeKind(forge) if forge else None, api_url)
    options = Options(locales=split_locales(locales), model=model, concurrency=concurrency)
    with closing(Database()) as database:
        surroundings = Surroundings(environment_credentials, database, COMMAND_LINE, remote.url)
        status = publish_and_report(Work(remote, options, surroundings, allow_drafts), wait=wait, as_json=as_json)
    sys.exit(status)
