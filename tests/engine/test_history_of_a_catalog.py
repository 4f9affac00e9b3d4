"""The random life of a JSON catalog with lists."""

import json

import pytest

from tests.engine.life import WORD, Life, seeds


class CatalogLife(Life):
    """A part is a key with its text, or with a list of texts."""

    extension = "json"

    def new_key(self):
        return f"key{next(self.numbers)}"

    def new_part(self):
        is_list = self.random.random() < 0.3
        return self.new_key(), [self.new_unit() for _ in range(3)] if is_list else self.new_unit()

    def save(self):
        self.site.write(self.source, json.dumps(dict(self.parts), indent=2))

    def changes(self):
        return [self.insert, self.delete, self.move, self.reword, self.change_list]

    def reword(self, place=None):
        place = self.place() if place is None else place
        key, value = self.parts[place]
        self.parts[place] = key, json.loads(self.reworded(json.dumps(value)))

    def change_list(self):
        for place, (key, value) in enumerate(self.parts):
            if isinstance(value, list) and self.random.random() < 0.5:
                self.parts[place] = key, self.random.sample([*value, self.new_unit()], k=len(value) + 1)

    def review(self):
        text = self.site.read(self.target)
        word = self.random.choice(list(WORD.finditer(text)))
        self.site.write(self.target, f"{text[: word.end()]} {self.new_mark(word[0])}{text[word.end() :]}")
        self.maybe_commit("out")

    def add_to_both(self):
        """A person puts an item at the head of a list, or adds a key, together with its translation."""
        self.run()
        place, unit, output = self.place(), self.new_unit(), json.loads(self.site.read(self.target))
        key, value = self.parts[place]
        word = WORD.search(unit)[0]
        translation = f"{word} {self.new_mark(word)}"
        if isinstance(value, list):
            self.parts[place], output[key] = (key, [unit, *value]), [translation, *output[key]]
        else:
            self.parts.append((key := self.new_key(), unit))
            output[key] = translation
        self.save()
        self.site.write(self.target, json.dumps(output, indent=2, ensure_ascii=False))
        self.site.commit()
        self.paid.add(word)
        self.run()

    def reformat(self):
        self.site.write(self.target, json.dumps(json.loads(self.site.read(self.target)), indent=4, sort_keys=True))
        self.maybe_commit("out")

    def check_output(self):
        output = json.loads(self.site.read(self.target))
        for key, value in self.parts:
            assert WORD.findall(str(output.pop(key))) == WORD.findall(str(value)), f"{key} is stale or misplaced"
        for key, retired in output.items():
            assert any(mark in str(retired) for mark in self.people), f"{key} is gone from the source, and nobody's"


@pytest.mark.parametrize("seed", seeds(4))
def test_nothing_is_lost_paid_twice_or_misplaced(site, seed):
    life = CatalogLife(site, seed)
    life.live(life.reformat, life.add_to_both, life.add_to_both)
