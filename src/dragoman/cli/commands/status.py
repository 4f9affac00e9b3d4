"""`dragoman status`"""

import click

from dragoman.cli.selection import select, selecting
from dragoman.cli.terminal import say, say_json

_MOST_LISTED = 20


@click.command("status")
@selecting
def command(paths: tuple[str, ...], locales: tuple[str, ...], as_json: bool) -> None:
    """Show each locale's coverage."""
    from dragoman.cli.statuses import print_coverage, print_items, statuses_json
    from dragoman.engine.status import State, survey
    from dragoman.words import counted

    statuses = survey(*select(paths, locales))
    if as_json:
        say_json(statuses_json(statuses, statuses))
        return
    if not statuses:
        say("No file is to be translated. Check `sources` and `targets` in L10N.md.")
        return
    print_coverage(statuses)
    # Those that need a person come first.
    behind = [status for state in reversed(State) for status in statuses if status.state is state != State.CURRENT]
    if behind:
        say()
        print_items(behind[:_MOST_LISTED])
    if len(behind) > _MOST_LISTED:
        say(f"… and {len(behind) - _MOST_LISTED:,} more, which `dragoman check` lists.")
    if refreshable := sum(status.refreshable for status in statuses):
        say(f"\nThe model or the guidance changed for {counted(refreshable, 'file')}.")
        say("`dragoman translate --refresh` redoes what a machine wrote in them.")
