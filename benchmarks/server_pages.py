"""Each page and list endpoint on a large database, against its time on a tiny one.

Run it from the project's root: python -m benchmarks.server_pages
"""

import sys
import time
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from fastapi.testclient import TestClient
from sqlalchemy import Connection, insert

from dragoman.store.access import KeyKind, issue_key
from dragoman.store.accounts import add_account
from dragoman.store.database import Database
from dragoman.store.tables.projects import projects
from dragoman.store.tables.sessions import outcomes, samples, sessions
from dragoman.store.vault import Vault
from dragoman.web.app import create_app
from dragoman.web.context import Services
from tests.support.database import running_postgres

TINY = (5, 25)
LARGE = (1_000, 100_000)
"""Projects and sessions, all in one account."""
ROUNDS = 15
LIMIT = 3

PATHS = [
    *("/", "/?search=site-3", "/projects/1", "/projects/1/settings", "/projects/1/webhook", "/projects/new"),
    *("/sessions", "/sessions?project_id=1", "/sessions?state=failed", "/sessions?cursor=21"),
    *("/sessions?project_id=1&state=completed", "/sessions/1", "/sessions/1/items/0"),
    *("/credentials", "/account", "/operator", "/operator?waiting=true", "/metrics", "/metrics/server"),
    *("/api/projects", "/api/sessions", "/api/sessions?project_id=1", "/api/sessions?state=running"),
    *("/api/sessions/1/items", "/api/credentials", "/api/tokens", "/api/operator/projects"),
]


def fill(connection: Connection, project_count: int, session_count: int) -> str:
    """A session each minute, up to now, with an item each. Returns a token of the account."""
    now = datetime.now(UTC)
    account = add_account(connection, "operator", now, operator=True)
    counts = {"current": 40, "stale": 2, "missing": 1, "total": 43}
    same = {"account_id": account.id, "allow_drafts": False, "allow_private": False, "created_at": now}
    same |= {"coverage": dict.fromkeys(["de", "ja", "ar"], counts)}
    same |= {"allowed_commands": [["make"]], "requested_commands": [["make"]]}
    rows = [{"name": f"site-{n}", "url": f"https://forge.invalid/team/site-{n}.git"} for n in range(project_count)]
    connection.execute(insert(projects), [same | row for row in rows])

    same = {"account_id": account.id, "trigger": "push", "commit": "a" * 40, "ran_to_end": True, "tried_engines": []}
    same |= {"provider_continuations": 0, "release_continuations": 0, "requests": 3, "cost": "0.12"}
    ids = range(1, session_count + 1)
    rows = [
        {"id": n, "lineage_id": n, "project_id": (n - 1) % project_count + 1}
        | {"state": "completed" if n % 3 else "failed"}
        | dict.fromkeys(["queued_at", "not_before", "finished_at"], now - timedelta(minutes=session_count - n))
        for n in ids
    ]
    connection.execute(insert(sessions), [same | row for row in rows])

    same = {"position": 0, "source": "docs/a.md", "target": "docs/de/a.md", "locale": "de", "result": "translated"}
    same |= {"notes": [], "units_translated": 1, "units_reused": 0}
    connection.execute(insert(outcomes), [same | {"session_id": n} for n in ids])
    same = {"position": 0, "pairs": [["Open", "Öffnen"]], "created_at": now}
    connection.execute(insert(samples), [same | {"session_id": n} for n in ids])
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql("ANALYZE")  # As its autovacuum would.
    return issue_key(connection, account.id, KeyKind.TOKEN, now, "Benchmark")[1]


def measure(tiny_url: str, large_url: str) -> dict[str, tuple[float, float]]:
    """Median seconds by path. The two databases take turns, so that both meet the same noise."""
    with ExitStack() as stack:
        clients = []
        for url, size in (tiny_url, TINY), (large_url, LARGE):
            database = stack.enter_context(closing(Database(url)))
            with database.transaction() as connection:
                token = fill(connection, *size)
            app = create_app(Services(database, Vault("no secret is stored in this benchmark"), lambda: None))
            clients.append(stack.enter_context(TestClient(app, headers={"Authorization": f"Bearer {token}"})))
        times = {path: [[seconds(client, path) for client in clients] for _ in range(ROUNDS)] for path in PATHS}
    return {path: (median(t for t, _ in rounds), median(t for _, t in rounds)) for path, rounds in times.items()}


def seconds(client: TestClient, path: str) -> float:
    start = time.perf_counter()
    client.get(path).raise_for_status()
    return time.perf_counter() - start


def main() -> int:
    with TemporaryDirectory() as folder:
        sqlite = measure(*(f"sqlite:///{Path(folder, name)}" for name in ("tiny.db", "large.db")))
    with running_postgres() as server, server.database() as tiny, server.database() as large:
        postgres = measure(tiny, large)

    print("Milliseconds with {:,} projects and {:,} sessions, then with {:,} and {:,}.".format(*TINY, *LARGE))
    print(f"{'':40}{'SQLite':>24}{'PostgreSQL':>24}")
    for path in PATHS:
        cells = (f"{a * 1000:10.1f}{b * 1000:7.1f}{b / a:6.2f}x" for a, b in (sqlite[path], postgres[path]))
        print(f"{path:40}", *cells, sep="")
    worst = max(large / tiny for times in (sqlite, postgres) for tiny, large in times.values())
    print(f"The largest ratio is {worst:.2f}. The limit is {LIMIT}.")
    return int(worst > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
