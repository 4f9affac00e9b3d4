"""The Helm chart, installed in a namespace of its own, on PostgreSQL with the two roles that the guide asks for."""

import json
import secrets
import tempfile
import time
from contextlib import AsyncExitStack
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

import pytest

from dragoman.store.database import Database
from tests.support.kubelet import Kubelet
from tests.support.programs import ROOT, eventually

CHART = ROOT / "deploy/dragoman"
REPOSITORY = "registry.example/dragoman"
NAME = "dragoman"
SECRET_KEY = "a key that every replica shares, and no Job"
WEB = {"app.kubernetes.io/component": "web"}


def image(letter):
    """The image whose digest repeats one hexadecimal digit."""
    return f"{REPOSITORY}@sha256:{letter * 64}"


class Replica(NamedTuple):
    runner: object
    dispatcher: object


class Installation:
    def __init__(self, cluster, postgres, url, folder):
        from lightkube.models.meta_v1 import ObjectMeta
        from lightkube.resources.core_v1 import Namespace, Secret, ServiceAccount

        from dragoman.store.vault import Vault

        self.cluster = cluster
        self.vault = Vault(SECRET_KEY)
        self.exits = AsyncExitStack()
        self.namespace = f"n{secrets.token_hex(6)}"
        self.kubelet = Kubelet(cluster, self.namespace, folder)
        self.client = self.kubelet.client

        owner, job = f"{self.namespace}_web", f"{self.namespace}_job"
        postgres.execute(f"CREATE ROLE {owner} LOGIN; CREATE ROLE {job} LOGIN")
        postgres.execute(f"ALTER DATABASE {url.rpartition('/')[2]} OWNER TO {owner}")
        self.database = Database(url.replace("postgres@", f"{owner}@"))
        self.job_url = url.replace("postgres@", f"{job}@")

        # The API server then refuses every Pod that is not hardened.
        restricted = {"pod-security.kubernetes.io/enforce": "restricted"}
        self.client.create(Namespace(metadata=ObjectMeta(name=self.namespace, labels=restricted)))
        keys = {"secret-key": SECRET_KEY, "database-url": self.database.url, "job-database-url": self.job_url}
        self.client.create(Secret(metadata=ObjectMeta(name="settings"), stringData=keys))
        eventually(lambda: list(self.client.list(ServiceAccount)))

    def helm(self, *arguments):
        return self.cluster.output("helm", *arguments, "--namespace", self.namespace)

    def kubectl(self, *arguments):
        return self.cluster.output("kubectl", "--namespace", self.namespace, *arguments)

    def begin_release(self, letter, **values):
        """Install or upgrade the chart. With no letter, the image is named by a tag."""
        named = {"digest": f"sha256:{letter * 64}"} if letter else {"tag": "latest"}
        values = {"image": {"repository": REPOSITORY, **named}, "existingSecret": "settings"} | values
        self.helm("upgrade", "--install", NAME, CHART, "--set-json", json.dumps(values))

    def finish_release(self, image_id=None):
        """Report each new Pod ready until the rollout is complete, and return the replicas."""

        def complete():
            for pod in self.kubelet.pods(WEB):
                if pod.status.phase == "Pending":
                    self.kubelet.report_ready(pod, image_id)
            deployment = self.deployment()
            status = deployment.status
            return (
                status.observedGeneration == deployment.metadata.generation
                and status.replicas == status.updatedReplicas == status.availableReplicas == deployment.spec.replicas
                and any(condition.reason == "NewReplicaSetAvailable" for condition in status.conditions)
            )

        eventually(complete)
        return self.kubelet.pods(WEB)

    def release(self, letter, **values):
        self.begin_release(letter, **values)
        return self.finish_release()

    def deployment(self):
        from lightkube.resources.apps_v1 import Deployment

        return self.client.get(Deployment, NAME)

    def settings(self, pod, **changes):
        """What the replica in a Pod is told, with a token of the chart's service account."""
        from dragoman.runners.kubernetes.settings import Settings

        return replace(Settings.read(self.kubelet.environment(pod)), **changes)

    async def replica(self, pod, clock=None, **changes):
        """The runner and the dispatcher of the replica in a Pod, for the test to drive by hand."""
        from dragoman.clock import REAL_CLOCK
        from dragoman.runners.dispatcher import Dispatcher
        from dragoman.runners.kubernetes.runner import open_runner

        clock = clock or REAL_CLOCK
        runner = await self.exits.enter_async_context(open_runner(self.database, self.settings(pod, **changes), clock))
        return Replica(runner, Dispatcher(self.database, self.vault, runner, clock))

    def jobs(self):
        from lightkube.resources.batch_v1 import Job

        return list(self.client.list(Job))

    def pod_of(self, session):
        [pod] = eventually(lambda: self.kubelet.pods({"job-name": f"{NAME}-{session.id}"}))
        return pod

    def leftovers(self):
        """The Jobs, Pods and Secrets of sessions."""
        from lightkube.resources.batch_v1 import Job
        from lightkube.resources.core_v1 import Pod, Secret

        labels = {"app.kubernetes.io/component": "session"}
        return [found.metadata.name for kind in (Job, Pod, Secret) for found in self.client.list(kind, labels=labels)]

    def wait_for_job_to_end(self):
        def ended():
            [job] = self.jobs()
            return any(condition.type in ("Failed", "Complete") for condition in job.status.conditions or ())

        eventually(ended)

    def revoke(self, resource, verb):
        """Take one verb from the chart's Role, and wait until the API server acts on it."""
        from lightkube.resources.rbac_authorization_v1 import Role

        role = self.client.get(Role, NAME)
        [rule] = [rule for rule in role.rules if resource in rule.resources]
        rule.verbs.remove(verb)
        role.rules = [rule for rule in role.rules if rule.verbs]
        self.client.replace(role)
        eventually(lambda: (resource, verb) not in self.rights())

    def rights(self):
        """What the API server says that the service account may do with resources in the namespace."""
        from lightkube import Client, KubeConfig
        from lightkube.models.authorization_v1 import SelfSubjectRulesReviewSpec
        from lightkube.models.meta_v1 import ObjectMeta
        from lightkube.resources.authorization_v1 import SelfSubjectRulesReview

        config = KubeConfig.from_file(self.cluster.write_kubeconfig(self.kubelet.token(NAME)))
        review = SelfSubjectRulesReview(SelfSubjectRulesReviewSpec(self.namespace), metadata=ObjectMeta())
        with Client(config, trust_env=False) as client:
            rules = client.create(review).status.resourceRules
        return {(resource, verb) for rule in rules for resource in rule.resources for verb in rule.verbs}


def clock_ahead(**delay):
    from dragoman.clock import Clock

    return Clock(now=lambda: time.time() + timedelta(**delay).total_seconds())


@pytest.fixture
async def installation(cluster, postgres, postgres_url):
    # Not pytest's folder, whose path is too long for a Unix socket.
    with tempfile.TemporaryDirectory() as folder:
        installed = Installation(cluster, postgres, postgres_url, Path(folder))
        yield installed
        await installed.exits.aclose()
        installed.kubelet.close()
        installed.database.close()
