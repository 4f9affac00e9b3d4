"""Seeded documents with the proportions of real documentation: a third code, and pages of very uneven length."""

import json
import random

_SYLLABLES = [first + second for first in "bdfgklmnprstvw" for second in ("a", "e", "i", "o", "u", "an", "er", "ol")]


class Author:
    def __init__(self, seed=0):
        self._random = random.Random(seed)
        self._words = ["".join(self._random.choices(_SYLLABLES, k=self._random.randint(1, 3))) for _ in range(4000)]

    def phrase(self, least, most):
        return " ".join(self._random.choices(self._words, k=self._random.randint(least, most)))

    def sentence(self):
        word = self.phrase(1, 1)
        markup = self._random.choice(["", "", f" `{word}`", f" **{word}**", f" [{word}](https://example.com/{word})"])
        return f"{self.phrase(3, 9).capitalize()}{markup} {self.phrase(2, 8)}."

    def block(self):
        count = self._random.randint(1, 4)
        kind = self._random.choices(["paragraph", "heading", "list", "code", "table"], [10, 3, 2, 4, 1])[0]
        if kind == "heading":
            return f"## {self.phrase(1, 4).capitalize()}"
        if kind == "list":
            return "\n".join(f"- {self.sentence()}" for _ in range(count + 1))
        if kind == "code":
            return "\n".join(["```sh", *(self.phrase(2, 7) for _ in range(count * 4)), "```"])
        if kind == "table":
            rows = [f"| {self.phrase(1, 2)} | {self.phrase(2, 8)} |" for _ in range(count + 2)]
            return "\n".join([rows[0], "| --- | --- |", *rows[1:]])
        return "\n".join(self.sentence() for _ in range(count))

    def page(self, size):
        blocks = [f"# {self.phrase(2, 4).capitalize()}"]
        while size > 0:
            blocks.append(self.block())
            size -= len(blocks[-1])
        return "\n\n".join(blocks) + "\n"

    def pages(self, count, size=10_000):
        """`size` is their mean, in bytes."""
        return {f"{n // 100}/{n}.md": self.page(size * self._random.expovariate(1)) for n in range(count)}

    def messages(self, count):
        return {
            f"{self.phrase(1, 1)}_{number}": f"{self.phrase(1, 9).capitalize()} {number}" for number in range(count)
        }


def as_json(messages):
    return json.dumps(messages, indent=2) + "\n"


def as_yaml(messages):
    return "en:\n" + "".join(f"  {key}: {text}\n" for key, text in messages.items())


def as_gettext(messages):
    header = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n'
    return header + "".join(f'\n#: app.py:{n}\nmsgid "{text}"\nmsgstr ""\n' for n, text in enumerate(messages.values()))


CATALOGS = {"json": as_json, "yml": as_yaml, "pot": as_gettext}
