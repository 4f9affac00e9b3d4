"""A project with its remote, its author and a reviewer."""

import asyncio
from dataclasses import replace

from dragoman.clock import Clock
from dragoman.engine.options import Options, Surroundings
from dragoman.providers.names import environment_credentials
from dragoman.publishing.batches import BATCH_SECONDS
from dragoman.publishing.clone import clone_folder
from dragoman.publishing.model import BRANCH
from dragoman.publishing.run import publish
from tests.support.repository import Repository

PAGE = "# Guide\n\nFirst paragraph.\n\nSecond paragraph.\n"


class FakeTime:
    """Waits before a retry pass at once. The quarter of an hour passes when the test says so."""

    def __init__(self):
        self.now = 1_800_000_000
        self.waits = []
        self._quarters = asyncio.Semaphore(0)
        self.clock = Clock(self._tick, self._sleep)

    def pass_quarter(self):
        self._quarters.release()

    def _tick(self):
        self.now += 1
        return self.now

    async def _sleep(self, seconds):
        if seconds == BATCH_SECONDS:
            await self._quarters.acquire()
        else:
            self.waits.append(seconds)


class Site:
    """`url` is how the author and the reviewer reach the remote, and `remote` is how Dragoman does."""

    def __init__(self, folder, url, remote, database):
        self.url = url
        self.remote = remote
        self.author = Repository(folder / "author")
        self.reviewer = Repository(folder / "reviewer")
        self.surroundings = Surroundings(environment_credentials, database, "account", "project")
        self.clone = clone_folder("account", "project")
        self.time = FakeTime()
        self.events = []
        self.author.configure("de")
        self.author.write("docs/guide.md", PAGE)

    def write_pages(self, count):
        for number in range(count):
            self.author.write(f"docs/{number}.md", f"Page number {number}.\n")

    def push(self, files=None):
        """Commit on the default branch. A file's value is its text, a pair to replace in it, or `None` to delete."""
        _change(self.author, files or {})
        commit = self.author.commit()
        self.author.git("push", "-q", self.url, "main")
        return commit

    def pull(self):
        self.author.git("pull", "-q", "--ff-only", self.url, "main")

    def rewrite(self, back, files):
        """Drop the default branch's last commits, and commit other changes if there are any."""
        self.author.git("reset", "-q", "--hard", f"HEAD~{back}")
        if files:
            _change(self.author, files)
            self.author.commit("Rewrite")
        self.author.git("push", "-q", "--force", self.url, "main")

    def forget(self):
        """Start with no checkpoints and no clone, as a CI job does."""
        self.surroundings = replace(self.surroundings, project=f"{self.surroundings.project} anew")

    def review(self, files):
        """Commit on the translation branch."""
        self.reviewer.git("checkout", "-q", "--detach", self.refs()[f"refs/heads/{BRANCH}"])
        _change(self.reviewer, files)
        commit = self.reviewer.commit("Review")
        self.reviewer.git("push", "-q", self.url, f"HEAD:refs/heads/{BRANCH}")
        return commit

    def merge(self, *how):
        """Merge the translation branch by hand."""
        self.author.git("pull", "-q", "--no-rebase", "--no-edit", *how, self.url, BRANCH)
        return self.push()

    async def publish(self, options=None, guard=None, listener=None, **how):
        def listen(event):
            self.events.append(event)
            if listener:
                listener(event)

        surroundings = replace(self.surroundings, address_guard=guard)
        return await publish(self.remote, options or Options(), surroundings, listen, clock=self.time.clock, **how)

    def refs(self):
        """Fetch all of the remote's refs, for the methods below to read."""
        self.reviewer.git("fetch", "-q", "--prune", self.url, "+refs/*:refs/seen/*")
        listing = self.reviewer.git("for-each-ref", "--format=refs/%(refname:lstrip=2) %(objectname)", "refs/seen")
        return dict(line.split() for line in listing.splitlines())

    def history(self, branch=BRANCH):
        """The branch's commits that the default branch lacks, oldest first."""
        self.refs()
        return self.reviewer.git("rev-list", "--reverse", f"seen/heads/main..seen/heads/{branch}").split()

    def changed_by(self, commit):
        return self.reviewer.git("show", "-z", "--name-only", "--no-renames", "--format=", commit).split("\0")[:-1]

    def batch_sizes(self):
        return [sum(path.startswith("out/") for path in self.changed_by(commit)) for commit in self.history()]

    def read(self, path, branch=BRANCH):
        self.refs()
        return self.reviewer.git("cat-file", "blob", f"seen/heads/{branch}:{path}", check=False) or None


def once(action):
    """An `approve` or a `fence` that does something the first time."""
    pending = [action]

    async def hook(*_):
        if pending:
            pending.pop()()

    return hook


def _change(repository, files):
    for path, change in files.items():
        if change is None:
            (repository.root / path).unlink()
        elif isinstance(change, tuple):
            repository.edit(path, *change)
        else:
            repository.write(path, change)
