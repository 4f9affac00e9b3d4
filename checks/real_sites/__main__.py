"""Usage: python -m checks.real_sites [--keep FOLDER] [SITE…]"""

import json
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import click

from checks.real_sites.shell import Fault, Folder
from checks.real_sites.sites import LOCALES, SITES, USUAL, Site
from checks.real_sites.steps import follow


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(SITES)))
@click.option("--keep", type=Path, help="Keep the sites in this folder, and use their packages again next time.")
def main(names: tuple[str, ...], keep: Path | None) -> None:
    """Set up, translate and build each stock site. Exits with 1 if any has a fault."""
    failed = False
    with tempfile.TemporaryDirectory() as temporary:
        for name in names or USUAL:
            try:
                faults = list(check(SITES[name], (keep or Path(temporary)).absolute() / name))
            except Fault as fault:
                faults = [str(fault)]
            click.echo("\n  ".join([f"{name}: {'FAILED' if faults else 'passed'}", *faults]))
            failed |= bool(faults)
    sys.exit(failed)


def check(site: Site, path: Path) -> Iterator[str]:
    folder = _stock_site(site, path)
    report = json.loads(folder.run(f"dragoman init --locale {LOCALES} --model pseudo --json"))
    steps = [step for layout in report["layouts"] for step in layout["steps"]]
    for step in steps:
        if step["action"] != "build":
            follow(folder, step)
    folder.run("dragoman translate && dragoman check --allow-drafts")
    for step in steps:
        if step["action"] == "build":
            follow(folder, step)
    yield from site.verify(folder)


def _stock_site(site: Site, path: Path) -> Folder:
    """Scaffold it into `path`, or reset the one that an earlier run left there."""
    folder = Folder(path)
    if (path / ".git/real-sites").exists():
        folder.run("git reset -q --hard && git clean -qfdx -e node_modules -e .venv")
        shutil.rmtree(f"{path}.state", ignore_errors=True)
        return folder
    if path.exists():
        raise Fault(f"{path} is in the way. Remove it, or keep the sites elsewhere.")
    path.mkdir(parents=True)
    site.scaffold(folder)
    folder.append(".gitignore", "\nnode_modules/\n.venv/\n")
    folder.run(
        "git init -q && git add -A && git -c user.name=Check -c user.email=check@example.com commit -qm Scaffold"
    )
    folder.write(".git/real-sites", "")
    return folder


if __name__ == "__main__":
    main()
