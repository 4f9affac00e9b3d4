"""Each generator's stock site, with two more pages that link to each other's headings and show an image."""

from checks.real_sites.shell import Folder

SENTENCE = "Water the garden early in the morning."
TITLE = "Garden care"
_IMAGE = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><desc>{}</desc></svg>\n'


def docusaurus(site: Folder) -> None:
    site.run("npx --yes create-docusaurus@latest stock classic --javascript --skip-install")
    site.run("cp -R stock/. . && rm -r stock && npm install")
    site.replace(
        "docusaurus.config.js", "onBrokenLinks: 'throw',", "onBrokenLinks: 'throw',\n  onBrokenAnchors: 'throw',"
    )
    _add_pages(site, "docs/garden/care.md", "docs/garden/tools.mdx", to_tools="./tools.mdx", to_care="./care.md")


def starlight(site: Folder) -> None:
    """`npm create astro` takes its template from GitHub and not from npm, so the same layout is written here."""
    site.write("package.json", '{"name": "site", "type": "module"}\n')
    site.run("npm install astro @astrojs/starlight sharp starlight-links-validator")
    site.write(
        "astro.config.mjs",
        """import { defineConfig } from 'astro/config';
import starlight from '@astrojs/starlight';
import linksValidator from 'starlight-links-validator';

export default defineConfig({
  integrations: [
    starlight({
      title: 'Garden',
      plugins: [linksValidator()],
    }),
  ],
});
""",
    )
    site.write(
        "src/content.config.ts",
        """import { defineCollection } from 'astro:content';
import { docsLoader } from '@astrojs/starlight/loaders';
import { docsSchema } from '@astrojs/starlight/schema';

export const collections = { docs: defineCollection({ loader: docsLoader(), schema: docsSchema() }) };
""",
    )
    site.write("src/assets/logo.svg", _IMAGE.format("logo"))
    site.write("src/components/Sun.astro", "<span>☀</span>\n")
    site.write(
        "src/content/docs/index.mdx",
        """---
title: The garden
template: splash
hero:
  tagline: Everything about your plants
  image:
    file: ../../assets/logo.svg
  actions:
    - text: Start here
      link: /garden/care/
---

import { Card, CardGrid } from '@astrojs/starlight/components';
import Sun from '../../components/Sun.astro';

<CardGrid>
\t<Card title="Light" icon="sun">
\t\tMost plants need six hours of <Sun /> a day.
\t</Card>
</CardGrid>
""",
    )
    pages = "src/content/docs/garden"
    _add_pages(site, f"{pages}/care.md", f"{pages}/tools.mdx", to_tools="/garden/tools/", to_care="/garden/care/")


def vitepress(site: Folder) -> None:
    site.write("package.json", '{"name": "site", "type": "module"}\n')
    site.run("npm install vitepress")
    # This is what the interactive `vitepress init` calls.
    options = "root: './docs', theme: 'default theme', useTs: true, injectNpmScripts: true"
    site.run(f"""node -e "import('vitepress').then((tool) => tool.scaffold({{ {options} }}))" """)
    _add_pages(site, "docs/garden/care.md", "docs/garden/tools.md", to_tools="./tools", to_care="./care.md")
    site.write("docs/garden/water.js", "water(plants)\n")
    site.append("docs/garden/tools.md", "\n<<< ./water.js\n")


def mkdocs(site: Folder) -> None:
    site.run("python -m venv .venv && .venv/bin/pip install mkdocs-material && .venv/bin/mkdocs new .")
    site.append("mkdocs.yml", "theme:\n  name: material\n  font: false\nvalidation:\n  anchors: warn\n")
    _add_pages(site, "docs/garden/care.md", "docs/garden/tools.md", to_tools="tools.md", to_care="care.md")


def hugo(site: Folder) -> None:
    site.run("hugo new site --force . && hugo new theme stock && mv themes/stock/content/* content/")
    site.append("hugo.toml", "theme = 'stock'\n")
    to_tools, to_care = '{{< relref "/garden/tools" >}}', '{{< relref "/garden/care" >}}'
    _add_pages(site, "content/garden/care/index.md", "content/garden/tools.md", to_tools=to_tools, to_care=to_care)


def mdbook(site: Folder) -> None:
    site.run("mdbook init --title Garden --ignore git")
    site.append("src/SUMMARY.md", f"- [{TITLE}](./garden/care.md)\n- [Tools](./garden/tools.md)\n")
    _add_pages(site, "src/garden/care.md", "src/garden/tools.md", to_tools="tools.md", to_care="care.md")
    # mdBook has no front matter.
    for page in ("src/garden/care.md", "src/garden/tools.md"):
        _, settings, body = site.read(page).split("---\n")
        site.write(page, f"# {settings.splitlines()[0].removeprefix('title: ')}\n{body}")


def jekyll(site: Folder) -> None:
    site.run("jekyll new --skip-bundle . && rm Gemfile")
    site.append("_config.yml", "\ndefaults:\n  - scope: {path: garden}\n    values: {layout: page}\n")
    _add_pages(site, "garden/care.md", "garden/tools.md", to_tools="tools.html", to_care="care.html")


def django(site: Folder) -> None:
    site.run("python -m venv .venv && .venv/bin/pip install django && .venv/bin/django-admin startproject garden .")
    site.write(
        "garden/urls.py",
        f'''from django.http import JsonResponse
from django.urls import path
from django.utils.translation import gettext, ngettext


def words(request):
    plants = [ngettext("%(count)d plant", "%(count)d plants", count) % {{"count": count}} for count in (1, 2)]
    return JsonResponse([gettext("{SENTENCE}"), *plants], safe=False)


urlpatterns = [path("", words)]
''',
    )


def _add_pages(site: Folder, care: str, tools: str, *, to_tools: str, to_care: str) -> None:
    # The image is too large for a generator to inline it.
    site.write(f"{care.rpartition('/')[0]}/bed.svg", _IMAGE.format("bed " * 5000))
    site.write(
        care,
        f"""---
title: {TITLE}
description: "When to water: a short guide"
---

{SENTENCE} See [what comes next](#in-dry-weather) and [the right can]({to_tools}#the-watering-can).

![A flower bed](./bed.svg)

## In dry weather

Water **twice** a day.
""",
    )
    site.write(
        tools,
        f"""---
title: Tools
---

## The watering can

It helps most [when no rain falls]({to_care}#in-dry-weather).
""",
    )
