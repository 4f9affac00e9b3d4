"""t5-small itself: sentences in, and a few translations of each out, the likeliest first."""

import os
import re
from collections.abc import Callable, Sequence
from functools import cache

import ctranslate2
from sentencepiece import SentencePieceProcessor

from dragoman.errors import Failure, FailureKind
from dragoman.providers.drafts.weights import TOKENIZER, model_folder

_BATCH_TOKENS = 384
_MOST_THREADS = 8
_PLACEHOLDER = "⁇"

# The vocabulary lacks some letters of the languages that it writes. The neighbours of the gap tell which it was.
_SPELLINGS = {
    "German": {r"\B⁇(?=ff|st|ko|l|rt|de)": "Ö", r"\B⁇(?=[a-z]{2})": "Ä"},
    "French": {
        r"\B⁇(?=t(?:re|es))": "Ê",
        r"\B⁇(?=a\b)": "Ç",
        r"(?:^|(?<=[.!?] ))⁇(?= \w)": "À",
        r"⁇(?=u|il)": "œ",
        r"(?<=No)⁇(?=l)|(?<=gu)⁇(?=s?\b)": "ë",
        r"(?<=[aou])⁇(?=[a-z])": "ï",
    },
    "Romanian": {r"\B⁇(?=[aă]r|in|es)": "Ţ", r"\B⁇(?=[a-zăâ])": "Ş"},
}


class T5:
    def __init__(self, on_download: Callable[[], None]) -> None:
        folder = model_folder(on_download)
        try:
            self._tokenizer = SentencePieceProcessor(model_file=str(folder / TOKENIZER))
            # A batch for each thread: the model is too small for threads to share one well.
            threads = min(os.cpu_count() or 1, _MOST_THREADS)
            self._translator = ctranslate2.Translator(str(folder), inter_threads=threads, intra_threads=1)
        except (OSError, RuntimeError, ValueError) as error:
            cause = f"The model cannot be loaded: {error}."
            raise Failure(FailureKind.PROVIDER, cause, "Delete this folder and run again.", path=str(folder)) from error
        self.knows: Callable[[str], bool] = cache(self._knows)

    def _knows(self, character: str) -> bool:
        """Whether it can come out as it went in."""
        return character.isspace() or self._tokenizer.decode(self._tokenizer.encode(character)) == character

    def translate(self, sentences: Sequence[tuple[str, str]], beam: int) -> list[list[str]]:
        """Each is the English name of a language, and a text. A translation with an unknown letter is left out."""
        prompts = [f"translate English to {language}: {text}" for language, text in sentences]
        tokens = [[*pieces, "</s>"] for pieces in self._tokenizer.encode(prompts, out_type=str)]
        results = self._translator.translate_batch(
            tokens,
            beam_size=beam,
            num_hypotheses=beam,
            batch_type="tokens",
            max_batch_size=_BATCH_TOKENS,
            max_decoding_length=3 * max(map(len, tokens)),
        )
        return [
            [text for pieces in result.hypotheses if _PLACEHOLDER not in (text := spell(pieces, language))]
            for (language, _), result in zip(sentences, results, strict=True)
        ]


def spell(pieces: Sequence[str], language: str) -> str:
    text = "".join(_PLACEHOLDER if piece.startswith("<") else piece for piece in pieces).replace("▁", " ").strip()
    for pattern, letter in _SPELLINGS[language].items():
        text = re.sub(pattern, letter, text)
    return text
