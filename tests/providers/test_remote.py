"""The retry loop, the transport and the shared pace, against the simulated provider."""

import asyncio
import json
from email.utils import formatdate

import pytest

from dragoman.errors import ConfigError, Failure, FailureKind
from dragoman.home import home
from dragoman.providers import pacer, transport
from dragoman.store.database import Database, DatabaseFault
from dragoman.store.head_start import HeadStart
from tests.support.programs import eventually, free_port
from tests.support.provider import (
    BAD_KEY,
    KEY,
    NO_CREDIT,
    Disconnect,
    Hang,
    Provider,
    Respond,
    accented,
    rate_limited,
)


def translated(reply):
    return json.loads(reply.text)["translations"] == [accented("Hello")]


async def many(client, build, count):
    return await asyncio.gather(*(client.complete(build) for _ in range(count)), return_exceptions=True)


async def test_passing_faults_are_ridden_out_and_each_attempt_is_built_anew(provider, make_client, asking, waits):
    provider.script += [Respond(500), Disconnect(), Respond(200, "<html>"), Respond(503, headers={"Retry-After": "45"})]
    built = []
    assert translated(await make_client().complete(lambda: built.append(1) or asking()()))
    assert len(built) == len(provider.requests) == 5
    assert [seconds for _, seconds in waits] == pytest.approx([0.56, 1.12, 2.25, 45], rel=0.13)
    assert "HTTP 500: Scripted fault" in waits[0][0]


@pytest.mark.parametrize("fault", [Respond(502), rate_limited(0)])
async def test_eight_failed_attempts_end_a_request(provider, make_client, asking, fault):
    provider.fault = lambda exchange: fault
    with pytest.raises(Failure, match="8 attempts") as raised:
        await make_client().complete(asking())
    assert raised.value.kind is FailureKind.PROVIDER and len(provider.requests) == 8


async def test_lasting_refusal_does_not_give_every_request_eight_turns(provider, make_client, asking):
    provider.fault = lambda exchange: rate_limited(0)
    results = await many(make_client(), asking(), 30)
    assert {result.kind for result in results} == {FailureKind.PROVIDER} and len(provider.requests) < 30 * 4


async def test_one_request_that_always_fails_does_not_stop_the_others(provider, make_client, asking, clock):
    provider.fault = lambda exchange: Respond(500) if exchange.units == ["Bad"] else None
    client = make_client()
    clock.sleep = lambda seconds: client.complete(asking())
    with pytest.raises(Failure):
        await client.complete(asking("Bad"))
    assert translated(await client.complete(asking()))


@pytest.mark.parametrize(
    ("fault", "kind"),
    [(NO_CREDIT, FailureKind.CREDIT), (BAD_KEY, FailureKind.CREDENTIALS), (Respond(404), None)],
)
async def test_what_no_retry_can_mend_stops_all_at_once(provider, make_client, asking, clock, fault, kind):
    provider.script += [Respond(500), fault]
    clock.sleep = lambda seconds: asyncio.Event().wait()
    client = make_client()
    for result in [*await many(client, asking(), 2), *await many(client, asking(), 1)]:
        assert result.kind is kind if kind else isinstance(result, ConfigError)
    assert len(provider.requests) == 2


async def test_a_rejected_key_meets_only_the_opening_requests(provider, make_client, asking, monkeypatch):
    monkeypatch.setattr(pacer, "_OPENING_SECONDS", 60)
    provider.fault = lambda exchange: BAD_KEY
    results = await many(make_client(), asking(), 64)
    assert {result.kind for result in results} == {FailureKind.CREDENTIALS} and len(provider.requests) == 32


async def test_a_slow_provider_gets_the_rest_before_it_has_answered(provider, make_client, asking, monkeypatch):
    monkeypatch.setattr(pacer, "_OPENING_SECONDS", 0)
    provider.fault = lambda exchange: Hang()
    requests = asyncio.create_task(many(make_client(), asking(), 64))
    await asyncio.to_thread(eventually, lambda: len(provider.requests) == 64)
    requests.cancel()
    await asyncio.wait([requests])


async def test_a_rejected_schema_is_left_out_from_then_on(provider, make_client, asking):
    provider.fault = lambda exchange: Respond(400) if "response_format" in exchange.body else None
    client = make_client()
    for _ in range(3):
        assert translated(await client.complete(asking()))
    assert [exchange.status for exchange in provider.requests] == [400, 200, 200, 200]


@pytest.mark.parametrize(("message", "fault"), [("Context length exceeded", "too long"), ("Odd text", "rejected")])
async def test_a_request_that_cannot_be_served_is_a_faulty_reply(provider, make_client, asking, message, fault):
    provider.script += [Respond(400, {"error": {"message": message}})] * 2
    client = make_client()
    reply = await client.complete(asking())
    assert fault in reply.fault and message in reply.fault
    assert translated(await client.complete(asking())) and "response_format" in provider.requests[-1].body


async def test_a_server_that_rejects_everything_is_a_configuration_error(provider, make_client, asking):
    provider.fault = lambda exchange: Respond(400)
    assert any(isinstance(result, ConfigError) for result in await many(make_client(), asking(), 40))


async def test_an_error_shows_neither_the_key_nor_control_characters(provider, make_client, asking):
    provider.script.append(Respond(401, {"error": {"message": f"Wrong key {KEY}\x1b[2J\n" + "long " * 999}}))
    with pytest.raises(Failure) as raised:
        await make_client().complete(asking())
    shown = str(raised.value)
    assert "Wrong key" in shown and KEY not in shown and shown.isprintable() and len(shown) < 600


async def test_a_local_server_needs_no_key(provider, make_client, asking):
    assert translated(await make_client(key="").complete(asking()))
    assert "Authorization" not in provider.requests[0].headers


async def test_a_server_that_is_down_is_named(make_client, asking):
    port = free_port()
    with pytest.raises(Failure, match=f"127.0.0.1:{port} .*connection refused"):
        await make_client(url=f"http://127.0.0.1:{port}").complete(asking())


async def test_https_to_a_plain_server_is_a_configuration_error(provider, make_client, asking):
    with pytest.raises(ConfigError, match="TLS"):
        await make_client(url=provider.url.replace("http:", "https:")).complete(asking())


async def test_a_redirect_is_not_followed(provider, make_client, asking):
    provider.script.append(Respond(307, headers={"Location": f"{provider.url}/elsewhere"}))
    with pytest.raises(ConfigError, match="redirected"):
        await make_client().complete(asking())
    assert len(provider.requests) == 1


async def test_a_reply_is_bounded(provider, make_client, asking, waits, monkeypatch):
    monkeypatch.setattr(transport, "MAX_REPLY_BYTES", 1 << 20)
    provider.script.append(Respond(200, "x" * (2 << 20)))
    assert translated(await make_client().complete(asking())) and "more than 1 MB" in waits[0][0]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
async def test_the_guard_sees_the_address_before_any_connection(provider, make_client, asking, host):
    def forbid(address):
        raise ConfigError(f"{address} is private.", "Ask the operator.")

    url, seen = provider.url.replace("127.0.0.1", host), []
    with pytest.raises(ConfigError, match=r"(127\.0\.0\.1|::1) is private"):
        await make_client(url=url, guard=forbid).complete(asking())
    assert not provider.requests
    assert translated(await make_client(url=url, guard=seen.append).complete(asking())) and "127.0.0.1" in seen


async def test_a_proxy_is_used_but_not_under_a_guard(provider, make_client, asking, monkeypatch):
    with Provider() as proxy:
        monkeypatch.setenv("http_proxy", f"127.0.0.1:{proxy.port}")
        monkeypatch.setenv("no_proxy", "")
        await make_client().complete(asking())
        assert not proxy.requests, "loopback needs no proxy"
        monkeypatch.setattr(transport, "_is_loopback", lambda host: False)
        await make_client(guard=lambda address: None).complete(asking())
        assert not proxy.requests
        await make_client().complete(asking())
        assert len(proxy.requests) == 1 and len(provider.requests) == 2


@pytest.fixture
def leap(monkeypatch):
    """Moves the event loop's clock on."""

    def by(seconds):
        loop = asyncio.get_running_loop()
        monkeypatch.setattr(loop, "time", lambda earlier=loop.time: earlier() + seconds)

    return by


async def test_a_request_times_out_only_when_the_queue_stands_still(provider, make_client, asking, waits, leap):
    provider.script.append(Hang())
    client = make_client()
    queued = asyncio.create_task(client.complete(asking()))
    while not provider.requests:
        await asyncio.sleep(0.001)
    provider.first_token_seconds = 0.05
    ahead = asyncio.create_task(client.complete(asking()))
    while len(provider.requests) < 2:
        await asyncio.sleep(0.001)
    leap(400)
    await ahead
    leap(400)
    await client.complete(asking())
    assert not waits
    leap(400)
    assert translated(await queued) and "did not answer in time" in waits[0][0]


async def test_a_first_request_does_not_wait_for_the_database(provider, make_client, asking):
    sizes = []
    for client in (make_client(), make_client()):
        await client.complete(lambda: sizes.append(Database().path.stat().st_size) or asking()())
    assert sizes[0] == 0 < sizes[1], "only the process that made the file knows that it is empty"


async def test_others_wait_until_the_first_process_can_record_a_refusal(provider, make_client, asking):
    first = HeadStart(Database())
    assert first.take() and not HeadStart(Database()).take()
    second = asyncio.create_task(make_client().complete(asking()))
    await asyncio.wait([second], timeout=0.3)
    assert not provider.requests
    first.end()
    assert translated(await second)


async def test_others_wait_until_the_opening_requests_have_an_answer(provider, make_client, asking, monkeypatch):
    monkeypatch.setattr(pacer, "_OPENING_SECONDS", 60)
    provider.script.append(Hang())
    first = make_client()
    hanging = asyncio.create_task(first.complete(asking()))
    await asyncio.to_thread(eventually, lambda: provider.requests and Database().path.stat().st_size)
    second = asyncio.create_task(make_client().complete(asking()))
    await asyncio.wait([second], timeout=0.5)
    assert len(provider.requests) == 1
    await first.complete(asking())
    assert translated(await second)
    hanging.cancel()


async def test_a_low_limit_uses_up_no_requests_attempts(provider, make_client, asking, clock):
    free_at = 0

    def one_a_second(exchange):
        nonlocal free_at
        if clock.now() < free_at:
            return rate_limited(0)
        free_at = clock.now() + 1
        return None

    provider.fault = one_a_second
    assert all(translated(reply) for reply in await many(make_client(), asking(), 64))


async def test_nothing_is_paid_for_if_the_database_cannot_be_made(provider, make_client, asking, monkeypatch):
    (home() / "file").touch()
    monkeypatch.setenv("DRAGOMAN_HOME", str(home() / "file" / "home"))
    with pytest.raises(DatabaseFault, match="DRAGOMAN_HOME"):
        await make_client().complete(asking())
    assert not provider.requests


async def test_a_cooldown_is_shared_by_those_on_the_credential_and_model(
    provider, make_client, asking, clock, waits, database_url
):
    provider.script += [rate_limited(120), NO_CREDIT]
    first, began = make_client(database_url=database_url), clock.now()
    await many(first, asking(), 2)
    await first.close()
    clock.skipped = 0
    for other in ({"key": "another"}, {"model": "openai/another"}):
        await make_client(database_url=database_url, **other).complete(asking())
    assert clock.skipped == 0
    await make_client(database_url=database_url).complete(asking())
    assert clock.now() >= began + 120 and waits[-1][0] == "The provider's rate limit was reached."


@pytest.mark.parametrize(
    "hint",
    [
        lambda now: {"Retry-After": "90"},
        lambda now: {"Retry-After": formatdate(now + 91, usegmt=True)},
        lambda now: {"X-RateLimit-Reset": "90"},
        lambda now: {"X-RateLimit-Reset": str(int((now + 91) * 1000))},
    ],
)
async def test_each_kind_of_hint_holds_all_back_despite_a_late_success(provider, make_client, asking, clock, hint):
    began, sent = clock.now(), []
    provider.script += [None, Respond(429, headers=hint(began))]
    provider.extra_seconds = lambda exchange: 0.05 * (exchange.number == 0)
    client, build = make_client(), lambda: sent.append(clock.now() - began) or asking()()
    await many(client, build, 2)
    await client.complete(build)
    assert len(sent) == 4 and min(sent[2:]) >= 90


async def test_a_running_process_learns_of_anothers_refusal(provider, make_client, asking, clock, database_url):
    first, second = (make_client(database_url=database_url) for _ in range(2))
    await second.complete(asking())
    provider.script += [rate_limited(120), NO_CREDIT]
    await many(first, asking(), 2)
    await first.close()
    clock.skipped = 0
    while not clock.skipped:
        await second.complete(asking())
        await asyncio.sleep(0.02)
    assert clock.skipped > 60


async def test_several_processes_get_all_their_requests_through(provider, make_client, asking, clock, database_url):
    provider.script += [rate_limited(5)] * 20
    clients = [make_client(database_url=database_url) for _ in range(4)]
    results = await asyncio.gather(*(many(client, asking(), 10) for client in clients))
    assert all(translated(reply) for replies in results for reply in replies)
    assert len(provider.requests) == 60 and clock.skipped > 0


async def test_a_cancelled_request_leaves_the_queue(provider, make_client, asking, clock, waits):
    provider.script.append(rate_limited(60))
    client, sleep = make_client(), clock.sleep
    released = asyncio.Event()

    async def held(seconds):
        await released.wait()
        await sleep(seconds)

    clock.sleep = held
    cancelled = asyncio.create_task(client.complete(asking("Gone")))
    while not waits:
        await asyncio.sleep(0.001)
    cancelled.cancel()
    released.set()
    await client.complete(asking())
    assert provider.units == ["Hello"]


async def test_a_database_fault_reaches_the_caller(provider, make_client, asking):
    Database().path.write_text("Not a database. " * 20)
    with pytest.raises(DatabaseFault):
        await make_client().complete(asking())
    assert not provider.requests
