"""Does what a notebook's cell or run.py asked of `autograder.student`, in a process of its own."""

import sys
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import msgspec

from autograder.checking.marker import Marker
from autograder.course.errors import UserError
from autograder.course.layout import Assignment, carried_course, language_code
from autograder.course.writeup import MANIFEST_FILE, CheckedDefinition, Manifest
from autograder.feedback.terminal import render
from autograder.languages.handin import read_handin
from autograder.languages.names import fold
from autograder.marking.scorecard import ExerciseResult, Scorecard
from autograder.platforms.kernel_cells import Definition, KernelCells, definitions_in
from autograder.report.choices import Author
from autograder.report.packing import NotAsChecked, files_to_check, unpack
from autograder.wording import _

# Only our notebooks hold this call.
SET_UP_CALL = b"student.prepare()"
UNWRITTEN = ("not_started", "missing")


class Request(msgspec.Struct):
    action: Literal["check", "report", "submit"]
    opened_in: str
    # Every cell that the kernel has run, in order. A script has no kernel.
    cells: list[str] | None = None
    notebook: str = ""
    only: str = ""
    lang: str = ""
    student_id: str = ""
    name: str = ""


@dataclass
class Desk:
    """A student's work as it stands: on disk and, in a notebook, in the kernel."""

    assignment: Assignment
    # The assignment's folder, or a notebook that was opened somewhere else.
    saved: Path
    kernel: KernelCells | None

    @property
    def folder(self) -> Path:
        return self.saved if self.saved.is_dir() else self.saved.parent

    @cached_property
    def last_run(self) -> dict[str, Definition]:
        """By exercise, the definition that the kernel ran last."""
        latest = sorted(self.kernel.latest.values(), key=_when) if self.kernel else []
        found = {}
        for exercise in self.assignment.settings.exercises:
            documented = [each for each in latest if fold(each.name) == fold(exercise.name)]
            aliased = [each for each in latest if fold(each.name) in map(fold, exercise.aliases)]
            if named := documented or aliased:
                found[exercise.name] = named[-1]
        return found

    def check(self, marker: Marker, only: str | None = None) -> Scorecard:
        """Mark the functions as they were last run, beside the student's other files."""
        if self.kernel is None:
            return marker.mark(self.saved, only)
        name = f"{self.assignment.name}.ipynb"
        files = {**self._beside_the_kernel(), name: self.kernel.as_notebook()}
        files[MANIFEST_FILE] = msgspec.json.encode(self._manifest(name))
        with tempfile.TemporaryDirectory() as scratch:
            return marker.mark(unpack(files, Path(scratch)), only)

    def not_run(self, card: Scorecard) -> list[str]:
        """The exercises that the kernel has not seen, and that no other file answers."""
        unwritten = [each.name for each in card.exercises if each.status in UNWRITTEN]
        return [name for name in unwritten if self.kernel and name not in self.last_run]

    def refuse_unsaved(self) -> None:
        if self.kernel is None:
            return
        saved = {each.text for each in self._saved_definitions}
        needed = self.kernel.needed_by(each.name for each in self.last_run.values())
        if unsaved := sorted((each for each in needed if each.text not in saved), key=_when):
            raise UserError(
                _(
                    "Nothing was written, because what you last ran is not in the saved notebook: "
                    "{functions}. Run each cell that you changed, save the notebook (Ctrl+S), and "
                    "run this cell again. If you deleted such a cell, put it back.",
                    functions=", ".join(f"{each.name} [{each.cell}]" for each in unsaved),
                )
            )

    def review(self, marker: Marker, packed: Scorecard) -> str:
        """What to show of the packed work, once it has proved to be the work that was checked."""
        if self.kernel is None:
            return render(packed)
        shown = []
        for live, saved in zip(self.check(marker).exercises, packed.exercises, strict=True):
            if live.status in UNWRITTEN:
                # Only the kernel's results count cells by their labels, so only those name a cell.
                shown.append(_without_places(saved))
            else:
                self._refuse_difference(live, saved)
                shown.append(live)
        return render(msgspec.structs.replace(packed, exercises=shown))

    def _refuse_difference(self, live: ExerciseResult, saved: ExerciseResult) -> None:
        if _text_of(live) != _text_of(saved):
            problem = _(
                "Nothing was written, because your saved work holds more than one {name}, and the "
                "one that you ran last is not the one that would be graded. Delete the one that "
                "you do not want, run the other, save, and run this cell again.",
                name=live.name,
            )
        elif live.score != saved.score:
            problem = _(
                "Nothing was written, because {name} gives another result from the saved notebook "
                "than from the cells that you ran. A cell that it needs is unsaved, deleted or "
                "replaced further down. Save, restart the kernel, run all cells, and check again.",
                name=live.name,
            )
        else:
            return
        raise NotAsChecked(problem)

    @cached_property
    def _saved_definitions(self) -> list[Definition]:
        sources = read_handin(self.saved).sources
        return [each for source in sources for each in definitions_in(list(source.cells))]

    def _beside_the_kernel(self) -> dict[str, bytes]:
        """The saved code and its data, less the files for which the kernel's cells stand."""
        files = files_to_check(self.assignment, self.saved)
        exercises = [each.name for each in self.assignment.settings.exercises]
        return {
            name: content
            for name, content in files.items()
            if not (name.endswith(".ipynb") and any(each.encode() in content for each in exercises))
            and not (name.endswith(".py") and Path(name).stem in self.last_run)
        }

    def _manifest(self, notebook: str) -> Manifest:
        """It tells the marker that the kernel's definitions are the ones meant."""
        definitions = {
            exercise: CheckedDefinition(each.name, notebook, each.first_line, each.cell)
            for exercise, each in self.last_run.items()
        }
        return Manifest(assignment=self.assignment.name, id="-", name="-", definitions=definitions)


def _when(definition: Definition) -> tuple[int, int]:
    return definition.cell, definition.first_line


def _text_of(result: ExerciseResult) -> str:
    return result.listing.text.strip() if result.listing else ""


def _without_places(result: ExerciseResult) -> ExerciseResult:
    """Its score and named mistakes, without all that could point at a cell."""
    return ExerciseResult(
        result.name,
        result.max_score,
        score=result.score,
        status=result.status,
        mistakes=result.mistakes,
        hidden_points=result.hidden_points,
    )


def saved_work(assignment: Assignment, request: Request) -> Path:
    # nbgrader's release has no handout in the assignment's folder: its notebook is at the top.
    has_handout = (assignment.folder / "README.md").is_file()
    folder = assignment.folder if has_handout else assignment.course.root
    opened_in = Path(request.opened_in).resolve()
    if request.cells is None or opened_in.is_relative_to(folder):
        return folder
    if (named := opened_in / request.notebook).is_file():
        return folder if named.resolve().is_relative_to(folder) else named
    ours = [path for path in opened_in.glob("*.ipynb") if SET_UP_CALL in path.read_bytes()]
    return max(ours, key=lambda path: path.stat().st_mtime, default=folder)


def check(desk: Desk, request: Request) -> int:
    with Marker(desk.assignment) as marker:
        card = desk.check(marker, request.only or None)
    print(render(card, not_run=desk.not_run(card)))
    return 0 if all(each.status == "passed" for each in card.exercises) else 1


def hand_in(desk: Desk, request: Request) -> int:
    """Build the report, or the whole archive, from the saved work."""
    from autograder.report import commands, submitting

    desk.refuse_unsaved()
    author = Author(
        id=request.student_id,
        name=request.name,
        language=request.lang and language_code(request.lang),
    )
    if request.action == "report":
        return commands.report(desk.assignment, desk.saved, desk.folder / "report", author)
    try:
        return submitting.submit(desk.assignment, desk.saved, desk.folder, author, desk.review)
    except submitting.NoIdentity as error:
        if desk.kernel is None:
            cure = _("Fill in STUDENT_ID and NAME at the top of run.py, and run it again.")
        else:
            cure = _(
                "The zip needs your student id and your name. Put them between the quotes in the "
                "cell `student.identify(...)`, run that cell, and then run this one again."
            )
        raise UserError(cure) from error


def main() -> int:
    request = msgspec.json.decode(sys.stdin.buffer.read(), type=Request)
    course = carried_course()
    try:
        course.use_wording(request.lang)
        assignment = course.assignment(path=Path(request.opened_in))
        kernel = None if request.cells is None else KernelCells(request.cells)
        desk = Desk(assignment, saved_work(assignment, request), kernel)
        return check(desk, request) if request.action == "check" else hand_in(desk, request)
    except (UserError, OSError) as error:
        print(error)
        return 2
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    raise SystemExit(main())
