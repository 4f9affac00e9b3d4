"""Plays the kubelet: reports on Pods, and runs their containers as local processes."""

import base64
import os
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

from tests.support.programs import eventually


class Kubelet:
    """A container gets its manifest's variables and volumes, and nothing else of the test's environment.

    A volume is a temporary folder, and paths in the manifest's arguments and variables are changed to match.
    """

    def __init__(self, cluster, namespace, folder):
        self.cluster = cluster
        self.namespace = namespace
        self.client = cluster.client(namespace)
        self.folder = folder
        self.processes = []
        self.tokens = {}

    def pods(self, labels):
        from lightkube.resources.core_v1 import Pod

        return [pod for pod in self.client.list(Pod, labels=labels) if not pod.metadata.deletionTimestamp]

    def report(self, pod, **status):
        from lightkube.resources.core_v1 import Pod

        self.client.patch(Pod.Status, pod.metadata.name, {"status": status})

    def report_ready(self, pod, image_id=None):
        now = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        container = pod.spec.containers[0]
        status = {"name": container.name, "image": container.image, "imageID": image_id or container.image}
        self.report(
            pod,
            phase="Running",
            conditions=[{"type": "Ready", "status": "True", "lastTransitionTime": now}],
            containerStatuses=[status | {"ready": True, "restartCount": 0, "state": {"running": {}}}],
        )

    def environment(self, pod, container=None):
        container = container or pod.spec.containers[0]
        variables = {variable.name: self._value(pod, container, variable) for variable in container.env or ()}
        if pod.spec.automountServiceAccountToken is not False:
            variables["KUBECONFIG"] = str(self.cluster.write_kubeconfig(self.token(pod.spec.serviceAccountName)))
        return variables

    def token(self, service_account):
        if service_account not in self.tokens:
            token = self.cluster.output("kubectl", "create", "token", service_account, "--namespace", self.namespace)
            self.tokens[service_account] = token.strip()
        return self.tokens[service_account]

    def start(self, pod, container=None, extra_arguments=()):
        """The image's entry point is `dragoman`, and its programs are those of the Python that runs the tests."""
        container = container or pod.spec.containers[0]
        words = [*(container.command or ["dragoman"]), *(container.args or ()), *extra_arguments]
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        with self.log(pod, container).open("w") as log:
            process = subprocess.Popen(
                [self._local(pod, container, word) for word in words],
                env={"PATH": path, **self.environment(pod, container)},
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        self.processes.append(process)
        return process

    def start_pod(self, pod):
        """Start the sidecars and then the main container, whose process is returned."""
        for sidecar in pod.spec.initContainers or ():
            self.start(pod, sidecar)
        self.report_ready(pod)
        return self.start(pod)

    def run_pod(self, pod):
        """Run a Job's Pod to its end, and report how it ended."""
        status = self.start_pod(pod).wait()
        self.report(pod, phase="Failed" if status else "Succeeded")
        return status

    def log(self, pod, container=None):
        return self.folder / f"{pod.metadata.name}-{(container or pod.spec.containers[0]).name}.log"

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()
        self.client.close()

    def secret(self, name):
        """Waits for it, as a kubelet does."""
        from lightkube.resources.core_v1 import Secret

        [secret] = eventually(lambda: list(self.client.list(Secret, fields={"metadata.name": name})))
        return {key: base64.b64decode(value).decode() for key, value in secret.data.items()}

    def _value(self, pod, container, variable):
        if not variable.valueFrom:
            return self._local(pod, container, variable.value or "")
        if reference := variable.valueFrom.secretKeyRef:
            return self.secret(reference.name)[reference.key]
        return getattr(pod.metadata, variable.valueFrom.fieldRef.fieldPath.removeprefix("metadata."))

    def _local(self, pod, container, text):
        for mount in container.volumeMounts or ():
            if f"{text}/".startswith(f"{mount.mountPath}/"):
                return str(self._volume(pod, mount.name)) + text.removeprefix(mount.mountPath)
        return text

    def _volume(self, pod, name):
        folder = self.folder / pod.metadata.uid[:8] / name
        if not folder.exists():
            folder.mkdir(parents=True)
            [volume] = [volume for volume in pod.spec.volumes if volume.name == name]
            for key, content in self.secret(volume.secret.secretName).items() if volume.secret else ():
                (folder / key).write_text(content)
        return folder
