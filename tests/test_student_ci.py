"""The released CI jobs, run step by step on a pushed clone."""

import json
import os
import re
import shutil
import sys
from types import SimpleNamespace
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
import yaml
from releasing import (
    NAME,
    ROOT_BEFORE_MEAN,
    WORK,
    advice_for_root_before_mean,
    copy_of,
    fill_in,
    git,
    new_environment,
    released,
    run,
    says,
)
from support import ROOT, write_handin

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(os.name == "nt", reason="the jobs run in bash on Linux"),
]

FORGED = "::error title=forged::x\n##[error]forged\r::add-mask::1\n```\n# forged <b>\x1b[0K"
NOISY = f"""\
import os, sys

def normalEqn(X, y):
    print({FORGED!r})
    print({FORGED!r}, file=sys.stderr)
    os.write(1, {FORGED!r}.encode())
    raise ValueError("100% " + {FORGED!r})
"""


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return released(tmp_path_factory.mktemp("release"))


@pytest.fixture(scope="module")
def path_with_python(release, tmp_path_factory):
    scripts = new_environment(tmp_path_factory.mktemp("runner"), "-r", release / "pyproject.toml")
    return f"{scripts}{os.pathsep}{os.environ['PATH']}"


@pytest.fixture
def mine(release, tmp_path):
    return copy_of(release, tmp_path / "mine")


def pushed_clone(mine):
    git("init", "--bare", "--initial-branch=main", "remote.git", cwd=mine.parent)
    for step in (["init"], ["add", "."], ["commit", "-m", "Work"]):
        git(*step, cwd=mine)
    git("push", "../remote.git", "HEAD:refs/heads/main", cwd=mine)
    git("clone", "remote.git", "clone", cwd=mine.parent)
    return mine.parent / "clone"


def commands_in(log):
    """The workflow commands that GitHub's runner would obey."""
    commands, stopped = [], None
    for line in re.split(r"\r\n|\r|\n", log):
        found = re.match(r"\s*::([^ :]+) ?(.*?)::(.*)", line)
        found = found or re.search(r"##\[(\w+)(.*?)\](.*)", line)
        if not found:
            continue
        name, fields, message = found.groups()
        if stopped:
            stopped = None if name == stopped else stopped
        elif name == "stop-commands":
            stopped = message
        else:
            pairs = [field.split("=", 1) for field in fields.split(",") if field]
            commands.append({"level": name, "message": unquote(message), **dict(pairs)})
    assert stopped is None
    return commands


def on_github(mine, path, skip=()):
    clone, summary = pushed_clone(mine), mine.parent / "summary.md"
    steps = yaml.safe_load((clone / ".github/workflows/check.yml").read_text())["jobs"]["check"][
        "steps"
    ]
    variables = {
        "PATH": path,
        "CI": "true",
        "GITHUB_ACTIONS": "true",
        "GITHUB_WORKSPACE": str(clone),
        "GITHUB_STEP_SUMMARY": str(summary),
    }
    done = [
        run("bash", "-ec", f"exec 2>&1; {step['run']}", cwd=clone, env=variables, check=False)
        for step in steps
        # A test installs no system package.
        if "run" in step and step["name"] not in skip and "apt-get" not in step["run"]
    ]
    return SimpleNamespace(
        statuses=[step.returncode for step in done],
        commands=commands_in("\n".join(step.stdout for step in done)),
        summary=summary.read_text("utf-8"),
        artifact=clone / steps[-1]["with"]["path"],
    )


def test_right_work_passes_and_keeps_its_report(mine, path_with_python):
    write_handin(mine / WORK)
    job = on_github(mine, path_with_python)
    assert (job.statuses, job.commands) == ([0, 0, 0], [])
    assert re.match(r"## (\d+)/\1 on the public checks", job.summary)
    assert (job.artifact / "report" / "report.pdf").read_bytes().startswith(b"%PDF")
    junit = ElementTree.parse(job.artifact / "junit.xml")
    assert junit.findall(".//testcase") and not junit.findall(".//failure")


def test_wrong_work_is_annotated_and_its_text_stays_text(mine, path_with_python, tmp_path):
    write_handin(mine / WORK, rms=ROOT_BEFORE_MEAN, normalEqn=NOISY)
    job, advice = on_github(mine, path_with_python), advice_for_root_before_mean(tmp_path)
    assert job.statuses == [0, 1, 0]
    assert [(c["level"], c["title"], c["file"], c["line"]) for c in job.commands] == [
        ("error", "normalEqn", f"assignments/{NAME}/normalEqn.py", "7"),
        ("error", "rms", f"assignments/{NAME}/rms.py", "4"),
    ]
    assert "100%" in job.commands[0]["message"]
    assert job.commands[1]["message"] == advice
    assert says(job.summary, advice)
    quoted = [line for line in job.summary.splitlines() if "forged" in line]
    assert quoted and all(line.startswith("    ") for line in quoted)
    assert (job.artifact / "report" / "report.html").is_file()


SLOW_STEPS = ["Install", "Build the report"]


def test_a_notebook_is_annotated_on_its_own_line(mine, path_with_python):
    notebook = mine / WORK / f"{NAME}.ipynb"
    fill_in(notebook, rms="def rms(predicted, actual):\n    m = 3\n    return undefined_name\n")
    (annotation,) = on_github(mine, path_with_python, skip=SLOW_STEPS).commands
    assert annotation["file"] == f"assignments/{NAME}/{NAME}.ipynb"
    line = notebook.read_text("utf-8").splitlines()[int(annotation["line"]) - 1]
    assert "return undefined_name" in line


def test_a_damaged_repository_is_explained_in_the_summary(mine, path_with_python):
    (mine / WORK / "assignment.toml").write_text("title = ")
    job = on_github(mine, path_with_python, skip=SLOW_STEPS)
    assert job.statuses == [2]
    assert "assignment.toml" in job.summary


def test_the_gitlab_job_fails_and_still_leaves_its_artifacts(mine, path_with_python, tmp_path):
    write_handin(mine / WORK, rms=ROOT_BEFORE_MEAN, normalEqn=NOISY)
    clone = pushed_clone(mine)
    job = yaml.safe_load((clone / ".gitlab-ci.yml").read_text())["check"]
    variables = {"PATH": path_with_python, "GITLAB_CI": "true"}
    done = run("bash", "-ec", "\n".join(job["script"]), cwd=clone, env=variables, check=False)
    assert done.returncode == 1
    assert says(done.stdout, advice_for_root_before_mean(tmp_path))
    assert "\x1b" not in done.stdout + done.stderr
    reports = job["artifacts"]["reports"]
    assert ElementTree.parse(clone / reports["junit"]).findall(".//failure")
    findings = json.loads((clone / reports["codequality"]).read_text())
    assert findings[-1]["location"] == {"path": f"assignments/{NAME}/rms.py", "lines": {"begin": 4}}
    assert (clone / job["artifacts"]["paths"][0] / "report" / "report.pdf").is_file()


def test_the_workflow_only_reads_and_has_no_secret(release):
    text = (release / ".github/workflows/check.yml").read_text()
    assert yaml.safe_load(text)["permissions"] == {"contents": "read"}
    assert "secrets" not in text


def test_the_gitlab_file_fits_gitlabs_schema(release):
    checker = [sys.executable, "-m", "check_jsonschema", "--builtin-schema", "vendor.gitlab-ci"]
    assert run(*checker, release / ".gitlab-ci.yml", check=False).returncode == 0


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not installed")
def test_the_workflows_pass_actionlint(release):
    workflows = [path for root in (release, ROOT) for path in root.glob(".github/workflows/*.yml")]
    assert len(workflows) == 2
    done = run("actionlint", *workflows, check=False)
    assert (done.returncode, done.stdout) == (0, "")
