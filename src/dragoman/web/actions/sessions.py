"""Sessions: their history and their items, and starting, cancelling and retrying them."""

from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal

from pydantic import Field
from sqlalchemy import Connection

from dragoman.engine.events import Result
from dragoman.errors import FailureKind
from dragoman.sessions import lifecycle
from dragoman.store import listings, outcomes, sessions
from dragoman.store.projects import project_names
from dragoman.store.sessions import SessionState, Trigger
from dragoman.web.actions.owned import own_project, own_session
from dragoman.web.actions.shapes import Id, Page, Paging, Position, Text, View, page_of
from dragoman.web.context import Caller
from dragoman.web.refusals import Conflict, NotFound


class Problem(View):
    kind: FailureKind | None
    cause: Text
    next_step: Text
    path: Text | None
    line: int | None


class Session(View):
    id: int
    project_id: int
    project_name: str
    state: SessionState
    active: bool
    trigger: Trigger
    commit: str | None
    engine: str | None = Field(description="The image that ran it, by digest. Null if that was not recorded.")
    parent_id: int | None = Field(description="The session that it continues.")
    lineage_id: int = Field(description="The first session of its lineage.")
    continuation_verdict: str | None = Field(description="Why it has a continuation, or has none.")
    release_verdict: str | None = Field(description="Why it was, or was not, continued after an engine release.")
    queued_at: datetime
    not_before: datetime
    started_at: datetime | None
    finished_at: datetime | None
    progress: float = Field(description="From 0 to 1.")
    wait_reason: str | None
    wait_until: datetime | None
    items_planned: int
    items_current: int = Field(description="How many more were current, and left alone.")
    items_finished: int = Field(description="Failed ones too.")
    items_failed: int
    input_tokens: int
    output_tokens: int
    cached_tokens: int
    requests: int
    cost: Decimal | None = Field(description="In US dollars. Null if the price is not known.")
    pull_request_url: str | None
    ran_to_end: bool = Field(description="Every item was tried, and the finished ones were pushed.")
    failure: Problem | None


class SessionWithLineage(Session):
    lineage: list[Session] = Field(description="Oldest first, with this one among them.")


class SessionFilter(Paging):
    project_id: Id | None = None
    state: SessionState | None = None


class Item(View):
    position: int
    source: str
    target: str
    source_language: str | None
    locale: str
    result: Result
    failure: Problem | None
    notes: list[Text]
    units_translated: int
    units_reused: int


class Pair(View):
    source: Text
    translation: Text


class ItemWithPairs(Item):
    pairs: list[Pair] = Field(
        description="A sample, kept for 30 days. A failed unit is paired with the rejected reply."
    )


class ItemFilter(Paging):
    cursor: Position | None = Field(default=None, description="The previous page's `next_cursor`.")
    result: Result | None = None


def list_sessions(caller: Caller, wanted: SessionFilter) -> Page[Session]:
    with caller.reading() as connection:
        if wanted.project_id:
            own_project(connection, caller, wanted.project_id)
        found = listings.list_sessions(
            connection,
            caller.account.id,
            project_id=wanted.project_id,
            state=wanted.state,
            before=wanted.cursor,
            limit=wanted.limit + 1,
        )
        return page_of(_views(connection, found), wanted, lambda session: session.id)


def get_session(caller: Caller, session_id: int) -> SessionWithLineage:
    with caller.reading() as connection:
        lineage = _views(connection, sessions.lineage(connection, own_session(connection, caller, session_id)))
    for session in lineage:
        if session.id == session_id:
            return SessionWithLineage(**dict(session), lineage=lineage)
    raise NotFound("session")


def list_items(caller: Caller, session_id: int, wanted: ItemFilter) -> Page[Item]:
    after = -1 if wanted.cursor is None else wanted.cursor
    with caller.reading() as connection:
        own_session(connection, caller, session_id)
        found = outcomes.list_outcomes(
            connection, session_id, result=wanted.result, after=after, limit=wanted.limit + 1
        )
    return page_of([Item.model_validate(outcome) for outcome in found], wanted, lambda item: item.position)


def get_item(caller: Caller, session_id: int, position: int) -> ItemWithPairs:
    with caller.reading() as connection:
        own_session(connection, caller, session_id)
        found = outcomes.list_outcomes(connection, session_id, after=position - 1, limit=1)
        sample = outcomes.get_sample(connection, session_id, position)
    if not found or found[0].position != position:
        raise NotFound("item")
    pairs = [Pair(source=source, translation=translation) for source, translation in sample]
    return ItemWithPairs.model_validate(vars(found[0]) | {"pairs": pairs})


def run_project(caller: Caller, project_id: int) -> Session:
    with caller.writing() as connection:
        project = own_project(connection, caller, project_id)
        session = lifecycle.request(connection, project, caller.now)
    caller.services.wake()
    return session_view(session, project.settings.name)


def retry_session(caller: Caller, session_id: int) -> Session:
    with caller.writing() as connection:
        project = own_project(connection, caller, own_session(connection, caller, session_id).project_id)
        session = lifecycle.request(connection, project, caller.now, Trigger.RETRY)
    caller.services.wake()
    return session_view(session, project.settings.name)


def cancel_session(caller: Caller, session_id: int) -> Session:
    with caller.writing() as connection:
        cancelled = lifecycle.cancel(connection, own_session(connection, caller, session_id), caller.now)
        if not cancelled:
            raise Conflict("The session has ended already.", "There is nothing to cancel.")
        [view] = _views(connection, [cancelled])
    caller.services.wake()
    return view


def session_view(session: sessions.Session, project_name: str) -> Session:
    return Session.model_validate(vars(session) | {"active": session.active, "project_name": project_name})


def _views(connection: Connection, found: Sequence[sessions.Session]) -> list[Session]:
    names = project_names(connection, [session.project_id for session in found])
    # A project can be removed between the two reads.
    return [session_view(session, names[session.project_id]) for session in found if session.project_id in names]
