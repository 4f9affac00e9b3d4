"""The pull request's text."""

import re
from decimal import Decimal

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from dragoman.engine.events import Outcome, Report, Result
from dragoman.errors import Failure, FailureKind
from dragoman.publishing.description import MAX_BYTES, Spending, Summary, describe, inert, spending_in

COVERAGE = {"ja": {"current": 1, "missing": 2, "stale": 0, "total": 3}, "de": {"current": 3, "total": 3}}
PIECES = [*"`*_[]()<>|\\\n\r\t \0\u2028\u202e\udc80é", "@team", "fixes #1", "GH-2", "!3", "\n/merge", "[skip ci]"]
PIECES += ["https://example.com/a/b/issues/1", "<!-- dragoman:end -->", "<img src=x>", "```"]
awkward = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


def failing(*texts):
    failures = (Failure(FailureKind.MARKDOWN_UNIT, text, "Run again.") for text in texts)
    outcomes = [Outcome("a.md", failure.cause, "de", Result.FAILED, failure) for failure in failures]
    return Summary(Report(outcomes=outcomes), COVERAGE)


def test_it_shows_coverage_cost_and_failures():
    body = describe("", Spending(12_000, 3_400, Decimal("0.0491")), failing("A tag was lost."))
    assert "| Locale | Current | Missing |\n| --- | ---: | ---: |\n| `de` | 3 of 3 | 0 |\n| `ja` | 1 of 3 | 2 |" in body
    assert "12,000 input and 3,400 output tokens so far: $0.0491." in body
    assert "(markdown unit): `A tag was lost. Run again.`" in body
    assert "The price is unknown." in describe("", Spending(1, 1, None), failing())


def test_what_people_wrote_around_it_stays():
    spending = Spending(5, 6, Decimal("1.25"))
    body = describe(f"Before.\r\n{describe('', Spending(), None)}\r\nAfter.", spending, failing())
    assert body.startswith("Before.\r\n<!--") and body.endswith("-->\r\nAfter.")
    assert spending_in(body) == spending
    assert describe(body, spending, failing()) == body
    assert describe("All mine.", spending, None).startswith("All mine.\n\n<!--")


def test_notes_on_changes_outlive_their_run_and_failures_do_not():
    def noting(result, note):
        return Summary(Report(outcomes=[Outcome("a.md", "de/a.md", "de", result, notes=[note])]), COVERAGE)

    body = ""
    for summary in (noting(Result.TRANSLATED, "Moved."), failing("Lost."), noting(Result.KEPT, "Unverified.")):
        body = describe(body, Spending(), summary)
    assert "Unverified." in body
    body = describe(body, Spending(), failing())
    assert body.count("- `de/a.md`: `Moved.`") == 1 and "Lost." not in body and "Unverified." not in body


@given(awkward)
def test_quoted_text_is_one_code_span_that_triggers_nothing(text):
    quoted = inert(text)
    [paragraph] = MarkdownIt().parseInline(quoted)
    assert [token.type for token in paragraph.children] == ["code_inline"]
    assert not re.search(r"[\n\r]|[@#!]\w|GH-|://|<!--|\[skip", quoted)


def test_it_stays_within_the_size_limit():
    body = describe("x" * 30_000, Spending(), failing(*(f"{number} {'語' * 5000}" for number in range(500))))
    assert len(body.encode()) <= MAX_BYTES
    assert "### Cost" in body and body.endswith("<!-- dragoman:end -->")
