"""Reading a model's reply."""

import json
import re

from dragoman.formats.model import Rejected
from dragoman.providers.model import Reply

_KEY = re.compile(r'(?<!\\)"translations"\s*:\s*')
_CLOSED = re.compile(r"\s*[,}]")
_NOT_TEXT = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufffd]")


def translations_in(reply: Reply, count: int) -> list[object]:
    """The reply may stand in a code fence or after reasoning, so its last `translations` counts."""
    if reply.fault:
        raise Rejected(reply.fault)
    try:
        *_, key = _KEY.finditer(reply.text)
        translations, end = json.JSONDecoder(strict=False).raw_decode(reply.text, key.end())
    except (ValueError, RecursionError):
        translations, end = None, 0
    if not isinstance(translations, list) or not _CLOSED.match(reply.text, end):
        raise Rejected('The reply was not JSON of the form {"translations": […]}.')
    if len(translations) != count:
        raise Rejected(f"The reply had {len(translations)} translations for {count} strings.")
    return translations


def text_of(translation: object, source: str) -> str:
    if not isinstance(translation, str):
        raise Rejected("The translation was not a string.")
    for odd in set(_NOT_TEXT.findall(translation)) - set(source):
        raise Rejected(f"The translation holds U+{ord(odd):04X}, which is not text.")
    return translation
