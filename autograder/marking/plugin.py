"""Plain `pytest` on an assignment's folder: the same checks, key and score as `check`.

pytest loads this plugin in every project, so it does nothing until it meets a file of checks.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from autograder.marking.scorecard import CheckResult, ExerciseResult, Scorecard

SCORECARDS = pytest.StashKey[list["Scorecard"]]()


def pytest_pycollect_makemodule(module_path: Path, parent: pytest.Collector) -> Any:
    folder = module_path.parent
    if module_path.name not in ("test_public.py", "test_hidden.py"):
        return None
    if (folder.parent.parent / "assignments" / folder.name / "assignment.toml").is_file():
        return ChecksFile.from_parent(parent, path=module_path)
    return None


class ChecksFile(pytest.Module):
    """The functions beside it are marked once, in a child process. Each check reports its part."""

    def collect(self) -> Iterator[pytest.Item]:
        from autograder.checking.marker import Marker
        from autograder.course.errors import UserError
        from autograder.course.layout import Course

        folder, hidden = self.path.resolve().parent, self.path.name == "test_hidden.py"
        try:
            course = Course(folder.parent.parent)
            course.use_wording(None)
            with Marker(course.assignment(folder.name), hidden=hidden) as marker:
                scorecard = marker.mark(folder)
        except UserError as error:
            raise self.CollectError(str(error)) from error
        self.config.stash.setdefault(SCORECARDS, []).append(scorecard)
        for exercise in scorecard.exercises:
            for check in exercise.checks:
                if check.hidden == hidden:
                    item = CheckItem.from_parent(self, name=check.name)
                    item.exercise, item.check = exercise, check
                    item.extra_keyword_matches.add(exercise.name)
                    yield item


class CheckItem(pytest.Item):
    exercise: "ExerciseResult"
    check: "CheckResult"

    def runtest(self) -> None:
        from autograder.feedback.terminal import details
        from autograder.wording import _

        # An exercise can fail with no failed check, by calling what it may not.
        is_barred = self.exercise.status != "passed" and self.exercise.first_failed is None
        if is_barred or not self.check.passed:
            lines = details(self.exercise, self.check)
            unstarted = _("{exercise} is not started.", exercise=self.exercise.name)
            pytest.fail("\n".join(lines) or unstarted, pytrace=False)

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, f"{self.exercise.name}: {self.name}"


@pytest.hookimpl(trylast=True)
def pytest_terminal_summary(terminalreporter: Any, config: pytest.Config) -> None:
    for scorecard in config.stash.get(SCORECARDS, []):
        from autograder.feedback.terminal import render

        terminalreporter.section(scorecard.assignment)
        terminalreporter.line(render(scorecard, plain=True))
