"""Whole sessions: the engine, a simulated provider and a real remote, on both databases."""

import pytest

from dragoman.publishing.transport import Transport
from dragoman.sessions import lifecycle
from dragoman.store.database import DatabaseFault
from dragoman.store.outcomes import get_sample, list_outcomes
from tests.support.provider import KEY, NO_CREDIT, Respond, Say, accented
from tests.support.relay import Relay
from tests.support.repository import Repository
from tests.support.sessions import BRANCH, PAGES, Backstage, on_slow_page, on_sqlite, until


async def held_on_the_slow_page(server, provider):
    provider.fault = on_slow_page()
    session = await server.start()
    await until(lambda: server.read(session).items_finished == 2)
    provider.fault = lambda exchange: None
    return session


def during_the_slow_page(provider, action):
    def fault(exchange):
        if "The slow page." in exchange.units:
            provider.fault = lambda exchange: None
            action()

    provider.fault = fault


def sent_once_each(provider):
    return sorted(provider.units) == [f"The {name} page." for name in PAGES]


@pytest.fixture
def relay(gitea):
    with Relay(gitea.url) as serving:
        yield serving


async def test_a_session_records_its_commit_items_and_tokens(backstage, provider, docs):
    session = await backstage.run()
    assert (session.state, session.failure, session.progress, session.ran_to_end) == ("completed", None, 1, True)
    assert session.commit == docs.git("rev-parse", "HEAD").strip() and docs.published() == PAGES
    assert (session.input_tokens, session.output_tokens) == (provider.input_tokens, provider.output_tokens)
    assert {exchange.headers["Authorization"] for exchange in provider.requests} == {f"Bearer {KEY}"}
    outcomes = {outcome.source: outcome for outcome in backstage.do(list_outcomes, session.id)}
    assert len(outcomes) == session.items_finished == session.items_planned == 3
    assert {(outcome.source_language, outcome.locale) for outcome in outcomes.values()} == {("en", "de")}
    sample = backstage.do(get_sample, session.id, outcomes["docs/slow.md"].position)
    assert sample == [("The slow page.", accented("The slow page."))]
    assert backstage.stored_project().coverage["de"]["current"] == 3


@on_sqlite
async def test_a_failed_item_is_recorded_and_the_others_are_pushed(backstage, provider, docs):
    provider.fault = on_slow_page(Say('{"translations": ["<g7/> \\u0000"]}'))
    session = await backstage.run()
    [failed] = backstage.do(list_outcomes, session.id, result="failed")
    assert (failed.source, failed.failure.kind) == ("docs/slow.md", "markdown_unit") and failed.failure.next_step
    assert (session.state, session.ran_to_end, session.items_failed) == ("failed", True, 1)
    assert docs.published() == PAGES[:2] and backstage.sessions() == [session]


@on_sqlite
async def test_exhausted_credit_gets_no_continuation(backstage, provider):
    provider.fault = lambda exchange: NO_CREDIT
    session = await backstage.run()
    assert (session.failure.kind, session.ran_to_end) == ("credit", False) and backstage.sessions() == [session]


async def test_a_superseded_session_pushes_its_finished_files(backstage, provider, docs):
    older = await held_on_the_slow_page(backstage, provider)
    backstage.enqueue()
    assert (await backstage.ended(older)).state == "superseded" and docs.published() == PAGES[:2]
    assert (await backstage.run_next()).state == "completed" and sent_once_each(provider)


async def test_a_cancelled_session_pushes_nothing_and_its_checkpoints_stay(backstage, provider, docs):
    session = await held_on_the_slow_page(backstage, provider)
    backstage.do(lifecycle.cancel, session, backstage.now)
    assert (await backstage.ended(session)).state == "cancelled" and not docs.published()
    assert (await backstage.run()).state == "completed" and sent_once_each(provider)


@on_sqlite
async def test_a_worker_that_is_told_to_leave_pushes_and_is_continued(backstage, provider, docs):
    session = await held_on_the_slow_page(backstage, provider)
    backstage.runner.leaving.set()
    assert (await backstage.ended(session)).state == "failed" and docs.published() == PAGES[:2]
    backstage.runner.leaving.clear()
    assert (await backstage.run_next()).parent_id == session.id and sent_once_each(provider)


async def test_a_worker_that_lost_its_session_cannot_push(backstage, provider, docs, monkeypatch):
    monkeypatch.setattr("dragoman.sessions.lease.BEAT_SECONDS", 3600)

    def take_it_away():
        backstage.clock.skip(61)
        assert backstage.do(lifecycle.lose_if_silent, backstage.sessions()[0], backstage.now)

    during_the_slow_page(provider, take_it_away)
    session = await backstage.run()
    assert (session.state, session.items_finished, docs.published()) == ("failed", 3, [])
    assert (await backstage.run_next()).state == "completed" and docs.published() == PAGES and sent_once_each(provider)


@on_sqlite
async def test_a_short_database_outage_costs_a_session_nothing(backstage, provider, docs, monkeypatch):
    heartbeat, faults = lifecycle.heartbeat, [DatabaseFault("It is restarting.", "Wait.")] * 5

    def flaky(*arguments):
        if faults:
            raise faults.pop()
        return heartbeat(*arguments)

    during_the_slow_page(provider, lambda: monkeypatch.setattr(lifecycle, "heartbeat", flaky))
    session = await backstage.run()
    assert session.state == "completed" and not faults and len(backstage.do(list_outcomes, session.id)) == 3


@on_sqlite
async def test_a_session_that_cannot_save_checkpoints_is_continued(backstage, provider, docs, monkeypatch):
    def refuse(*_):
        raise DatabaseFault("It is restarting.", "Wait.")

    with monkeypatch.context() as patch:
        patch.setattr(backstage.database, "patience", ())
        patch.setattr("dragoman.store.checkpoint_rows.read", refuse)
        stopped = await backstage.run()
    assert (stopped.state, stopped.failure.cause) == ("failed", "It is restarting.")
    assert (await backstage.run_next()).parent_id == stopped.id and docs.published() == PAGES


async def test_a_reviewer_pushes_during_a_run(backstage, provider, docs, tmp_path):
    slow = docs.read("docs/slow.md")
    docs.write("docs/slow.md", "An early draft.\n")
    docs.push()
    await backstage.run()
    docs.write("docs/slow.md", slow)
    docs.push()
    reviewer = Repository(tmp_path / "reviewer")
    reviewer.git("pull", "-q", docs.url, BRANCH)
    reviewer.write("out/de/first.md", "Die erste Seite.\n")
    review = reviewer.commit()
    during_the_slow_page(provider, lambda: reviewer.git("push", "-q", docs.url, f"HEAD:{BRANCH}"))
    assert (await backstage.run()).state == "completed" and review in docs.commits()
    published = [docs.git("-C", docs.url, "show", f"{BRANCH}:out/de/{name}.md") for name in ("first", "slow")]
    assert published == ["Die erste Seite.\n", accented(slow)]
    assert provider.units.count("The slow page.") == 1


async def test_an_outage_ends_in_one_complete_pull_request_though_replies_are_lost(
    database, provider, docs, gitea, relay, no_backoff
):
    remote = gitea.create_repository()
    remote.push(docs)
    url = remote.url.replace(gitea.url, relay.url)
    server = Backstage(database, provider, url, forge="gitea", forge_token=gitea.create_token())
    lost_opening = relay.lose_reply(lambda request: request.opens_pull_request)
    provider.fault = on_slow_page(Respond(503))
    stopped = await server.run()
    assert (stopped.state, stopped.failure.kind) == ("failed", "provider")
    assert [bool(remote.read(f"out/de/{name}.md")) for name in PAGES] == [True, True, False]

    provider.fault = lambda exchange: None
    await server.dispatcher.launch_due()
    assert len(server.runner.tasks) == 1
    server.clock.skip(60)
    lost_push = relay.lose_reply(lambda request: request.is_push)
    continuation = await server.run_next()
    [pull] = remote.pulls("all")
    assert lost_opening and lost_push
    assert (continuation.state, continuation.parent_id) == ("completed", stopped.id)
    assert continuation.pull_request_url == stopped.pull_request_url
    assert stopped.pull_request_url.endswith(f"/pulls/{pull['number']}")
    assert all(remote.read(f"out/de/{name}.md") for name in PAGES) and sent_once_each(provider)
    docs.git("fetch", "-q", remote.url_with_token, BRANCH)
    assert len(docs.git("rev-list", "main..FETCH_HEAD").split()) == 2


@on_sqlite
class TestWhatAnAccountMayUse:
    async def test_not_the_servers_environment(self, backstage, provider, docs, monkeypatch):
        monkeypatch.setenv("TOGETHER_API_KEY", KEY)
        monkeypatch.setenv("TOGETHER_BASE_URL", provider.url)
        backstage.change_project(model="together/simulated")
        session = await backstage.run()
        assert "no stored credential for together" in session.failure.cause and not provider.requests

    async def test_not_the_servers_files(self, database, provider, docs):
        session = await Backstage(database, provider, docs.url, operator=False).run()
        assert session.state == "failed" and not session.commit and not provider.requests

    @pytest.mark.parametrize("link", ["docs/page.md", "docs/L10N.md", "L10N/de.md", "out/de/first.md"])
    async def test_no_file_of_the_server_through_a_link(self, backstage, provider, docs, tmp_path, link):
        (tmp_path / "private.md").write_text("Confidential words.\n")
        (docs.root / link).parent.mkdir(parents=True, exist_ok=True)
        (docs.root / link).symlink_to(tmp_path / "private.md")
        docs.push()
        session = await backstage.run()
        seen = [session, backstage.do(list_outcomes, session.id), [vars(sent) for sent in provider.requests]]
        assert "Confidential" not in f"{seen} {docs.git('-C', docs.url, 'log', '--all', '--patch')}"
        assert (tmp_path / "private.md").read_text() == "Confidential words.\n"

    async def test_no_private_address_until_the_operator_allows_it(self, database, provider, docs, gitea):
        remote = gitea.create_repository()
        remote.push(docs)
        server = Backstage(database, provider, remote.url, operator=False, forge="gitea", forge_token=gitea.token)
        assert "127.0.0.1 is a private" in (await server.run()).failure.cause
        server.change_project(allow_private=True)
        assert (await server.run()).state == "completed"

    async def test_no_private_base_url_even_for_a_repository_that_it_may_reach(
        self, database, provider, docs, gitea, monkeypatch
    ):
        async def unpinned(*_):
            return []

        remote = gitea.create_repository()
        remote.push(docs)
        monkeypatch.setattr(Transport, "_pin", unpinned)
        server = Backstage(database, provider, remote.url, operator=False, forge_token=f"maintainer:{gitea.token}")
        session = await server.run()
        assert session.commit and "127.0.0.1 is a private" in session.failure.cause and not provider.requests
