"""Where the translation branch stands, and whether it goes on or starts afresh."""

from dataclasses import dataclass

from dragoman.errors import ConfigError
from dragoman.publishing.access import Access
from dragoman.publishing.clone import EMAIL, Clone, in_thread
from dragoman.publishing.forges.model import PullRequest
from dragoman.publishing.model import BRANCH, Tip
from dragoman.publishing.transport import BRANCH_REF, DEFAULT_REF

_SOURCE_TRAILER = "Source-commit"


@dataclass(frozen=True)
class Position:
    default: Tip
    tip: str | None
    """The remote's translation branch, if it has one."""
    afresh: bool
    """The next commit goes on top of the default branch, and replaces `tip`."""
    pull: PullRequest | None = None
    """The open one."""

    @property
    def base(self) -> str:
        return self.default.commit if self.afresh or not self.tip else self.tip


async def locate(clone: Clone, access: Access) -> Position:
    default, tip = await _fetch(clone, access)
    if not tip:
        return Position(default, None, afresh=True)
    if access.forge and (pull := await access.forge.newest(is_open=True)):
        return Position(default, tip, afresh=False, pull=pull)
    if await in_thread(_holds_changes, clone, default.commit, tip):
        return Position(default, tip, afresh=True)
    ended = await access.forge.newest(is_open=False) if access.forge else None
    return Position(default, tip, afresh=await in_thread(_grew_from, clone, ended, default.commit, tip))


def with_source(message: str, default: str) -> str:
    """For a commit that brings the default branch into the translation branch."""
    return f"{message}\n{_SOURCE_TRAILER}: {default}\n"


def dropped_source(clone: Clone, default: str, tip: str) -> str | None:
    """The commit that the branch last took from the default branch, if a force-push has since dropped it there."""
    ours = ("--first-parent", f"--author={EMAIL}", f"--grep=^{_SOURCE_TRAILER}: ")
    source = clone.git.text("log", "-1", *ours, f"--format=%(trailers:key={_SOURCE_TRAILER},valueonly)", tip).strip()
    return source if source and not clone.holds(default, source) and clone.holds(tip, source) else None


async def _fetch(clone: Clone, access: Access) -> tuple[Tip, str | None]:
    seen = await access.transport.default_tip()
    if seen.branch == BRANCH:
        raise ConfigError(f"The remote's default branch is {BRANCH}.", "Make the branch with the sources the default.")
    if not clone.exists:
        await in_thread(clone.create, seen.commit)
    await access.transport.fetch(clone.git, seen.branch)
    refs = await in_thread(clone.refs)
    return Tip(seen.branch, refs[DEFAULT_REF]), refs.get(BRANCH_REF)


def _grew_from(clone: Clone, ended: PullRequest | None, default: str, tip: str) -> bool:
    """If not, the branch has already started afresh, in a run that did not live to open its pull request."""
    return bool(ended and ended.head and clone.holds(tip, ended.head) and not clone.holds(default, ended.head))


def _holds_changes(clone: Clone, default: str, tip: str) -> bool:
    """Whether the default branch has had every file as the tip has it: by a merge, a squash or a rebase."""
    base = clone.merge_base(default, tip)
    if base is None or base == tip:
        return base == tip
    raw = ("-z", "--raw", "--no-abbrev", "--no-renames")
    wanted = _versions(clone.git.paths("diff-tree", "-r", *raw, base, tip))
    return wanted <= _versions(clone.git.paths("log", "--format=", "-m", *raw, f"{base}..{default}"))


def _versions(raw: list[str]) -> set[tuple[str, str]]:
    """Each path with its new blob, from pairs of `:MODE MODE OLD NEW STATUS` and a path."""
    return {(path, change.split()[3]) for change, path in zip(raw[::2], raw[1::2], strict=True)}
