import os

import pytest

from tests.publishing.conftest import hosted, store  # noqa: F401

SHORT_WAITS = """
from dragoman.providers import retry, transport
retry.FIRST_BACKOFF = 0.001
transport.SILENCE_SECONDS = 0.5
"""


@pytest.fixture
def short_waits(monkeypatch, tmp_path):
    """The processes that the test starts back off for a moment only, and soon give up on a request that hangs."""
    (tmp_path / "site").mkdir()
    (tmp_path / "site/sitecustomize.py").write_text(SHORT_WAITS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)
