"""Build one student's report."""

import tempfile
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from autograder.checking.functions import Functions
from autograder.checking.marker import Marker
from autograder.course.errors import UserError
from autograder.course.layout import Assignment
from autograder.course.settings import Table
from autograder.course.text import printable
from autograder.report import choices, output
from autograder.report.answers import Answer, read_written
from autograder.report.calling import Caller
from autograder.report.choices import UNNAMED, Author
from autograder.report.figure_cache import FigureCache
from autograder.report.lab import Lab, Result
from autograder.report.template import faults_explained, load_experiments, typst_source
from autograder.wording import N_, _, language, worded_in

T = TypeVar("T")

MAX_NOTICE_CHARACTERS = 400

_cache = FigureCache()


@dataclass(frozen=True)
class Report:
    # Both by path within the report's folder.
    documents: dict[str, bytes]
    figures: dict[str, bytes]
    warnings: list[str]
    # Why there is no report.pdf. The other files are made all the same.
    pdf_problem: str | None
    # A font or a library was lacking, so a later build may show more.
    is_provisional: bool


@dataclass
class StudentInput:
    """Reads the student's own files. If `forgiving`, one that cannot be used stops nothing."""

    forgiving: bool
    scrub: Callable[[str], str]
    notices: list[str] = field(default_factory=list)

    def read(self, reader: Callable[[], T], default: T) -> T:
        try:
            return reader()
        except UserError as error:
            if not self.forgiving:
                raise
            self.notices.append(printable(self.scrub(str(error)))[:MAX_NOTICE_CHARACTERS])
            return default


def build_report(
    marker: Marker, work: Path, out: Path, author: Author = UNNAMED, *, forgiving: bool = False
) -> Report:
    """Mark `work`, and write its report to `out`."""
    output.refuse_to_replace(out, list(output.DOCUMENTS))
    with marker.open(work) as functions:
        report = compose_report(marker.assignment, functions, work, author, forgiving=forgiving)
    output.write_report(out, report.documents | report.figures)
    return report


def compose_report(
    assignment: Assignment,
    functions: Functions,
    work: Path,
    author: Author,
    *,
    forgiving: bool,
    scrub: Callable[[str], str] = str,
    cache: FigureCache = _cache,
) -> Report:
    """Run the experiments on the `functions` of `work`, and typeset the results.

    What `author` leaves blank comes from report.toml. If `forgiving`, a report.toml or answers
    file that cannot be used is noted in the report and stops nothing. `scrub` takes out of an
    error's text what the student must not see.
    """
    given = StudentInput(forgiving, scrub)
    table: dict[str, Any] = given.read(lambda: choices.read_table(assignment, work), {})
    stored = given.read(lambda: choices.author_in(table), UNNAMED)
    answers: dict[str, Answer] = given.read(lambda: read_written(assignment, work), {})
    lang = author.language or stored.language or language()
    with faults_explained(assignment), worded_in(lang):
        experiments = load_experiments(assignment)
        from autograder.report import discussion, drawing

        shape = getattr(experiments, "Study", Table)
        study = given.read(lambda: choices.study_in(table, shape), shape())
        with closing(Caller(functions)) as caller, np.errstate(all="ignore"):
            lab = Lab(assignment, caller, study, lang, scrub)
            results = experiments.run(lab)
            lacks = list(map(scrub, caller.lacks))
        figures = drawing.draw_figures(lab, assignment.course.report_template, cache)
        questions, pictures = discussion.discussion(assignment.settings.questions, answers)

    svgs = {key: figure.values.pop("svg") for key, figure in figures.items() if figure}
    for key in svgs:
        figures[key].values["file"] = f"figures/{key}.svg"
    record = {
        "format": 1,
        "assignment": assignment.name,
        "language": lang,
        "student": {"id": author.id or stored.id, "name": author.name or stored.name},
        "code_languages": _code_languages(functions),
        "notices": given.notices + lacks,
        "lacks": lacks,
        "study": study,
        "checks": lab.status,
        "stand_ins": list(filter(lab.data.is_stand_in, lab.data.used)),
        "results": results,
        "figures": figures,
        "questions": questions,
    }
    return _typeset(typst_source(assignment, lang), _plain(record), svgs, pictures)


def _code_languages(functions: Functions) -> list[str]:
    return sorted({each.language for each in functions.scorecard.exercises if each.listing})


def _typeset(
    source: Path, record: dict[str, Any], svgs: dict[str, str], pictures: dict[str, str]
) -> Report:
    from autograder.report.typeset import Typesetter

    documents = {"report.json": msgspec.json.format(msgspec.json.encode(record)) + b"\n"}
    warnings = record["notices"] + _what_is_left_to_do(record)
    pdf_problem, absent = None, ""
    with tempfile.TemporaryDirectory(prefix="autograder-") as scratch:
        typesetter = Typesetter(source, record, svgs | pictures, Path(scratch))
        documents["report.html"] = typesetter.html()
        try:
            documents["report.pdf"], absent = typesetter.pdf()
        except UserError as error:
            pdf_problem = str(error)
    if absent:
        warnings.append(
            _(
                "No font here has {characters}: the PDF shows their codes instead.",
                characters=absent[:20],
            )
        )
    figures = {f"figures/{key}.svg": svg.encode() for key, svg in svgs.items()}
    return Report(documents, figures, warnings, pdf_problem, bool(record["lacks"] or pdf_problem))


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
