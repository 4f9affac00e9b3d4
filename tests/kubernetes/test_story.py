"""Real workers in the chart's Jobs, with Gitea and a simulated provider."""

import signal
from datetime import UTC, datetime

import httpx
import pytest

from dragoman.errors import FailureKind
from dragoman.store.credentials import CredentialKind, add_credential
from dragoman.store.outcomes import list_outcomes
from dragoman.store.projects import update_project
from dragoman.store.sessions import SessionState, Trigger
from tests.support.history import History
from tests.support.installation import image
from tests.support.programs import eventually, free_port
from tests.support.provider import KEY, Hang, accented

EASY, HARD = "A plain page.", "A page with **bold** words."
CHECK = ["sh", "check.sh"]


@pytest.fixture
def remote(gitea, repository, tmp_path):
    repository.configure("de", validation=CHECK)
    repository.write("check.sh", f"{{ pwd; env; }} >> '{tmp_path}/validated'\n")
    repository.write("docs/easy.md", f"{EASY}\n")
    repository.write("docs/hard.md", f"{HARD}\n")
    repository.commit()
    created = gitea.create_repository()
    created.push(repository)
    return created


@pytest.fixture
def history(installation, remote, gitea, provider):
    history = History(installation.database, remote.url, forge="gitea")

    def store(**credential):
        return history.do(add_credential, installation.vault, history.account.id, datetime.now(UTC), **credential)

    store(name="key", kind=CredentialKind.PROVIDER, secret=KEY, provider="openai", base_url=provider.url)
    token = store(name="token", kind=CredentialKind.FORGE_TOKEN, secret=gitea.create_token())
    history.do(update_project, history.project.id, forge_credential_id=token.id, allowed_commands=[CHECK])
    return history


def run_job(installation, session):
    pod = installation.pod_of(session)
    assert installation.kubelet.run_pod(pod) == 0, installation.kubelet.log(pod).read_text()


def serve(installation, pod):
    """Start a replica as its Pod says, but on loopback. Returns the address of its probe."""
    port = free_port()
    installation.kubelet.start(pod, extra_arguments=["--host", "127.0.0.1", "--port", str(port)])
    return f"http://127.0.0.1:{port}{pod.spec.containers[0].readinessProbe.httpGet.path}"


def is_ready(probe):
    try:
        return httpx.get(probe, trust_env=False).is_success
    except httpx.TransportError:
        return False


async def test_a_session_that_fails_across_a_release_is_finished_by_it(
    installation, history, remote, provider, tmp_path
):
    old = await installation.replica(installation.release("a")[0])
    session = history.queue()
    await old.dispatcher.launch_due()
    new = installation.release("b")
    with installation.database.transaction() as connection:
        # What a migration of B may do under a Job of A.
        connection.exec_driver_sql("ALTER TABLE sessions ADD COLUMN added_later text")
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")

    provider.translate = lambda text: accented(text).replace("<g1>", "")
    run_job(installation, session)
    failed = history.read(session)
    assert (failed.state, failed.engine) == (SessionState.FAILED, image("a"))
    [outcome] = history.do(list_outcomes, session.id, result="failed")
    assert (outcome.source, outcome.failure.kind) == ("docs/hard.md", FailureKind.MARKDOWN_UNIT)
    [pull] = remote.pulls()
    assert (remote.read("out/de/easy.md"), remote.read("out/de/hard.md")) == (f"{accented(EASY)}\n", None)

    await old.runner.recover()
    assert len(history.lineage(session)) == 1

    provider.translate = accented
    provider.requests.clear()
    probes = [serve(installation, pod) for pod in new]
    eventually(lambda: all(map(is_ready, probes)))
    [continuation] = eventually(lambda: history.lineage(session)[1:])
    run_job(installation, continuation)

    failed, continuation = history.lineage(session)
    assert "Release continuation 1 of 3" in failed.release_verdict
    assert (continuation.state, continuation.trigger) == (SessionState.COMPLETED, Trigger.RELEASE)
    assert [job.spec.template.spec.containers[0].image for job in installation.jobs()] == [image("a"), image("b")]
    assert provider.units == ["A page with <g1>bold</g1> words."]
    assert [each["number"] for each in remote.pulls("all")] == [pull["number"]]
    assert continuation.pull_request_url == failed.pull_request_url == pull["html_url"]
    assert [remote.read(f"out/de/{name}.md") for name in ("easy", "hard")] == [
        f"{accented(EASY)}\n",
        f"{accented(HARD)}\n",
    ]

    validated = (tmp_path / "validated").read_text()
    assert "validator-tmp" in validated and "easy.md" in validated and "hard.md" in validated
    assert not any(secret in validated for secret in (KEY, "postgresql://", "/clone/"))


async def test_a_worker_that_is_told_to_leave_pushes_what_it_finished(installation, history, remote, provider):
    replica = await installation.replica(installation.release("a")[0])
    provider.fault = lambda exchange: Hang() if "bold" in str(exchange.units) else None
    session = history.queue()
    await replica.dispatcher.launch_due()

    worker = installation.kubelet.start_pod(installation.pod_of(session))
    eventually(lambda: history.read(session).items_finished)
    worker.send_signal(signal.SIGTERM)
    assert worker.wait() == 0

    assert [each.trigger for each in history.lineage(session)] == [Trigger.MANUAL, Trigger.LOST_WORKER]
    assert remote.read("out/de/easy.md") == f"{accented(EASY)}\n"
