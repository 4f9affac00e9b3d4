"""What a Job's PostgreSQL role may do: record the work of its own project, and read no credential.

All Jobs share the role. Each names its session and that session's token in every transaction, and row-level security
shows it the rows of that project alone.
"""

from sqlalchemy import Connection, func, select
from sqlalchemy.exc import DBAPIError

from dragoman.errors import ConfigError
from dragoman.store import engines
from dragoman.store.database import Database
from dragoman.store.tables.sessions import sessions

_SETUP_LOCK = 0x6A6F62726F6C65  # "jobrole"
_NEXT_STEP = "Set job-database-url in the Secret to a role of its own in the same database, with no rights but LOGIN."


def _session_columns(*left_out: str) -> str:
    return ", ".join(f'"{column.name}"' for column in sessions.columns if column.name not in left_out)


_GRANTS = (
    "SELECT ON alembic_version, job_sessions",
    "SELECT, INSERT, UPDATE, DELETE ON checkpoints, pacing",
    f"SELECT, INSERT ({_session_columns('id')}) ON sessions",
    f"UPDATE ({_session_columns('id', 'account_id', 'project_id', 'parent_id', 'lineage_id')}) ON sessions",
    "USAGE ON SEQUENCE sessions_id_seq",
    "SELECT (session_id, position), INSERT, DELETE ON outcomes, samples",
    "SELECT (id), UPDATE (default_branch, requested_commands, coverage, pull_request_url) ON projects",
)

# A view reads with its owner's rights, which no policy binds. The barrier keeps a caller's functions from its rows.
_OWN_SESSIONS = """
    CREATE VIEW job_sessions WITH (security_barrier) AS
    SELECT own.id, own.account_id, own.project_id FROM sessions AS held JOIN sessions AS own USING (project_id)
    WHERE held.id = nullif(current_setting('dragoman.session', true), '')::bigint
    AND held.token = current_setting('dragoman.token', true)
"""
_PROJECT = "(SELECT project_id FROM job_sessions LIMIT 1)"


def _is_own(column: str) -> str:
    return f"EXISTS (SELECT FROM job_sessions WHERE job_sessions.id = {column})"


_POLICIES = {
    "projects": f"USING (id = {_PROJECT})",
    "sessions": f"""
        USING (project_id = {_PROJECT}) WITH CHECK (
            (account_id, project_id) = (SELECT account_id, project_id FROM job_sessions LIMIT 1)
            AND {_is_own("sessions.lineage_id")} AND (parent_id IS NULL OR {_is_own("sessions.parent_id")})
        )""",
    "outcomes": f"USING ({_is_own('outcomes.session_id')})",
    "samples": f"USING ({_is_own('samples.session_id')})",
    "checkpoints": f"USING (starts_with(scope, {_PROJECT} || '/'))",
}


def prepare_job_role(database: Database, job_url: str) -> None:
    """Grants only add, so Jobs of the previous release keep what they need."""
    if database.path:
        raise ConfigError("Jobs cannot share an SQLite database.", "Set DRAGOMAN_DATABASE_URL to a PostgreSQL one.")
    try:
        engine = engines.postgres_engine(job_url)
    except ConfigError:
        raise ConfigError("The Jobs' database URL is not valid.", _NEXT_STEP) from None
    try:
        with engine.connect() as as_job:
            role = as_job.execute(select(func.current_user())).scalar_one()
            with database.transaction() as connection:
                # PostgreSQL fails one of two transactions that change a table's rights at once.
                connection.execute(select(func.pg_advisory_xact_lock(_SETUP_LOCK)))
                _confine(connection)
                _grant(connection, role)
            reads_credentials = as_job.scalar(select(func.has_any_column_privilege("credentials", "SELECT")))
            is_confined = as_job.scalar(select(func.row_security_active("sessions")))
    except DBAPIError as error:
        raise ConfigError(f"The Jobs' database URL cannot be used: {engines.reason(error)}.", _NEXT_STEP) from error
    finally:
        engine.dispose()
    if reads_credentials or not is_confined:
        exposed = "credentials" if reads_credentials else "sessions"
        raise ConfigError(f"The Jobs' database role {role} can read every account's {exposed}.", _NEXT_STEP)


def _confine(connection: Connection) -> None:
    """Only once for a database: this locks the tables against everyone."""
    if connection.scalar(select(func.to_regclass("job_sessions"))):
        return
    connection.exec_driver_sql(_OWN_SESSIONS)
    for table, policy in _POLICIES.items():
        connection.exec_driver_sql(f"ALTER TABLE {table} ENABLE ROW LEVEL SECURITY")
        connection.exec_driver_sql(f"CREATE POLICY own_project ON {table} {policy}")


def _grant(connection: Connection, role: str) -> None:
    grantee = connection.dialect.identifier_preparer.quote_identifier(role)
    for rights in _GRANTS:
        connection.exec_driver_sql(f"GRANT {rights} TO {grantee}")
