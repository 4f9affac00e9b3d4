"""Lists on PostgreSQL, whose planner is misled by a history that one idle project and account dominate."""

from sqlalchemy import func, insert, literal, select

from dragoman.store import listings
from dragoman.store.sessions import newest_session
from dragoman.store.tables.sessions import sessions
from tests.support.sessions import on_postgres

ROWS = 3000
READ_SO_FAR = "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'sessions'"


def repeat(connection, session):
    copied = [column for column in sessions.columns if not column.primary_key]
    copies = select(*copied).join(func.generate_series(1, ROWS).table_valued("n"), literal(True))
    connection.execute(insert(sessions).from_select(copied, copies.where(sessions.c.id == session.id)))
    connection.exec_driver_sql("ANALYZE sessions")


@on_postgres
def test_an_idle_projects_sessions_are_found_without_reading_all_that_came_after(site_on_each_database):
    site = site_on_each_database
    idle, busy = (site.project(site.account(name)) for name in ("idle", "busy"))
    for project in idle, busy:
        site.do(repeat, site.session(project))

    def listed(project_id=None, state=None):
        chosen = {"project_id": project_id, "state": state, "before": None, "limit": 5}
        return lambda connection: listings.list_sessions(connection, idle.account_id, **chosen)[0]

    for find in (
        lambda connection: newest_session(connection, idle.id),
        lambda connection: listings.newest_sessions(connection, [idle.id])[idle.id],
        *(listed(project_id, state) for project_id in (None, idle.id) for state in (None, "completed")),
    ):
        with site.database.transaction() as connection:
            before = connection.exec_driver_sql(READ_SO_FAR).scalar()
            assert find(connection).id == ROWS + 1
            assert connection.exec_driver_sql(READ_SO_FAR).scalar() - before < 50
