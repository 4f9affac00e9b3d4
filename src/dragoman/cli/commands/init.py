"""`dragoman init`: write an L10N.md for the docs and catalogs below the current folder."""

import sys
from pathlib import Path

import click

from dragoman.cli.terminal import say_json


@click.command()
@click.option(
    "--locale",
    "-l",
    "locales",
    multiple=True,
    metavar="L",
    help="A locale to translate into. Repeat it, or use commas.",
)
@click.option("--model", metavar="M", help="The model, such as openai/gpt-5. By default, one whose key is set.")
@click.option("--source-language", metavar="L", help="The language of the sources. By default the site's own, or en.")
@click.option("--force", is_flag=True, help="Replace the settings of an existing L10N.md. Its guidance stays.")
@click.option("--json", "as_json", is_flag=True, help="Report as JSON, and ask nothing.")
def command(
    locales: tuple[str, ...], model: str | None, source_language: str | None, force: bool, as_json: bool
) -> None:
    """Find the docs and catalogs here and write an L10N.md for them."""
    from dragoman.cli.setup import report
    from dragoman.cli.setup.choices import choose_locales, choose_model
    from dragoman.cli.setup.writing import require_absent, write_documents
    from dragoman.config.layouts.proposal import propose
    from dragoman.config.layouts.survey import survey
    from dragoman.config.loading import load_project

    folder = Path.cwd()
    if not force:
        require_absent(folder, ["L10N.md"])
    found = survey(folder, source_language)
    targets, about_locales = choose_locales(locales, found, ask=sys.stdin.isatty() and not as_json)
    model, about_model = choose_model(model, found.source_language, targets)
    proposal = propose(found, targets, model)
    if not force:
        require_absent(folder, proposal.settings)
    write_documents(folder, proposal.settings)
    project = load_project(folder)
    notes = [note for note in (about_locales, about_model) if note]
    if project.items:  # Otherwise the steps say how to make the sources.
        notes += project.hints
    if as_json:
        say_json(report.as_json(proposal, project, notes))
    else:
        report.show(proposal, project, notes)
