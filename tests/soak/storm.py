"""A seeded bad day: a provider and a forge that misbehave, killed processes, and people who keep committing."""

import json
import random
import re
import threading
import time
from collections import Counter

from dragoman.publishing.model import BRANCH
from tests.support.provider import CutOff, Disconnect, Hang, Respond, Say, accented, rate_limited
from tests.support.relay import Answer

LOCALES = ("de", "fr")
CORRECTED = ("p0", "p1", "p2")
POISON = "POISON"
VALIDATION = ["sh", "-c", f'! grep -q {POISON} "$L10N_TARGET_PATH"']


def page(name):
    """The author changes the numbered sentence, and people correct the translations of the two after it."""
    return (
        f"# Page {name}\n\nThis is **revision 0** of {name}, with `code` and a [link](https://example.com/{name}).\n\n"
        f"- A reviewer corrects this line of {name}.\n- An editor corrects this line of {name}.\n\n"
        f"```sh\nrun --page {name}\n```\n"
    )


def first_sources():
    messages = {f"key{number}": f"Message {number} for {{{{name}}}}, revision 0" for number in range(10)}
    header = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n'
    entries = "".join(f'\nmsgid "Entry {number} for %(name)s, revision 0"\nmsgstr ""\n' for number in range(10))
    catalogs = {"docs/app.json": json.dumps(messages, indent=2) + "\n", "docs/app.pot": header + entries}
    return {f"docs/p{number}.md": page(f"p{number}") for number in range(12)} | catalogs


class People:
    """They act one at a time, and remember what they did."""

    def __init__(self, site, chance):
        self._site = site
        self._chance = chance
        self._serial = 0
        self.sources = {}
        self.versions = {}
        """Every text that each source has had."""
        self.corrections = {}
        """By target: from what a person wrote to the model's wording that it replaced."""
        self.commit_sources(first_sources())

    def commit_sources(self, changes):
        self.sources = {path: text for path, text in (self.sources | changes).items() if text is not None}
        for path, text in changes.items():
            self.versions.setdefault(path, set()).add(text)
        self._site.pull()
        self._site.push(changes)

    def revise(self):
        paths = self._chance.sample(sorted(self.sources), 4)
        revised = f"revision {self._next()}"
        self.commit_sources({path: re.sub(r"revision \d+", revised, self.sources[path], count=1) for path in paths})

    def add_page(self):
        name = f"new{self._next()}"
        self.commit_sources({f"docs/{name}.md": page(name)})

    def remove_page(self):
        self.commit_sources({self._uncorrected_page(): None})

    def rename_page(self):
        old = self._uncorrected_page()
        self.commit_sources({old: None, f"docs/moved{self._next()}.md": self.sources[old]})

    def review(self):
        if self._site.forge.pulls():
            self._correct(BRANCH, "A reviewer", self._site.review)

    def edit(self):
        self._site.pull()
        self._correct("main", "An editor", self._site.push)

    def merge(self):
        how = {"Do": self._chance.choice(["squash", "merge"]), "delete_branch_after_merge": self._chance.random() < 0.5}
        for pull in self._site.forge.pulls():
            # Gitea refuses while it checks for conflicts, and for good if there are some.
            for _ in range(10):
                path = f"{self._site.forge.path}/pulls/{pull['number']}/merge"
                if self._site.forge.gitea.request("POST", path, **how).is_success:
                    return
                time.sleep(0.05)

    def _correct(self, branch, who, commit):
        name = self._chance.choice(CORRECTED)
        target = f"out/{self._chance.choice(LOCALES)}/{name}.md"
        wording, own = accented(f"{who} corrects this line of {name}."), f"Handschrift {self._next()}."
        if wording in (self._site.read(target, branch) or ""):
            try:
                commit({target: (wording, own)})
            except AssertionError as refusal:
                # Dragoman's push came first.
                assert "rejected" in str(refusal), refusal
            else:
                self.corrections.setdefault(target, {})[own] = wording

    def _uncorrected_page(self):
        corrected = {f"docs/{name}.md" for name in CORRECTED}
        return self._chance.choice(sorted({path for path in self.sources if path.endswith(".md")} - corrected))

    def _next(self):
        self._serial += 1
        return self._serial


class Storm:
    """Strikes when the process sends a request, to the provider or to the forge. `seen` counts what it did."""

    def __init__(self, seed, site, provider):
        self._chance = random.Random(seed)
        self._site = site
        self._lock = threading.Lock()
        self._process = None
        self._moments = {}
        self._requests = Counter()
        self.validates = self._chance.random() < 0.5
        site.author.configure(*LOCALES, **({"validation": VALIDATION} if self.validates else {}))
        self.people = People(site, random.Random(f"people {seed}"))
        self.seen = Counter()
        self.errors = []
        """Of the storm itself, which strikes from the servers' threads."""
        provider.fault = self._answer_as_provider
        site.relay.answer = self._answer_as_forge

    def run(self):
        """One `dragoman publish`, with a person's commit before it and more at random moments."""
        chance, people = self._chance, self.people
        deeds = [people.revise, people.add_page, people.remove_page, people.rename_page]
        deeds += [people.review, people.review, people.edit, people.merge] * 2
        with self._lock:
            self._do(people.revise)
            self._do(chance.choice(deeds))
            self._requests.clear()
            chosen = chance.choices(deeds, k=3) + [self._kill] * (chance.random() < 0.5)
            self._moments = {(chance.choice(["provider", "forge"]), chance.randrange(1, 20)): deed for deed in chosen}
            self._process = self._site.author.start("publish", "--no-wait")
        output = "".join(self._process.communicate())
        with self._lock:
            process, self._process = self._process, None
        return process.returncode, output

    def _kill(self):
        self._process.kill()

    def _do(self, deed):
        self.seen[deed.__name__.strip("_")] += 1
        try:
            deed()
        except Exception as error:
            self.errors.append(error)

    def _strike(self, server, faults, likelihood):
        with self._lock:
            if not self._process:
                return None
            self._requests[server] += 1
            if deed := self._moments.pop((server, self._requests[server]), None):
                self._do(deed)
            if self._chance.random() >= likelihood:
                return None
            name = self._chance.choice(sorted(faults))
            self.seen[name] += 1
            return name

    def _answer_as_provider(self, exchange):
        def reply(texts):
            return Say(json.dumps({"translations": list(texts)}))

        right = [accented(unit) for unit in exchange.units]
        faults = {
            "prose": Say("Certainly! Here is the translation."),
            "miscounted": reply([*right, "One more."]),
            "empty": reply("" for _ in right),
            "lost tags": reply(re.sub(r"</?g\d+/?>|\{\{name\}\}|%\(name\)s", "", text) for text in right),
            "cut off": CutOff(),
            "429": rate_limited(0),
            "5xx": Respond(503),
            "hang": Hang(),
            "disconnect": Disconnect(),
        }
        if self.validates:
            faults["poison"] = reply(f"{text} {POISON}" for text in right)
        return faults.get(self._strike("provider", faults, 0.15))

    def _answer_as_forge(self, request):
        writes = request.is_push or request.opens_pull_request or request.method == "PATCH"
        faults = ["forge down", *(["refused write", "lost reply"] if writes else [])]
        fault = self._strike("forge", faults, 0.2 if writes else 0.02)
        if fault in ("forge down", "refused write"):
            return Answer(503 if fault == "forge down" else 403)
        answer = self._site.relay.forward(request)
        return None if fault else answer
