"""A real Gitea, started once for each test process."""

import itertools
import os
import subprocess

import httpx
import pytest

from tests.support.programs import eventually, free_port
from tests.support.unprivileged import Unprivileged

OWNER = "maintainer"
PASSWORD = "a-password-for-tests"

SETTINGS = """
RUN_USER = {user}
RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[cron]
ENABLED = false
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[webhook]
ALLOWED_HOST_LIST = loopback
[log]
LEVEL = warn
"""


class Gitea:
    """`url` is its address, and `token` an administrator's, who owns every repository."""

    def __init__(self, owner):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self._owner = owner
        self._numbers = itertools.count(1)
        self._log = owner.folder / "log.txt"
        settings = owner.folder / "app.ini"
        settings.write_text(SETTINGS.format(user=owner.user.pw_name, port=port))
        os.chown(settings, owner.user.pw_uid, -1)
        self._command = [owner.program("gitea"), "-w", str(owner.folder), "-c", str(settings)]

    def start(self):
        self._owner.run(*self._command, "migrate")
        account = ["--username", OWNER, "--password", PASSWORD, "--email", f"{OWNER}@example.com"]
        self._owner.run(*self._command, "admin", "user", "create", "--admin", "--must-change-password=false", *account)
        with self._log.open("w") as log:
            self._process = subprocess.Popen([*self._command, "web"], stdout=log, stderr=log, **self._owner.options)
        self._client = httpx.Client(base_url=f"{self.url}/api/v1", trust_env=False, timeout=60)

    def wait_until_ready(self):
        eventually(self._is_healthy)
        self.token = self.create_token("all")

    def stop(self):
        self._client.close()
        self._process.kill()
        self._process.wait()

    def request(self, method, path, **json):
        return self._client.request(method, path, json=json or None, headers={"Authorization": f"token {self.token}"})

    def api(self, method, path, **json):
        """Call `/api/v1` and expect success. Keyword arguments make the JSON body."""
        reply = self.request(method, path, **json)
        assert reply.is_success, f"{reply.status_code} {reply.text}"
        return reply.json() if reply.content else None

    def create_token(self, *scopes):
        """By default, with the least that publishing needs."""
        body = {"name": f"token-{next(self._numbers)}", "scopes": scopes or ["write:repository"]}
        reply = self._client.post(f"/users/{OWNER}/tokens", json=body, auth=(OWNER, PASSWORD))
        return reply.raise_for_status().json()["sha1"]

    def create_repository(self, *, checks_pushes=False):
        """A new, empty and private repository, whose default branch is `main`.

        The hooks that may refuse a ref start Gitea twice more for each push, so they stay only on request.
        """
        name = f"site-{next(self._numbers)}"
        self.api("POST", "/user/repos", name=name, private=True, default_branch="main")
        for hook in () if checks_pushes else ("pre-receive", "update"):
            (self._owner.folder / f"data/gitea-repositories/{OWNER}/{name}.git/hooks/{hook}").unlink()
        return GiteaRepository(self, name)

    def _is_healthy(self):
        assert self._process.poll() is None, self._log.read_text()
        try:
            return self._client.get(f"{self.url}/api/healthz").is_success
        except httpx.TransportError:
            return False


class GiteaRepository:
    """`url` is for Dragoman. `url_with_token` is for the test's own git commands."""

    def __init__(self, gitea, name):
        self.gitea = gitea
        self.path = f"/repos/{OWNER}/{name}"
        self.url = f"{gitea.url}/{OWNER}/{name}.git"
        self.url_with_token = self.url.replace("://", f"://{OWNER}:{gitea.token}@")

    def api(self, method, path="", **json):
        return self.gitea.api(method, self.path + path, **json)

    def push(self, repository, refspec="main"):
        """Push from a `Repository`, and wait until Gitea no longer takes this one for empty."""
        repository.git("push", "-q", self.url_with_token, refspec)
        eventually(lambda: not self.api("GET")["empty"])

    def pulls(self, state="open"):
        """Oldest first. `state` may also be `closed` or `all`."""
        return sorted(self.api("GET", f"/pulls?state={state}&limit=50"), key=lambda pull: pull["number"])

    def merge(self, number, style="merge", delete_branch=False):
        """`style` may also be `squash` or `rebase`. Gitea refuses while it is still checking the pull request."""
        path, how = f"{self.path}/pulls/{number}/merge", {"Do": style, "delete_branch_after_merge": delete_branch}
        eventually(lambda: self.gitea.request("POST", path, **how).is_success)

    def close(self, number):
        self.api("PATCH", f"/pulls/{number}", state="closed")

    def read(self, path, ref="dragoman/translations"):
        """A file's text, or `None`."""
        reply = self.gitea.request("GET", f"{self.path}/raw/{path}?ref={ref}")
        return None if reply.status_code == 404 else reply.raise_for_status().text

    def add_webhook(self, url, secret):
        config = {"url": url, "content_type": "json", "secret": secret}
        self.api("POST", "/hooks", type="gitea", active=True, events=["push"], config=config)


@pytest.fixture(scope="session")
def gitea():
    with Unprivileged() as owner:
        server = Gitea(owner)
        server.start()
        try:
            server.wait_until_ready()
            yield server
        finally:
            server.stop()
