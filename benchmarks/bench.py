"""Running the real command on a throw-away project, and what it is compared with."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp

from tests.support.provider import Provider
from tests.support.repository import DRAGOMAN, Repository

# A child's peak memory starts at its parent's, so a small process stands between us and the command.
_METER = """import os, sys
_, status, used = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print("\\n", os.waitstatus_to_exitcode(status), used.ru_utime + used.ru_stime, used.ru_maxrss)"""
_HASH_FILES = """import hashlib, os
for folder, folders, names in os.walk("."):
    folders[:] = set(folders) - {".git", ".dragoman"}
    for name in names:
        hashlib.sha256(open(f"{folder}/{name}", "rb").read())"""


@dataclass(frozen=True)
class Took:
    seconds: float
    cpu_seconds: float
    megabytes: float


class Project(Repository):
    def __init__(self, files, *locales):
        super().__init__(Path(mkdtemp()) / "project")
        self.environment = {"DRAGOMAN_HOME": str(self.root.with_name("home"))}
        self.configure(*locales)
        for name, content in files.items():
            self.write(f"docs/{name}", content)

    def time(self, provider, *arguments, status=0):
        return self._meter([DRAGOMAN, *arguments], self.environment | provider.environment, status)

    def time_hashing(self):
        """The least that a look at every source and translation can take."""
        return min(self._meter([sys.executable, "-c", _HASH_FILES], {}, 0).seconds for _ in range(3))

    def _meter(self, command, environment, status):
        began = time.perf_counter()
        metered = [sys.executable, "-ISc", _METER, *command]
        done = subprocess.run(metered, cwd=self.root, env=os.environ | environment, capture_output=True, text=True)
        seconds = time.perf_counter() - began
        exit_status, cpu_seconds, kilobytes = done.stdout.split()[-3:]
        assert int(exit_status) == status, done.stdout + done.stderr
        return Took(seconds, float(cpu_seconds), int(kilobytes) / 1024)


def hosted(**differences):
    """A provider with the pace of a quick hosted model."""
    return Provider(**{"first_token_seconds": 0.5, "tokens_per_second": 400, "slots": 32} | differences)


def writing_limit(provider):
    """The time to write these replies with every slot full, and one wait for a first token."""
    return provider.first_token_seconds + provider.output_tokens / provider.tokens_per_second / provider.slots


def request_limit(provider):
    """The same, with the waits of all the requests that were made, shared between the slots."""
    waits = sum(provider.first_token_seconds + provider.extra_seconds(exchange) for exchange in provider.served)
    return (waits + provider.output_tokens / provider.tokens_per_second) / provider.slots


def cost_ratio(provider):
    """What was paid, over the price of sending and receiving the prose once. An output token costs five."""
    return (provider.input_tokens + 5 * provider.output_tokens) / (6 * provider.output_tokens)


def show(name, took, comparison):
    figures = f"{took.seconds:7.2f} s {took.cpu_seconds:7.2f} s CPU {took.megabytes:5.0f} MB"
    print(f"{name:<44}{figures}   {comparison}", flush=True)
