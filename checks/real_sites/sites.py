"""What each built site must show."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from checks.real_sites import scaffolds
from checks.real_sites.built import BuiltSite
from checks.real_sites.scaffolds import SENTENCE, TITLE
from checks.real_sites.shell import Folder

# The second locale is spelled as none of the site generators spells it.
LOCALES = "de,pt_BR"
_CARE = (TITLE, SENTENCE)


@dataclass(frozen=True)
class Site:
    scaffold: Callable[[Folder], None]
    verify: Callable[[Folder], Iterator[str]]
    """Builds the site, and gives each fault."""


def _website(
    build: str, output: str, prefixes: tuple[str, ...], pages: Mapping[str, tuple[str, ...]], folder: Folder
) -> Iterator[str]:
    """`pages` maps an address to English words on it, which its translations must no longer show."""
    folder.run(build)
    site = BuiltSite(folder.path / output)
    for address, phrases in pages.items():
        for prefix in ("", *prefixes):
            if not (page := site.page(prefix + address)):
                yield f"{prefix}{address} was not built"
                continue
            for phrase in phrases:
                if (phrase in page.text) == bool(prefix):
                    yield f"{prefix}{address} {'still shows' if prefix else 'lacks'} {phrase!r}"
    yield from site.broken_references()


def _django(folder: Folder) -> Iterator[str]:
    def words(locale: str) -> list[str]:
        headers = {"accept-language": locale, "host": "localhost"}
        script = f"from django.test import Client; print(Client(headers={headers!r}).get('/').text)"
        return json.loads(folder.run(f'python manage.py shell --no-imports -c "{script}"'))

    english = words("en")
    for locale in ("de", "pt-br"):
        catalog = folder.read(f"locale/{locale.replace('-br', '_BR')}/LC_MESSAGES/django.po")
        sentence, one, two = translated = words(locale)
        if set(translated) & set(english) or sentence[:20] not in catalog or "1" not in one or "2" not in two:
            yield f"{locale}: the view answers {translated}"


SITES = {
    "docusaurus": Site(
        scaffolds.docusaurus,
        partial(
            _website,
            "npm run build",
            "build",
            ("/de", "/pt-BR"),
            {
                "/docs/garden/care": _CARE,
                "/docs/intro": ("Getting Started",),
                "/blog/welcome": ("Simply add Markdown files",),
                "/markdown-page": ("Markdown page example",),
            },
        ),
    ),
    "starlight": Site(
        scaffolds.starlight,
        partial(
            _website,
            "npx astro build",
            "dist",
            ("/de", "/pt-br"),
            {"/garden/care/": _CARE, "/": ("Everything about your plants", "Start here", "Light", "Most plants need")},
        ),
    ),
    "vitepress": Site(
        scaffolds.vitepress,
        partial(
            _website,
            "npm run docs:build",
            "docs/.vitepress/dist",
            ("/de", "/pt-BR"),
            {
                "/garden/care.html": _CARE,
                "/": ("My great project tagline", "Feature A"),
                "/api-examples.html": ("This page demonstrates",),
                "/markdown-examples.html": ("This page demonstrates",),
            },
        ),
    ),
    "mkdocs": Site(
        scaffolds.mkdocs,
        partial(
            _website,
            "mkdocs build --strict",
            "site",
            ("/de", "/pt-BR"),
            {"/garden/care/": _CARE, "/": ("Project layout",)},
        ),
    ),
    "hugo": Site(
        scaffolds.hugo,
        partial(
            _website,
            "hugo build --baseURL / --printPathWarnings --panicOnWarning",
            "public",
            ("/de", "/pt-br"),
            {"/garden/care/": _CARE, "/posts/post-3/": ("Post 3", "Occaecat aliqua")},
        ),
    ),
    "django": Site(scaffolds.django, _django),
    # The commands that `init` prints for these two have built them already.
    "mdbook": Site(
        scaffolds.mdbook,
        partial(_website, "", "book", ("/de", "/pt-BR"), {"/garden/care.html": _CARE, "/": ("Chapter 1",)}),
    ),
    "jekyll": Site(
        scaffolds.jekyll,
        partial(
            _website,
            "",
            "_site",
            ("/de", "/pt-BR"),
            {"/garden/care.html": _CARE, "/about/": ("This is the base Jekyll theme.",)},
        ),
    ),
}
USUAL = ("docusaurus", "starlight", "vitepress", "mkdocs", "hugo", "django")
"""The others run only when named, since their programs have to be installed first."""
