"""A throw-away git repository in which the `dragoman` command runs as it does for a user."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

DRAGOMAN = str(Path(sys.executable).with_name("dragoman"))


class Repository:
    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)
        self.git("init", "-q", "-b", "main")

    def configure(self, *locales, guidance="", **settings):
        """Write an L10N.md that translates `docs/` into `out/LOCALE/` with the simulated provider."""
        settings = {
            "source_language": "en",
            "model": "openai/simulated",
            "targets": list(locales or ["de"]),
            "sources": {"docs/**/*": "out/{locale}/{relpath}"},
        } | settings
        lines = "".join(f"{key}: {json.dumps(value)}\n" for key, value in settings.items())
        self.write("L10N.md", f"---\n{lines}---\n{guidance}")

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def exists(self, name):
        return (self.root / name).exists()

    def edit(self, name, old, new):
        text = self.read(name)
        assert old in text, text
        self.write(name, text.replace(old, new, 1))

    def git(self, *arguments, check=True):
        who = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        done = subprocess.run(["git", *who, *arguments], cwd=self.root, capture_output=True, text=True)
        assert not (check and done.returncode), done.stdout + done.stderr
        return done.stdout

    def commit(self, message="Change files"):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD").strip()

    def start(self, *arguments, env=None):
        return subprocess.Popen(
            [DRAGOMAN, *arguments],
            cwd=self.root,
            env=os.environ | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run(self, *arguments, status=0, env=None):
        """Run `dragoman` in a process of its own, and expect an exit status and no traceback."""
        process = self.start(*arguments, env=env)
        stdout, stderr = process.communicate()
        assert process.returncode == status and "Traceback" not in stderr, stdout + stderr
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)


@pytest.fixture
def repository(tmp_path):
    return Repository(tmp_path / "repository")
