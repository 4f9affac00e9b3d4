"""Cuts a unit into sentences that a small model can manage, and hides what it cannot write behind stand-ins. Pure."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from dragoman.formats.model import Rejected
from dragoman.formats.tags import TAG, check_tags
from dragoman.formats.variables import protected_spans
from dragoman.providers.drafts.pieces import Piece, Role

Sentence = Sequence[Piece]

_LONG_SENTENCE = 300
_LONGEST_WORD = 60

_STAND_IN = re.compile(r"X\d++|\[\d++\]")
_WORD = re.compile(r"\s++|\[\d++\]|\w++|.")
# A stand-in is set apart from a word that it touches, but not from punctuation.
_EDGE = "\0"
_TOUCHING = re.compile(r"(?<=\w)\0++(?=\w)")
_ENDS_SENTENCE = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\b[A-Z])[.!?][\"')”]?$")
_LETTER = re.compile("[A-Za-z]")
# Typography that the vocabulary lacks, and that need not survive translation.
_PLAINER = str.maketrans({"’": "'", "‘": "'", "…": "..."})


def text_of(sentence: Sentence) -> str:
    return "".join(piece.text for piece in sentence)


def has_words(sentence: Sentence) -> bool:
    """With none, the model would invent a sentence."""
    return any(role is Role.PROSE and _LETTER.search(text) for text, role in sentence)


def split(pieces: Sequence[Piece], knows: Callable[[str], bool]) -> list[Sentence]:
    """Sentences, and the spaces and tags between them, which together make up the unit."""
    words = [word for piece in pieces for word in _words(piece, knows)]
    return [part for sentence in _sentences(words) for part in _peeled(sentence) if part]


def between_stand_ins(sentence: Sentence) -> list[Sentence]:
    """The runs of prose, apart from all else."""
    runs = (list(run) for _, run in groupby(sentence, lambda piece: piece.role is Role.PROSE))
    return [part for run in runs for part in _trimmed(run) if part]


class Masked:
    """A sentence with `X1` for a lone piece and `[2] … [3]` for a pair of tags, or with brackets for both."""

    def __init__(self, sentence: Sentence, *, brackets: bool) -> None:
        self._sentence = sentence
        self._hidden: dict[str, Piece] = {}
        masked = "".join(self._mask(piece, brackets) for piece in sentence)
        self.text = " ".join(_TOUCHING.sub(" ", masked).replace(_EDGE, "").split())

    def restore(self, translation: str) -> str | None:
        """`None` if the translation lost, invented or disordered anything."""
        if len(translation) > 2 * len(self.text) + _LONGEST_WORD:  # It got stuck, repeating itself.
            return None
        found = _STAND_IN.findall(translation)
        if sorted(found) != sorted(self._hidden) or not _LETTER.search(_STAND_IN.sub("", translation)):
            return None
        tightened = translation
        for stand_in, (text, _) in self._hidden.items():
            tightened = _tightened(tightened, stand_in, text)
        restored = _STAND_IN.sub(lambda stand_in: self._hidden[stand_in[0]].text, tightened)
        return restored if _is_faithful(text_of(self._sentence), restored) else None

    def _mask(self, piece: Piece, brackets: bool) -> str:
        if piece.role is Role.PROSE:
            return piece.text
        number = len(self._hidden) + 1
        stand_in = f"[{number}]" if brackets or _opens(piece.text) or _closes(piece.text) else f"X{number}"
        self._hidden[stand_in] = piece
        return f" {stand_in} " if _opens(piece.text) or _closes(piece.text) else f"{_EDGE}{stand_in}{_EDGE}"


def _tightened(translation: str, stand_in: str, text: str) -> str:
    """Take back the spaces that set a tag's stand-in apart."""
    name = re.escape(stand_in)
    if _opens(text):
        return re.sub(rf"(?:(?<=[(„“]) )?{name} ?", stand_in, translation)
    if _closes(text):
        return re.sub(rf" ?{name}(?: (?=[.,)]|[:;!?](?:\s|$)))?", stand_in, translation)
    return translation


def _opens(text: str) -> bool:
    return re.fullmatch(r"<\w[^<>]*(?<!/)>", text) is not None


def _closes(text: str) -> bool:
    return text.startswith("</")


def _is_faithful(source: str, translation: str) -> bool:
    """Only numbered tags may move. Other syntax may depend on its order, as `%s` does."""
    try:
        check_tags(source, translation)
    except Rejected:
        return False
    return _other_syntax(source) == _other_syntax(translation)


def _other_syntax(text: str) -> list[str]:
    return [text[start:end] for start, end in protected_spans(text) if not TAG.fullmatch(text, start, end)]


def _words(piece: Piece, knows: Callable[[str], bool]) -> Iterator[Piece]:
    if piece.role is not Role.PROSE:
        yield piece
        return

    def role(word: str) -> Role:
        writable = len(word) <= _LONGEST_WORD and all(map(knows, word)) and not _STAND_IN.search(word)
        return Role.PROSE if writable or word.isspace() else Role.FIXED

    words = _WORD.findall(unicodedata.normalize("NFC", piece.text).translate(_PLAINER))
    for kind, run in groupby(words, role):
        texts = list(run)
        yield from (Piece(text, kind) for text in (texts if kind is Role.PROSE else ["".join(texts)]))


def _sentences(words: Sequence[Piece]) -> Iterator[Sentence]:
    """A pair of tags stays in one sentence where it can. Line breaks and overlong sentences cut through one."""
    start, depth, length, tail = 0, 0, 0, ""
    for index, (text, role) in enumerate(words):
        if TAG.fullmatch(text):
            depth += _opens(text) - _closes(text)
        else:
            ended = (not depth or length > _LONG_SENTENCE / 2) and _ENDS_SENTENCE.search(tail)
            tired = length > _LONG_SENTENCE * (1 if tail.endswith((",", ";", ":")) else 1.5)
            if (text.isspace() and ("\n" in text or "\r" in text or ended or tired)) or length > 2 * _LONG_SENTENCE:
                yield words[start:index]
                start, length = index, 0
            tail = (tail + (text if role is Role.PROSE else "_"))[-8:]
        length += len(text) if role is Role.PROSE else 3
    yield words[start:]


def _peeled(sentence: Sentence) -> list[Sentence]:
    """Spaces and tags around the whole sentence need no model."""
    start, end = 0, len(sentence)
    while start < end:
        first, last = sentence[start].text, sentence[end - 1].text
        if first.isspace():
            start += 1
        elif last.isspace():
            end -= 1
        elif _opens(first) and last == f"</{first[1:]}":
            start, end = start + 1, end - 1
        else:
            break
    return [sentence[:start], sentence[start:end], sentence[end:]]


def _trimmed(run: Sentence) -> list[Sentence]:
    """Apart from the spaces and punctuation at its ends, which the model would drop."""
    worded = [index for index, (text, _) in enumerate(run) if text.isalnum()]
    return [run[: worded[0]], run[worded[0] : worded[-1] + 1], run[worded[-1] + 1 :]] if worded else [run]
