"""A seeded random life of one file: source edits, people's edits, renames, merges, lost lockfiles and runs.

Each unit of the source holds a word of its own, `w12v0`, with its number and its version. The model and the
people both carry that word over, so that a translation always tells which source it was made from.
"""

import itertools
import os
import random
import re
import shutil

WORD = re.compile(r"w\d+v\d+")


def seeds(count):
    """`SEEDS=500 pytest …` looks further."""
    return range(int(os.environ.get("SEEDS", count)))


class Life:
    """A subclass keeps its source in `self.parts`, a list, and says how to save, change, review and check it."""

    extension = ""

    def __init__(self, site, seed):
        self.site, self.random, self.numbers = site, random.Random(seed), itertools.count()
        self.name = "file"
        self.paid = set()
        self.people = {}
        """From what a person wrote to the word of the unit that it translates, or `None` for a note."""
        self.parts = [self.new_part() for _ in range(8)]
        self.save()
        self.run()

    source = property(lambda self: f"docs/{self.name}.{self.extension}")
    target = property(lambda self: f"out/de/{self.name}.{self.extension}")

    def live(self, *more):
        steps = [*[self.change_source, self.review] * 5, *[self.run] * 4, self.rename, self.merge, self.lose_lockfiles]
        for step in self.random.choices([*steps, *[self.clash] * 3, *more], k=22):
            step()
        self.run()

    def new_unit(self):
        number = next(self.numbers)
        return f"On {number} there are words w{number}v0 and they all end in {number}"

    def new_mark(self, word):
        mark = f"P{next(self.numbers)}P"
        self.people[mark] = word
        return mark

    def place(self):
        return self.random.randrange(len(self.parts))

    def words(self):
        return WORD.findall(self.site.read(self.source))

    def reworded(self, text):
        words = list(WORD.finditer(text))
        if not words:
            return text
        word = self.random.choice(words)
        return f"{text[: word.start()]}{word[0].partition('v')[0]}v{next(self.numbers)}{text[word.end() :]}"

    def insert(self):
        self.parts.insert(self.place(), self.new_part())

    def delete(self):
        if len(self.parts) > 4:
            del self.parts[self.place()]

    def move(self):
        self.parts.insert(self.place(), self.parts.pop(self.place()))

    def change_source(self):
        for change in self.random.choices(self.changes(), k=self.random.randint(1, 3)):
            change()
        self.save()
        self.maybe_commit("docs")

    def clash(self):
        """The source changes just where a person last worked."""
        self.review()
        word = next(filter(None, reversed(self.people.values())), None)
        for place, part in enumerate(self.parts):
            if word in WORD.findall(str(part)):
                self.reword(place)
        self.save()
        self.run()

    def commit(self, folder):
        """One folder at a time, since an edit that is committed with its source counts as made for it."""
        self.site.git("add", "-A", folder)
        self.site.git("commit", "-q", "--allow-empty", "-m", "Edit")

    def maybe_commit(self, folder):
        """With no lockfile, a translation that git does not hold would rightly be unverified."""
        if self.random.random() < 0.7 or not self.site.exists(".dragoman"):
            self.commit(folder)

    def rename(self):
        self.run()
        old, self.name = self.source, f"file{next(self.numbers)}"
        self.site.git("mv", old, self.source)
        self.run()

    def lose_lockfiles(self):
        if (state := self.site.root / ".dragoman").exists():
            self.commit("out")
            shutil.rmtree(state)
            self.commit(".dragoman")

    def merge(self):
        """Two branches reword the two ends of the file, and each translates its own change."""
        self.run()
        site, parts, people, paid = self.site, list(self.parts), dict(self.people), self.paid
        sides = []
        for checkout, place in ((["-B", "side"], 0), (["main"], -1)):
            site.git("checkout", "-q", *checkout)
            self.parts, self.people, self.paid = list(parts), dict(people), paid
            self.reword(place)
            self.save()
            self.run()
            sides.append((self.parts[place], self.people, self.paid))
        site.git("merge", "-q", "side", "-m", "Merge", check=False)
        if site.git("ls-files", "--unmerged"):
            site.git("merge", "--abort")
            return
        self.parts[0], people, paid = sides[0]
        self.people = {mark: word for mark, word in self.people.items() if mark in people}
        self.paid |= paid

    def run(self):
        site = self.site
        before = site.snapshot()
        sent = site.translate(status=None)
        while "Failed" in site.printed:
            assert "conflict" in site.printed and not sent and site.snapshot() == before
            self.settle(site.printed)
            before, sent = site.snapshot(), site.translate(status=None)
        assert not self.paid & set(WORD.findall(" ".join(sent))), "an unchanged unit was sent again"
        self.check_output()
        self.check_people()
        self.paid = set(self.words())
        site.assert_settled()
        site.commit()

    def settle(self, conflict):
        """Each conflict must have a cause, and removing that cause alone must end it."""
        assert "git does not hold" in conflict, conflict
        held = self.site.git("show", f":{self.target}")
        unheld = [word for mark, word in self.people.items() if word and mark not in held]
        assert any(map(self.may_be_displaced, unheld)), f"a needless conflict: {conflict}"
        self.commit("out")

    def may_be_displaced(self, word):
        return word not in self.words()

    def check_people(self):
        output = self.site.read(self.target)
        for mark, word in list(self.people.items()):
            if mark not in output:
                assert "git still holds it" in self.site.printed, f"{mark} was lost unreported"
                assert self.site.git("log", "-1", "--oneline", f"-S{mark}"), f"git never had {mark}"
                assert word and self.may_be_displaced(word), f"{mark} was displaced, though its source is unchanged"
                del self.people[mark]
