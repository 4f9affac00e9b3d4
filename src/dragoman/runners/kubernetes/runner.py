"""A Job for each session."""

import asyncio
import json
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from http import HTTPStatus
from string import Template
from typing import cast

from lightkube import AsyncClient
from lightkube.models.meta_v1 import ObjectMeta, OwnerReference
from lightkube.resources.batch_v1 import Job
from lightkube.resources.core_v1 import Pod, Secret
from lightkube.types import CascadeType

from dragoman.clock import REAL_CLOCK, Clock
from dragoman.errors import DragomanError
from dragoman.runners.kubernetes.api import connect, explained
from dragoman.runners.kubernetes.job_role import prepare_job_role
from dragoman.runners.kubernetes.job_status import before_start, ending
from dragoman.runners.kubernetes.rollout import read_release, running_engine
from dragoman.runners.kubernetes.settings import Settings
from dragoman.runners.model import Alive, NotYet, Presence
from dragoman.sessions.clock import now
from dragoman.sessions.release import Action, judge_launch
from dragoman.sessions.release_recovery import recover_from_release
from dragoman.store.database import Database
from dragoman.store.sessions import Session, SessionState, Trigger

LAUNCHES_AT_ONCE = 20


@asynccontextmanager
async def open_runner(
    database: Database, settings: Settings | None = None, clock: Clock = REAL_CLOCK
) -> AsyncIterator["KubernetesRunner"]:
    """Leaving the block leaves the Jobs running."""
    settings = settings or Settings.read(os.environ)
    await asyncio.to_thread(prepare_job_role, database, settings.job_database_url)
    async with connect(settings) as client:
        yield KubernetesRunner(database, client, settings, await running_engine(client, settings, clock), clock)


@dataclass(frozen=True)
class KubernetesRunner:
    database: Database
    client: AsyncClient
    settings: Settings
    engine: str | None
    clock: Clock

    def vacancies(self) -> int:
        """There is always room: Jobs wait for capacity in the cluster."""
        return LAUNCHES_AT_ONCE

    async def launch(self, session: Session, assignment: str) -> None:
        if session.trigger is Trigger.RELEASE:
            await self._check_release(session)
        job = await self._create_job(session)
        assert job.metadata and job.metadata.name and job.metadata.uid
        name = job.metadata.name
        # It comes second, as it names its owner. The kubelet holds the Pod back until it is there.
        owner = OwnerReference(apiVersion="batch/v1", kind="Job", name=name, uid=job.metadata.uid)
        metadata = ObjectMeta(name=name, labels=job.metadata.labels, ownerReferences=[owner])
        with explained(f"create the Secret {name}", ignore=HTTPStatus.CONFLICT):
            await self.client.create(Secret(metadata=metadata, immutable=True, stringData={"assignment": assignment}))

    async def find(self, session: Session) -> Presence:
        name, job = self._name(session), None
        with explained(f"read the Job {name}", ignore=HTTPStatus.NOT_FOUND):
            job = await self.client.get(Job, name)
        if gone := ending(name, job):
            return gone
        if session.state is not SessionState.QUEUED:
            return Alive()
        with explained(f"list the Pods of the Job {name}"):
            pods = [pod async for pod in self.client.list(Pod, labels={"job-name": name})]
        return before_start(name, pods[0] if pods else None, now(self.clock))

    async def stop(self, session: Session) -> None:
        name = self._name(session)
        with explained(f"delete the Job {name}", ignore=HTTPStatus.NOT_FOUND):
            # By default a Job's Pods would be left running.
            await self.client.delete(Job, name, cascade=CascadeType.BACKGROUND)

    async def recover(self) -> None:
        await recover_from_release(self.database, await read_release(self.client, self.settings), now(self.clock))

    async def _check_release(self, session: Session) -> None:
        verdict = judge_launch(session, await read_release(self.client, self.settings), now(self.clock))
        if verdict.action is Action.WAIT:
            raise NotYet(verdict.reason)
        if verdict.action is Action.REFUSE:
            raise DragomanError(verdict.reason, "Retry the session to run it on the current release.")

    async def _create_job(self, session: Session) -> Job:
        name = self._name(session)
        with explained(f"create the Job {name}", ignore=HTTPStatus.CONFLICT):
            return await self.client.create(self._job(session))
        with explained(f"read the Job {name}"):
            return await self.client.get(Job, name)

    def _job(self, session: Session) -> Job:
        # Always this replica's own image. Jobs can write to the table that the session's engine is read from.
        image = self.engine or self.settings.image
        manifest = Template(self.settings.job_template).safe_substitute(SESSION=session.id, IMAGE=image)
        return cast(Job, Job.from_dict(json.loads(manifest)))

    def _name(self, session: Session) -> str:
        """The same on every replica, so Kubernetes refuses a session's second Job."""
        metadata = self._job(session).metadata
        assert metadata and metadata.name
        return metadata.name
