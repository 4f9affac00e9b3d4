"""What `init` found and wrote, and what is left for a person to do."""

from collections.abc import Sequence
from dataclasses import asdict

from dragoman.cli.terminal import say
from dragoman.config.layouts.model import Step
from dragoman.config.layouts.proposal import Proposal
from dragoman.config.model import Project

_INSTRUCTIONS = {
    "create": "Create {path} with:",
    "append": "Add at the end of {path}:",
    "insert": "In {path}, add after `{anchor}`:",
    "replace": "In {path}, replace `{anchor}` with:",
    "merge": "Work this into the settings in {path}:",
    "run": "Run{within}:",
    "build": "After each translation, run{within}:",
}


def show(proposal: Proposal, project: Project, notes: Sequence[str]) -> None:
    found = (layout.name + _within(layout.folder) for layout, _ in proposal.steps)
    count = _count_sources(project)
    say(f"Found {', '.join(found)}.")
    say(f"Wrote {', '.join(proposal.settings)}: {count} file{'s' * (count != 1)} into {', '.join(proposal.targets)}.")
    for note in notes:
        say(note)
    for layout, steps in proposal.steps:
        if steps:
            say(f"\n{layout.name}{_within(layout.folder)} needs this to serve the translations.")
        for step in steps:
            say(f"\n{_instruction(step)}\n\n{step.lines}")
    say("\nNext, run: dragoman translate")


def as_json(proposal: Proposal, project: Project, notes: Sequence[str]) -> dict[str, object]:
    return {
        "written": list(proposal.settings),
        "model": proposal.model,
        "targets": list(proposal.targets),
        "sources": _count_sources(project),
        "layouts": [
            {"name": layout.name, "folder": layout.folder, "steps": [asdict(step) for step in steps]}
            for layout, steps in proposal.steps
        ],
        "notes": list(notes),
    }


def _instruction(step: Step) -> str:
    return _INSTRUCTIONS[step.action].format(path=step.path, anchor=step.anchor, within=_within(step.path))


def _within(folder: str) -> str:
    return f" in {folder}/" if folder else ""


def _count_sources(project: Project) -> int:
    return len({item.source for item in project.items})
