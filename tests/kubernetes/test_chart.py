"""What the chart renders. The tests with a cluster install it."""

import base64
import json
import os
import subprocess

import pytest
import yaml

from tests.support.installation import CHART, REPOSITORY
from tests.support.programs import require

VALID = {"image": {"repository": REPOSITORY}, "existingSecret": "settings"}


@pytest.fixture
def helm_template(tmp_path):
    def run(name="dragoman", **values):
        command = [require("helm"), "template", name, CHART, "--set-json", json.dumps(VALID | values)]
        environment = {"HOME": str(tmp_path), "KUBECONFIG": os.devnull}
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    return run


@pytest.fixture
def render(helm_template):
    def by_kind(**values):
        done = helm_template(**values)
        assert done.returncode == 0, done.stderr
        return {manifest["kind"]: manifest for manifest in yaml.safe_load_all(done.stdout) if manifest}

    return by_kind


def variables(manifests):
    [container] = manifests["Deployment"]["spec"]["template"]["spec"]["containers"]
    return {variable["name"]: variable.get("value") for variable in container["env"]}


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"image": {"repository": ""}}, "Set image.repository"),
        ({"image": {"repository": f"{REPOSITORY}:1"}}, "/image/repository"),
        ({"image": {"repository": REPOSITORY, "digest": "latest"}}, "/image/digest"),
        ({"existingSecret": ""}, "Set either existingSecret"),
        ({"postgresql": {"enabled": True}}, "Set either existingSecret"),
        ({"ingress": {"enabled": True}}, "Set ingress.host"),
        ({"replicaCount": 3}, "replicaCount"),
        ({"job": {"resources": {"limits": None}}}, "limits"),
        ({"name": "x" * 27}, "at most 26 characters"),
    ],
)
def test_wrong_values_are_refused_by_name(helm_template, values, message):
    done = helm_template(**values)
    assert done.returncode and message in done.stderr


def test_the_ingress_gives_the_public_url(render):
    manifests = render(ingress={"enabled": True, "host": "dragoman.example", "tlsSecret": "tls"})
    assert manifests["Ingress"]["spec"]["tls"] == [{"hosts": ["dragoman.example"], "secretName": "tls"}]
    assert variables(manifests)["DRAGOMAN_PUBLIC_URL"] == "https://dragoman.example"


def test_without_recovery_the_deployment_is_neither_named_nor_readable(render):
    manifests = render(image={"repository": REPOSITORY, "digest": f"sha256:{'a' * 64}"}, releaseRecovery=False)
    assert "DRAGOMAN_DEPLOYMENT" not in variables(manifests)
    assert [rule["resources"] for rule in manifests["Role"]["rules"]] == [["jobs"], ["secrets"], ["pods"]]


def test_a_jobs_variable_is_not_expanded_with_the_web_containers_secrets(render):
    manifests = render(job={"env": [{"name": "COPY", "value": "$(DRAGOMAN_DATABASE_URL)"}]})
    assert '"$$(DRAGOMAN_DATABASE_URL)"' in variables(manifests)["DRAGOMAN_JOB_TEMPLATE"]


def test_the_bundled_database_makes_the_role_that_jobs_are_given(render, postgres):
    manifests = render(existingSecret="", postgresql={"enabled": True})
    secret = {key: base64.b64decode(value).decode() for key, value in manifests["Secret"]["data"].items()}
    assert (
        secret["job-database-url"] == f"postgresql://dragoman_job:{secret['job-password']}@dragoman-postgresql/dragoman"
    )

    script = manifests["ConfigMap"]["data"]["job-role.sql"]
    script += "SELECT rolcanlogin, rolsuper, rolpassword IS NULL FROM pg_authid WHERE rolname = 'dragoman_job'"
    psql = [require("psql"), postgres.url(), "--quiet", "--no-align", "--tuples-only", "--set=ON_ERROR_STOP=1"]
    environment = {"JOB_PASSWORD": secret["job-password"]}
    assert subprocess.run(psql, input=script, env=environment, capture_output=True, text=True).stdout == "t|f|f\n"
