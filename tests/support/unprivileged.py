"""Running the servers that refuse root, from a clone that other users may be unable to read."""

import os
import pwd
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.support.programs import TOOLS, require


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

    def program(self, name, *resources):
        """A path at which the user can run `name`. `resources` are patterns for what else it reads in `.tools`."""
        found = Path(require(name)).resolve()
        prefix = TOOLS.parent.resolve()
        if not (self.is_root and found.is_relative_to(prefix)):
            return str(found)
        linked = subprocess.run(["ldd", found], capture_output=True, text=True).stdout
        libraries = [Path(os.path.normpath(path)) for path in re.findall(r"=> (/.*) \(0x", linked)]
        for path in [found, *libraries, *(path for pattern in resources for path in prefix.glob(pattern))]:
            if path.is_relative_to(prefix) and path.is_file():
                _share(path, self.folder / "tools" / path.relative_to(prefix))
        return str(self.folder / "tools" / found.relative_to(prefix))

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


def _share(source, copy):
    if copy.exists():
        return
    for folder in reversed(copy.parents):
        if not folder.exists():
            folder.mkdir()
            folder.chmod(0o755)
    shutil.copyfile(source, copy)
    copy.chmod(0o755)
