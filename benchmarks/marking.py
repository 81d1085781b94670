"""The marking page's speed, and what finding similar hand-ins costs and finds."""

import http.client
import json
import re
import shutil
import statistics
import time
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from autograder.course.layout import Course
from autograder.gradebook.similarity import Compared, fingerprint, write_similar
from benchmarks.disguises import class_with_copies, write_works
from benchmarks.measure import CORES, ROOT, run, seconds, show, start

RUBRIC = 'points = 5\nrubric = [{ text = "Right", points = 5 }, { text = "Half", points = 2 }]\n'
TIMED_ANSWERS = 100


class Browser:
    """Makes the requests that the page's script makes."""

    def __init__(self, address: str) -> None:
        parts = urlsplit(address)
        self._connection = http.client.HTTPConnection(parts.netloc)
        self._origin = f"http://{parts.netloc}"
        self.path, self.html = parts.path, ""
        self.open(self.path)

    def open(self, path: str) -> None:
        self._connection.request("GET", path)
        response = self._connection.getresponse()
        self.path, self.html = path, response.read().decode()
        if location := response.getheader("Location"):
            self.open(location)

    def press_enter(self) -> None:
        self.open(self._find(r'data-key="Enter" href="([^"]*)"').replace("&amp;", "&"))

    def press_1(self) -> None:
        fields = {
            "do": self._find(r'value="(item:\w+)"'),
            "work": self._find(r'"work" value="(\w+)"'),
        }
        headers = {"Origin": self._origin, "Content-Type": "application/x-www-form-urlencoded"}
        self._connection.request("POST", self.path, urlencode(fields), headers)
        self._connection.getresponse().read()
        self.open(self.path)
        self._find(r'(aria-pressed="true")')

    def _find(self, pattern: str) -> str:
        if found := re.search(pattern, self.html):
            return found[1]
        raise SystemExit(f"The marking page does not show {pattern}.")


def marking_page(scratch: Path, size: int, seed: int) -> None:
    """The marking page"""
    course, out, students = scratch / "course", scratch / "results", 3 * size
    for name in ("assignments", "solutions", "data"):
        shutil.copytree(ROOT / name, course / name)
    settings = course / "assignments" / "linear_regression" / "assignment.toml"
    text = re.sub(r"(?m)^\[\[questions\]\]\n", rf"\g<0>{RUBRIC}", settings.read_text("utf-8"))
    settings.write_text(text, "utf-8")
    folder = write_works(class_with_copies(students, 0, seed)[0], scratch / "class")
    run("autograder", "grade", folder, "--out", out, "--course", course)
    began = time.perf_counter()
    with start("autograder", "mark", out, "--marker", "benchmark", "--no-browser") as server:
        try:
            assert server.stdout
            address = next(line for line in server.stdout if line.startswith("http"))
            browser = Browser(address.strip())
            show(f"autograder mark opens, {students} students", time.perf_counter() - began, "s")
            browser.press_enter()

            def mark_one() -> None:
                browser.press_1()
                browser.press_enter()

            # One question is marked for the whole class, and the slow end of that is what counts.
            times = [1000 * seconds(mark_one) for _ in range(students)][-TIMED_ANSWERS:]
        finally:
            server.terminate()
    show("a save and the next answer", statistics.median(times), "ms", most=100)
    show("  the slowest 1 in 20", statistics.quantiles(times, n=20)[-1], "ms", most=100)


def similarity(scratch: Path, size: int, seed: int) -> None:
    """Similar hand-ins"""
    works, sources = class_with_copies(size, size // 20, seed)
    out = scratch / "results"
    run("autograder", "grade", write_works(works, scratch / "class"), "--out", out)
    stored = json.loads((out / "instructor" / "similar.json").read_bytes())
    groups = [set(group["students"]) for group in stored["groups"]]
    found = sum(any({*pair} <= group for group in groups) for pair in sources.items())
    show(f"disguised copies found, of {len(sources)}", found, "", least=len(sources))
    honest = set().union(*groups) - {*sources, *sources.values()}
    show(f"honest students listed, of {size}", len(honest), "", most=max(2, size // 100))

    works = class_with_copies(10 * size, size // 2, seed)[0]
    large = write_works(works, scratch / "large")
    whole = seconds(lambda: run("autograder", "grade", large, "--out", scratch / "large-results"))
    handins: list[Compared] = []

    def take_fingerprints() -> None:
        for student, work in works.items():
            handins.append(Compared((student,), fingerprint(work.code.items(), work.answers, None)))

    # `grade` takes the fingerprints in its workers, one on each core.
    spent = seconds(take_fingerprints) / CORES
    assignment = Course(ROOT).assignment("linear_regression")
    spent += seconds(lambda: write_similar(scratch, assignment, handins))
    show(f"similarity, {len(works)} students", spent, "s")
    show("  over the rest of grade", spent / (whole - spent), "x", most=0.1)
