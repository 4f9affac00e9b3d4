import pytest
from hypothesis import given
from hypothesis import strategies as st

from dragoman.errors import Failure
from dragoman.formats.model import Rejected
from dragoman.formats.text import TextPage

LETTER = """\
Welcome
=======

This paragraph was wrapped by an editor, and so its lines are
nearly full.

  - Eggs
  - Milk for %{name}

* * *
"""


def test_paragraphs():
    assert [(unit.text, unit.line, unit.translatable) for unit in TextPage(LETTER.encode()).units] == [
        ("Welcome\n=======", 1, True),
        ("This paragraph was wrapped by an editor, and so its lines are nearly full.", 4, True),
        ("- Eggs\n- Milk for %{name}", 7, True),
        ("* * *", 10, False),
    ]


def test_rewrapping_changes_no_unit():
    rewrapped = LETTER.replace("editor, and so its lines are\n", "editor,\nand so its lines are ")
    assert TextPage(rewrapped.encode()).units[1].text == TextPage(LETTER.encode()).units[1].text


def test_line_ends_bom_and_indentation_stay():
    page = TextPage(("\ufeff" + LETTER.replace("\n", "\r\n")).encode())
    assert [unit.text for unit in page.units] == [unit.text for unit in TextPage(LETTER.encode()).units]
    result = page.render({1: page.units[1].text, 2: page.accept(page.units[2], "- Eier\n- Milch für %{name}")})
    assert result.text == page.text.replace("Eggs", "Eier").replace("Milk for", "Milch für")


def test_a_reply_cannot_split_a_paragraph_or_lose_a_variable():
    page = TextPage(LETTER.encode())
    assert page.accept(page.units[1], "Eins.\n\nZwei.") == "Eins. Zwei."
    for reply in ("- Eier\n\n- Milch für %{name}", "- Eier\n- Milch", "- Eier, Milch für %{name}"):
        with pytest.raises(Rejected):
            page.accept(page.units[2], reply)


def test_undecodable_bytes_are_named_with_their_line():
    with pytest.raises(Failure, match="0xE9 is not valid UTF-8") as caught:
        TextPage(b"Fine\n\nCaf\xe9")
    assert caught.value.line == 3


@given(st.text(" \t\r\n\u2028\ufeffaB-1.", max_size=40))
def test_a_translation_has_its_sources_paragraphs(text):
    page = TextPage(text.encode())
    assert page.render({index: unit.text for index, unit in enumerate(page.units)}).text == text
    replies = {index: page.accept(unit, unit.text + "é") for index, unit in enumerate(page.units)}
    assert [unit.text[-1] for unit in page.render(replies).units] == ["é"] * len(page.units)


@pytest.mark.parametrize(
    "paragraph",
    [
        "apples\npears\nplums",
        "We made the search much faster on phones with little memory.\nWe mended the clock.",
        "To fetch the program, type this command into any shell:\n    git clone there",
        "Name            What it is for, and who is going to need it\nfirst           The one at the top",
    ],
)
def test_lines_that_were_not_wrapped_stay_lines(paragraph):
    page = TextPage(paragraph.encode())
    assert page.render({0: page.accept(page.units[0], page.units[0].text.upper())}).text == paragraph.upper()
