"""A repository whose commands run in the test's own process, which is far quicker than starting one."""

import contextlib
import json

import pytest
from click.testing import CliRunner

from dragoman.cli.main import dragoman
from dragoman.errors import DragomanError
from tests.support.repository import Repository


class Site(Repository):
    """Its sources stand in `docs/`, and their German translations in `out/de/`."""

    def __init__(self, root, provider):
        super().__init__(root)
        self.provider = provider
        self.printed = ""
        self.configure()

    def call(self, *arguments, status=0):
        with contextlib.chdir(self.root):
            result = CliRunner().invoke(dragoman, arguments)
        self.printed, exit_status = result.output, result.exit_code
        if isinstance(result.exception, DragomanError):
            self.printed, exit_status = str(result.exception), result.exception.exit_status
        elif not isinstance(result.exception, SystemExit | None):
            raise result.exception
        assert status in (None, exit_status), self.printed
        return result.stdout

    def report(self, *arguments, status=0):
        return json.loads(self.call(*arguments, "--json", status=status))

    def translate(self, *arguments, status=0):
        """Returns the units that this run sent."""
        self.provider.requests.clear()
        self.call("translate", *arguments, status=status)
        return self.provider.units

    def state(self, target):
        return next(item["state"] for item in self.report("status")["items"] if item["target"] == target)

    def snapshot(self):
        files = (path for path in self.root.rglob("*") if path.is_file() and ".git" not in path.parts)
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in files}

    def assert_settled(self):
        """Everything is current, and another run does nothing."""
        before = self.snapshot()
        self.call("check")
        assert self.translate() == []
        assert self.snapshot() == before


@pytest.fixture
def site(tmp_path, provider):
    return Site(tmp_path / "site", provider)
