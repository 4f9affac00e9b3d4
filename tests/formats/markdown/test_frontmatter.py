import tomllib

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from dragoman.errors import Failure
from dragoman.formats.model import Rejected
from tests.support.markdown import parse, sent, translate

YAML = """---
title: One # remark
slug: two words
date: 2024-01-02
layout: wide page
tags: [three]
sidebar_label: 'Four'
description: >
  Five
  six
hero:
  name: Seven
  actions:
    - {text: Eight, link: /nine}
head:
  - text: ten
---
"""
TOML = """+++
title = 'One' # title = "remark"
draft = false
tags = ["two", "three"]
[params]
summary = \"\"\"
Four\"\"\"
cover = { alt = "Five", src = "six.png" }
[[menu.main]]
name = "Seven"
+++
"""


@pytest.mark.parametrize(
    ("source", "setting", "units"),
    [
        (YAML, "preserve", []),
        (YAML, "translate", ["One", "Four", "Five six", "Eight"]),
        (YAML, ("title", "tags", "date", "hero.name"), ["One", "three", "Seven"]),
        (YAML, ("hero",), ["Eight"]),
        (YAML, ("hero.actions.text", "text"), ["Eight"]),
        (TOML, "preserve", []),
        (TOML, "translate", ["One", "Four", "Five"]),
        (TOML, ("tags", "menu.main.name", "params.cover.alt"), ["two", "three", "Five", "Seven"]),
        ('{\n  "title": "One",\n  "slug": "two"\n}\n', "translate", ["One"]),
    ],
)
def test_the_setting_chooses_the_values(source, setting, units):
    assert sent(source, frontmatter=setting) == units


def test_all_else_keeps_its_bytes():
    written = YAML.replace("One", "ONE").replace("Four", "FOUR").replace("Five\n  six", "FIVE SIX")
    assert translate(YAML, frontmatter="translate") == written.replace("Eight", "EIGHT")


@given(
    st.text(st.sampled_from("a1 :#'\"\\-[{*&!|>%@`é"), min_size=1).map(lambda text: " ".join(text.split())).filter(bool)
)
def test_any_reply_is_quoted_safely(reply):
    for source in ("title: a", "title: 'a'", "title: >-\n  a"):
        written = translate(f"---\n{source}\n---\n", reply, frontmatter="translate")
        assert yaml.safe_load(written[4:-4]) == {"title": reply}
    written = translate("+++\ntitle = 'a'\n+++\n", reply, frontmatter="translate")
    assert tomllib.loads(written[4:-4]) == {"title": reply}


def test_a_literal_block_keeps_its_lines():
    source = "---\nsummary: |\n  one\n\n  two\n---\n"
    assert translate(source, frontmatter="translate") == "---\nsummary: |\n  ONE\n\n  TWO\n---\n"


def test_a_literal_tag_survives():
    assert translate("---\ntitle: a <g1>\n---\n", frontmatter="translate") == "---\ntitle: A <g1>\n---\n"


def test_a_template_in_a_value_must_come_back():
    with pytest.raises(Rejected, match="must keep"):
        translate("---\ntitle: About {{ site.name }}\n---\n", "Über uns", frontmatter="translate")


def test_code_in_a_value_that_comes_back_altered_is_put_right():
    source = "---\ntitle: Run `a`, `b` and {{ c }}\n---\n"
    assert translate(source, frontmatter="translate") == "---\ntitle: RUN `a`, `b` AND {{ c }}\n---\n"


@pytest.mark.parametrize("source", ["---\na: b\ntitle: c: d\n---\n", "+++\na = 1\ntitle = c\n+++\n"])
def test_malformed_front_matter_fails_only_if_it_is_translated(source):
    assert translate(f"{source}one") == f"{source}ONE"
    with pytest.raises(Failure) as caught:
        parse(source, frontmatter="translate")
    assert caught.value.line == 3
