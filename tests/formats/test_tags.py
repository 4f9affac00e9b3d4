import pytest

from dragoman.formats.model import Rejected
from dragoman.formats.tags import check_tags, without_tags

SOURCE = "<g1>a <g2>b</g2></g1> <g3/> <g4>+</g4>"


@pytest.mark.parametrize(
    "reply", [SOURCE, "<g4></g4><g3/><g2>語</g2> <g1>1</g1>", "<g1><g2>b<g3/></g2></g1><g4>c</g4>"]
)
def test_tags_may_move(reply):
    assert check_tags(SOURCE, reply) is None


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (SOURCE.replace("<g3/>", ""), "lost <g3/>"),
        (SOURCE.replace("<g3/>", "<g3></g3>"), "lost <g3/>"),
        (f"{SOURCE}<g5/>", "has <g5/>"),
        (f"{SOURCE}<g3/>", "repeats <g3/>"),
        (SOURCE.replace("</g2></g1>", "</g1></g2>"), "</g1> is out of place"),
        (SOURCE.replace("<g4>+</g4>", "</g4>+<g4>"), "</g4> is out of place"),
        (SOURCE.replace("b", " "), "<g2> and </g2> must still have words"),
    ],
)
def test_a_broken_tag_is_named(reply, reason):
    with pytest.raises(Rejected, match=reason):
        check_tags(SOURCE, reply)


def test_only_numbered_tags_are_removed():
    assert without_tags("<g1>a</g1><g2/> <g> <b>") == "a <g> <b>"
