"""Catalogs that their place gives away: Phoenix, other gettext projects, Rails, i18next and Flutter."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial

from dragoman.config.layouts.model import Languages, Layout, Step, Tree, first, folder_in, not_among
from dragoman.config.locales import language, normalise
from dragoman.config.patterns import escape

_JSON_FOLDERS = "locales?|i18n|langs?|languages|translations|messages"


def phoenix(tree: Tree, source: str) -> Iterator[Layout]:
    sources = {"priv/gettext/*.pot": "priv/gettext/{locale}/LC_MESSAGES"}
    for folder in dict.fromkeys(map(folder_in, tree.find(r"priv/gettext/[^/]+\.pot"))):
        yield Layout(name="Phoenix", folder=folder, sources=sources, spelling="underscore")


def gettext(tree: Tree, source: str) -> Iterator[Layout]:
    for folder, templates in _by_folder(tree.find(r"po/[^/]+\.pot")).items():
        if len(templates) == 1:
            sources = {"po/*.pot": "po/{locale}.po"}
            yield Layout(name="gettext", folder=folder, sources=sources, spelling="underscore")


def rails(tree: Tree, source: str) -> Iterator[Layout]:
    code = re.escape(source)
    forms = rf"(?:(?P<tree>{code}/.+)|(?:.+/)?(?P<suffixed>[^/]+\.)?{code})\.(?P<extension>ya?ml)"
    for folder, catalogs in _by_folder(tree.find(f"config/locales/{forms}")).items():
        sources = {}
        for found in catalogs:
            form = "{}/**/*" if found["tree"] else "**/*.{}" if found["suffixed"] else "**/{}"
            path = f"config/locales/{form}.{found['extension']}"
            sources[path.format(source)] = path.format("{locale}")
        steps = partial(_rails_steps, tree, catalogs[0]["folder"])
        yield Layout(name="Rails", folder=folder, sources=sources, spelling="hyphen", steps=steps)


def i18next(tree: Tree, source: str) -> Iterator[Layout]:
    """Also other libraries that keep a JSON file, or a folder of them, for each locale."""
    code = rf"(?P<code>{re.escape(source)}(?:[-_][A-Za-z]{{2}})?)"
    sites = tuple(f"{found['folder']}i18n/" for found in tree.find(r"docusaurus\.config\.\w+"))
    catalogs = tree.find(rf"(?P<name>{_JSON_FOLDERS})/{code}(?P<tree>/.+)?\.json")
    # Docusaurus's own JSON files also hold notes that are not to be translated.
    for folder, files in _by_folder(found for found in catalogs if not found.string.startswith(sites)).items():
        found = min(files, key=lambda found: (len(found["code"]), not found["code"].endswith("US")))
        path = f"{found['name']}/{{}}{'/**/*' if found['tree'] else ''}.json"
        sources = {path.format(found["code"]): path.format("{locale}").replace("**/*.json", "{relpath}")}
        yield Layout(name="i18next", folder=folder, sources=sources, spelling="hyphen")


def flutter(tree: Tree, source: str) -> Iterator[Layout]:
    for project in map(folder_in, tree.find(r"pubspec\.yaml")):
        prefix = f"{project}/" if project else ""
        template = first(r"""^template-arb-file:\s*['"]?([^'"\s]+)""", tree.text(f"{prefix}l10n.yaml"))
        declared = first(r"_([a-z]{2,3}(?:_[A-Z]\w+)*)\.arb$", template)
        code = declared or normalise(source)
        paths = [found.string for found in tree.find(rf"[^/]+_{code}\.arb") if found.string.startswith(f"{prefix}lib/")]
        names = [path.removeprefix(prefix) for path in paths]
        sources = {escape(name): name.removesuffix(f"{code}.arb") + "{locale}.arb" for name in names}
        steps = partial(_flutter_steps, tree, project, paths)
        yield Layout(
            name="Flutter",
            folder=project,
            sources=sources,
            spelling="underscore",
            source_language=declared,
            steps=steps,
        )


def _by_folder(catalogs: Iterable[re.Match[str]]) -> dict[str, list[re.Match[str]]]:
    folders = defaultdict(list)
    for found in catalogs:
        folders[folder_in(found)].append(found)
    return folders


def _rails_steps(tree: Tree, prefix: str, languages: Languages) -> list[Step]:
    """Rails loads every catalog that it finds, unless the application lists its locales."""
    for path in (f"{prefix}config/application.rb", f"{prefix}config/initializers/locale.rb"):
        if line := first(r"^ *([\w.]*available_locales\s*=.*[\])]) *$", tree.text(path)):
            setting, _, listed = line.partition("=")
            new = not_among(re.findall(r"[\w-]+", listed), languages.targets)
            return [Step("insert", path, f"{setting}+= %i[{' '.join(new)}]", line)] if new else []
    return []


def _flutter_steps(tree: Tree, project: str, templates: list[str], languages: Languages) -> list[Step]:
    """Flutter refuses a regional locale such as pt_BR unless its language has a file too, which may be empty."""
    bases = not_among([languages.source, *languages.targets], sorted(set(map(language, languages.targets))))
    paths = [re.sub(r"_[a-z]{2,3}(_[A-Z]\w+)*\.arb$", f"_{base}.arb", path) for path in templates for base in bases]
    steps = [Step("create", path, "{}") for path in paths if path not in tree.files]
    return [*steps, Step("build", project, "flutter gen-l10n")]
