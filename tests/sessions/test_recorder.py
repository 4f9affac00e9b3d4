from dragoman.engine.events import Finished, Outcome, Result, Spent, Waiting
from dragoman.errors import Failure, FailureKind
from dragoman.providers.model import Usage
from dragoman.sessions import recorder
from dragoman.sessions.recorder import Recorder
from dragoman.store.outcomes import get_sample, list_outcomes, sweep_samples
from tests.support.history import History
from tests.support.sessions import SkippingClock, on_sqlite


def finished(name, *pairs, failure=None):
    result = Result.FAILED if failure else Result.TRANSLATED
    return Finished(Outcome(name, f"de/{name}", "de", result, failure), pairs=pairs)


class Recording(History):
    def __init__(self, database):
        super().__init__(database)
        self.session, self.clock = self.queue(), SkippingClock()
        self.recorder = Recorder(self.session, self.clock)

    def write(self, *meanwhile):
        batch = self.recorder.batch()
        self.do(batch.write, self.session.queued_at, batch.cost())
        for event in meanwhile:
            self.recorder(event)
        self.recorder.written(batch)
        return self.read(self.session)


def test_a_later_outcome_replaces_the_earlier_even_during_a_write(database):
    recording = Recording(database)
    recording.recorder(finished("a.md", ("One", "?"), failure=Failure(FailureKind.CONFLICT, "It changed.", "Merge.")))
    assert recording.write(finished("a.md", ("One", "Eins"))).items_failed == 1
    session = recording.write()
    assert (session.items_finished, session.items_failed) == (1, 0)
    assert [outcome.result for outcome in recording.do(list_outcomes, session.id)] == ["translated"]
    assert recording.do(get_sample, session.id, 0) == [("One", "Eins")]


def test_text_that_a_database_would_refuse_is_stored(database):
    recording, odd = Recording(database), "a\0b\udcff"
    recording.recorder(finished(odd, (odd, odd), failure=Failure(FailureKind.SOURCE_READ, odd, "Mend it.", path=odd)))
    recording.recorder(Waiting(odd, 30))
    assert recording.write().wait_reason == "a\ufffdb\ufffd"
    assert recording.do(list_outcomes, recording.session.id)[0].source == "a\ufffdb\ufffd"
    recording.clock.skip(30)
    assert recording.write().wait_reason is None


@on_sqlite
def test_a_wait_of_unknown_length_lasts_until_the_next_reply(database):
    recording = Recording(database)
    recording.recorder(Waiting("The provider is slow.", 0))
    assert recording.write(Spent("pseudo", Usage())).wait_reason == "The provider is slow."
    assert recording.write().wait_reason is None


def test_samples_are_bounded_and_expire(database, monkeypatch):
    monkeypatch.setattr(recorder, "SAMPLE_ALLOWANCE", 300_000)
    recording = Recording(database)
    recording.recorder(finished("long.md", *[("x" * 9000, "y" * 9000)] * 500))
    recording.recorder(finished("late.md", ("One", "Eins")))
    recording.recorder(finished("failed.md", ("One", ""), failure=Failure(FailureKind.CATALOG, "Empty.", "Retry.")))
    session = recording.write()
    long, late, failed = (recording.do(get_sample, session.id, position) for position in range(3))
    assert (len(long), len(long[0][0]), late, failed) == (100, 2001, [], [("One", "")])
    recording.do(sweep_samples, session.queued_at.replace(year=2999, day=1))
    assert not recording.do(get_sample, session.id, 0) and len(recording.do(list_outcomes, session.id)) == 3
