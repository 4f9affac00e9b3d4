"""The two ways to a remote, git and the forge's API, opened together."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from dragoman.clock import REAL_CLOCK, Clock
from dragoman.providers.model import AddressGuard
from dragoman.publishing.forges.api import Api
from dragoman.publishing.forges.gitea import Gitea
from dragoman.publishing.forges.github import GitHub
from dragoman.publishing.forges.gitlab import GitLab
from dragoman.publishing.forges.model import Forge
from dragoman.publishing.location import check_remote, forge_kind
from dragoman.publishing.model import Fence, ForgeKind, Login, Remote, Tip, unfenced
from dragoman.publishing.transport import Transport

FORGES: dict[ForgeKind, type[GitHub | GitLab | Gitea]] = {
    ForgeKind.GITHUB: GitHub,
    ForgeKind.GITLAB: GitLab,
    ForgeKind.GITEA: Gitea,
}


@dataclass(frozen=True)
class Access:
    transport: Transport
    forge: Forge | None
    """`None` for a plain remote, and for a forge that we have no credential for."""
    fence: Fence
    clock: Clock


@asynccontextmanager
async def connect(
    remote: Remote, guard: AddressGuard | None = None, fence: Fence = unfenced, clock: Clock = REAL_CLOCK
) -> AsyncIterator[Access]:
    check_remote(remote, guarded=guard is not None)
    api = Api(guard, fence, clock)
    kind = forge_kind(remote)
    forge = FORGES[kind](remote, api) if kind in FORGES and (remote.token or remote.app) else None

    async def plain_login() -> Login | None:
        if not remote.token:
            return None
        user, colon, password = remote.token.partition(":")
        return Login(user, password) if colon else Login("dragoman", remote.token)

    try:
        yield Access(Transport(remote, guard, forge.login if forge else plain_login), forge, fence, clock)
    finally:
        await api.close()


async def default_tip(remote: Remote, guard: AddressGuard | None = None) -> Tip:
    """Where the default branch is now. It needs no clone and makes one attempt, which suits polling."""
    async with connect(remote, guard) as access:
        return await access.transport.default_tip()
