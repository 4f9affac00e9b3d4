"""Putting accounts, projects and sessions into a database, as the server and its workers would."""

import itertools
from datetime import UTC, datetime

from dragoman.sessions import lifecycle
from dragoman.sessions.policy import Ending
from dragoman.store import access, accounts, credentials, outcomes, projects
from dragoman.store.sessions import Problem, get_session

# Nothing listens here, and no test that uses these records runs a dispatcher.
FORGE = "https://forge.invalid"


def now():
    return datetime.now(UTC)


class Records:
    def __init__(self, database, vault):
        self.database = database
        self.vault = vault
        self._numbers = itertools.count(1)

    def do(self, function, *arguments, **options):
        with self.database.transaction() as connection:
            return function(connection, *arguments, **options)

    def account(self, name, operator=False):
        return self.do(accounts.add_account, name, now(), operator=operator)

    def key(self, account, kind, at=None):
        """The stored key and its secret."""
        return self.do(access.issue_key, account.id, kind, at or now(), "A key")

    def credential(self, account, name="A credential", secret="sk-stored", kind="provider", **fields):
        if kind == "provider":
            fields = {"provider": "openai", "base_url": "https://provider.invalid/v1"} | fields
        kind = credentials.CredentialKind(kind)
        return self.do(
            credentials.add_credential, self.vault, account.id, now(), name=name, kind=kind, secret=secret, **fields
        )

    def project(self, account, name="Site", url=None, **columns):
        settings = projects.ProjectSettings(name, url or f"{FORGE}/team/site-{next(self._numbers)}.git", "gitea")
        project = self.do(projects.add_project, account.id, settings, now())
        if columns:
            self.do(projects.update_project, project.id, **columns)
        return self.reread(project)

    def reread(self, project):
        return self.do(projects.get_project, project.id)

    def session(self, project, ending=Ending.COMPLETED, problem=None, items=(), at=None, **columns):
        """Runs the project's queued session, or a new one. With no `ending` it stays running."""
        at = at or now()
        queued = self.do(lifecycle.project_session, project.id, "queued")
        session = queued or self.do(lifecycle.enqueue, project, at, commit=f"{next(self._numbers):040x}")
        self.do(lifecycle.annotate, session, not_before=at)
        session = self.do(lifecycle.claim, session, at)
        self.do(lifecycle.start, session.id, session.token, at)
        for position, item in enumerate(items):
            self.item(session, position, **item)
        failed = sum("failure" in item for item in items)
        counts = {"items_planned": len(items), "items_finished": len(items), "items_failed": failed}
        self.do(lifecycle.annotate, session, **counts | columns)
        if ending:
            self.do(lifecycle.finish, session, ending, problem, now())
        return self.do(get_session, session.id)

    def item(self, session, position, name="page.md", locale="de", failure=None, pairs=(), notes=(), units=None):
        result = "failed" if failure else "translated"
        outcome = outcomes.StoredOutcome(
            session.id,
            position,
            f"docs/{name}",
            f"docs/{locale}/{name}",
            locale,
            result,
            failure,
            notes,
            units or len(pairs),
            0,
        )
        self.do(outcomes.add_outcomes, [outcome])
        self.do(outcomes.add_samples, session.id, {position: pairs}, now())


def problem(cause="It went wrong.", next_step="Mend it.", kind=None, path=None, line=None):
    return Problem(kind, cause, next_step, path, line)
