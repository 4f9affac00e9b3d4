"""Running programs in a site's folder."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

_TOOLS = Path(__file__).resolve().parents[2] / ".tools/bin"
_QUIET = {
    "ASTRO_TELEMETRY_DISABLED": "1",
    "DO_NOT_TRACK": "1",
    "NO_UPDATE_NOTIFIER": "1",
    "NO_COLOR": "1",
    "npm_config_audit": "false",
    "npm_config_fund": "false",
    "npm_config_update_notifier": "false",
}


class Fault(Exception):
    """What a check saw instead of what it expected."""


@dataclass(frozen=True)
class Folder:
    path: Path

    def run(self, command: str, within: str = "") -> str:
        """Run a shell command with the site's own Python environment first on the PATH."""
        programs = [self.path / ".venv/bin", Path(sys.executable).parent, _TOOLS, os.environ["PATH"]]
        own = {"PATH": os.pathsep.join(map(str, programs)), "DRAGOMAN_HOME": f"{self.path}.state"}
        done = subprocess.run(
            ["sh", "-ec", command],
            cwd=self.path / within,
            env=os.environ | _QUIET | own,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise Fault(f"`{command}` ended with {done.returncode}:\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
        return done.stdout

    def read(self, name: str) -> str:
        return (self.path / name).read_text(encoding="utf-8")

    def write(self, name: str, text: str) -> None:
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(text, encoding="utf-8")

    def append(self, name: str, text: str) -> None:
        self.write(name, (self.read(name) if (self.path / name).exists() else "") + text)

    def replace(self, name: str, old: str, new: str) -> None:
        if old not in self.read(name):
            raise Fault(f"{name} does not hold {old!r}")
        self.write(name, self.read(name).replace(old, new, 1))
