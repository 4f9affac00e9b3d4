"""Which image the web Deployment and one replica of it run."""

from datetime import datetime

from lightkube import AsyncClient
from lightkube.resources.apps_v1 import Deployment
from lightkube.resources.core_v1 import Pod

from dragoman.clock import Clock
from dragoman.runners.kubernetes.api import KubernetesError, explained
from dragoman.runners.kubernetes.settings import Settings
from dragoman.sessions.release import Release, Rollout, digest

CONTAINER = "web"
STATUS_SECONDS = 60


async def read_release(client: AsyncClient, settings: Settings) -> Release:
    """Raises if the Deployment cannot be read, so that a fault is never taken for a rollout."""
    if not (settings.deployment and digest(settings.image)):
        return Release(settings.image, None)
    with explained(f"read the Deployment {settings.deployment}"):
        deployment = await client.get(Deployment, settings.deployment)
    containers = deployment.spec.template.spec.containers if deployment.spec.template.spec else []
    image = next((container.image for container in containers if container.name == CONTAINER), None)
    if not image:
        raise KubernetesError(
            f"The Deployment {settings.deployment} has no container called {CONTAINER}.",
            "Set DRAGOMAN_DEPLOYMENT to the Deployment that the chart installed.",
        )
    return Release(settings.image, Rollout(image, completed_at(deployment)))


def completed_at(deployment: Deployment) -> datetime | None:
    """When the latest rollout completed, if all replicas are of it and available now."""
    status, wanted = deployment.status, deployment.spec.replicas
    # Until the controller has seen a change, the status still describes the previous rollout.
    if not (status and deployment.metadata and status.observedGeneration == deployment.metadata.generation):
        return None
    if not (wanted and status.replicas == status.updatedReplicas == status.availableReplicas == wanted):
        return None
    for condition in status.conditions or ():
        if condition.type == "Progressing" and condition.reason == "NewReplicaSetAvailable":
            # The condition stays true from one rollout to the next, so its lastTransitionTime is older.
            return condition.lastUpdateTime
    return None


async def running_engine(client: AsyncClient, settings: Settings, clock: Clock) -> str | None:
    """This replica's image by digest. `None` for one that was loaded into the node and that no registry holds."""
    if digest(settings.image):
        return settings.image
    # The kubelet reports a container's image shortly after it has started the container.
    for _ in range(STATUS_SECONDS):
        with explained(f"read the Pod {settings.pod}"):
            pod = await client.get(Pod, settings.pod)
        for container in (pod.status and pod.status.containerStatuses) or ():
            if container.name == CONTAINER and container.imageID:
                return pulled_image(settings.image, container.imageID)
        await clock.sleep(1)
    raise KubernetesError(
        f"The Pod {settings.pod} does not say which image it runs.", "Set image.digest in the chart's values."
    )


def pulled_image(tagged: str, image_id: str) -> str | None:
    """Runtimes report `REPOSITORY@DIGEST`, some with a scheme. A bare id or a made-up repository cannot be pulled."""
    image = image_id.rpartition("://")[2]
    return image if digest(image) and _short_name(image) == _short_name(tagged) else None


def _short_name(image: str) -> str:
    return image.partition("@")[0].rpartition("/")[2].partition(":")[0]
