"""Recovery after a release, with real rollouts of the chart's Deployment."""

import asyncio
import time
from datetime import UTC, datetime, timedelta

import pytest
from lightkube.resources.apps_v1 import Deployment

from dragoman.runners.kubernetes.api import KubernetesError
from dragoman.runners.kubernetes.rollout import completed_at
from dragoman.store.sessions import SessionState
from tests.support.history import History
from tests.support.installation import NAME, clock_ahead, image
from tests.support.programs import eventually, free_port


@pytest.fixture
def history(installation):
    return History(installation.database)


@pytest.fixture
async def scheduled(installation, history):
    """A release continuation for B that has no Job yet, and a Pod of B."""
    [pod, _] = installation.release("b")
    failed = history.fail(history.queue(), image("a"))
    await (await installation.replica(pod)).runner.recover()
    return history.lineage(failed)[1], pod


async def test_only_a_healthy_new_release_recovers_and_two_replicas_make_one_job(installation, history):
    async def verdict(replica):
        await replica.runner.recover()
        [alone] = history.lineage(session)
        return alone.release_verdict

    old = await installation.replica(installation.release("a")[0])
    session = history.queue()
    installation.begin_release("b")
    pending = eventually(lambda: [pod for pod in installation.kubelet.pods({}) if pod.status.phase == "Pending"])
    early = await installation.replica(pending[0])
    history.fail(session, image("a"), datetime.now(UTC) + timedelta(hours=1))  # After the rollout, when that ends.
    assert "not fully rolled out" in await verdict(early)

    pods = installation.finish_release()
    assert "earlier release" in await verdict(old)
    assert "not told its Deployment" in await verdict(await installation.replica(pods[0], deployment=None))

    replicas = [await installation.replica(pod) for pod in pods]
    await asyncio.gather(*(replica.runner.recover() for replica in replicas))
    await old.dispatcher.launch_due()
    assert not installation.jobs()
    replicas = [await installation.replica(pod, clock_ahead(minutes=1)) for pod in pods]
    await asyncio.gather(*(replica.dispatcher.launch_due() for replica in replicas))

    _, continuation = history.lineage(session)
    assert len(installation.jobs()) == 1
    assert continuation.engine == installation.pod_of(continuation).spec.containers[0].image == image("b")


async def test_with_a_tag_nothing_is_recovered_though_the_digest_is_known(installation, history):
    installation.begin_release(None)
    [pod, _] = installation.finish_release(image_id=image("b"))
    failed = history.fail(history.queue(), image("a"))
    await (await installation.replica(pod, deployment=NAME)).runner.recover()

    [alone] = history.lineage(failed)
    assert "named by a tag" in alone.release_verdict


def test_a_rollouts_time_moves_with_a_release_and_not_with_scaling(installation):
    def next_second():
        eventually(lambda: time.time() >= completed_at(installation.deployment()).timestamp() + 1)

    installation.release("a")
    first = completed_at(installation.deployment())
    next_second()
    scaled = installation.client.patch(Deployment, NAME, {"spec": {"replicas": 3}})
    assert completed_at(scaled) is None
    installation.finish_release()
    assert completed_at(installation.deployment()) == first

    installation.release("b", web={"replicas": 3})
    assert completed_at(installation.deployment()) > first


async def test_a_continuation_waits_for_a_rollout_for_fifteen_minutes(installation, history, scheduled):
    continuation, pod = scheduled
    installation.begin_release("c")

    await (await installation.replica(pod, clock_ahead(minutes=10))).dispatcher.launch_due()
    waiting = history.read(continuation)
    assert waiting.state is SessionState.QUEUED and "not fully rolled out" in waiting.wait_reason

    await (await installation.replica(pod, clock_ahead(minutes=15))).dispatcher.launch_due()
    assert "waited 15 minutes" in history.read(continuation).failure.cause
    assert not installation.jobs()


async def test_a_continuation_that_waited_starts_if_its_digest_stays(installation, history, scheduled):
    continuation, pod = scheduled
    installation.begin_release("b", web={"podAnnotations": {"restarted": "yes"}})
    await (await installation.replica(pod)).dispatcher.launch_due()
    assert not installation.jobs()

    [pod, _] = installation.finish_release()
    await (await installation.replica(pod, clock_ahead(minutes=1))).dispatcher.launch_due()
    assert installation.pod_of(continuation).spec.containers[0].image == image("b")


async def test_a_continuation_is_refused_once_another_digest_has_rolled_out(installation, history, scheduled):
    continuation, _ = scheduled
    await (await installation.replica(installation.release("c")[0])).dispatcher.launch_due()
    assert f"{image('c')} has rolled out since" in history.read(continuation).failure.cause
    assert not installation.jobs()


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("forbidden", r"refused to read the Deployment dragoman \(403\)"),
        ("unreachable", "could not be reached to read the Deployment"),
        ("deleted", r"failed to read the Deployment dragoman \(404\)"),
    ],
)
async def test_a_fault_of_the_api_is_an_error_and_never_a_rollout(installation, history, scheduled, fault, message):
    continuation, pod = scheduled
    changes = {}
    if fault == "forbidden":
        installation.revoke("deployments", "get")
    elif fault == "unreachable":
        changes["kubeconfig"] = str(installation.cluster.write_kubeconfig("token", port=free_port()))
    else:
        installation.client.delete(Deployment, NAME)
    replica = await installation.replica(pod, **changes)

    with pytest.raises(KubernetesError, match=message) as raised:
        await replica.runner.recover()
    await replica.dispatcher.launch_due()
    stopped = history.lineage(continuation)[-1]
    assert (stopped.id, stopped.state) == (continuation.id, SessionState.FAILED)
    assert stopped.failure.cause == raised.value.cause
    assert not installation.jobs()
