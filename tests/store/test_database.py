import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import inspect, select, text
from sqlalchemy.exc import IntegrityError

from dragoman.errors import ConfigError
from dragoman.home import home
from dragoman.store.database import Database, DatabaseFault
from dragoman.store.tables.checkpoints import checkpoints
from dragoman.store.upgrade import latest_revision, migrate, stored_revision
from tests.support.programs import free_port

ROW = {"scope": "s", "unit": "u", "translation": "Hallo", "expires_at": 0}


def revision_of(url=None):
    database = Database(url)
    try:
        with database.transaction() as connection:
            return stored_revision(connection)
    finally:
        database.close()


def empty(connection):
    tables = [name for name, _ in reversed(inspect(connection).get_sorted_table_and_fkc_names()) if name]
    for name in tables:
        connection.execute(text(f'DROP TABLE "{name}"' + (" CASCADE" * (connection.dialect.name == "postgresql"))))


def described(connection):
    found = inspect(connection)
    aspects = ["columns", "foreign_keys", "indexes", "unique_constraints", "check_constraints"]

    def plain(part):
        where = {key: str(value) for key, value in part.pop("dialect_options", {}).items()}
        return repr(sorted(part.items())) + repr(where)

    return {
        table: {aspect: sorted(map(plain, getattr(found, f"get_{aspect}")(table))) for aspect in aspects}
        | {"key": found.get_pk_constraint(table)}
        for table in found.get_table_names()
        if table != "alembic_version"
    }


def test_a_new_database_equals_a_migrated_one(database):
    with database.transaction() as connection:
        created = described(connection)
        empty(connection)
        migrate(connection, "head")
        assert described(connection) == created
        assert stored_revision(connection) == latest_revision()


def test_the_first_revision_is_migrated_with_its_rows(database):
    with database.transaction() as connection:
        empty(connection)
        migrate(connection, "0001")
        connection.execute(checkpoints.insert(), ROW)
    assert revision_of(database.url) == latest_revision()
    with database.transaction() as connection:
        assert connection.scalar(select(checkpoints.c.translation)) == "Hallo"


def test_a_later_releases_database_is_used_as_it_is(database):
    with database.transaction() as connection:
        connection.execute(text("ALTER TABLE checkpoints ADD COLUMN added INTEGER"))
        connection.execute(text("UPDATE alembic_version SET version_num = '9000'"))
    older = Database(database.url)
    with older.transaction() as connection:
        connection.execute(checkpoints.insert(), ROW)
        assert stored_revision(connection) == "9000"
    older.close()


def test_many_may_open_a_new_database_at_once(database_url):
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(revision_of, [database_url] * 8)) == {latest_revision()}


def test_a_broken_constraint_is_left_to_the_caller_and_rolls_back(database):
    with pytest.raises(IntegrityError), database.transaction() as connection:
        connection.execute(checkpoints.insert(), ROW)
        connection.execute(checkpoints.insert(), ROW)
    with database.transaction(read_only=True) as connection:
        assert not connection.execute(select(checkpoints)).all()


def test_slow_libraries_load_only_when_needed():
    script = """
import sys
from dragoman.store.database import Database
assert Database().is_new and not {"sqlalchemy", "asyncio"} & set(sys.modules)
for _ in range(2):
    with Database().transaction():
        assert "alembic" not in sys.modules and not Database().is_new
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_default_database_is_private_whatever_its_folder_is_called(monkeypatch, tmp_path):
    monkeypatch.setenv("DRAGOMAN_HOME", str(tmp_path / "é 100%41?#" / "home"))
    with Database().transaction():
        modes = {path.name: path.stat().st_mode & 0o777 for path in [home(), *home().iterdir()]}
    assert modes == {"home": 0o700, "dragoman.db": 0o600, "dragoman.db-wal": 0o600, "dragoman.db-shm": 0o600}


def test_a_file_that_is_no_database_is_named_and_kept():
    (home() / "dragoman.db").write_text("Somebody's notes. " * 20)
    with pytest.raises(DatabaseFault, match=r"dragoman\.db: .*not a database"):
        revision_of()
    assert (home() / "dragoman.db").read_text().startswith("Somebody's notes.")


def test_the_short_scheme_names_postgres_too(postgres_url):
    assert revision_of(postgres_url.replace("postgresql://", "postgres://")) == latest_revision()


@pytest.mark.parametrize(
    ("url", "error"),
    [
        ("postgresql://me:hunter2@127.0.0.1:{port}/db", DatabaseFault),
        ("postgresql://me:a@hunter2@127.0.0.1:{port}/db", ConfigError),
        ("postgresql://me:hunter2@127.0.0.1:port/db", ConfigError),
        ("mysql://me:hunter2@127.0.0.1/db", ConfigError),
    ],
)
def test_a_password_is_never_shown(url, error):
    with pytest.raises(error) as raised:
        revision_of(url.format(port=free_port()))
    assert "hunter2" not in str(raised.value) and "DRAGOMAN_DATABASE_URL" in str(raised.value)
