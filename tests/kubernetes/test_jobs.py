"""Sessions as Jobs, against a real API server, with the chart's own Role."""

import asyncio
import json
from datetime import UTC, datetime

import pytest
from lightkube import ApiError
from lightkube.models.core_v1 import EmptyDirVolumeSource, Volume
from lightkube.models.meta_v1 import ObjectMeta
from lightkube.resources.apps_v1 import Deployment, StatefulSet
from lightkube.resources.batch_v1 import Job
from lightkube.resources.core_v1 import Pod

from dragoman.errors import ConfigError
from dragoman.runners.kubernetes.api import KubernetesError
from dragoman.runners.kubernetes.rollout import pulled_image
from dragoman.runners.kubernetes.runner import open_runner
from dragoman.sessions import lifecycle
from dragoman.store.accounts import add_account
from dragoman.store.credentials import CredentialKind, add_credential
from dragoman.store.sessions import SessionState, Trigger
from tests.support.history import History
from tests.support.installation import NAME, REPOSITORY, SECRET_KEY, clock_ahead, image
from tests.support.programs import eventually, free_port


@pytest.fixture
def history(installation):
    return History(installation.database)


@pytest.fixture
def web(installation):
    return installation.release("a")


@pytest.fixture
async def replica(installation, web):
    return await installation.replica(web[0])


async def launch(history, replica):
    session = history.queue()
    await replica.dispatcher.launch_due()
    return history.read(session)


def assert_continued(history, session, cause):
    lost, continuation = history.lineage(session)
    assert lost.state is SessionState.FAILED and cause in lost.failure.cause
    assert (continuation.trigger, continuation.provider_continuations) == (Trigger.LOST_WORKER, 1)


async def test_a_job_is_pinned_and_confined_and_holds_only_its_own_accounts_keys(installation, history, replica):
    now = datetime.now(UTC)
    for account in history.account, history.do(add_account, "neighbour", now):
        key = {"name": "key", "kind": CredentialKind.PROVIDER, "provider": "openai", "secret": f"sk-{account.name}"}
        history.do(add_credential, installation.vault, account.id, now, **key)
    session = await launch(history, replica)

    [job], pod = installation.jobs(), installation.pod_of(session)
    [worker], [validator] = pod.spec.containers, pod.spec.initContainers
    assert session.engine == worker.image == validator.image == image("a")
    assert not job.metadata.ownerReferences
    assert (job.spec.activeDeadlineSeconds, job.spec.backoffLimit, job.spec.ttlSecondsAfterFinished) == (21600, 0, 3600)
    assert all(
        each.resources.limits["memory"] and each.securityContext.readOnlyRootFilesystem for each in (worker, validator)
    )
    assert not any(volume.projected for volume in pod.spec.volumes)

    given = json.dumps([installation.kubelet.environment(pod), installation.kubelet.secret(job.metadata.name)])
    assert "sk-operator" in given and installation.job_url in given
    assert not any(secret in given for secret in ("sk-neighbour", SECRET_KEY, installation.database.url, "KUBECONFIG"))
    assert list(installation.kubelet.environment(pod, validator)) == ["TMPDIR", "DRAGOMAN_VALIDATION_TIMEOUT"]
    mounts = {mount.name: bool(mount.readOnly) for mount in validator.volumeMounts}
    assert mounts == {"clone": True, "socket": False, "validator-tmp": False}
    assert not pod.spec.shareProcessNamespace


async def test_replicas_that_start_and_launch_at_once_make_one_job_that_outlives_them(installation, web):
    replicas = await asyncio.gather(*map(installation.replica, web))
    history = History(installation.database)
    session = history.queue()
    await asyncio.gather(*(replica.dispatcher.launch_due() for replica in replicas))
    await replicas[1].runner.launch(history.read(session), "a second assignment")
    pod = installation.pod_of(session)

    await installation.exits.aclose()
    installation.release("b")
    assert [job.metadata.name for job in installation.jobs()] == [f"{NAME}-{session.id}"]
    assert installation.pod_of(session).metadata.uid == pod.metadata.uid
    assert json.loads(installation.kubelet.secret(f"{NAME}-{session.id}")["assignment"])["session_id"] == session.id


async def test_an_engine_written_into_a_sessions_row_is_never_run(installation, history, replica):
    session = history.queue()
    history.do(lifecycle.annotate, session, engine=image("f"))
    await replica.dispatcher.launch_due()
    assert installation.pod_of(session).spec.containers[0].image == image("a")


async def test_cancelling_removes_the_job_its_pod_and_its_secret(installation, history, replica, web):
    session = await launch(history, replica)
    installation.kubelet.report_ready(installation.pod_of(session))
    assert len(installation.leftovers()) == 3

    history.do(lifecycle.cancel, session, datetime.now(UTC))
    await (await installation.replica(web[1])).dispatcher.stop_ended()
    eventually(lambda: not installation.leftovers())
    await replica.runner.stop(session)
    await replica.dispatcher.watch()
    assert [each.state for each in history.lineage(session)] == [SessionState.CANCELLED]


async def test_a_job_that_waits_for_capacity_is_not_lost_but_a_deleted_one_is(installation, history, replica, web):
    session = await launch(history, replica)
    assert installation.pod_of(session).status.phase == "Pending"
    unreachable = str(installation.cluster.write_kubeconfig("token", port=free_port()))
    await (await installation.replica(web[1], clock_ahead(hours=1))).dispatcher.watch()
    await (await installation.replica(web[1], clock_ahead(hours=2), kubeconfig=unreachable)).dispatcher.watch()
    assert history.read(session).state is SessionState.QUEUED

    installation.client.delete(Job, f"{NAME}-{session.id}")
    await replica.dispatcher.watch()
    assert_continued(history, session, "was deleted")


async def test_a_session_says_what_its_pod_waits_for_and_gives_up_on_an_image(installation, history, replica, web):
    session = await launch(history, replica)
    pod = installation.pod_of(session)

    async def reason(**status):
        installation.kubelet.report(pod, **status)
        await replica.dispatcher.watch()
        return history.read(session).wait_reason

    def waiting(why):
        state = {"waiting": {"reason": why, "message": "Private details."}}
        return [{"name": "validator", "image": "", "imageID": "", "ready": False, "restartCount": 0, "state": state}]

    unplaced = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable"}
    assert "waits for a node (Unschedulable)" in await reason(conditions=[unplaced])
    placed = {"conditions": [unplaced | {"status": "True"}], "startTime": f"{datetime.now(UTC):%FT%TZ}"}
    assert "is starting" in await reason(**placed, initContainerStatuses=waiting("PodInitializing"))
    assert "cannot start (CrashLoopBackOff)" in await reason(initContainerStatuses=waiting("CrashLoopBackOff"))
    assert "cannot pull its image" in await reason(initContainerStatuses=waiting("ImagePullBackOff"))

    await (await installation.replica(web[1], clock_ahead(minutes=11))).dispatcher.watch()
    assert_continued(history, session, "cannot pull its image (ImagePullBackOff)")


async def test_an_evicted_job_is_continued_in_a_new_one(installation, history, replica):
    session = await launch(history, replica)
    pod = installation.pod_of(session)
    installation.kubelet.report_ready(pod)
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod.metadata.name}}
    (body := installation.kubelet.folder / "eviction.json").write_text(json.dumps(eviction))
    path = f"/api/v1/namespaces/{installation.namespace}/pods/{pod.metadata.name}/eviction"
    installation.kubectl("create", "--raw", path, "--filename", body)
    installation.kubelet.report(pod, phase="Failed")
    installation.wait_for_job_to_end()

    await replica.dispatcher.watch()
    assert_continued(history, session, "evicted")
    await replica.dispatcher.stop_ended()
    await replica.dispatcher.launch_due()
    assert [job.metadata.name for job in installation.jobs()] == [f"{NAME}-{history.lineage(session)[1].id}"]


async def test_a_killed_worker_is_continued_and_never_retried_by_kubernetes(installation, history, replica):
    session = await launch(history, replica)
    killed = {"name": "worker", "image": image("a"), "imageID": "", "ready": False, "restartCount": 0}
    state = {"terminated": {"exitCode": 137, "reason": "OOMKilled"}}
    installation.kubelet.report(
        installation.pod_of(session), phase="Failed", containerStatuses=[killed | {"state": state}]
    )
    installation.wait_for_job_to_end()

    await replica.dispatcher.watch()
    assert_continued(history, session, "exit code 137")
    assert installation.pod_of(session).status.phase == "Failed"


async def test_a_job_that_passes_its_deadline_is_continued(installation, history):
    [pod, _] = installation.release("a", job={"deadlineSeconds": 1})
    replica = await installation.replica(pod)
    session = await launch(history, replica)

    def end_the_pod():
        for pod in installation.client.list(Pod, labels={"job-name": f"{NAME}-{session.id}"}):
            if pod.metadata.deletionTimestamp and pod.status.phase != "Failed":
                installation.kubelet.report(pod, phase="Failed")
        return any(condition.type == "Failed" for condition in installation.jobs()[0].status.conditions or ())

    eventually(end_the_pod)
    await replica.dispatcher.watch()
    assert_continued(history, session, "passed its deadline")


async def test_the_role_has_these_rights_and_needs_each(installation, history, replica):
    own_reviews = {right for right in installation.rights() if right[0].startswith("selfsubject")}
    session = await launch(history, replica)
    needs = {
        ("deployments", "get"): lambda: replica.runner.recover(),
        ("secrets", "create"): lambda: replica.runner.launch(session, ""),
        ("pods", "list"): lambda: replica.runner.find(session),
        ("jobs", "get"): lambda: replica.runner.find(session),
        ("jobs", "delete"): lambda: replica.runner.stop(session),
        ("jobs", "create"): lambda: replica.runner.launch(session, ""),
    }
    assert installation.rights() - own_reviews == set(needs)
    with pytest.raises(ApiError, match="forbidden"):
        await replica.runner.client.get(Deployment, "another")

    for (resource, verb), use in needs.items():
        installation.revoke(resource, verb)
        with pytest.raises(KubernetesError, match=f'refused to .*cannot {verb} resource "{resource}"'):
            await use()


async def test_a_launch_that_is_refused_halfway_fails_and_leaves_nothing(installation, history, replica):
    installation.revoke("secrets", "create")
    session = await launch(history, replica)
    await replica.dispatcher.stop_ended()

    assert history.lineage(session) == [history.read(session)]
    assert session.state is SessionState.FAILED and "refused to create the Secret" in session.failure.cause
    eventually(lambda: not installation.leftovers())


async def test_with_a_tag_a_job_is_pinned_to_what_its_replica_runs(installation, history):
    installation.begin_release(None)
    [pod, _] = installation.finish_release(image_id=f"docker-pullable://{image('c')}")
    session = await launch(history, await installation.replica(pod))
    assert session.engine == installation.pod_of(session).spec.containers[0].image == image("c")

    assert ("deployments", "get") not in installation.rights()
    installation.revoke("pods", "get")
    with pytest.raises(KubernetesError, match="refused to read the Pod"):
        await installation.replica(pod)


@pytest.mark.parametrize(
    ("image_id", "engine"),
    [
        (image("c"), image("c")),
        (f"sha256:{'c' * 64}", None),
        (f"docker://sha256:{'c' * 64}", None),
        (f"docker.io/library/import-2030-01-01@sha256:{'c' * 64}", None),
    ],
)
def test_only_an_image_that_can_be_pulled_is_an_engine(image_id, engine):
    assert pulled_image(f"{REPOSITORY}:latest", image_id) == engine


async def test_outside_the_chart_the_missing_setting_is_named(database):
    with pytest.raises(ConfigError, match="DRAGOMAN_NAMESPACE is not set"):
        async with open_runner(database):
            pass


def test_the_bundled_database_and_the_ingress_install_and_an_upgrade_keeps_the_generated_secrets(installation):
    values = {"existingSecret": "", "postgresql": {"enabled": True}, "ingress": {"enabled": True, "host": "a.example"}}
    installation.begin_release("a", **values)
    generated = installation.kubelet.secret(NAME)
    installation.begin_release("b", **values)
    assert installation.kubelet.secret(NAME) == generated

    [database] = installation.client.list(StatefulSet)
    # No controller makes its Pod here, so ask whether the namespace would admit it.
    spec = database.spec.template.spec
    spec.volumes.append(Volume(name="data", emptyDir=EmptyDirVolumeSource()))
    assert installation.client.create(Pod(metadata=ObjectMeta(name="database"), spec=spec), dry_run=True)
