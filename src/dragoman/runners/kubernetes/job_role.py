"""What a Job's PostgreSQL role may do: record a session's work, and read no credential."""

from sqlalchemy import Connection, func, select
from sqlalchemy.exc import DBAPIError

from dragoman.errors import ConfigError
from dragoman.store import engines
from dragoman.store.database import Database
from dragoman.store.tables.sessions import sessions

_GRANT_LOCK = 0x6A6F62726F6C65  # "jobrole"
_NEXT_STEP = "Set job-database-url in the Secret to a role of its own in the same database, with no rights but LOGIN."

_OWNERSHIP = ("id", "account_id", "project_id")
_PROGRESS = ", ".join(f'"{column.name}"' for column in sessions.columns if column.name not in _OWNERSHIP)
_GRANTS = (
    "SELECT ON alembic_version",
    "SELECT, INSERT, UPDATE, DELETE ON checkpoints, pacing",
    f"SELECT, INSERT, UPDATE ({_PROGRESS}) ON sessions",
    "USAGE ON SEQUENCE sessions_id_seq",
    "SELECT (session_id, position), INSERT, DELETE ON outcomes, samples",
    "SELECT (id), UPDATE (default_branch, requested_commands, coverage, pull_request_url) ON projects",
)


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
                _grant(connection, role)
            reads_credentials = as_job.scalar(select(func.has_any_column_privilege("credentials", "SELECT")))
    except DBAPIError as error:
        raise ConfigError(f"The Jobs' database URL cannot be used: {engines.reason(error)}.", _NEXT_STEP) from error
    finally:
        engine.dispose()
    if reads_credentials:
        raise ConfigError(f"The Jobs' database role {role} can read every account's credentials.", _NEXT_STEP)


def _grant(connection: Connection, role: str) -> None:
    # PostgreSQL fails one of two grants that change a table's rights at once.
    connection.execute(select(func.pg_advisory_xact_lock(_GRANT_LOCK)))
    grantee = connection.dialect.identifier_preparer.quote_identifier(role)
    for rights in _GRANTS:
        connection.exec_driver_sql(f"GRANT {rights} TO {grantee}")
