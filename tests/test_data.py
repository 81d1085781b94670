"""The stand-ins, and `autograder data`. Every download goes to a server on loopback."""

import hashlib
import os
import re
import runpy
import shutil
import socket
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
from releasing import files_in
from support import ROOT

from autograder.course.datasets import Datasets
from autograder.course.errors import UserError
from autograder.course.layout import Course
from autograder.publishing import originals as installer

STAND_INS = ["ex1data1.txt", "ex1data2.txt", "ex2x.dat", "ex2y.dat"]
SHIPPED = Datasets(Course(ROOT))
DIRECT = {"no_proxy": "127.0.0.1", "NO_PROXY": "127.0.0.1"}


def snapshot(folder):
    return {name: data for name, data in files_in(folder).items() if "__pycache__" not in name}


def point_urls_at(course, port):
    manifest = course / "data" / "datasets.toml"
    text = re.sub(r'url = ".*/', f'url = "http://127.0.0.1:{port}/', manifest.read_text("utf-8"))
    manifest.write_text(text, "utf-8")


@pytest.fixture
def originals(course, tmp_path):
    """Made-up originals (the stand-ins in reverse), listed in the scratch course and served."""
    # Each assignment takes seconds to build, and one shows the point.
    shutil.rmtree(course / "assignments" / "regression_in_practice")
    folder = tmp_path / "originals"
    folder.mkdir()
    manifest = course / "data" / "datasets.toml"
    text = manifest.read_text("utf-8")
    for file in (file for data in SHIPPED.listed.values() for file in data.files if file.sha256):
        content = b"".join(reversed((course / "data" / file.name).read_bytes().splitlines(True)))
        (folder / file.name).write_bytes(content)
        text = text.replace(file.sha256, hashlib.sha256(content).hexdigest())
    manifest.write_text(text, "utf-8")
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    ) as server:
        point_urls_at(course, server.server_port)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield folder
        server.shutdown()


@pytest.fixture
def refusal(autograder, course):
    """Runs `data`, which must exit 2 and change nothing. Returns its one line."""

    def run(*arguments, **where):
        before = snapshot(course)
        result = autograder("data", *arguments, **{"cwd": course, "env": DIRECT, **where})
        assert (result.returncode, result.stderr.count("\n")) == (2, 1), result.stderr
        assert snapshot(course) == before
        return result.stderr

    return run


def test_the_script_makes_the_committed_stand_ins(tmp_path):
    runpy.run_path(str(ROOT / "data" / "make_stand_ins.py"))["write_stand_ins"](tmp_path)
    for name in STAND_INS:
        made, kept = (
            np.loadtxt(folder / name, delimiter=",") for folder in (tmp_path, ROOT / "data")
        )
        np.testing.assert_allclose(made, kept, rtol=1e-6)


def test_only_housing_ships_as_real_data():
    shipped = {name: (SHIPPED[name].shape, SHIPPED.is_stand_in(name)) for name in SHIPPED.listed}
    assert shipped == {
        "ex1data1": ((97, 2), True),
        "ex1data2": ((47, 3), True),
        "ex2": ((50, 2), True),
        "housing": ((506, 14), False),
    }


def test_the_stand_ins_are_plausible():
    assert set(SHIPPED["ex1data2"][:, 1]) == {2, 3, 4, 5}
    assert min(SHIPPED["ex1data1"][:, 0].min(), SHIPPED["ex1data2"].min(), SHIPPED["ex2"].min()) > 0


@pytest.mark.slow
def test_download_installs_the_originals_and_records_the_keys(autograder, course, originals):
    result = autograder("data", cwd=course, env=DIRECT)
    assert (result.returncode, result.stderr) == (0, "")
    assert snapshot(originals).items() <= snapshot(course / "data").items()
    data = Datasets(Course(course))
    assert not any(map(data.is_stand_in, data.listed))
    for name in Course(course).names:
        checked = autograder("check", course / "solutions" / name, "--assignment", name, cwd=course)
        assert checked.returncode == 0, checked.stdout + checked.stderr

    installed = snapshot(course)
    shutil.rmtree(originals)
    again = autograder("data", cwd=course, env=DIRECT)
    assert again.returncode == 0 and "no stand-ins" in again.stdout
    assert snapshot(course) == installed


@pytest.mark.slow
def test_a_windows_checkout_is_taken_and_an_edited_file_is_kept(autograder, course, originals):
    expected = snapshot(originals)
    for path in originals.iterdir():
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    (course / "data" / "ex2x.dat").write_bytes(b"my own rows")
    (course / "data" / "ex2y.dat").unlink()
    result = autograder("data", "--from", originals, "--course", course, env=DIRECT)
    assert result.returncode == 0, result.stderr
    assert expected.items() <= snapshot(course / "data").items()
    assert b"my own rows" in snapshot(course / "data" / "replaced").values()


@pytest.mark.parametrize("local", [False, True], ids=["download", "from"])
def test_one_altered_file_stops_everything(refusal, originals, local):
    (originals / "ex2y.dat").write_bytes(b"<html>Please sign in</html>")
    message = refusal(*["--from", originals] * local)
    assert "ex2y.dat" in message and "SHA-256" in message


@pytest.mark.slow
def test_one_missing_file_stops_everything(refusal, originals):
    (originals / "ex2y.dat").unlink()
    assert "ex2y.dat (HTTP 404)" in refusal()
    assert "has no ex2y.dat" in refusal("--from", originals)
    assert "is not a folder" in refusal("--from", originals / "ex2x.dat")


def test_without_a_connection_the_message_offers_a_folder(refusal, course):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        point_urls_at(course, deaf.getsockname()[1])
        assert "--from DIR" in refusal()


def test_a_course_that_does_not_build_is_left_as_it_was(refusal, course, originals):
    stub = course / "assignments" / "linear_regression" / "rms.py"
    stub.write_text("def rms(predicted, actual):\n    return 1\n", "utf-8")
    message = refusal()
    assert "linear_regression does not build" in message and "rms.py" in message


def test_a_file_that_cannot_be_written_takes_back_the_others(course, originals, monkeypatch):
    write = installer.write_atomically
    changes = dict.fromkeys(("data/ex2x.dat", "data/added.dat", "data/ex2y.dat"), b"new")

    def locked_last(path, content):
        if path.name == "ex2y.dat":
            raise UserError("open in Excel")
        write(path, content)

    before = snapshot(course)
    monkeypatch.setattr(installer, "write_atomically", locked_last)
    with pytest.raises(UserError, match="Excel"):
        installer.apply(Course(course), changes)
    assert snapshot(course) == before


def test_a_student_release_is_refused(refusal, course, originals):
    shutil.rmtree(course / "solutions")
    assert "instructor's course" in refusal()


@pytest.mark.parametrize("carried", ["autograder/_course", "."], ids=["wheel", "editable"])
def test_the_carried_course_is_never_changed(autograder, course, originals, tmp_path, carried):
    site = tmp_path / "site"
    shutil.copytree(ROOT / "autograder", site / "autograder")
    shutil.copytree(course, site / carried, dirs_exist_ok=True)
    before = snapshot(site)
    ways = [[], ["--course", site / carried]] if carried != "." else [[]]
    for arguments in ways:
        env = {**DIRECT, "PYTHONPATH": os.fspath(site)}
        result = autograder("data", *arguments, cwd=originals, env=env)
        assert result.returncode == 2 and "autograder init" in result.stderr
    assert snapshot(site) == before
