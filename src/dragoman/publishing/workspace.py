"""The working tree that a run translates: the default branch together with the open translation branch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from dragoman.config.loading import load_project
from dragoman.config.model import Item, Project
from dragoman.config.paths import lock_path
from dragoman.engine.events import Outcome, Result
from dragoman.errors import ConfigError, Failure, FailureKind
from dragoman.git import GitError
from dragoman.publishing.branch import Position, dropped_source, with_source
from dragoman.publishing.clone import Clone, Commit
from dragoman.publishing.model import BRANCH

_MERGE_MESSAGE = f"Merge the default branch into {BRANCH}\n"


@dataclass(frozen=True)
class Workspace:
    position: Position
    project: Project
    parent: str
    """What the next commit goes on top of. It may be a merge that the remote does not have yet."""
    is_worth_a_push: bool = False
    """Whether `parent` is pushed even if no file follows it. A clean merge is not."""
    blocked: Sequence[Outcome] = ()
    """Files that this run must leave alone."""
    notes: Sequence[str] = ()


def prepare(clone: Clone, position: Position, now: float) -> Workspace:
    dropped = None if position.afresh else dropped_source(clone, position.default.commit, position.base)
    if position.afresh or (not dropped and clone.holds(position.base, position.default.commit)):
        clone.check_out(position.base)
        workspace = Workspace(position, _load(clone, position), position.base)
    else:
        workspace = _Merge(clone, position, dropped, now).prepare()
    return replace(workspace, blocked=[*workspace.blocked, *_in_submodules(clone, workspace.project)])


def _load(clone: Clone, position: Position) -> Project:
    try:
        return load_project(clone.folder)
    except ConfigError as error:
        branch = position.default.branch
        error.cause = error.cause.replace(str(clone.folder), f"the remote's branch {branch}")
        error.next_step += f" Then commit and push: what is published is {branch} as the remote has it."
        raise


class _Merge:
    """Brings the default branch into the translation branch.

    Where a conflict needs a person, any merge commit would drop one side. So the merge then stays in this clone, for
    the engine to read, and the other translations are committed straight onto the branch.
    """

    def __init__(self, clone: Clone, position: Position, dropped: str | None, now: float) -> None:
        self._clone = clone
        self._position = position
        self._now = now
        self._ours, self._theirs = position.base, position.default.commit
        if dropped:
            # Merged as if it had undone what it dropped, or the pull request would bring all that back.
            self._theirs = clone.commit(self._theirs, [Commit("Stand-in", now, merges=dropped)])
        self._has_dropped = bool(dropped)

    def prepare(self) -> Workspace:
        conflicts, tree = self._merge_trees()
        merged = self._check_out(tree, {})
        project = _load(self._clone, self._position)
        changes, blocked = self._resolve(conflicts, project)
        if changes:
            merged = self._check_out(tree, changes)
        if blocked:
            return Workspace(self._position, project, self._ours, blocked=blocked)
        if not self._position.pull and not self._clone.differences(self._theirs, merged):
            afresh = replace(self._position, afresh=True)
            self._clone.check_out(afresh.base)
            return Workspace(afresh, project, afresh.base)
        return Workspace(self._position, project, merged, is_worth_a_push=bool(conflicts) or self._has_dropped)

    def _merge_trees(self) -> tuple[list[str], str]:
        """The conflicting paths, and a tree that has the default branch's version of them."""
        git = self._clone.git
        self._clone.check_out(self._ours)
        # To git, lockfiles and translations look like renames of each other.
        how = ("--no-commit", "--no-ff", "--allow-unrelated-histories", "--strategy=recursive", "-Xno-renames")
        merge = git.attempt("merge", "-q", *how, self._theirs)
        conflicts = git.paths("diff", "-z", "--name-only", "--diff-filter=U") if merge.returncode else []
        if conflicts:
            listing = b"\0".join(path.encode(errors="surrogateescape") for path in conflicts)
            git.run("reset", "-q", self._theirs, "--pathspec-from-file=-", "--pathspec-file-nul", stdin=listing)
        elif merge.returncode:
            raise GitError("merge", merge.stderr.decode(errors="replace").strip())
        return conflicts, git.text("write-tree")

    def _check_out(self, tree: str, changes: Mapping[str, bytes | None]) -> str:
        default = self._position.default.commit
        merge = Commit(with_source(_MERGE_MESSAGE, default), self._now, changes, default, tree)
        merged = self._clone.commit(self._ours, [merge])
        self._clone.check_out(merged)
        return merged

    def _resolve(self, conflicts: Sequence[str], project: Project) -> tuple[dict[str, bytes | None], list[Outcome]]:
        if not conflicts:
            return {}, []
        owners = {path: item for item in project.items for path in self._files(item)}
        reviewed = self._clone.changed_by_people(self._theirs, self._ours)
        changes: dict[str, bytes | None] = {}
        blocked = []
        for subject in dict.fromkeys(owners.get(path, path) for path in conflicts):
            if isinstance(subject, Item) and (merged := self._merge_item(subject)):
                changes |= merged
                continue
            paths = self._files(subject) if isinstance(subject, Item) else (subject,)
            changes |= {path: self._clone.read(self._theirs, path) for path in paths}
            # What only Dragoman wrote on the branch may give way, since it can be written again.
            if not reviewed.isdisjoint(paths):
                blocked.append(self._conflict(subject))
        return changes, blocked

    def _files(self, item: Item) -> tuple[str, str]:
        return self._clone.real_path(item.target), lock_path(item.target)

    def _merge_item(self, item: Item) -> dict[str, bytes | None] | None:
        from dragoman.engine.merging import Version, merge_versions

        output, lock = self._files(item)
        commits = (self._clone.merge_base(self._ours, self._theirs), self._ours, self._theirs)
        versions = (Version(self._clone.read(commit, output), self._clone.read(commit, lock)) for commit in commits)
        try:
            merged = merge_versions(self._clone.folder, item, *versions)
        except Failure:
            return None
        return {output: merged.output, lock: merged.lock}

    def _conflict(self, subject: Item | str) -> Outcome:
        default = self._position.default.branch
        return _failed(
            subject,
            FailureKind.CONFLICT,
            f"People changed it on both {default} and {BRANCH}, and the changes cannot be merged safely.",
            f"Merge {default} into {BRANCH} yourself, resolve the conflict and push.",
        )


def _in_submodules(clone: Clone, project: Project) -> list[Outcome]:
    """Committing a file below a submodule's path would replace the submodule."""
    if not (clone.folder / ".gitmodules").exists():
        return []
    entries = (entry.partition("\t") for entry in clone.git.paths("ls-files", "-z", "--stage"))
    submodules = tuple(f"{path}/" for details, _, path in entries if details.startswith("160000"))
    cause, next_step = "It lies in a submodule, which is not published.", "Give it a place in this repository."
    inside = (item for item in project.items if clone.real_path(item.target).startswith(submodules))
    return [_failed(item, FailureKind.PUBLICATION, cause, next_step) for item in inside]


def _failed(subject: Item | str, kind: FailureKind, cause: str, next_step: str) -> Outcome:
    source, target, locale = (
        (subject.source, subject.target, subject.locale) if isinstance(subject, Item) else (subject, subject, "")
    )
    return Outcome(source, target, locale, Result.FAILED, Failure(kind, cause, next_step, path=target))
