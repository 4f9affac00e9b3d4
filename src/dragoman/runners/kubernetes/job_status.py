"""What the status of a Job, and of its Pod, means for a session. Pure: no API server and no clock."""

from datetime import datetime, timedelta

from lightkube.resources.batch_v1 import Job
from lightkube.resources.core_v1 import Pod

from dragoman.runners.model import Alive, Gone

LONGEST_PULL = timedelta(minutes=10)
"""After this a continuation tries the image of the replica that launches it, which may be a newer one."""

_PULL_FAULTS = ("ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName")
_STARTING = ("ContainerCreating", "PodInitializing")


def ending(name: str, job: Job | None) -> Gone | None:
    if not job or not job.metadata or job.metadata.deletionTimestamp:
        return Gone(f"Its Job {name} was deleted.")
    for condition in (job.status and job.status.conditions) or ():
        if condition.status == "True" and condition.type in ("Failed", "Complete"):
            return Gone(f"Its Job {name} {_how_it_ended(condition.reason, condition.message or '')}.")
    return None


def before_start(name: str, pod: Pod | None, now: datetime) -> Alive | Gone:
    """Any account reads this, so Kubernetes' messages, which describe the cluster, are left out."""
    if not pod or not pod.status:
        return Alive(f"Its Job {name} has no Pod yet. A quota or an admission policy may hold it back.")
    conditions = {condition.type: condition for condition in pod.status.conditions or ()}
    scheduled = conditions.get("PodScheduled")
    if scheduled and scheduled.status == "False":
        return Alive(f"The Pod of its Job {name} waits for a node ({scheduled.reason}).")
    statuses = [*(pod.status.initContainerStatuses or ()), *(pod.status.containerStatuses or ())]
    reasons = [status.state.waiting.reason for status in statuses if status.state and status.state.waiting]
    if not (reason := next((reason for reason in reasons if reason and reason not in _STARTING), None)):
        return Alive(f"The Pod of its Job {name} is starting.")
    problem = f"The Pod of its Job {name} cannot {'pull its image' if reason in _PULL_FAULTS else 'start'} ({reason})."
    if reason in _PULL_FAULTS and pod.status.startTime and now - pod.status.startTime > LONGEST_PULL:
        return Gone(problem)
    return Alive(f"{problem} The operator finds the cause in the Pod's events.")


def _how_it_ended(reason: str | None, message: str) -> str:
    if reason == "DeadlineExceeded":
        return "passed its deadline"
    if "DisruptionTarget" in message:
        return "lost its Pod, which was evicted or whose node went away"
    return f"ended before the session did ({message.rstrip('.') or reason})"
