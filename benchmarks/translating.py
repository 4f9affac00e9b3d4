"""`translate` against a simulated provider's limit."""

import sys
import time
from subprocess import run

from benchmarks.bench import Project, cost_ratio, hosted, request_limit, show, writing_limit
from benchmarks.documents import CATALOGS, Author
from tests.support.provider import Provider


def documentation():
    for count in (32, 135):
        with hosted() as provider:
            took = Project(Author(count).pages(count)).time(provider, "translate")
        ratios = (
            f"{took.seconds / writing_limit(provider):.2f}x the limit, {cost_ratio(provider):.2f}x the prose's cost"
        )
        show(f"{count} pages", took, ratios)


def long_page():
    with hosted() as provider:
        took = Project({"page.md": Author().page(30_000)}).time(provider, "translate")
    single = provider.first_token_seconds + provider.output_tokens / provider.tokens_per_second
    show("One page of 30 kB", took, f"{single / took.seconds:.1f}x sooner than one request")


def catalogs():
    author = Author()
    with hosted() as provider:
        files = {f"app.{suffix}": write(author.messages(400)) for suffix, write in CATALOGS.items()}
        took = Project(files).time(provider, "translate")
    show("Three catalogs of 400 messages", took, f"{took.seconds / request_limit(provider):.2f}x the limit")


def small_change():
    author = Author()
    pages = {f"{number}.md": author.page(30_000) for number in range(5)}
    project = Project(pages)
    with Provider() as provider:
        project.time(provider, "translate")
    for name, page in pages.items():
        project.write(
            f"docs/{name}", page.replace("\n\n", f"\n\n## {author.phrase(3, 3)}\n\n{author.sentence()}\n\n", 1)
        )
    with hosted() as provider:
        took = project.time(provider, "translate")
    show(
        "A heading and a paragraph in five pages", took, f"cost {provider.input_tokens + 5 * provider.output_tokens:,}"
    )


def other_providers():
    kinds = {
        "A slower provider, 100 tokens a second": {"first_token_seconds": 1.5, "tokens_per_second": 100},
        "A provider with 8 slots": {"slots": 8},
        "A provider with 128 slots": {"slots": 128},
        "One reply in 20 waits 5 s longer": {"extra_seconds": lambda exchange: 5 * (exchange.number % 20 == 19)},
    }
    for name, differences in kinds.items():
        with hosted(**differences) as provider:
            took = Project(Author(32).pages(32)).time(provider, "translate")
        slowest = max(exchange.answered - exchange.arrived for exchange in provider.served)
        ratio = took.seconds / writing_limit(provider)
        show(name, took, f"{ratio:.2f}x the limit; the slowest reply took {slowest:.1f} s")


def start_up():
    project = Project(Author().pages(320))
    with Provider() as provider:
        project.time(provider, "translate")
        idle, help_ = (
            min((project.time(provider, argument) for _ in range(5)), key=lambda took: took.seconds)
            for argument in ("translate", "--help")
        )
    show("Nothing to do in 320 pages", idle, f"{idle.seconds / project.time_hashing():.1f}x hashing the files")
    began = time.perf_counter()
    for _ in range(5):
        run([sys.executable, "-c", "import click"], check=True)
    show("--help", help_, f"{help_.seconds * 5 / (time.perf_counter() - began):.1f}x starting Python with click")


def embedded_model():
    nouns = ("server", "garden", "report", "window", "letter", "market", "engine", "school", "bridge", "island")
    sentences = [f"The old {first} is close to the new {second}." for first in nouns for second in nouns]
    with Provider() as unused:
        took = {}
        for count in (1, 1, len(sentences)):
            project = Project({"page.md": "\n\n".join(sentences[:count])})
            took[count] = project.time(unused, "translate", "--model", "local/t5-small")
    rate = (len(sentences) - 1) / (took[len(sentences)].seconds - took[1].seconds)
    show("100 sentences with local/t5-small", took[len(sentences)], f"{rate:.0f} sentences a second after start-up")
