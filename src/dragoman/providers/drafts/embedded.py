"""`local/t5-small`: a draft from a model that runs in this process."""

import asyncio
import itertools
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import TYPE_CHECKING, NamedTuple

from dragoman.config.locales import language
from dragoman.errors import ConfigError
from dragoman.providers.client import OnWait
from dragoman.providers.drafts import sentences
from dragoman.providers.drafts.pieces import Cutter, as_reply
from dragoman.providers.drafts.sentences import Masked, Sentence
from dragoman.providers.model import Reply, Request
from dragoman.providers.names import EMBEDDED, EMBEDDED_LANGUAGES

if TYPE_CHECKING:
    from dragoman.providers.drafts.t5 import T5

# More would be faster, but Ctrl-C waits for the batch in hand.
_BATCH_SENTENCES = 64
# The narrow search is more than twice as fast, and will do for most sentences.
_NARROW, _WIDE = 1, 4


class _Question(NamedTuple):
    language: str
    text: str
    beam: int


class _Way(NamedTuple):
    brackets: bool
    beam: int


_WAYS = (_Way(False, _NARROW), _Way(False, _WIDE), _Way(True, _WIDE))


class EmbeddedClient:
    default_concurrency = 8
    identity = EMBEDDED

    def __init__(self, on_wait: OnWait) -> None:
        self._on_wait = on_wait
        self._model: asyncio.Future[T5] | None = None
        self._asked: dict[_Question, asyncio.Future[list[str]]] = {}
        self._worker: asyncio.Task[None] | None = None

    async def complete(self, build: Callable[[], Request]) -> Reply:
        self._model = self._model or self._start_loading()
        model = await asyncio.shield(self._model)
        request = build()
        cutter = Cutter(request.terms)
        target = EMBEDDED_LANGUAGES[language(request.locale)]
        # The model would answer a second attempt as it did the first, so each attempt leaves out one more way.
        ways = _WAYS[request.attempt :]
        units = (sentences.split(cutter.cut(unit), model.knows) for unit in request.units)
        return as_reply(await asyncio.gather(*(self._translate_all(model, unit, target, ways) for unit in units)))

    async def close(self) -> None:
        if self._worker:
            self._worker.cancel()

    def _start_loading(self) -> "asyncio.Future[T5]":
        """In a daemon thread, so that Ctrl-C need not wait for the download."""
        loop = asyncio.get_running_loop()
        loaded: Future[T5] = Future()

        def tell() -> None:
            loop.call_soon_threadsafe(self._on_wait, f"{EMBEDDED} is being downloaded (243 MB, only once).", 0)

        def load() -> None:
            try:
                loaded.set_result(_load(tell))
            except Exception as error:
                loaded.set_exception(error)

        threading.Thread(target=load, daemon=True).start()
        return asyncio.wrap_future(loaded)

    async def _translate_all(self, model: "T5", parts: list[Sentence], target: str, ways: Sequence[_Way]) -> str:
        return "".join(await asyncio.gather(*(self._translate(model, part, target, ways) for part in parts)))

    async def _translate(self, model: "T5", sentence: Sentence, target: str, ways: Sequence[_Way]) -> str:
        """If no way keeps its stand-ins, the runs of prose between them are translated. Failing that, they stay."""
        if not sentences.has_words(sentence):
            return sentences.text_of(sentence)
        runs = sentences.between_stand_ins(sentence)
        for brackets, beam in ways if len(runs) > 1 else _WAYS[:2]:
            masked = Masked(sentence, brackets=brackets)
            for hypothesis in await self._ask(model, _Question(target, masked.text, beam)):
                if restored := masked.restore(hypothesis):
                    return restored
        return await self._translate_all(model, runs, target, ()) if len(runs) > 1 else sentences.text_of(sentence)

    async def _ask(self, model: "T5", question: _Question) -> list[str]:
        """Sentences of all requests share the model's batches, which is several times as fast as one by one."""
        if question not in self._asked:
            self._asked[question] = asyncio.get_running_loop().create_future()
        if not self._worker or self._worker.done():
            self._worker = asyncio.create_task(self._work(model))
        return await asyncio.shield(self._asked[question])

    async def _work(self, model: "T5") -> None:
        while self._asked:
            beam = next(iter(self._asked)).beam
            batch = list(itertools.islice((asked for asked in self._asked if asked.beam == beam), _BATCH_SENTENCES))
            try:
                results = await asyncio.to_thread(
                    model.translate, [(asked.language, asked.text) for asked in batch], beam
                )
            except Exception as error:
                for question in batch:
                    self._asked.pop(question).set_exception(error)
            else:
                for question, hypotheses in zip(batch, results, strict=True):
                    self._asked.pop(question).set_result(hypotheses)


def _load(on_download: Callable[[], None]) -> "T5":
    try:
        from dragoman.providers.drafts.t5 import T5

        return T5(on_download)
    except ImportError as error:
        raise ConfigError(
            f"{EMBEDDED} needs {error.name or 'a library'}, which is not installed.", "Install dragoman[local]."
        ) from error
