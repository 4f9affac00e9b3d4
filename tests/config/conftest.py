import pytest

from dragoman.config.loading import load_project
from dragoman.errors import ConfigError


class Files:
    """A repository of empty files and L10N documents, loaded in this process."""

    def __init__(self, repository):
        self.repository = repository
        self.root = repository.root

    def add(self, *paths):
        for path in paths:
            self.repository.write(path, "")

    def declare(self, settings, path="L10N.md", body=""):
        self.repository.write(path, f"---\n{settings}\n---\n{body}")

    def map(self, pattern, template, targets="de", more=""):
        self.declare(f"targets: [{targets}]\nsources:\n  '{pattern}': '{template}'\n{more}")

    def load(self):
        return load_project(self.root)

    def pairs(self):
        return [(item.source, item.target) for item in self.load().items]

    def sources(self):
        return list(dict.fromkeys(item.source for item in self.load().items))

    def settings(self, source, locale="de"):
        (item,) = (item for item in self.load().items if (item.source, item.locale) == (source, locale))
        return item.settings

    def error(self):
        with pytest.raises(ConfigError) as raised:
            self.load()
        return str(raised.value)


@pytest.fixture
def files(repository):
    return Files(repository)
