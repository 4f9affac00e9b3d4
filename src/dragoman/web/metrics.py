"""Prometheus metrics. They are read from the database, so every replica gives the same answer."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric

from dragoman.store.listings import Activity, activity
from dragoman.store.sessions import ACTIVE, SessionState
from dragoman.web.actions.permissions import require_operator
from dragoman.web.context import Caller, SignedIn

WINDOW = timedelta(hours=1)

router = APIRouter(prefix="/metrics", include_in_schema=False)


@router.get("")
def account_metrics(caller: SignedIn) -> Response:
    return _exposed(caller, caller.account.id)


@router.get("/server")
def server_metrics(caller: SignedIn) -> Response:
    require_operator(caller)
    return _exposed(caller, None)


def _exposed(caller: Caller, account_id: int | None) -> Response:
    with caller.reading() as connection:
        seen = activity(connection, account_id, caller.now - WINDOW)
    return Response(generate_latest(_Gauges(seen, caller.now)), media_type=CONTENT_TYPE_LATEST)


@dataclass(frozen=True)
class _Gauges:
    seen: Activity
    now: datetime

    def collect(self) -> Iterator[Metric]:
        seen = self.seen
        active = {state.value: seen.sessions[state] for state in ACTIVE}
        ended = {state.value: seen.sessions[state] for state in SessionState if state not in ACTIVE}
        tokens = {"input": seen.input_tokens, "output": seen.output_tokens}
        waited = max(0, (self.now - (seen.due_since or self.now)).total_seconds())
        yield GaugeMetricFamily("dragoman_projects", "Projects.", seen.projects)
        yield _labelled("dragoman_active_sessions", "Sessions that are queued or running.", "state", active)
        yield _labelled("dragoman_recent_sessions", "Sessions that ended in the last hour.", "state", ended)
        yield _labelled("dragoman_recent_tokens", "Tokens of the active and recent sessions.", "direction", tokens)
        yield GaugeMetricFamily("dragoman_queue_wait_seconds", "The longest that a due session has waited.", waited)


def _labelled(name: str, description: str, label: str, values: dict[str, int]) -> Metric:
    gauge = GaugeMetricFamily(name, description, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge
