"""How a run ended, for a person and for a program."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from decimal import Decimal

from dragoman.cli.terminal import complain, say
from dragoman.engine.events import Outcome, Report, Result
from dragoman.errors import RUN_WIDE, DragomanError, Failure, FailureKind
from dragoman.words import counted

TRY_AGAIN_LATER = 75
_NAMES_SHOWN = 5


def exit_status(report: Report) -> int:
    stop = report.stopped_by
    if isinstance(stop, Failure) and stop.kind is FailureKind.PROVIDER:
        return TRY_AGAIN_LATER
    if isinstance(stop, Failure) and stop.kind is FailureKind.CREDENTIALS:
        return 2
    return stop.exit_status if stop else int(bool(report.failed))


def print_summary(report: Report, *, estimated: bool = False, cut_short: bool = False) -> None:
    for outcome in sorted(report.outcomes, key=lambda outcome: outcome.target):
        if estimated and outcome.result is Result.TRANSLATED:
            say(f"Would translate {outcome.target} ({counted(outcome.units_translated, 'unit')})")
        elif outcome.result is Result.REMOVED:
            say(f"{'Would remove' if estimated else 'Removed'} {outcome.target}: its source is gone.")
        for note in outcome.notes:
            say(f"Note on {outcome.target}: {note}")
        if outcome.failure and outcome.failure.kind not in RUN_WIDE:
            complain(f"Failed ({outcome.locale}, {outcome.failure.kind.replace('_', ' ')}) {outcome.failure}")
    say(_files(report, estimated=estimated, complete=not (cut_short or report.stopped_by)))
    if (usage := report.total_usage).input_tokens:
        cached = f" ({usage.cached_tokens:,} cached)" if usage.cached_tokens else ""
        say(
            f"{'About ' * estimated}{usage.input_tokens:,} tokens in{cached} and {usage.output_tokens:,} out, "
            f"in {counted(usage.requests, 'request')}. Cost: {_dollars(report.cost)}."
        )
    elif usage.requests:
        say(f"No tokens were counted, in {counted(usage.requests, 'request')}. Cost: {_dollars(report.cost)}.")
    if unfinished := [each.target for each in report.failed if each.failure and each.failure.kind in RUN_WIDE]:
        complain(f"Not finished: {some_of(unfinished)}.")
    if report.stopped_by:
        complain(f"Stopped: {report.stopped_by}")


def summary_json(report: Report) -> dict[str, object]:
    cost = report.cost
    return {
        "current": report.current,
        "counts": {result.value: sum(outcome.result is result for outcome in report.outcomes) for result in Result},
        "items": [_outcome_json(outcome) for outcome in sorted(report.outcomes, key=lambda outcome: outcome.target)],
        **asdict(report.total_usage),
        "cost_usd": None if cost is None else float(cost),
        "stopped_by": _error_json(report.stopped_by),
    }


def some_of(names: Sequence[str]) -> str:
    more = f" and {len(names) - _NAMES_SHOWN:,} more" if len(names) > _NAMES_SHOWN else ""
    return ", ".join(names[:_NAMES_SHOWN]) + more


def _files(report: Report, *, estimated: bool, complete: bool) -> str:
    results = Counter(outcome.result for outcome in report.outcomes)
    if not results and complete:
        return f"Nothing to do: {counted(report.current + report.planned, 'file')} current."
    translated = sum(outcome.units_translated for outcome in report.outcomes)
    reused = sum(outcome.units_reused for outcome in report.outcomes)
    others = {"current": report.current, "removed": results[Result.REMOVED], "left alone": results[Result.KEPT]}
    parts = [
        f"{'Would translate' if estimated else 'Translated'} {counted(results[Result.TRANSLATED], 'file')} "
        f"({counted(translated, 'unit')} new, {reused:,} reused)",
        *(f"{number:,} {what}" for what, number in (others | {"failed": results[Result.FAILED]}).items() if number),
    ]
    return f"{', '.join(parts)}."


def _dollars(cost: Decimal | None) -> str:
    return "unknown" if cost is None else f"${cost:.4f}" if 0 < cost < 1 else f"${cost:,.2f}"


def _outcome_json(outcome: Outcome) -> dict[str, object]:
    return {**vars(outcome), "failure": _error_json(outcome.failure)}


def _error_json(error: DragomanError | None) -> dict[str, object] | None:
    if error is None:
        return None
    kind = error.kind if isinstance(error, Failure) else FailureKind.UNKNOWN
    return {"kind": kind, "path": error.path, "line": error.line, "cause": error.cause, "next_step": error.next_step}
