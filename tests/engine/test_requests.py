"""What goes to the model, and what becomes of bad replies."""

import itertools
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dragoman.engine import options
from dragoman.engine.options import Surroundings
from dragoman.engine.segments import MOST_BATCH_BYTES, MOST_PAGE_BYTES, cut_catalog, cut_page
from tests.support.provider import CutOff, Say, accented

LONG_PAGE = "---\ntitle: Harbour\n---\n\n# Handbook\n\n## `Boats`\n\n### Sails\n\n" + "".join(
    f"Step {number} says how the crew should handle one more of the ropes.\n\n" for number in range(200)
)


def failures(report):
    return {item["target"]: item["failure"]["kind"] for item in report["items"] if item["failure"]}


def test_each_request_knows_its_document_and_says_nothing_twice(site):
    site.configure(guidance="Be formal.", glossary={"crew": "", "anchor": "Anker"}, preserve=["Step", "Unused"])
    site.write("docs/page.md", LONG_PAGE)
    site.provider.translate = lambda text: accented(text).replace(accented("Step"), "Step")

    site.translate("--concurrency", "1")

    first, *later = site.provider.prompts
    assert later and all('Headings above: ["`Boats`","Sails"]' in prompt for prompt in later)
    for prompt in site.provider.prompts:
        assert [prompt.count(text) for text in ("Harbour", "Handbook", "Sails", "Be formal.")] == [1] * 4
        assert '["crew"]' in prompt and '["Step"]' in prompt and "Anker" not in prompt and "Unused" not in prompt
    assert accented("ropes") not in first and all(accented("ropes") in prompt for prompt in later)
    assert len({exchange.body["messages"][0]["content"] for exchange in site.provider.served}) == 1


def test_equal_units_are_sent_once_unless_something_shapes_them_differently(site):
    for name in ("a", "b"):
        site.write(f"docs/{name}.md", "Shared words.\n\nShared words.\n")
    site.write("docs/app.json", '{"verb": "Open", "state": "Open"}')
    site.write("docs/sub/L10N.md", "Use nautical terms.\n")
    site.write("docs/sub/c.md", "Shared words.\n")

    assert sorted(site.translate()) == ["Open", "Open", "Shared words.", "Shared words."]
    assert site.read("out/de/a.md") == site.read("out/de/b.md") == accented("Shared words.\n\nShared words.\n")


def test_a_file_that_fails_does_not_take_a_shared_unit_with_it(site):
    site.write("docs/a.md", "A `bad` one.\n\n" + LONG_PAGE.partition("Sails\n\n")[2] + "Shared words.\n")
    site.write("docs/b.md", "Shared words.\n")
    site.provider.translate = lambda text: text.replace("<g1/>", "")
    site.provider.first_token_seconds = 0.05

    report = site.report("translate", "--concurrency", "2", status=1)

    assert failures(report) == {"out/de/a.md": "markdown_unit"}
    assert site.exists("out/de/b.md")


@pytest.mark.parametrize(
    "wrap", ["```json\n{}\n```", '<think>Maybe {{"translations": ["no"]}}</think>\n{}', "Here you are: {} Enjoy!"]
)
def test_a_reply_may_be_fenced_or_follow_reasoning(site, wrap):
    site.write("docs/page.md", "Hello.\n")
    site.provider.script = [Say(wrap.format(json.dumps({"translations": ["Hallo."]})))]

    assert site.translate() == ["Hello."]
    assert site.read("out/de/page.md") == "Hallo.\n"


@pytest.mark.parametrize(
    "reply",
    [
        CutOff(),
        Say(""),
        Say("I cannot help with that."),
        Say('{"translations": []}'),
        Say('{"translations": ["Eins", "Zwei"]}'),
        Say('{"translations": [" "]}'),
        Say('{"translations": [null]}'),
        Say('{"translations": {"1": "Hallo."}}'),
        Say('{"translations": ["\\ud800"]}'),
        Say('{"translations": ["Hallo."]'),
        Say('{"translations": ' + "[" * 100_000),
    ],
    ids=itertools.count(),
)
def test_an_invalid_reply_is_asked_for_again_with_the_reason(site, reply):
    site.write("docs/page.md", "Hello.\n")
    site.provider.script = [reply]

    assert site.translate() == ["Hello.", "Hello."]
    assert "rejected" in site.provider.prompts[1]
    assert site.read("out/de/page.md") == accented("Hello.\n")


@pytest.mark.parametrize(
    ("settings", "source", "kind"),
    [
        ({}, "Run `it` now.", "markdown_unit"),
        ({"preserve": ["Dragoman"]}, "Run Dragoman now.", "preserved_content"),
        ({"glossary": {"server": "Rechner"}}, "Start the Server.", "preserved_content"),
    ],
)
def test_a_bad_unit_goes_alone_three_more_times_and_the_rest_is_not_paid_again(site, settings, source, kind):
    site.configure(**settings)
    site.write("docs/page.md", f"Good.\n\n{source}\n")
    site.provider.translate = lambda text: accented(text).replace("<g1/>", "")

    report = site.report("translate", status=1)

    assert [len(exchange.units) for exchange in site.provider.served] == [2, 1, 1, 1]
    assert failures(report) == {"out/de/page.md": kind} and report["items"][0]["failure"]["line"] == 3
    assert not site.exists("out")
    site.provider.translate = lambda text: f"{text} Rechnern"
    assert len(site.translate()) == 1


def test_a_term_counts_only_as_a_word_of_the_prose(site):
    site.configure(glossary={"name": "Bezeichnung", "port": "Anschluss"})
    site.write("docs/app.json", '{"hello": "Portable {{name}}"}')

    assert len(site.translate()) == 1


def test_a_malformed_batch_is_retried_once_and_then_split(site):
    site.write("docs/app.json", json.dumps({f"key{number}": f"Message {number}" for number in range(16)}))
    site.provider.fault = lambda asked: CutOff() if "Message 2" in asked.units and len(asked.units) > 4 else None

    site.translate()

    assert [len(asked.units) for asked in site.provider.served if "Message 2" in asked.units] == [8, 8, 4]
    assert site.provider.units.count("Message 9") == 1


CHANGES = {
    "nothing": lambda site, patch: None,
    "source": lambda site, patch: site.edit("docs/page.md", "\n\n", "\n\n\n"),
    "guidance": lambda site, patch: site.configure(guidance="Be formal."),
    "glossary": lambda site, patch: site.configure(glossary={"unused": "ungenutzt"}),
    "preserve": lambda site, patch: site.configure(preserve=["Unused"]),
    "model": lambda site, patch: site.configure(model="openai/other"),
    "key": lambda site, patch: patch.setenv("OPENAI_API_KEY", "another"),
    "base URL": lambda site, patch: patch.setenv("OPENAI_BASE_URL", f"{site.provider.url}/other"),
    "project": lambda site, patch: setattr(site, "root", site.root.rename(site.root.with_name("other"))),
    "account": lambda site, patch: patch.setattr(
        options, "Surroundings", lambda key, database, _, project: Surroundings(key, database, "other", project)
    ),
}


@pytest.mark.parametrize("changed", CHANGES)
def test_a_checkpoint_is_reused_only_in_its_scope(site, monkeypatch, changed):
    site.write("docs/page.md", "Good.\n\nRun `it`.\n")
    site.provider.translate = lambda text: text.replace("<g1/>", "")
    site.translate(status=1)
    site.provider.translate = accented

    CHANGES[changed](site, monkeypatch)

    assert ("Good." in site.translate()) == (changed != "nothing")


def test_refresh_pays_again_each_time(site):
    site.write("docs/page.md", "Hello.\n")

    assert site.translate() == site.translate("--refresh") == site.translate("--refresh") == ["Hello."]


def test_a_dry_run_estimates_closely_and_writes_nothing(site):
    site.configure("de", "ja")
    site.write("docs/page.md", LONG_PAGE)
    site.write("docs/app.json", json.dumps({f"key{number}": f"Message {number}" for number in range(40)}))
    before = site.snapshot()

    estimate = site.report("translate", "--dry-run")

    assert site.snapshot() == before and not site.provider.requests
    used = site.report("translate")
    for tokens in ("input_tokens", "output_tokens"):
        assert estimate[tokens] == pytest.approx(used[tokens], rel=0.15)


@given(st.lists(st.integers(1, 9000) | st.integers(1, 200), max_size=300), st.integers(1000, MOST_PAGE_BYTES))
def test_segments_hold_every_unit_once_and_only_a_lone_unit_passes_the_limit(sizes, size):
    for parts, limit in ((list(cut_page(sizes, size)), MOST_PAGE_BYTES), (list(cut_catalog(sizes)), MOST_BATCH_BYTES)):
        assert [index for part in parts for index in part] == list(range(len(sizes)))
        assert all(len(part) == 1 or 0 < sum(sizes[index] for index in part) <= limit for part in parts)
    assert all(len(part) <= 8 for part in cut_catalog(sizes))
