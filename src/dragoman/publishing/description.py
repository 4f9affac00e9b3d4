"""The pull request's text. Dragoman owns the part between its two markers, and people own the rest."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal

from dragoman.engine.events import Report, Result

TITLE = "Update translations"
MAX_BYTES = 65_000
"""GitHub takes 65,536 characters, the least of the forges."""
MAX_LISTED = 50
MAX_QUOTED = 400

_END = "<!-- dragoman:end -->"
_NOTES = "### Notes for reviewers"
_OWN_PART = re.compile(
    rf"<!-- dragoman:begin (\d{{1,18}}) (\d{{1,18}}) (\d{{1,9}}\.\d{{6}}|unknown) -->.*?{_END}", re.S
)
# What makes a mention, a reference that can close an issue, an order to skip checks, or one of our markers.
_ACTIVE = re.compile(r"(?<=[@#!])(?=[\w-])|(?<=:)(?=//)|(?<=GH)(?=-)|(?<=\[)(?=(skip|ci|no|actions)\b)", re.I)
_INTRODUCTION = (
    "Dragoman keeps this pull request up to date with the default branch. "
    "To correct a translation, commit to this branch: what a person changed stays."
)


@dataclass(frozen=True)
class Spending:
    """Over all the runs of a pull request. It is kept in the text, since a CI job has no other memory."""

    input_tokens: int = 0
    output_tokens: int = 0
    dollars: Decimal | None = Decimal()

    def plus(self, report: Report) -> "Spending":
        usage, cost = report.total_usage, report.cost
        dollars = None if self.dollars is None or cost is None else self.dollars + cost
        return Spending(self.input_tokens + usage.input_tokens, self.output_tokens + usage.output_tokens, dollars)


@dataclass(frozen=True)
class Summary:
    report: Report
    coverage: Mapping[str, Mapping[str, int]]
    interrupted: bool = False
    notes: Sequence[str] = ()
    """About the branch, as opposed to one file."""


def spending_in(body: str) -> Spending:
    found = _OWN_PART.search(body)
    if not found:
        return Spending()
    return Spending(int(found[1]), int(found[2]), None if found[3] == "unknown" else Decimal(found[3]))


def describe(body: str, spending: Spending, summary: Summary | None) -> str:
    """`body` with Dragoman's part written anew. Without a summary, it says that the first run is under way."""
    found = _OWN_PART.search(body)
    before, after = (body[: found.start()], body[found.end() :]) if found else (body and f"{body}\n\n", "")
    dollars = "unknown" if spending.dollars is None else f"{spending.dollars:.6f}"
    opening = f"{before}<!-- dragoman:begin {spending.input_tokens} {spending.output_tokens} {dollars} -->\n\n"
    closing = f"\n\n{_END}{after}"
    lines = [_INTRODUCTION, ""]
    if summary:
        lines += [*_sections(spending, summary), *_notes(summary, found[0] if found else "")]
    else:
        lines.append("The first run has not ended yet.")
    room = MAX_BYTES - len((opening + closing).encode(errors="replace"))
    # Only whole lines are left out, so that no quoted text loses its closing backticks.
    fitting = [line for line in lines if (room := room - len(line.encode()) - 1) >= 0]
    return opening + "\n".join(fitting) + closing


def inert(text: str) -> str:
    """A code span on one line. Word joiners keep it harmless when a squash turns the text into a commit message."""
    line = " ".join("".join(char if char.isprintable() else " " for char in text[: MAX_QUOTED * 4]).split())
    line = _ACTIVE.sub("\u2060", line if len(line) <= MAX_QUOTED else f"{line[:MAX_QUOTED]}…")
    fence = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    return f"{fence} {line} {fence}" if "`" in line or not line else f"`{line}`"


def _sections(spending: Spending, summary: Summary) -> list[str]:
    report = summary.report
    lines = []
    if report.stopped_by:
        lines += [f"**The last run stopped early:** {inert(str(report.stopped_by))}", ""]
    elif summary.interrupted:
        lines += ["**The last run was stopped early.** The next one does the rest.", ""]
    failures = [
        f"{inert(outcome.target)} ({failure.kind.replace('_', ' ')}): {inert(str(failure))}"
        for outcome in report.failed
        if (failure := outcome.failure)
    ]
    kept = _notes_of(report, Result.KEPT)
    lines += ["### Coverage", "", *_coverage_table(summary.coverage), "", "### Cost", "", _cost(spending), ""]
    lines += ["### Failures", "", *(_listed(sorted(failures)) or ["None."])]
    return [*lines, "", "### Left as they are", "", *_listed(kept)] if kept else lines


def _notes(summary: Summary, earlier_text: str) -> list[str]:
    """These are about changes that are still under review, so they outlive the run that made them."""
    earlier = [line[2:] for line in earlier_text.partition(_NOTES)[2].splitlines() if line.startswith("- `")]
    new = [*map(inert, summary.notes), *_notes_of(summary.report, Result.TRANSLATED, Result.REMOVED)]
    notes = list(dict.fromkeys([*new, *earlier]))
    return ["", _NOTES, "", *_listed(notes)] if notes else []


def _notes_of(report: Report, *results: Result) -> list[str]:
    outcomes = (outcome for outcome in report.outcomes if outcome.result in results)
    return sorted(f"{inert(outcome.target)}: {inert(note)}" for outcome in outcomes for note in outcome.notes)


def _coverage_table(coverage: Mapping[str, Mapping[str, int]]) -> list[str]:
    states = dict.fromkeys(state for counts in coverage.values() for state, count in counts.items() if count)
    others = [state for state in states if state not in ("current", "total")]
    rows = [["Locale", "Current", *(state.capitalize() for state in others)], ["---", *["---:"] * (1 + len(others))]]
    for locale, counts in sorted(coverage.items()):
        current = f"{counts.get('current', 0)} of {counts['total']}"
        rows.append([inert(locale).replace("|", r"\|"), current, *(str(counts.get(state, 0)) for state in others)])
    return [f"| {' | '.join(row)} |" for row in rows]


def _cost(spending: Spending) -> str:
    tokens = f"{spending.input_tokens:,} input and {spending.output_tokens:,} output tokens so far"
    if spending.dollars is None:
        return f"{tokens}. The price is unknown."
    return f"{tokens}: ${spending.dollars:,.{2 if spending.dollars >= 1 else 4}f}."


def _listed(entries: Sequence[str]) -> list[str]:
    rest = [f"- and {len(entries) - MAX_LISTED:,} more"] if len(entries) > MAX_LISTED else []
    return [*(f"- {entry}" for entry in entries[:MAX_LISTED]), *rest]
