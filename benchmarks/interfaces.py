"""The same work through `publish`, a server, PostgreSQL and several workers, against plain `translate`."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from benchmarks.bench import Project, hosted, show
from benchmarks.documents import Author, as_json
from tests.support.database import running_postgres
from tests.support.programs import eventually, free_port
from tests.support.provider import KEY, Provider
from tests.web.server import Server

PAGES = 135


def _plain(**environment):
    project = Project(Author().pages(PAGES))
    project.environment |= environment
    with hosted() as provider:
        return project.time(provider, "translate")


def _with_origin():
    """A project with one page, whose first session warms the clone."""
    project = Project({"first.md": "Hello.\n"})
    project.commit()
    origin = str(project.root.with_name("origin.git"))
    project.git("clone", "-q", "--bare", ".", origin)
    project.git("remote", "add", "origin", origin)
    return project, origin


def _push_pages(project):
    for name, page in Author().pages(PAGES).items():
        project.write(f"docs/{name}", page)
    project.commit()
    project.git("push", "-q", "origin", "main")


def _published():
    project, _ = _with_origin()
    with hosted() as provider:
        project.time(provider, "publish")
        _push_pages(project)
        return project.time(provider, "publish")


def _served():
    project, origin = _with_origin()
    server = Server(project.root.with_name("log"), free_port(), **project.environment)
    with hosted() as provider, ExitStack() as exits:
        exits.callback(server.stop)
        api = exits.enter_context(server.ready().sign_in())

        def completed(count):
            eventually(lambda: len(api.get("/api/sessions?state=completed").json()["items"]) == count, 120)

        api.post("/api/credentials", json={"provider": "openai", "secret": KEY, "base_url": provider.url})
        api.post("/api/projects", json={"url": origin, "poll_seconds": None})
        completed(1)
        _push_pages(project)
        began = time.perf_counter()
        api.post("/api/projects/1/run")
        completed(2)
        return time.perf_counter() - began


def interfaces():
    plain = _plain()
    show(f"{PAGES} pages with translate", plain, "")
    with running_postgres() as server, server.database() as url:
        on_postgres = _plain(DRAGOMAN_DATABASE_URL=url)
    for name, took in (("  on PostgreSQL", on_postgres), ("  with publish", _published())):
        show(name, took, f"{took.seconds / plain.seconds:.2f}x translate")
    seconds = _served()
    print(f"{'  in a session of the server':<44}{seconds:7.2f} s{'':26}{seconds / plain.seconds:.2f}x translate")


def _eight_workers(name, **environment):
    projects = [Project({"app.json": as_json(Author(seed).messages(400))}) for seed in range(8)]
    shared = projects[0].environment | environment
    with Provider(first_token_seconds=0.3, requests_per_second=10) as provider, ThreadPoolExecutor(8) as pool:
        for project in projects:
            project.environment = shared
        took = max(pool.map(lambda project: project.time(provider, "translate"), projects), key=lambda t: t.seconds)
    requests = provider.requests
    used = len(provider.served) / (requests[-1].arrived - requests[0].arrived) / provider.requests_per_second
    refused = 1 - len(provider.served) / len(requests)
    show(f"Eight workers on one key, {name}", took, f"{used:.0%} of the allowed rate, {refused:.0%} refused")


def eight_workers():
    _eight_workers("SQLite")
    with running_postgres() as server, server.database() as url:
        _eight_workers("PostgreSQL", DRAGOMAN_DATABASE_URL=url)
