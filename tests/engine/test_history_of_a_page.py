"""A seeded random life of one page: source edits, people's edits, renames, merges, lost lockfiles and runs.

Each paragraph of the source holds a word of its own, `w12v0`, with its number and its version. The model and the
people both carry that word over, so that a translation always tells which source it was made from.
"""

import itertools
import os
import random
import re
import shutil

import pytest

from tests.support.provider import accented

WORD = re.compile(r"w(\d+)v(\d+)")
FRAMES = ["{}\n", "{}\n", "{}\n", "## {}\n", "- {}\n", "> {}\n", "{} with a [link](https://example.com/0).\n"]


class Life:
    def __init__(self, site, seed):
        self.site, self.random, self.numbers = site, random.Random(seed), itertools.count()
        self.name = "page"
        self.blocks = [self.new_block() for _ in range(8)]
        self.paid = set()
        self.people = {}
        """From what a person wrote to the word of the unit that it translates, or `None` for a note."""
        self.save()
        self.run()

    source = property(lambda self: f"docs/{self.name}.md")
    target = property(lambda self: f"out/de/{self.name}.md")

    def new_block(self):
        number = next(self.numbers)
        if self.random.random() < 0.2:
            return f"```\nline {number}\nsame line\n```\n"
        return self.random.choice(FRAMES).format(f"Words about w{number}v0 here")

    def save(self):
        self.site.write(self.source, "\n".join(self.blocks))

    def place(self):
        return self.random.randrange(len(self.blocks))

    def insert(self):
        self.blocks.insert(self.place(), self.new_block())

    def delete(self):
        if len(self.blocks) > 4:
            del self.blocks[self.place()]

    def move(self):
        self.blocks.insert(self.place(), self.blocks.pop(self.place()))

    def reword(self, place=None):
        place = self.place() if place is None else place
        self.blocks[place] = WORD.sub(lambda word: f"w{word[1]}v{next(self.numbers)}", self.blocks[place])

    def change_markup(self):
        place = self.place()
        self.blocks[place] = re.sub(r"(com/|line )\d+", rf"\g<1>{next(self.numbers)}", self.blocks[place])

    def change_source(self):
        for _ in range(self.random.randint(1, 3)):
            self.random.choice([self.insert, self.delete, self.move, self.reword, self.change_markup])()
        self.save()
        self.site.commit()

    def review(self):
        text = self.site.read(self.target)
        if not (words := list(WORD.finditer(text))):
            return
        word, mark = self.random.choice(words), f"P{next(self.numbers)}P"
        line_end = text.index("\n", word.end())
        kind = self.random.choice(["wording", "wording", "note", "split"])
        if kind == "wording":
            text = f"{text[: word.end()]} {mark}{text[word.end() :]}"
        elif kind == "note":
            text = f"{text[:line_end]}\n\n###### {mark}{text[line_end:]}"
        else:
            text = f"{text[:line_end]} {mark}a\n\n{mark}{text[line_end:]}"
        self.people[mark] = None if kind == "note" else word[0]
        self.site.write(self.target, text)
        self.site.commit()

    def reformat(self):
        self.site.write(self.target, re.sub(r"(?m)^- ", "* ", self.site.read(self.target)))
        self.site.commit()

    def rename(self):
        self.run()
        old, self.name = self.source, f"page{next(self.numbers)}"
        self.site.git("mv", old, self.source)
        self.run()

    def lose_lockfiles(self):
        shutil.rmtree(self.site.root / ".dragoman", ignore_errors=True)
        self.site.commit()

    def merge(self):
        """Two branches reword the two ends of the page, and each translates its own change."""
        self.run()
        site, blocks, people, paid = self.site, list(self.blocks), dict(self.people), set(self.paid)
        ends = []
        for branch, place in (("side", 0), ("main", -1)):
            site.git("checkout", "-q", *(["-B", branch] if branch == "side" else [branch]))
            self.blocks, self.people = list(blocks), dict(people)
            self.reword(place)
            self.save()
            self.run(paid=paid)
            ends.append((self.blocks[place], self.people, self.paid))
        site.git("merge", "-q", "side", "-m", "Merge", check=False)
        if site.git("ls-files", "--unmerged"):
            site.git("merge", "--abort")
            return
        self.blocks[0] = ends[0][0]
        self.people = {mark: word for mark, word in self.people.items() if mark in ends[0][1]}
        self.paid |= ends[0][2]

    def run(self, paid=None):
        site, paid = self.site, self.paid if paid is None else paid
        before = site.read(self.target) if site.exists(self.target) else None
        sent = site.translate(status=None)
        if "Failed" in site.printed:
            assert "conflict" in site.printed and site.read(self.target) == before and not sent
            self.people = {}
            site.translate("--force")
        else:
            assert not paid & set(sent), "an unchanged unit was sent again"
        self.check_output()
        self.paid = {re.sub(r"\[link\]\(.*\)", "<g1>link</g1>", block.strip("#>- \n")) for block in self.blocks}
        site.assert_settled()
        site.commit()

    def check_output(self):
        source, output = self.site.read(self.source), self.site.read(self.target)
        for mark, word in list(self.people.items()):
            if mark not in output:
                assert "git still holds it" in self.site.printed, f"{mark} was lost unreported"
                assert word is None or word not in source, f"{mark} was displaced, though its source is unchanged"
                del self.people[mark]
        assert WORD.findall(output) == WORD.findall(source), "a translation is stale, or stands at the wrong unit"
        assert re.findall(r"(?:com/|line )\d+", output) == re.findall(r"(?:com/|line )\d+", source)
        for mark, word in self.people.items():
            above = [found[0] for found in WORD.finditer(output[: output.index(mark)])]
            assert word is None or word not in source or above[-1] == word, f"{mark} left its unit"


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 6))))
def test_nothing_is_lost_paid_twice_or_misplaced(site, seed):
    site.provider.translate = accented
    life = Life(site, seed)
    steps = {life.change_source: 5, life.review: 5, life.run: 4, life.reformat: 1}
    steps |= {life.rename: 1, life.merge: 1, life.lose_lockfiles: 1}
    for step in life.random.choices(list(steps), list(steps.values()), k=25):
        step()
    life.run()
