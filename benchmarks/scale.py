"""Large inputs, against a provider that answers at once, so that only Dragoman's own work shows."""

from benchmarks.bench import Project, show
from benchmarks.documents import CATALOGS, Author
from tests.support.provider import Provider

LOCALES = ("de", "fr", "es", "it", "ja", "ko", "pl", "pt", "ru", "tr")


def growth():
    shapes = {
        "320 pages": lambda times: Author().pages(32 * times),
        "One page of 3 MB": lambda times: {"page.md": Author().page(300_000 * times)},
    }
    for name, files in shapes.items():
        with Provider() as provider:
            small, large = (Project(files(times)).time(provider, "translate") for times in (1, 10))
        cpu, memory = large.cpu_seconds / small.cpu_seconds, large.megabytes / small.megabytes
        show(name, large, f"{cpu:.1f}x the CPU and {memory:.1f}x the memory of a tenth as much")


def large_catalogs():
    for suffix, write in CATALOGS.items():
        with Provider() as provider:
            small = Project({f"app.{suffix}": write(Author().messages(5_000))}).time(provider, "translate")
            messages = Author().messages(50_000)
            project = Project({f"app.{suffix}": write(messages)})
            large = project.time(provider, "translate")
            project.write(f"docs/app.{suffix}", write(messages | {"added": "One more"}))
            change = project.time(provider, "translate")
        show(f"50,000 messages, .{suffix}", large, f"{large.cpu_seconds / small.cpu_seconds:.1f}x the CPU of 5,000")
        show("  and then one more", change, f"{change.cpu_seconds / large.cpu_seconds:.2f}x the CPU of all")


def large_repository():
    project = Project(Author().pages(10_000, size=500), *LOCALES)
    with Provider() as provider:
        estimate = project.time(provider, "translate", "--dry-run")
        first = project.time(provider, "translate", "--model", "pseudo")
        show("10,000 pages in 10 locales, with pseudo", first, f"{100_000 / first.seconds:.0f} files a second")
        show("  --dry-run before that", estimate, f"{estimate.cpu_seconds / first.cpu_seconds:.2f}x the run's CPU")
        project.configure(*LOCALES, model="pseudo")
        project.commit()
        hashing = project.time_hashing()
        for command in (["status"], ["check", "--allow-drafts"], ["translate", "--dry-run"], ["translate"]):
            if command == ["translate"]:
                project.write("docs/0/0.md", project.read("docs/0/0.md") + "\nOne more line.\n")
            took = project.time(provider, *command)
            name = "a one-line change" if command == ["translate"] else " ".join(command)
            show(f"  {name}", took, f"{took.seconds / hashing:.1f}x hashing the files")
