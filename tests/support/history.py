"""A project whose sessions end as a test says, with no worker."""

from datetime import UTC, datetime, timedelta

from dragoman.errors import FailureKind
from dragoman.store.sessions import Problem, get_session, lineage


class History:
    def __init__(self, database, url="https://forge.example/docs.git", **settings):
        from dragoman.store.accounts import ensure_account
        from dragoman.store.projects import ProjectSettings, add_project

        self.database = database
        with database.transaction() as connection:
            self.account = ensure_account(connection, "operator", datetime.now(UTC), operator=True)
            chosen = ProjectSettings("docs", url, **settings)
            self.project = add_project(connection, self.account.id, chosen, datetime.now(UTC))

    def do(self, function, *arguments, **options):
        with self.database.transaction() as connection:
            return function(connection, *arguments, **options)

    def queue(self, at=None):
        """By default an hour ago, and so before any rollout of the test."""
        from dragoman.sessions import lifecycle

        return self.do(lifecycle.enqueue, self.project, at or datetime.now(UTC) - timedelta(hours=1))

    def fail(self, session, engine, at=None, kinds=(FailureKind.MARKDOWN_UNIT,), ending=None):
        """Run a queued session to a failure, with a translated item and a failed one of each kind."""
        from dragoman.sessions import lifecycle
        from dragoman.sessions.policy import Ending
        from dragoman.store.outcomes import StoredOutcome, add_outcomes

        at = at or datetime.now(UTC)
        claimed = self.do(lifecycle.claim, session, at, engine)
        started = self.do(lifecycle.start, session.id, claimed.token, at)
        items = [("translated", None), *(("failed", Problem(kind, "It broke.", "Mend it.")) for kind in kinds)]
        outcomes = [
            StoredOutcome(session.id, position, f"{position}.md", f"de/{position}.md", "de", result, failure, [], 0, 0)
            for position, (result, failure) in enumerate(items)
        ]
        self.do(add_outcomes, outcomes)
        problem = Problem(None, "Items failed.", "See each.")
        return self.do(lifecycle.finish, started, ending or Ending.ITEMS_FAILED, problem, at)

    def read(self, session):
        return self.do(get_session, session.id)

    def lineage(self, session):
        return self.do(lineage, session)
