import asyncio
import json
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dragoman.errors import ConfigError, Failure
from dragoman.formats.tags import check_tags
from dragoman.formats.variables import protected_spans
from dragoman.providers.client import connect
from dragoman.providers.drafts import sentences
from dragoman.providers.drafts.pieces import Cutter
from dragoman.providers.drafts.sentences import Masked
from dragoman.providers.model import Request
from tests.support.programs import missing


def draft(model, on_wait=lambda *wait: None):
    return connect(model, None, None, on_wait=on_wait)


async def translations(client, build):
    return json.loads((await client.complete(build)).text)["translations"]


def syntax(text):
    return sorted(text[start:end] for start, end in protected_spans(text))


@pytest.mark.parametrize(
    ("unit", "disguised"),
    [
        ("Open <g1>it</g1><g2/>", "⟦Öpééñ <g1>îît</g1><g2/>⟧"),
        (" a %(name)s\n{count} &amp; :tada: ", " ⟦åå %(name)s\n{count} &amp; :tada:⟧ "),
        ("Go to a file, go", "⟦Go töö åå Datei, göö⟧"),
        ("Profile", "⟦Prööfîîléé⟧"),
    ],
)
async def test_pseudo(asking, unit, disguised):
    assert await translations(draft("pseudo"), asking(unit, terms={"Go": "Go", "File": "Datei"})) == [disguised]


def split(unit):
    return sentences.split(Cutter({}).cut(unit), str.isascii)


@pytest.mark.parametrize(
    ("unit", "expected"),
    [
        ("One, e.g. this. Two?\nThree", ["One, e.g. this.", "Two?", "Three"]),
        ("See <g1>this. And that</g1> now. Run <g2/>.", ["See [1] this. And that [2] now.", "Run X1."]),
        ("<g1>All of it</g1>", ["All of it"]),
        ("Press X1 → señor %ds", ["Press X1 X2 X3 X4 s"]),
        ("<g1/> 42", []),
    ],
)
def test_what_the_model_is_shown(unit, expected):
    assert [Masked(part, brackets=False).text for part in split(unit) if sentences.has_words(part)] == expected


@pytest.mark.parametrize(
    ("translation", "restored"),
    [
        ("X3 von X4 [1] lesen [2].", "%s von %d <g1>lesen</g1>."),
        ("X4 von X3 [1] lesen [2].", None),
        ("X3 von X4 [2] lesen [1].", None),
        ("X3 von X4 [1] [2] lesen.", None),
        ("X3 von [1] lesen [2].", None),
        ("X3 von X4 [1] lesen [2]" + " und lesen" * 20, None),
        ("X3 von X4 X4 [1] lesen [2].", None),
        ("X3 von X4 [1] lesen %s [2].", None),
    ],
)
def test_only_a_faithful_translation_is_restored(translation, restored):
    (sentence,) = split("<g1>Read</g1> %s of %d.")
    assert Masked(sentence, brackets=False).restore(translation) == restored


FRAGMENTS = ["word", "Two words", " ", ". ", ", ", "\n", "<g9/>", "%s", "{n}", "X1", "[2]", "→", "日本", "<", "\0", "("]


@given(st.lists(st.sampled_from([*FRAGMENTS, "<g1>", "</g1>", "long " * 90, "x" * 700]), max_size=12).map("".join))
def test_sentences_make_up_their_unit_and_fit_the_model(unit):
    parts = split(unit)
    assert "".join(map(sentences.text_of, parts)) == unit
    assert all(len(Masked(part, brackets=True).text) < 900 for part in parts)


@pytest.fixture(scope="module")
def embedded():
    """Translates with the real model."""
    with asyncio.Runner() as runner:
        client = draft("local/t5-small")

        def translate(build):
            try:
                return runner.run(translations(client, build))
            except (ConfigError, Failure) as error:
                missing(str(error))

        yield translate


@pytest.mark.parametrize(
    ("locale", "unit", "words"),
    [
        ("de", "Open the <g1>settings page</g1> and save your changes.", ["Öffnen", "Änderungen"]),
        ("de-AT", "Hello %s, you have %d new messages. Thank you!", ["Hallo %s,", "%d neue", "Dank"]),
        ("de", "  Vite is fast → 🚀\nand the file is small.\n", ["  Vite ist schnell", "🚀\nund", "Akte"]),
        ("fr", "Good morning.", ["Bon"]),
        ("ro", "Thank you very much.", ["ulţum"]),
    ],
)
def test_the_embedded_model_translates(embedded, asking, locale, unit, words):
    (translation,) = embedded(asking(unit, locale=locale, terms={"Vite": "Vite", "file": "Akte"}))
    assert all(word in translation for word in words), translation
    check_tags(unit, translation)


@pytest.mark.parametrize(
    ("language", "words"),
    [("German", "Änderungen Öffnen Ökologie"), ("French", "À Noël Êtes cœur œufs naïf"), ("Romanian", "Şi Ţările")],
)
def test_letters_outside_the_vocabulary_are_filled_in(language, words):
    spell = pytest.importorskip("dragoman.providers.drafts.t5").spell
    assert spell(["<unk>" if letter in "ÄÖÀëÊœïŞŢ" else letter for letter in words], language) == words


def test_a_late_attempt_translates_between_the_tags(embedded, asking):
    (translation,) = embedded(asking("<g1>Good morning</g1>, <g2/>: thank you.", attempt=3))
    assert translation.startswith("<g1>Guten Morgen</g1>, <g2/>: ") and "thank" not in translation


@settings(max_examples=15)
@given(st.lists(st.sampled_from(FRAGMENTS), min_size=1, max_size=8).map("".join))
def test_the_embedded_model_never_breaks_a_unit(embedded, text):
    unit = f"Read <g1>the {text} page</g1> first".replace("<g9/>", "<g2/>", 1).replace("<g9/>", "")
    (translation,) = embedded(lambda: Request("", "", (unit,), "en", "de"))
    check_tags(unit, translation)
    assert syntax(translation) == syntax(unit) and translation.count("\n") == unit.count("\n")
    assert "⁇" not in translation


async def test_a_missing_extra_is_named(asking, monkeypatch):
    monkeypatch.delitem(sys.modules, "dragoman.providers.drafts.t5", raising=False)
    monkeypatch.setitem(sys.modules, "ctranslate2", None)
    with pytest.raises(ConfigError, match=r"needs ctranslate2.*dragoman\[local\]"):
        await draft("local/t5-small").complete(asking())


async def test_a_failed_download_is_explained_and_leaves_nothing(asking, monkeypatch, tmp_path):
    constants = pytest.importorskip("huggingface_hub.constants")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "cache")
    waits = []
    with pytest.raises(Failure, match="could not be downloaded"):
        await draft("local/t5-small", lambda *wait: waits.append(wait)).complete(asking())
    assert "243 MB" in waits[0][0] and not (tmp_path / "cache").exists()
