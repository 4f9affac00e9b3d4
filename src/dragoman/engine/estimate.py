"""What a run would send, worked out from the very requests that it would make."""

import re
from collections.abc import Iterator
from math import ceil

from dragoman.engine.events import Finished, Outcome, Planned, Report, Result, Spent
from dragoman.engine.inspection import Inspection, Inspector
from dragoman.engine.jobs import Job
from dragoman.engine.plan import UNVERIFIED
from dragoman.engine.scan import Scan, Task, model_of
from dragoman.engine.segments import segment_size
from dragoman.engine.worktree import Worktree
from dragoman.errors import Failure
from dragoman.formats.model import Rejected
from dragoman.providers.model import Usage
from dragoman.providers.names import SERVICES, provider_of

_CHARACTERS_IN_A_TOKEN = 4
_IDEOGRAPH = re.compile("[\u2e80-\U0003ffff]")
_REPLY_FRAME = '{"translations": }'


def estimate(work: Scan) -> Report:
    """The report of a run in which each translation is as long as its source. Nothing is written."""
    report = Report()
    report(Planned(len(work.tasks), len(work.sealed)))
    estimator = _Estimator(work)
    for task in work.tasks:
        item = task.item
        try:
            for event in estimator.events(task):
                report(event)
        except Failure as failure:
            report(Finished(Outcome(item.source, item.target, item.locale, Result.FAILED, failure)))
    for outcome, _ in estimator.inspector.deserted():
        report(Finished(outcome))
    return report


class _Estimator:
    def __init__(self, work: Scan) -> None:
        self._work = work
        self.inspector = Inspector(work, Worktree(work.project.root))
        self._sent: set[str] = set()
        self._opened = self._wanted = 0
        self._total = sum(task.weight for task in work.tasks)

    def events(self, task: Task) -> Iterator[Spent | Finished]:
        item, options = task.item, self._work.options
        self._opened += task.weight
        found = self.inspector.inspect(task)
        if (plan := found.plan) is None:
            yield Finished(Outcome(item.source, item.target, item.locale, Result.KEPT, notes=[UNVERIFIED]))
            return
        if not plan.needs and not self._changes_without_model(found):
            return
        self.inspector.require_translatable(found, plan)
        job = Job(item, plan, sorted(plan.needs))
        own = [number for key, number in {job.key(n): n for n in job.wanted}.items() if key not in self._sent]
        self._sent.update(map(job.key, own))
        before, self._wanted = self._wanted, self._wanted + sum(map(job.size, job.wanted))
        model = model_of(item, options)
        service = SERVICES.get(provider_of(model))
        concurrency = options.concurrency or (service.concurrency if service else 1)
        size = segment_size(self._total * self._wanted / self._opened - before, before, concurrency)
        for numbers in job.cut(sorted(own), size):
            request = job.request(numbers)
            reply = _REPLY_FRAME + request.user.rpartition("\n")[2]
            yield Spent(model, Usage(_tokens(request.system + request.user), _tokens(reply), requests=1))
        notes = [*plan.notes, *plan.problems]
        yield Finished(
            Outcome(item.source, item.target, item.locale, Result.TRANSLATED, None, notes, len(plan.needs), plan.reused)
        )

    def _changes_without_model(self, found: Inspection) -> bool:
        try:
            return bool(found.plan and found.plan.assemble({}).data != found.output)
        except Rejected:
            return True


def _tokens(text: str) -> int:
    ideographs = len(_IDEOGRAPH.findall(text))
    return ideographs + ceil((len(text) - ideographs) / _CHARACTERS_IN_A_TOKEN)
