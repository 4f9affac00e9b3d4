"""A real Kubernetes control plane on loopback. It has no nodes: `tests.support.kubelet` stands in for those."""

import json
import os
import secrets
import subprocess
from contextlib import ExitStack, contextmanager

import pytest

from tests.support.programs import eventually, free_port, require

CONTROLLERS = "deployment,replicaset,job,serviceaccount,garbagecollector,ttl-after-finished"


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.port = free_port()
        self.token = secrets.token_hex()
        self.kubeconfig = self.write_kubeconfig(self.token)

    def write_kubeconfig(self, token, port=None):
        server = {
            "server": f"https://127.0.0.1:{port or self.port}",
            "certificate-authority": str(self.folder / "server.crt"),
        }
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "test", "cluster": server}],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        }
        path = self.folder / f"kubeconfig-{secrets.token_hex(4)}"
        path.write_text(json.dumps(config))
        path.chmod(0o600)
        return path

    def client(self, namespace):
        """The administrator's client."""
        from lightkube import Client, KubeConfig

        return Client(KubeConfig.from_file(self.kubeconfig), namespace, trust_env=False)

    def run(self, program, *arguments, kubeconfig=None):
        """Run `kubectl` or `helm` against this control plane, apart from the contributor's own settings."""
        command = [require(program), "--kubeconfig", kubeconfig or self.kubeconfig, *arguments]
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.folder)}
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    def output(self, program, *arguments, kubeconfig=None):
        done = self.run(program, *arguments, kubeconfig=kubeconfig)
        assert done.returncode == 0, done.stderr
        return done.stdout

    @contextmanager
    def running(self):
        key, certificate = self.folder / "server.key", self.folder / "server.crt"
        request = "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
        subprocess.run(
            [require("openssl"), *request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True
        )
        (self.folder / "tokens.csv").write_text(f"{self.token},admin,admin,system:masters\n")
        etcd, peer = f"http://127.0.0.1:{free_port()}", f"http://127.0.0.1:{free_port()}"
        with ExitStack() as stack:
            stack.enter_context(
                self._program(
                    "etcd",
                    data_dir=self.folder / "etcd",
                    listen_client_urls=etcd,
                    advertise_client_urls=etcd,
                    listen_peer_urls=peer,
                    initial_advertise_peer_urls=peer,
                    initial_cluster=f"default={peer}",
                    unsafe_no_fsync="true",
                )
            )
            server = stack.enter_context(
                self._program(
                    "kube-apiserver",
                    etcd_servers=etcd,
                    bind_address="127.0.0.1",
                    advertise_address="127.0.0.1",
                    secure_port=self.port,
                    tls_cert_file=certificate,
                    tls_private_key_file=key,
                    token_auth_file=self.folder / "tokens.csv",
                    authorization_mode="RBAC",
                    service_account_issuer="https://127.0.0.1",
                    service_account_key_file=key,
                    service_account_signing_key_file=key,
                    service_cluster_ip_range="10.0.0.0/24",
                    enable_admission_plugins="OwnerReferencesPermissionEnforcement",
                    endpoint_reconciler_type="none",
                    watch_cache="false",
                )
            )
            eventually(lambda: self._is_ready(server), seconds=120)
            stack.enter_context(
                self._program(
                    "kube-controller-manager",
                    kubeconfig=self.kubeconfig,
                    controllers=CONTROLLERS,
                    leader_elect="false",
                    secure_port=0,
                    kube_api_qps=500,
                    kube_api_burst=500,
                )
            )
            yield self

    def _is_ready(self, server):
        import ssl

        import httpx

        assert server.poll() is None, (self.folder / "kube-apiserver.log").read_text()
        trusted = ssl.create_default_context(cafile=self.folder / "server.crt")
        headers = {"Authorization": f"Bearer {self.token}"}
        try:
            url = f"https://127.0.0.1:{self.port}/readyz"
            return httpx.get(url, headers=headers, verify=trusted, trust_env=False).is_success
        except httpx.TransportError:
            return False

    @contextmanager
    def _program(self, name, **options):
        flags = [f"--{option.replace('_', '-')}={value}" for option, value in options.items()]
        with (self.folder / f"{name}.log").open("w") as log:
            process = subprocess.Popen([require(name), *flags], stdout=log, stderr=log, env={"HOME": str(self.folder)})
        try:
            yield process
        finally:
            process.kill()
            process.wait()


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")).running() as started:
        yield started
