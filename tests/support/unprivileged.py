"""Running the servers that refuse root."""

import os
import pwd
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.support.programs import require


class Unprivileged:
    """A temporary folder, and the user who owns it: `nobody` under root, or else whoever runs the tests."""

    def __init__(self):
        self.is_root = os.geteuid() == 0
        self.user = pwd.getpwnam("nobody") if self.is_root else pwd.getpwuid(os.geteuid())
        # Not under pytest's folder or TMPDIR, which may be private to root.
        self.folder = Path(tempfile.mkdtemp(prefix="dragoman-test-", dir="/tmp"))
        os.chown(self.folder, self.user.pw_uid, -1)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        shutil.rmtree(self.folder, ignore_errors=True)

    def program(self, name):
        """By its real path, since the user may be unable to enter the clone that links to it."""
        return str(Path(require(name)).resolve())

    @property
    def options(self):
        """Arguments for `subprocess.run` and `Popen`."""
        environment = {"HOME": str(self.folder), "USER": self.user.pw_name, "PATH": os.defpath + ":/usr/local/bin"}
        identity = {"user": self.user.pw_uid, "group": self.user.pw_gid, "extra_groups": []} if self.is_root else {}
        return {"cwd": self.folder, "env": environment, "stdin": subprocess.DEVNULL} | identity

    def run(self, *command):
        done = subprocess.run(command, capture_output=True, text=True, **self.options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout
