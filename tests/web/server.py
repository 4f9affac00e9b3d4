"""`dragoman serve` in a process of its own."""

import os
import re
import signal
import subprocess
from contextlib import closing, suppress

import httpx

from dragoman.sessions import lifecycle
from dragoman.store.database import Database
from dragoman.store.sessions import get_session
from dragoman.store.tables.checkpoints import checkpoints
from tests.support.programs import eventually, free_port
from tests.support.repository import DRAGOMAN
from tests.web.records import now

LINK = re.compile(r"\S+/sign-in\?key=(\w+)")


class Server:
    def __init__(self, log, port, *arguments, **environment):
        self.url = f"http://127.0.0.1:{port}"
        self.port = port
        self._log = log
        # A session must not fall back on the server's own key, so the server has none that would work.
        environment = os.environ | {"OPENAI_API_KEY": "sk-of-the-server"} | environment
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [DRAGOMAN, "serve", "--port", str(port), *arguments],
                stdout=output,
                stderr=output,
                env=environment,
                start_new_session=True,
            )

    @property
    def output(self):
        return self._log.read_text()

    @property
    def link(self):
        return LINK.search(self.output)[0]

    def ready(self):
        eventually(lambda: "Dragoman is running" in self.output or self.process.poll() is not None)
        assert self.process.poll() is None, self.output
        return self

    def client(self, **options):
        return httpx.Client(base_url=self.url, trust_env=False, timeout=60, **options)

    def sign_in(self, link=None):
        """A client with the API token of the link's account, got as a person would get it."""
        with self.client() as browser:
            browser.post("/sign-in", data={"key": LINK.match(link or self.link)[1]})
            form_token = re.search(r'name="form_token" value="(\w+)"', browser.get("/account").text)[1]
            made = browser.post("/account", data={"name": "Tests", "form_token": form_token})
        token = re.search(r'id="token" value="(\w+)"', made.text)[1]
        return self.client(headers={"Authorization": f"Bearer {token}"})

    def skip_delay(self, session_id):
        """Bring a continuation's start forward, as the passing of its delay would."""
        with closing(Database()) as database, database.transaction() as connection:
            lifecycle.annotate(connection, get_session(connection, session_id), not_before=now())

    def has_checkpoints(self):
        with closing(Database()) as database, database.transaction(read_only=True) as connection:
            return connection.execute(checkpoints.select()).first()

    def kill(self):
        """With its workers, as when the machine loses power."""
        self.process.send_signal(signal.SIGSTOP)
        children = subprocess.run(["pgrep", "-P", str(self.process.pid)], capture_output=True, text=True).stdout
        for process_id in map(int, children.split()):
            with suppress(ProcessLookupError):
                os.kill(process_id, signal.SIGKILL)
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        return self.process.wait()


class Servers:
    def __init__(self, folder):
        self._folder = folder
        self._started = []

    def start(self, *arguments, port=None, **environment):
        log = self._folder / f"server-{len(self._started)}.log"
        self._started.append(Server(log, port or free_port(), *arguments, **environment))
        return self._started[-1]

    def close(self):
        for server in self._started:
            if server.process.poll() is None:
                server.kill()
            print(server.output)
            assert "Traceback" not in server.output
