"""The random life of a page with lists, tables, code, definitions and equal blocks."""

import re

import pytest

from tests.engine.life import WORD, Life, seeds
from tests.support.provider import unaccented

FRAMES = [
    *["{0}"] * 3,
    "## {0}",
    "> {0}",
    "- {0}\n- {1}\n  - {2}",
    "| {0} | `same` |\n| --- | --- |\n| {1} | {2} |",
    "{0} [link](https://example.com/{n})",
    "```\nline {n}\nsame line\n```",
    "[label{n}]: https://example.org",
    "The same words everywhere",
]
VERBATIM = re.compile(r"(com/|line )\d+")


class PageLife(Life):
    extension = "md"

    def __init__(self, site, seed):
        self.doubled = set()
        """Words that stood twice. Which of the two a change met cannot be told."""
        super().__init__(site, seed)

    def new_part(self):
        return self.random.choice(FRAMES).format(*(self.new_unit() for _ in range(3)), n=next(self.numbers))

    def save(self):
        self.site.write(self.source, "\n\n".join(self.parts) + "\n")

    def changes(self):
        return [self.insert, self.delete, self.move, self.reword, self.change_markup, self.change_lines, self.double]

    def reword(self, place=None):
        place = self.place() if place is None else place
        self.parts[place] = self.reworded(self.parts[place])

    def change_markup(self):
        place = self.place()
        self.parts[place] = VERBATIM.sub(rf"\g<1>{next(self.numbers)}", self.parts[place])

    def change_lines(self):
        """A list or a table grows in the middle, and may lose its last line."""
        for place, part in enumerate(self.parts):
            if part[0] in "-|" and self.random.random() < 0.5:
                lines = part.split("\n")
                lines.insert(2, f"- {self.new_unit()}" if part[0] == "-" else f"| {self.new_unit()} | `same` |")
                self.parts[place] = "\n".join(lines[: self.random.choice([-1, None])])

    def double(self):
        part = self.parts[self.place()]
        if not any(word in part for word in self.splits().values()):
            self.parts.insert(self.place(), part)
            self.doubled.update(WORD.findall(part))

    def may_be_displaced(self, word):
        return word in self.doubled or super().may_be_displaced(word)

    def splits(self):
        output = self.site.read(self.target)
        return {mark: word for mark, word in self.people.items() if f"\n\n{mark} " in output}

    def review(self):
        text = self.site.read(self.target)
        if not (words := list(WORD.finditer(text))):
            return
        word, kind = self.random.choice(words), self.random.choice(["wording", "wording", "note", "split"])
        is_paragraph = text.startswith("On ", text.rfind("\n", 0, word.start()) + 1)
        if word[0] in self.splits().values():
            return
        if kind == "note":
            at = f"{text}\n".index("\n\n", word.end())
            addition = f"\n\nNote {self.new_mark(None)}"
        else:
            splits = kind == "split" and is_paragraph and word[0] not in self.doubled
            at, addition = word.end(), ("\n\n" if splits else " ") + self.new_mark(word[0])
        self.site.write(self.target, text[:at] + addition + text[at:])
        self.maybe_commit("out")

    def reformat(self):
        """As a formatter would: other bullets, and the definitions at the end."""
        parts = re.sub(r"(?m)^( *)- ", r"\1* ", self.site.read(self.target)).rstrip("\n").split("\n\n")
        self.site.write(self.target, "\n\n".join(sorted(parts, key=lambda part: part.startswith("["))) + "\n")
        self.maybe_commit("out")

    def settle(self, conflict):
        if "split" not in conflict:
            super().settle(conflict)
            return
        outdated = [mark for mark, word in self.splits().items() if word not in self.words()]
        assert outdated, f"a needless conflict: {conflict}"
        for mark in outdated:
            self.site.edit(self.target, f"\n\n{mark} ", f" {mark} ")
        self.commit("out")

    def check_output(self):
        source, output = self.site.read(self.source), self.site.read(self.target)
        assert WORD.findall(output) == WORD.findall(source), "a translation is stale, or stands at the wrong unit"
        for verbatim in (r"(?:com/|line )\d+", r"```|\| --- |same words"):
            assert re.findall(verbatim, unaccented(output)) == re.findall(verbatim, source)
        assert sorted(re.findall(r"label\d+", output)) == sorted(re.findall(r"label\d+", source))
        for mark, word in self.people.items():
            if word and mark in output:
                assert WORD.findall(output[: output.index(mark)])[-1] == word, f"{mark} left its unit"


@pytest.mark.parametrize("seed", seeds(5))
def test_nothing_is_lost_paid_twice_or_misplaced(site, seed):
    life = PageLife(site, seed)
    life.live(life.reformat)
