"""The history, a session, and one of its items."""

from contextlib import suppress

from fastapi import Response

from dragoman.engine.events import Result
from dragoman.store.sessions import SessionState
from dragoman.web.actions import projects, sessions
from dragoman.web.actions.shapes import Id, Page, Position
from dragoman.web.pages.visit import Visit, go_to, page_router
from dragoman.web.refusals import Conflict

router = page_router()


@router.get("/sessions")
def show_history(visit: Visit) -> Response:
    wanted = visit.read_query(sessions.SessionFilter)
    project = wanted.project_id and projects.get_project(visit.caller, wanted.project_id)
    found = sessions.list_sessions(visit.caller, wanted)
    return visit.show("history.html", sessions=found, project=project, states=list(SessionState))


@router.get("/sessions/{session_id}")
def show_session(visit: Visit, session_id: Id, failed_cursor: Position | None = None) -> Response:
    session = sessions.get_session(visit.caller, session_id)
    items = sessions.list_items(visit.caller, session_id, visit.read_query(sessions.ItemFilter))
    failed = sessions.ItemFilter(result=Result.FAILED, cursor=failed_cursor, limit=10)
    return visit.show(
        "session.html",
        session=session,
        project=projects.get_project(visit.caller, session.project_id),
        items=items,
        failures=sessions.list_items(visit.caller, session_id, failed),
        sample=_sample(visit, session_id, items),
    )


@router.get("/sessions/{session_id}/items/{position}")
def show_item(visit: Visit, session_id: Id, position: Position) -> Response:
    session = sessions.get_session(visit.caller, session_id)
    return visit.show("item.html", session=session, item=sessions.get_item(visit.caller, session_id, position))


@router.post("/sessions/{session_id}/cancel")
def cancel_session(visit: Visit, session_id: Id) -> Response:
    # If it has ended meanwhile, its page says how.
    with suppress(Conflict):
        session_id = sessions.cancel_session(visit.caller, session_id).id
    return go_to(f"/sessions/{session_id}")


@router.post("/sessions/{session_id}/retry")
def retry_session(visit: Visit, session_id: Id) -> Response:
    return go_to(f"/sessions/{sessions.retry_session(visit.caller, session_id).id}")


def _sample(visit: Visit, session_id: int, items: Page[sessions.Item]) -> sessions.ItemWithPairs | None:
    first = next((item for item in items.items if item.units_translated and not item.failure), None)
    return sessions.get_item(visit.caller, session_id, first.position) if first else None
