"""Sessions as text and as JSON."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from datetime import datetime

from dragoman.store.outcomes import StoredOutcome
from dragoman.store.sessions import Session, SessionState, Trigger

_TRIGGERS = {
    Trigger.MANUAL: "started by hand",
    Trigger.PUSH: "started by a push",
    Trigger.RETRY: "a retry",
    Trigger.PROVIDER: "continues after the provider's stop",
    Trigger.LOST_WORKER: "continues after a lost worker",
    Trigger.RELEASE: "continues after an engine release",
}
_INTERNAL = ("token", "stop_requested_at", "account_id", "cost")


def session_json(session: Session) -> dict[str, object]:
    shown = {name: value for name, value in asdict(session).items() if name not in _INTERNAL}
    times = {name: value.isoformat() for name, value in shown.items() if isinstance(value, datetime)}
    return shown | times | {"cost_usd": None if session.cost is None else float(session.cost)}


def history_lines(sessions: Sequence[Session], project_names: Mapping[int, str]) -> Iterator[str]:
    """The newest lineage first, each continuation below the session that it continues."""
    rows = [["Session", "State", "Queued", "Commit", "Items", "Tokens", "Cost", "Project" if project_names else ""]]
    ordered = sorted(sessions, key=lambda session: (-session.lineage_id, session.id))
    rows += [_row(session, project_names.get(session.project_id, "")) for session in ordered]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()


def detail_lines(session: Session, lineage: Sequence[Session], outcomes: Sequence[StoredOutcome]) -> Iterator[str]:
    yield f"Session {session.id}: {session.state} ({_TRIGGERS[session.trigger]})"
    facts = {
        "Lineage": len(lineage) > 1 and " → ".join(f"{member.id} ({member.state})" for member in lineage),
        "Commit": session.commit,
        "Engine": session.engine or "Not recorded.",
        "Queued": _time(session.queued_at),
        "Due": session.state is SessionState.QUEUED and _time(session.not_before),
        "Started": session.started_at and _time(session.started_at),
        "Ended": session.finished_at and _time(session.finished_at),
        "Progress": session.state is SessionState.RUNNING and f"{session.progress:.0%}",
        "Waiting": session.active and session.wait_reason,
        "Items": f"{_items(session)}; {session.items_current} were current",
        "Tokens": f"{session.input_tokens:,} in, {session.output_tokens:,} out",
        "Cost": _cost(session),
        "Pull request": session.pull_request_url,
        "Failure": session.failure,
        "Afterwards": session.continuation_verdict,
        "Release": session.release_verdict,
    }
    yield from (f"  {name:<13}{value}" for name, value in facts.items() if value)
    if outcomes:
        yield ""
    for outcome in sorted(outcomes, key=lambda outcome: (bool(outcome.failure), outcome.target)):
        yield f"  {outcome.result:<11}{outcome.target}"
        yield from (f"{'':13}{note}" for note in [*outcome.notes, outcome.failure] if note)


def _row(session: Session, project: str) -> list[str]:
    return [
        f"└ {session.id}" if session.parent_id else str(session.id),
        session.state,
        _time(session.queued_at),
        (session.commit or "")[:8],
        _items(session),
        f"{session.input_tokens + session.output_tokens:,}",
        _cost(session),
        project,
    ]


def _items(session: Session) -> str:
    done = f"{session.items_finished - session.items_failed} done"
    return f"{done}, {session.items_failed} failed" if session.items_failed else done


def _cost(session: Session) -> str:
    if not session.requests or session.cost == 0:
        return "$0"
    return "unknown" if session.cost is None else f"${session.cost:.4f}"


def _time(moment: datetime) -> str:
    return moment.astimezone().strftime("%Y-%m-%d %H:%M:%S")
