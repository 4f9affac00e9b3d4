"""What the Jobs' shared database role can reach, on a real PostgreSQL."""

import secrets
from contextlib import closing
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest
from sqlalchemy import insert, select

from dragoman.errors import ConfigError
from dragoman.runners.kubernetes.job_role import prepare_job_role
from dragoman.runners.worker import WorkerDatabase
from dragoman.sessions import lifecycle
from dragoman.sessions.policy import Ending
from dragoman.store import checkpoint_rows
from dragoman.store.database import Database, DatabaseFault
from dragoman.store.tables.sessions import sessions
from tests.web.records import Records

NOW = datetime.now(UTC)


@pytest.fixture
def role(postgres):
    name = f"job_{secrets.token_hex(6)}"
    postgres.execute(f"CREATE ROLE {name} LOGIN")
    return name


@pytest.fixture
def server(postgres_url, role):
    """Accounts 1 and 2, each with the project, the running session and a checkpoint of that number."""
    with closing(Database(postgres_url)) as database:
        records = Records(database, None)
        records.job_url = postgres_url.replace("postgres@", f"{role}@")
        records.running = []
        for name in "ana", "bo":
            project = records.project(records.account(name))
            records.running.append(records.session(project, None, items=[{"pairs": [("One", "Eins")]}]))
            records.do(checkpoint_rows.write, {f"{project.id}/scope": {"unit": "Eins"}}, NOW.timestamp())
        for _ in range(2):
            prepare_job_role(database, records.job_url)
        yield records


def as_job(server, work, session_id=1):
    """With the token of session 1."""
    assignment = SimpleNamespace(session_id=session_id, token=server.running[0].token)
    with closing(WorkerDatabase(assignment, server.job_url)) as database, database.transaction() as connection:
        return connection.exec_driver_sql(work).all() if isinstance(work, str) else work(connection)


def test_a_job_sees_and_changes_the_rows_of_its_own_project_only(server):
    tables = as_job(server, "SELECT table_name FROM information_schema.tables WHERE table_schema = 'public'")
    shared = {"alembic_version", "pacing"}
    queries = {
        "job_sessions": "SELECT id FROM job_sessions",
        "projects": "UPDATE projects SET default_branch = 'changed' RETURNING id",
        "sessions": "UPDATE sessions SET progress = 1 RETURNING id",
        "outcomes": "DELETE FROM outcomes RETURNING session_id",
        "samples": "DELETE FROM samples RETURNING session_id",
        "checkpoints": "DELETE FROM checkpoints RETURNING left(scope, 1)::int",
    }
    assert {name for (name,) in tables} == shared | set(queries)
    for query in queries.values():
        assert as_job(server, query, session_id=2) == [] and as_job(server, query) == [(1,)], query


def test_a_job_can_continue_its_own_session_and_add_no_other(server):
    assert as_job(server, lambda it: lifecycle.finish(it, server.running[0], Ending.PROVIDER_STOP, None, NOW))
    continuation = server.do(lambda it: it.execute(select(sessions).where(sessions.c.parent_id == 1)).one())._asdict()
    row = {name: value for name, value in continuation.items() if name != "id"} | {"state": "failed", "parent_id": None}
    as_job(server, lambda it: it.execute(insert(sessions).values(row)))
    for forged in {"project_id": 2}, {"account_id": 2}, {"lineage_id": 2}, {"parent_id": 2}, {"id": 99}:
        with pytest.raises(DatabaseFault, match=r"row-level security|permission denied"):
            as_job(server, lambda it, forged=forged: it.execute(insert(sessions).values(row | forged)))


def test_a_job_reaches_no_credential_no_setting_and_no_other_projects_text(server):
    for statement in (
        "SELECT sealed_secret FROM credentials",
        "SELECT sealed_webhook_secret FROM projects",
        "UPDATE projects SET url = 'elsewhere'",
        "UPDATE projects SET allowed_commands = '[]'",
        "UPDATE sessions SET project_id = 2",
        "UPDATE sessions SET lineage_id = 2",
        "INSERT INTO checkpoints VALUES ('2/scope', 'another', '0', 0)",
        "INSERT INTO samples VALUES (2, 9, '[]', now())",
    ):
        with pytest.raises(DatabaseFault, match=r"row-level security|permission denied"):
            as_job(server, statement)


def test_a_role_with_more_rights_is_refused(server, postgres, role):
    postgres.execute(f"ALTER ROLE {role} BYPASSRLS")
    for url, complaint in (
        (server.job_url, "can read every account's sessions"),
        (server.database.url, "can read every account's credentials"),
        (server.job_url.replace("job_", "typo_"), "Jobs' database URL cannot be used"),
        ("no URL", "Jobs' database URL is not valid"),
    ):
        with pytest.raises(ConfigError, match=complaint):
            prepare_job_role(server.database, url)
