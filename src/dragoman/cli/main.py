"""The `dragoman` command: finds a subcommand's module, and turns errors into messages."""

import gc
import importlib
import sys

import click

from dragoman.cli import commands
from dragoman.cli.terminal import INTERRUPTED, complain
from dragoman.errors import DragomanError, unexpected


class Commands(click.Group):
    """Imports only the module of the command that runs."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        import pkgutil

        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        from importlib.util import find_spec

        module = f"{commands.__name__}.{cmd_name}"
        if not cmd_name.isalpha() or not find_spec(module):
            return None
        command: click.Command = importlib.import_module(module).command
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            complain("Interrupted.")
            ctx.exit(INTERRUPTED)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="dragoman")
def dragoman() -> None:
    """Keep a repository's Markdown and message catalogs translated with a language model."""


def _explained(fault: Exception) -> DragomanError:
    if isinstance(fault, OSError) and fault.strerror:
        return DragomanError(f"{fault.strerror}.", "Mend that and run again.", path=fault.filename)
    return fault if isinstance(fault, DragomanError) else unexpected(fault)


def main() -> None:
    # Start-up and parsing make many objects and few cycles, so collecting them as often as usual only costs time.
    gc.set_threshold(50_000)
    try:
        dragoman()
    except Exception as fault:
        error = _explained(fault)
        complain(f"Error: {error}")
        sys.exit(error.exit_status)
    finally:
        gc.freeze()  # Spares the interpreter its last collections.
