"""The GitHub Action, and the example workflows."""

import os
import shutil
import subprocess

import pytest
import yaml

from tests.support.programs import ROOT, require
from tests.support.repository import DRAGOMAN

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())


def run_action(folder, program, **given):
    """Run the action's last step as a runner does, with `program` installed as `dragoman`."""
    inputs = {name: spec.get("default", "") for name, spec in ACTION["inputs"].items()} | {"token": "token"} | given
    step = ACTION["runs"]["steps"][-1]
    variables = {
        name: inputs[value.removeprefix("${{ inputs.").removesuffix(" }}")] for name, value in step["env"].items()
    }
    installed = folder.parent / "dragoman/bin/dragoman"
    installed.parent.mkdir(parents=True, exist_ok=True)
    installed.write_text(f"#!/bin/sh\n{program}\n")
    installed.chmod(0o755)
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
    environment = os.environ | variables | {"RUNNER_TEMP": str(folder.parent)}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize(("extra", "complaint"), [("", ""), ("        with: {tokn: x}\n", '"tokn" is not defined')])
def test_actionlint_accepts_the_example_and_the_action(repository, extra, complaint):
    example = (ROOT / "examples/ci/github.yml").read_text()
    repository.write(
        ".github/workflows/translate.yml", example.replace("uses: OWNER/dragoman@VERSION", "uses: ./") + extra
    )
    shutil.copy(ROOT / "action.yml", repository.root)
    done = subprocess.run([require("actionlint")], cwd=repository.root, capture_output=True, text=True)
    assert done.returncode == bool(complaint) and complaint in done.stdout, done.stdout + done.stderr


def test_inputs_stay_text(repository):
    assert not any("${{" in step.get("run", "") for step in ACTION["runs"]["steps"])
    repository.write("--locale=file", "")
    model = 'a b"; echo $(echo c)'
    done = run_action(repository.root, 'printf "%s\\n" "$@"', model=model, locales="de, *\nja", wait="false")
    assert done.stdout.splitlines() == [
        "publish",
        f"--model={model}",
        "--no-wait",
        "--locale=de",
        "--locale=*",
        "--locale=ja",
    ]
    assert run_action(repository.root, "true", command="serve").returncode == 2


def test_the_action_publishes_and_checks(site):
    site.push()
    site.author.git("remote", "add", "origin", site.url)
    inputs = {"locales": "de", "model": "pseudo", "allow-drafts": "true", "wait": "false"}

    def run(command):
        return run_action(site.author.root, f'exec "{DRAGOMAN}" "$@"', command=command, **inputs)

    assert run("check").returncode == 1
    done = run("publish")
    assert done.returncode == 0, done.stdout + done.stderr
    site.merge()
    assert run("check").returncode == 0
