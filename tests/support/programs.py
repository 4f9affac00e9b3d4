"""Finding the real programs that tests run against."""

import os
import shutil
import socket
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
TOOLS = ROOT / ".tools/bin"


def missing(reason):
    """Skip the test on a contributor's machine, and fail it in CI, which installs everything."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def require(program):
    """The path of a program, from `.tools` or the PATH."""
    found = shutil.which(program, path=f"{TOOLS}{os.pathsep}{os.environ['PATH']}")
    return found or missing(f"{program} is not installed; scripts/install-services installs it")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def eventually(probe, seconds=60):
    """Poll until `probe` returns something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (found := probe()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s: {probe}"
        time.sleep(0.05)
    return found
