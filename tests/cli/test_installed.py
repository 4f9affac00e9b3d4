"""Dragoman as users install it: outside the checkout, with its migrations and assets inside the package."""

import os
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.support.programs import ROOT, eventually, free_port, missing
from tests.support.provider import accented


def uv(*arguments):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *map(str, arguments)], cwd=ROOT, check=True)


def from_wheel(folder):
    uv("build", "--out-dir", folder)
    return next(folder.glob("*.whl")).as_uri()


def from_git(folder):
    if not (ROOT / ".git").exists():
        missing("the checkout is no git repository")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("origin", [from_wheel, from_git])
def test_an_installed_package_translates_and_with_its_extra_serves(origin, repository, provider, tmp_path, monkeypatch):
    url, environment = origin(tmp_path / "dist"), tmp_path / "environment"
    install = ["pip", "install", "--python", environment, "--no-compile", "--constraint", "requirements/server.txt"]
    uv("venv", "--python", sys.executable, environment)
    uv(*install, f"dragoman @ {url}")
    dragoman = environment / "bin/dragoman"
    monkeypatch.setattr("tests.support.repository.DRAGOMAN", str(dragoman))
    repository.write("README.md", "# Hello\n")

    repository.run("init", "--locale", "de", "--model", "openai/simulated")
    repository.run("translate")

    (translation,) = (path for path in repository.root.rglob("README*.md") if path != repository.root / "README.md")
    assert translation.read_text() == accented("# Hello\n")
    assert "dragoman[server]" in repository.run("serve", status=2).stderr

    uv(*install, f"dragoman[server] @ {url}")
    (package,) = environment.glob("lib/*/site-packages/dragoman")
    assert shipped(package) == shipped(ROOT / "src/dragoman") or origin is from_git
    port = free_port()
    with repository.start("serve", "--port", str(port)) as server, httpx.Client(trust_env=False) as client:
        try:
            eventually(lambda: "sign-in" in server.stdout.readline() or server.poll() is not None)
            page = client.get(f"http://127.0.0.1:{port}/sign-in").text
            stylesheet = page.partition('rel="stylesheet" href="')[2].partition('"')[0]
            assert "text/css" in client.get(f"http://127.0.0.1:{port}{stylesheet}").headers["content-type"]
        finally:
            server.terminate()


def shipped(package):
    files = (Path(folder, name) for folder, _, names in os.walk(package) for name in names)
    return {file.relative_to(package) for file in files if file.suffix != ".pyc"}
