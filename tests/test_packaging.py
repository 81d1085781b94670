"""The package, installed outside the checkout from a wheel and from a git URL."""

import csv
import sys

import pytest
from releasing import copy_of, files_in, git, new_environment, released, run
from support import ROOT

pytestmark = pytest.mark.slow

PACKED = ["autograder", "assignments", "solutions", "data", "report_template", "examples"]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The working tree, committed to a repository of its own."""
    folder = tmp_path_factory.mktemp("source")
    for name in PACKED:
        copy_of(ROOT / name, folder / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore", ".gitattributes"):
        (folder / name).write_bytes((ROOT / name).read_bytes())
    for step in (["init"], ["add", "."], ["commit", "-m", "Source"]):
        git(*step, cwd=folder)
    return folder


def scores(results):
    with (results / "grades.csv").open(encoding="utf-8-sig") as file:
        return {row["student_id"]: row["total"] for row in csv.DictReader(file)}


@pytest.fixture(scope="module")
def expected(autograder, tmp_path_factory):
    out = tmp_path_factory.mktemp("expected") / "results"
    autograder("grade", "examples/handins", "--out", out, "--allow-unsandboxed")
    assert {"70", "100"} < set(scores(out).values())
    return scores(out)


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_the_installed_package_grades_starts_a_course_and_releases(
    source, expected, tmp_path, route
):
    if route == "wheel":
        run(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", source)
        (package,) = (tmp_path / "dist").glob("*.whl")
    else:
        package = f"git+{source.as_uri()}"
    scripts = new_environment(tmp_path / "venv", "-r", source / "pyproject.toml")
    run(scripts / "pip", "install", package)
    command, flags = (
        scripts / "autograder",
        [] if sys.platform == "linux" else ["--allow-unsandboxed"],
    )

    handins = copy_of(ROOT / "examples" / "handins", tmp_path / "handins")
    run(command, "grade", handins, "--out", "results", *flags, cwd=tmp_path)
    assert scores(tmp_path / "results") == expected

    run(command, "release", "--out", "installed", cwd=tmp_path)
    assert files_in(tmp_path / "installed") == files_in(released(tmp_path / "from-checkout"))

    run(command, "init", "mine", cwd=tmp_path)
    run(command, "grade", "examples/handins", "--out", "results", *flags, cwd=tmp_path / "mine")
    assert scores(tmp_path / "mine" / "results") == expected
