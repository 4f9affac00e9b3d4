"""Opening the one pull request, and keeping its text up to date."""

from dataclasses import replace

from dragoman.publishing.branch import Position
from dragoman.publishing.description import TITLE, Spending, Summary, describe, spending_in
from dragoman.publishing.forges.model import Forge, PullRequest


class PullRequestKeeper:
    """For one run. `update` looks before it writes, so it may be tried again after a lost reply."""

    def __init__(self, forge: Forge) -> None:
        self._forge = forge
        self._spent_before: dict[int, Spending] = {}
        self._has_created = False

    async def update(self, position: Position, summary: Summary | None) -> PullRequest | None:
        """The open pull request, or `None` if the one that we knew has been merged or closed."""
        known, default = position.pull, position.default.branch
        if pull := await (self._forge.get(known.number) if known else self._forge.newest(is_open=True)):
            if not pull.is_open:
                return None
            if pull.base != default:
                await self._forge.retarget(pull.number, default)
            return await self._rewrite(pull, summary)
        self._has_created = True
        body = describe("", Spending().plus(summary.report) if summary else Spending(), summary)
        return await self._forge.create(default, TITLE, body)

    async def _rewrite(self, pull: PullRequest, summary: Summary | None) -> PullRequest:
        if not summary:
            return pull
        # What we wrote ourselves in this run must not be counted a second time.
        before = self._spent_before.setdefault(pull.number, Spending() if self._has_created else spending_in(pull.body))
        body = describe(pull.body, before.plus(summary.report), summary)
        if body.splitlines() != pull.body.splitlines():
            await self._forge.describe(pull.number, body)
        return replace(pull, body=body)
