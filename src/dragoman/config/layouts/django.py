"""Django has no template unless asked to keep one, so the source language's own catalog serves as the source."""

from collections.abc import Iterator
from functools import partial

from dragoman.config.layouts.model import Languages, Layout, Step, Tree, first, folder_in, insertion, not_among
from dragoman.config.locales import SPELLINGS, native_name, normalise
from dragoman.config.paths import join
from dragoman.config.patterns import escape

_MIDDLEWARE = "django.middleware.locale.LocaleMiddleware"


def find(tree: Tree, language: str) -> Iterator[Layout]:
    language = normalise(language)
    for found in tree.find(r"manage\.py"):
        folder = folder_in(found)
        module = first(r"""DJANGO_SETTINGS_MODULE['"]\s*,\s*['"]([\w.]+)""", tree.text(found.string))
        if not module:
            continue
        sources, extracted = {}, True
        for catalogs in _locale_folders(tree, found["folder"]) or ["locale"]:
            paths = tree.files.below(join(folder, catalogs))
            pattern = "*.pot" if any(path.endswith(".pot") for path in paths) else f"{language}/LC_MESSAGES/*.po"
            sources[f"{escape(catalogs)}/{pattern}"] = f"{catalogs}/{{locale}}/LC_MESSAGES"
            extracted &= any(path.endswith(".pot") or f"/{language}/LC_MESSAGES/" in path for path in paths)
        settings = join(folder, module.replace(".", "/") + ".py")
        yield Layout(
            name="Django",
            folder=folder,
            sources=sources,
            spelling="underscore",
            steps=partial(_steps, folder, settings, tree.text(settings), extracted),
        )


def _locale_folders(tree: Tree, project: str) -> list[str]:
    catalogs = tree.find(r"(?P<name>locales?)/(?:[^/]+/LC_MESSAGES/[^/]+\.po|[^/]+\.pot)")
    folders = {found["folder"] + found["name"] for found in catalogs}
    return sorted(folder.removeprefix(project) for folder in folders if folder.startswith(project))


def _steps(folder: str, path: str, settings: str, extracted: bool, languages: Languages) -> list[Step]:
    steps = _language_steps(path, settings, languages)
    if _MIDDLEWARE not in settings:
        anchor = first(r"""['"]django\.contrib\.sessions\.middleware\.SessionMiddleware['"],""", settings)
        steps += insertion(path, anchor, [f'    "{_MIDDLEWARE}",'])
    if not extracted:
        if "LOCALE_PATHS" not in settings:
            steps.append(Step("append", path, 'LOCALE_PATHS = [f"{BASE_DIR}/locale"]'))
        extract = f"mkdir -p locale && python manage.py makemessages --locale {normalise(languages.source)}"
        steps.append(Step("run", folder, extract))
    return [*steps, Step("build", folder, "python manage.py compilemessages")]


def _language_steps(path: str, settings: str, languages: Languages) -> list[Step]:
    codes = [SPELLINGS["lower"](locale) for locale in (languages.source, *languages.targets)]
    opening = first(r"^LANGUAGES\s*=\s*[\[(]", settings)
    listed = settings.partition(opening)[2] if opening else ""
    known = [code for code in codes if f'"{code}"' in listed or f"'{code}'" in listed]
    lines = [f'    ("{code}", "{native_name(code)}"),' for code in not_among(known, codes)]
    if opening:
        return insertion(path, opening, lines)
    return [Step("append", path, "\n".join(["LANGUAGES = [", *lines, "]"]))]
