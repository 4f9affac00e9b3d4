"""What a user sees of providers and the database, through the real command."""

import json
import os
import resource
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt
from sqlalchemy import func, select

from dragoman.store.database import Database
from dragoman.store.tables.checkpoints import checkpoints
from tests.providers.llama import llama_server
from tests.support.database import running_postgres
from tests.support.programs import eventually, require
from tests.support.provider import Hang, accented

PAGES = 40


def paragraph(number):
    return f"Page {number} says this. " * 40


@pytest.fixture
def pages(repository, quick_retries):
    repository.configure("de")
    for number in range(PAGES):
        repository.write(f"docs/{number}.md", f"{paragraph(number).strip()}\n")
    return repository


def finished(repository):
    """The pages that are translated, each of which must be whole."""
    numbers = {int(path.stem) for path in repository.root.glob("out/de/*.md")}
    for number in numbers:
        assert repository.read(f"out/de/{number}.md") == f"{accented(paragraph(number).strip())}\n"
    return numbers


def start_slowly(repository, provider, **env):
    """A run that has finished a few pages."""
    provider.first_token_seconds = 0.3
    process = repository.start("translate", "--concurrency", "1", env=env)
    eventually(lambda: len(list(repository.root.glob(".dragoman/out/de/*.lock"))) >= 2)
    return process


def assert_stops_clearly_and_resumes(repository, provider, process, cause):
    output = "".join(process.communicate())
    assert process.returncode == 1 and cause in output and "Traceback" not in output, output
    kept = finished(repository)
    assert 2 <= len(kept) < PAGES
    provider.requests.clear()
    provider.first_token_seconds = 0
    repository.run("translate")
    assert len(finished(repository)) == PAGES
    assert not {paragraph(number).strip() for number in kept} & set(provider.units)


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_a_database_that_cannot_grow_ends_the_run_clearly(pages, provider):
    # A page that is finished at once never has its checkpoint written.
    pages.configure("de", validation=["sleep", "0.1"])
    process = start_slowly(pages, provider)
    # Writes past this size fail, as they do on a full disk. The pages are smaller, and the database is larger.
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (8192, 8192))
    assert_stops_clearly_and_resumes(pages, provider, process, "Check that its disk has room")


def test_a_postgres_that_goes_away_ends_the_run_clearly(pages, provider):
    with running_postgres() as server:
        process = start_slowly(pages, provider, DRAGOMAN_DATABASE_URL=server.url())
        server.stop()
        assert_stops_clearly_and_resumes(pages, provider, process, "The PostgreSQL database cannot be used")


def test_after_a_kill_no_saved_reply_is_paid_for_again(repository, provider, database_url):
    def saved():
        with database.transaction(read_only=True) as connection:
            return connection.scalar(select(func.count()).select_from(checkpoints))

    database, env = Database(database_url), {"DRAGOMAN_DATABASE_URL": database_url}
    paragraphs = [paragraph(number).strip() for number in range(PAGES)]
    repository.configure("de")
    repository.write("docs/long.md", "\n\n".join(paragraphs))
    provider.fault = lambda exchange: Hang() if exchange.number >= 2 else None
    process = repository.start("translate", env=env)
    eventually(lambda: len(provider.served) == 2 and saved() == len(provider.units))
    process.kill()
    process.communicate()
    database.close()
    provider.fault = lambda exchange: None
    repository.run("translate", env=env)
    assert sorted(provider.units) == sorted(paragraphs)
    assert repository.read("out/de/long.md") == accented("\n\n".join(paragraphs))


def test_a_really_bad_model_breaks_no_file(repository, tmp_path):
    def structure(page):
        tokens = [inner for token in MarkdownIt().parse(page) for inner in (token, *(token.children or ()))]
        return sorted((token.type, token.attrGet("href") or "") for token in tokens if token.type != "text")

    sources = {
        "plain.md": "Good morning.\n",
        "marked.md": "Run `make` and read **the [guide](https://example.com/guide)**.\n",
        "app.pot": 'msgid ""\nmsgstr ""\n\n#, c-format\nmsgid "%s has %d files"\nmsgstr ""\n',
    }
    repository.configure("de")
    for name, text in sources.items():
        repository.write(f"docs/{name}", text)
    # No reply within this limit can hold all the tags of marked.md.
    with llama_server(tmp_path, "--n-predict", "26", "--ctx-size", "4096", "--parallel", "1", "--seed", "1") as url:
        report = json.loads(repository.run("translate", "--json", status=1, env={"OPENAI_BASE_URL": url}).stdout)
    assert len(report["items"]) == len(sources)
    for item in report["items"]:
        source, target, failure = item["source"], item["target"], item["failure"]
        if failure:
            assert not repository.exists(target)
            assert failure["kind"] != "unknown" and failure["path"] == source
            assert failure["line"] and failure["cause"] and failure["next_step"]
        elif target.endswith(".po"):
            subprocess.run([require("msgfmt"), "-c", "-o", os.devnull, repository.root / target], check=True)
        else:
            assert structure(repository.read(target)) == structure(repository.read(source))
