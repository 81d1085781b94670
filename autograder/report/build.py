"""Build one student's report."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec
import numpy as np

from autograder.course.errors import UserError
from autograder.course.settings import Table
from autograder.course.text import printable
from autograder.report import choices, output
from autograder.report.answers import Answer, read_written
from autograder.report.lab import Lab, Result
from autograder.report.template import faults_explained, load_experiments, typst_source
from autograder.wording import N_, _, language, worded_in

if TYPE_CHECKING:
    from autograder.checking.marker import Marker

T = TypeVar("T")


@dataclass(frozen=True)
class Built:
    files: list[Path]
    warnings: list[str]
    # Why there is no report.pdf. The other files are written all the same.
    pdf_problem: str | None
    # The runtime lacked something that the code asked for, so a later build may show more.
    is_provisional: bool = False


@dataclass
class StudentInput:
    """Reads the student's own files. If `forgiving`, one that cannot be used stops nothing."""

    forgiving: bool
    notices: list[str] = field(default_factory=list)

    def read(self, reader: Callable[[], T], default: T) -> T:
        try:
            return reader()
        except UserError as error:
            if not self.forgiving:
                raise
            self.notices.append(printable(str(error))[:400])
            return default


def build_report(
    marker: "Marker",
    work: Path,
    out: Path,
    *,
    lang: str | None = None,
    student_id: str | None = None,
    name: str | None = None,
    forgiving: bool = False,
) -> Built:
    """Run the experiments on `work` and write the report to `out`.

    Language, id and name default to those in the student's report.toml. If `forgiving`, a
    report.toml or answers file that cannot be used is noted in the report and stops nothing.
    """
    assignment, given = marker.assignment, StudentInput(forgiving)
    output.refuse_to_replace(out, list(output.DOCUMENTS))
    table: dict[str, Any] = given.read(lambda: choices.read_table(assignment, work), {})
    author = given.read(lambda: choices.author_in(table), choices.Author())
    answers: dict[str, Answer] = given.read(lambda: read_written(assignment, work), {})
    lang = lang or author.language or language()
    with faults_explained(assignment), worded_in(lang):
        from autograder.report import discussion, drawing

        experiments = load_experiments(assignment)
        shape = getattr(experiments, "Study", Table)
        study = given.read(lambda: choices.study_in(table, shape), shape())
        with marker.open(work) as functions, np.errstate(all="ignore"):
            lab = Lab(assignment, functions, study, lang)
            results = experiments.run(lab)
            lacks = list(map(str, functions.children.lacks))
        figures = drawing.draw_figures(lab, assignment.course.report_template)
        questions, pictures = discussion.discussion(assignment.settings.questions, answers)

    svgs = {key: figure.values.pop("svg") for key, figure in figures.items() if figure}
    for key in svgs:
        figures[key].values["file"] = f"figures/{key}.svg"
    record = {
        "format": 1,
        "assignment": assignment.name,
        "language": lang,
        "student": {"id": student_id or author.id, "name": name or author.name},
        "code_languages": sorted(
            {each.language for each in functions.scorecard.exercises if each.listing}
        ),
        "notices": given.notices + lacks,
        "study": study,
        "checks": lab.status,
        "stand_ins": [key for key in lab.data.used if lab.data.is_stand_in(key)],
        "results": results,
        "figures": figures,
        "questions": questions,
    }
    built = _write(typst_source(assignment, lang), _plain(record), svgs, pictures, out)
    return replace(built, is_provisional=bool(lacks))


def _write(
    source: Path,
    record: dict[str, Any],
    figures: dict[str, str],
    pictures: dict[str, str],
    out: Path,
) -> Built:
    from autograder.report import typeset

    files = {"report.json": msgspec.json.format(msgspec.json.encode(record)) + b"\n"}
    files["report.html"] = typeset.as_html(source, record, figures | pictures)
    warnings, pdf_problem = record["notices"] + _what_is_left_to_do(record), None
    try:
        files["report.pdf"], absent = typeset.as_pdf(source, record, figures | pictures)
        if absent:
            warnings.append(
                _(
                    "No font here has {characters}: the PDF shows their codes instead.",
                    characters=absent[:20],
                )
            )
    except UserError as error:
        pdf_problem = str(error)
    files |= {f"figures/{key}.svg": svg.encode() for key, svg in figures.items()}
    return Built(output.write_report(out, files), warnings, pdf_problem)


def _plain(value: Any) -> Any:
    """Lists, dictionaries, numbers and printable text. JSON makes null of inf and NaN."""
    if isinstance(value, Result):
        value = value.record()
    elif isinstance(value, msgspec.Struct):
        value = msgspec.structs.asdict(value)
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return printable(value, "") if isinstance(value, str) else value


def _what_is_left_to_do(record: dict[str, Any]) -> list[str]:
    checks = record["checks"]
    unfinished = [name for name in checks if checks[name] in ("not_started", "missing")]
    failing = [name for name in checks if checks[name] != "passed" and name not in unfinished]
    questions = record["questions"]
    lists = {
        N_("Unfinished, and shown as gaps: {names}."): unfinished,
        N_("Failing their checks, and flagged: {names}."): failing,
        N_("Not answered: {names}."): [each["id"] for each in questions if not each["answer"]],
        N_("These pictures are not among your files, or cannot be read: {names}."): [
            name for each in questions for name in each["pictures_not_shown"]
        ],
    }
    warnings = [_(sentence, names=", ".join(names)) for sentence, names in lists.items() if names]
    if not all(record["student"].values()):
        warnings.append(_("The report does not show your student id and name yet."))
    return warnings
