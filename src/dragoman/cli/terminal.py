"""Printing text that came from a repository or a model, so that it stays text."""

import json
import re

import click

INTERRUPTED = 130
"""The exit status after Ctrl-C."""

# Control characters but tab and line feed, the marks that reorder a line, and bytes that were no text.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def say(text: str = "") -> None:
    click.echo(printable(text))


def complain(text: str) -> None:
    click.echo(printable(text), err=True)


def say_json(value: object) -> None:
    say(json.dumps(value, indent=2, ensure_ascii=False))
