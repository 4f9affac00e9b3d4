import json
import os
import pty
import subprocess
import tomllib
from importlib.util import find_spec

import pytest
import yaml
from click.testing import CliRunner

from checks.real_sites.shell import Folder
from checks.real_sites.steps import follow
from dragoman.cli.commands.init import command
from dragoman.errors import ConfigError
from tests.support.repository import DRAGOMAN

DOCUSAURUS = """// locales: ['xx'],
const config = {
  url: 'https://example.com/*',
  i18n: {defaultLocale: 'en', locales: ['en']},
};"""
STARLIGHT = "import starlight from '@astrojs/starlight';\nexport default {integrations: [starlight({title: 'A'})]};"
VITEPRESS = "export default defineConfig({\n  title: 'A',\n})"
MANAGE = "os.environ.setdefault('DJANGO_SETTINGS_MODULE', 'app.settings')"

# The files of each layout, one of its sources, and where the tool looks for that in Brazilian Portuguese.
LAYOUTS = {
    "Docusaurus": (
        {"docusaurus.config.ts": DOCUSAURUS},
        "docs/a/b.mdx",
        "i18n/pt-BR/docusaurus-plugin-content-docs/current/a/b.mdx",
    ),
    "Docusaurus blog": (
        {"docusaurus.config.js": DOCUSAURUS, "i18n/en/code.json": "{}"},
        "blog/a.md",
        "i18n/pt-BR/docusaurus-plugin-content-blog/a.md",
    ),
    "Starlight": ({"astro.config.mjs": STARLIGHT}, "src/content/docs/a.md", "src/content/docs/pt-br/a.md"),
    "Starlight with no root locale": (
        {"astro.config.mjs": STARLIGHT.replace("title", "defaultLocale: 'en', locales: {en: {label: 'E'}}, title")},
        "src/content/docs/en/a.md",
        "src/content/docs/pt-br/a.md",
    ),
    "VitePress": ({"docs/.vitepress/config.mts": VITEPRESS}, "docs/a.md", "docs/pt-BR/a.md"),
    "VitePress with rewrites": (
        {".vitepress/config.js": "export default {srcDir: './src', rewrites: {'en/:rest*': ':rest*'}}"},
        "src/en/a.md",
        "src/pt-BR/a.md",
    ),
    "MkDocs": ({"mkdocs.yml": "docs_dir: pages # here\r\n"}, "pages/a/b.md", "pages/a/b.pt-BR.md"),
    "MkDocs by folder": (
        {
            "mkdocs.yml": "plugins:\n- i18n:\n    docs_structure: folder\n"
            "    languages:\n    - locale: en\n      default: true"
        },
        "docs/en/a.md",
        "docs/pt-BR/a.md",
    ),
    "Hugo": ({"hugo.toml": "title = 'A'"}, "content/a/_index.md", "content/a/_index.pt-br.md"),
    "Hugo with suffixes": ({"config.yaml": "baseURL: /"}, "content/a.en.md", "content/a.pt-br.md"),
    "Hugo by folder": (
        {"config/_default/hugo.toml": "", "config/_default/languages.toml": "[en]\ncontentDir = 'content/en'"},
        "content/en/a.md",
        "content/pt-br/a.md",
    ),
    "Jekyll": ({"_config.yml": ""}, "_posts/2020-01-01-a.markdown", "_translations/pt-BR/_posts/2020-01-01-a.markdown"),
    "mdBook": ({"book.toml": ""}, "src/SUMMARY.md", "translations/pt-BR/SUMMARY.md"),
    "Django": (
        {"manage.py": MANAGE},
        "shop/locale/en/LC_MESSAGES/django.po",
        "shop/locale/pt_BR/LC_MESSAGES/django.po",
    ),
    "Django with a template": ({"manage.py": MANAGE}, "locale/django.pot", "locale/pt_BR/LC_MESSAGES/django.po"),
    "Phoenix": ({}, "priv/gettext/errors.pot", "priv/gettext/pt_BR/LC_MESSAGES/errors.po"),
    "gettext": ({}, "po/app.pot", "po/pt_BR.po"),
    "Rails": ({}, "config/locales/en.yml", "config/locales/pt-BR.yml"),
    "Rails with suffixes": ({}, "config/locales/a/devise.en.yml", "config/locales/a/devise.pt-BR.yml"),
    "Rails by folder": ({}, "config/locales/en/a/b.yaml", "config/locales/pt-BR/a/b.yaml"),
    "i18next": ({}, "public/locales/en/common.json", "public/locales/pt-BR/common.json"),
    "i18next in one file": ({}, "src/i18n/en-US.json", "src/i18n/pt-BR.json"),
    "Flutter": ({"pubspec.yaml": ""}, "lib/l10n/app_en.arb", "lib/l10n/app_pt_BR.arb"),
}


@pytest.fixture
def init(files, monkeypatch):
    def run(*arguments, within="", **contents):
        for path, text in contents.items():
            files.repository.write(path, text)
        monkeypatch.chdir(files.root / within)
        result = CliRunner().invoke(command, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return json.loads(result.output) if "--json" in arguments else result.output

    return run


@pytest.fixture
def edited(init, files):
    """A file after the edits that `init` asks for."""

    def run(path, locales, contents):
        report = init("--json", "--force", "--locale", locales, **contents)
        for step in (step for layout in report["layouts"] for step in layout["steps"]):
            if step["action"] not in ("run", "build"):
                follow(Folder(files.root), step)
        return files.repository.read(path)

    return run


@pytest.mark.parametrize("folder", ["", "apps/my site/"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_puts_a_translation_where_its_tool_looks(init, files, layout, folder):
    contents, source, target = LAYOUTS[layout]
    report = init(
        "--json", "--locale", "pt_br", **{folder + path: text for path, text in {**contents, source: ""}.items()}
    )
    assert [found["name"] for found in report["layouts"]] == layout.split()[:1]
    assert files.pairs() == [(folder + source, folder + target)]
    assert files.load().hints == []


def test_plain_docs_keep_their_translations_beside_them(init, files):
    init(**dict.fromkeys(["docs/a.md", "docs/a.ja.md", "docs/b.markdown"], ""))
    assert files.pairs() == [("docs/a.md", "docs/a.ja.md"), ("docs/b.markdown", "docs/b.ja.markdown")]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_s_existing_locales_are_found(init, files, layout):
    contents, source, target = LAYOUTS[layout]
    init(**contents, **{source: "", target: ""})
    assert files.pairs() == [(source, target)]


def test_a_monorepo_gives_each_tool_its_spelling_and_settings(init, files):
    expected = []
    for name in ("Docusaurus", "Hugo", "Django", "Rails", "mdBook"):
        contents, source, target = LAYOUTS[name]
        for path, text in {**contents, source: ""}.items():
            files.repository.write(f"{name}/{path}", text)
        expected.append((f"{name}/{source}", f"{name}/{target}"))
    report = init("--json", "--locale", "pt_BR")
    assert files.pairs() == sorted(expected)
    assert report["written"] == ["L10N.md", "Hugo/L10N.md", "mdBook/L10N.md"]
    docusaurus, hugo, *_, book = (files.settings(source, "pt-BR") for source, _ in expected)
    assert (docusaurus.links, hugo.links) == ("relocate", "keep")
    assert "sidebar_label" in docusaurus.frontmatter and "linkTitle" in hugo.frontmatter
    assert book.frontmatter == "preserve"


def test_a_plain_repository_gets_its_readme_and_docs(init, files):
    files.add("README.md", "CHANGELOG.md", "docs/a.md", "docs/zh-cn/a.md", "docs/ml/b.md", "tests/fixtures/mkdocs.yml")
    assert init("--json")["targets"] == ["zh-cn"]
    assert [target for _, target in files.pairs()] == ["README.zh-cn.md", "docs/zh-cn/a.md", "docs/zh-cn/ml/b.md"]


def test_an_existing_spelling_wins_over_the_tool_s_usual_one(init, files):
    files.add("locales/en/a.json", "locales/pt_BR/a.json")
    init("--locale", "pt-BR,zh-TW")
    assert [target for _, target in files.pairs()] == ["locales/pt_BR/a.json", "locales/zh_TW/a.json"]


def test_a_translation_that_is_hosted_elsewhere_is_no_target(init):
    locales = "root: {label: 'E'}, zh: {label: 'Z', link: 'https://example.com'}, ja: {label: 'J', link: '/ja/'}"
    contents = {".vitepress/config.js": f"export default {{locales: {{{locales}}}}}", "a.md": ""}
    assert init("--json", **contents)["targets"] == ["ja"]


@pytest.mark.parametrize("text", ["title: A", "exclude:\n  - Gemfile"])
def test_jekyll_is_told_not_to_publish_the_settings(edited, text):
    assert "L10N.md" in yaml.safe_load(edited("_config.yml", "de", {"_config.yml": text, "_posts/a.md": ""}))["exclude"]


def test_pages_anywhere_are_the_last_resort(init, files):
    files.add("notes/a.md")
    init()
    assert files.pairs() == [("notes/a.md", "translations/de/notes/a.md")]


def test_in_a_sub_folder_it_sets_up_that_folder(init, files):
    files.add("README.md", "web/README.md")
    init(within="web")
    assert files.pairs() == [("web/README.md", "web/README.de.md")]
    assert not files.repository.exists("L10N.md")


def test_each_layout_keeps_its_own_source_language(init, files):
    files.add("docs/a.md", "app/pubspec.yaml", "app/lib/app_es.arb")
    init("--locale", "en", **{"mkdocs.yml": "theme:\n  language: ja", "app/l10n.yaml": "template-arb-file: app_es.arb"})
    assert [item.settings.source_language for item in files.load().items] == ["es", "ja"]


def test_locales_repeat_or_take_commas_and_norwegian_is_quoted(init, files):
    files.add("README.md")
    init("--locale", "de, no", "--locale", "ja", "--locale", "de,en")
    assert yaml.safe_load(files.repository.read("L10N.md").split("---")[1])["targets"] == ["de", "no", "ja"]


def test_with_no_locale_and_no_terminal_it_chooses_and_says_so(files):
    files.add("README.md")
    assert "the target is German" in files.repository.run("init").stdout
    assert files.pairs() == [("README.md", "README.de.md")]


def test_with_a_terminal_it_asks(files):
    files.add("README.md")
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"ja, fr\n")
    subprocess.run([DRAGOMAN, "init"], cwd=files.root, stdin=terminal, capture_output=True, check=True, timeout=60)
    os.close(keyboard)
    os.close(terminal)
    assert [item.locale for item in files.load().items] == ["ja", "fr"]


@pytest.mark.parametrize(
    ("key", "arguments", "model"),
    [
        ("OPENAI_API_KEY", [], "openai/"),
        ("ANTHROPIC_API_KEY", [], "anthropic/"),
        ("GEMINI_API_KEY", [], "google/"),
        ("OPENAI_API_KEY", ["--model", "ollama/qwen3:8b"], "ollama/qwen3:8b"),
        ("OTHER_API_KEY", ["--locale", "de,fr"], "local/t5-small" if find_spec("ctranslate2") else "pseudo"),
        ("OTHER_API_KEY", ["--locale", "de,ja"], "pseudo"),
    ],
)
def test_it_prefers_a_model_whose_key_is_set(init, files, monkeypatch, key, arguments, model):
    files.add("README.md")
    monkeypatch.setenv(key, "hush")
    printed = init(*arguments)
    assert files.settings("README.md").model.startswith(model)
    assert "hush" not in printed + files.repository.read("L10N.md")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--locale", "German"], "not a locale code"),
        (["--source-language", "../x"], "not a locale code"),
        (["--locale", "en"], "no locale but the source language"),
        (["--model", "gpt-5"], "provider prefix"),
        (["--model", "local/t5-small", "--locale", "ja"], "only from English"),
    ],
)
def test_a_wrong_option_writes_nothing(init, files, arguments, cause):
    files.add("README.md")
    with pytest.raises(ConfigError, match=cause):
        init(*arguments)
    assert not files.repository.exists("L10N.md")


def test_with_nothing_to_translate_it_says_so(init):
    with pytest.raises(ConfigError, match="Found no Markdown"):
        init(**{"main.py": "", "config.json": "{", "config.toml": "a = 1"})


@pytest.mark.parametrize("path", ["L10N.md", "b/L10N.md"])
def test_only_force_replaces_settings_and_the_guidance_stays(init, files, path):
    files.add("a/mkdocs.yml", "a/docs/a.md", "b/hugo.toml", "b/content/b.md")
    files.repository.write(path, "---\nlinks: [\n---\nUse du.\n")
    files.repository.commit()
    with pytest.raises(ConfigError, match="exists already"):
        init()
    assert files.repository.git("status", "--short") == ""
    init("--force")
    assert files.settings("b/content/b.md").guidance.endswith("Use du.")


def test_the_printed_lines_are_those_of_the_report(init, files):
    printed = init("--locale", "de,ar", **{".vitepress/config.js": VITEPRESS, "a.md": ""})
    (layout,) = init("--json", "--force", "--locale", "de,ar")["layouts"]
    assert all(f"add after `defineConfig({{`:\n\n{step['lines']}\n" in printed for step in layout["steps"])
    assert "ar: { label: 'العربية', lang: 'ar', dir: 'rtl' }," in printed
    assert "srcExclude: ['**/L10N.md'" in printed


@pytest.mark.parametrize(
    ("path", "text", "parse"),
    [
        ("hugo.toml", "title = 'A'\n[params]\na = 1", tomllib.loads),
        ("hugo.yaml", "title: A", yaml.safe_load),
        ("hugo.yaml", "languages:\n    en:\n        weight: 1\ntitle: A", yaml.safe_load),
        ("hugo.json", '{"title": "A"}', json.loads),
    ],
)
def test_hugo_s_lines_add_each_language_once(edited, path, text, parse):
    edited(path, "no", {path: text, "content/a.md": ""})
    languages = parse(edited(path, "no,pt_BR", {}))["languages"]
    assert languages == {"en": {"weight": 1}, "no": {"weight": 2}, "pt-br": {"weight": 3}}


@pytest.mark.parametrize("text", ["site_name: A", "plugins:\n- search\nnav: []", "plugins: # all\n\n    - search"])
def test_mkdocs_s_lines_add_each_language_once(edited, text):
    edited("mkdocs.yml", "no", {"mkdocs.yml": text, "docs/a.md": ""})
    plugins = yaml.safe_load(edited("mkdocs.yml", "no,pt_BR", {}))["plugins"]
    (plugin,) = (plugin["i18n"] for plugin in plugins if plugin != "search")
    assert "search" in plugins
    assert sorted(language["locale"] for language in plugin["languages"]) == ["en", "no", "pt-BR"]


@pytest.mark.parametrize("layout", ["Docusaurus", "Starlight", "VitePress"])
def test_a_javascript_configuration_gets_each_locale_once(edited, layout):
    contents, source, _ = LAYOUTS[layout]
    (path,) = contents
    edited(path, "de", {**contents, source: ""})
    config = edited(path, "de,pt_BR", {})
    assert (config.count("'de'"), config.lower().count("'pt-br'") > 0) == (1, True)
    assert edited(path, "de,pt_BR", {}) == config


def test_django_s_lines_are_settings(edited):
    settings = "BASE_DIR = '/a'\nMIDDLEWARE = [\n    'django.contrib.sessions.middleware.SessionMiddleware',\n]\n"
    edited("app/settings.py", "de", {"manage.py": MANAGE, "app/settings.py": settings})
    values = {}
    exec(edited("app/settings.py", "de,pt_BR", {}), values)
    assert sorted(dict(values["LANGUAGES"])) == ["de", "en", "pt-br"]
    assert values["MIDDLEWARE"][1:] == ["django.middleware.locale.LocaleMiddleware"]
    assert values["LOCALE_PATHS"] == ["/a/locale"]


def test_rails_s_list_of_locales_is_extended(edited):
    contents = {"config/locales/en.yml": "", "config/application.rb": "  config.i18n.available_locales = [:en, :de]\n"}
    assert "config.i18n.available_locales += %i[pt-BR]" in edited("config/application.rb", "de,pt_BR", contents)


def test_flutter_gets_a_file_for_the_language_of_a_regional_locale(edited):
    contents = {"pubspec.yaml": "", "lib/l10n/app_en.arb": ""}
    assert json.loads(edited("lib/l10n/app_pt.arb", "pt-BR,de", contents)) == {}
