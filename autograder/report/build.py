"""Build one student's report."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec
import numpy as np

from autograder.course.errors import UserError
from autograder.course.settings import Table
from autograder.report import choices, output
from autograder.report.answers import read_answers
from autograder.report.lab import Lab, Result
from autograder.report.own_files import printable
from autograder.report.template import faults_explained, load_experiments

if TYPE_CHECKING:
    from autograder.checking.marker import Marker

T = TypeVar("T")


@dataclass(frozen=True)
class Built:
    files: list[Path]
    warnings: list[str]
    # Why there is no report.pdf. The other files are written all the same.
    pdf_problem: str | None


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
    assignment = marker.assignment
    template = assignment.course.report_template
    notices: list[str] = []

    def read(reader: Callable[[], T], default: T) -> T:
        try:
            return reader()
        except UserError as error:
            if not forgiving:
                raise
            notices.append(printable(str(error))[:400])
            return default

    output.refuse_to_replace(out, list(output.DOCUMENTS))
    table: dict[str, Any] = read(lambda: choices.read_table(assignment, work), {})
    author = read(lambda: choices.author_in(table), choices.Author())
    answers: dict[str, str] = read(lambda: read_answers(assignment, work), {})
    with faults_explained(assignment):
        from autograder.report import drawing, typeset

        experiments = load_experiments(assignment)
        shape = getattr(experiments, "Study", Table)
        study = read(lambda: choices.study_in(table, shape), shape())
        with marker.open(work) as functions, np.errstate(all="ignore"):
            lab = Lab(assignment, functions, study, lang or author.language)
            results = experiments.run(lab)
        figures = drawing.draw_figures(lab, template)

    svgs = {key: figure.values.pop("svg") for key, figure in figures.items() if figure}
    for key in svgs:
        figures[key].values["file"] = f"figures/{key}.svg"
    record = {
        "format": 1,
        "assignment": assignment.name,
        "language": lab.lang,
        "student": {"id": student_id or author.id, "name": name or author.name},
        "notices": notices,
        "study": study,
        "checks": lab.status,
        "stand_ins": [key for key in lab.data.used if lab.data.is_stand_in(key)],
        "results": results,
        "figures": figures,
        "questions": [
            {"id": q.id, "text": lab.tr(q.text, q.text_zh), "answer": answers.get(q.id, "")}
            for q in assignment.settings.questions
        ],
    }
    record = _plain(record)
    files = {"report.json": msgspec.json.format(msgspec.json.encode(record)) + b"\n"}
    main = template / assignment.name / "report.typ"
    files["report.html"] = typeset.as_html(main, record, svgs)
    warnings, pdf_problem = notices + _what_is_left_to_do(record), None
    try:
        files["report.pdf"], absent = typeset.as_pdf(main, record, svgs)
        if absent:
            warnings.append(f"No font here has {absent[:20]}: the PDF shows their codes instead.")
    except UserError as error:
        pdf_problem = str(error)
    files |= {f"figures/{key}.svg": svg.encode() for key, svg in svgs.items()}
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
    return printable(value) if isinstance(value, str) else value


def _what_is_left_to_do(record: dict[str, Any]) -> list[str]:
    checks = record["checks"]
    unfinished = [name for name in checks if checks[name] in ("not_started", "missing")]
    lists = {
        "Unfinished, and shown as gaps": unfinished,
        "Failing their checks, and flagged": [
            name for name in checks if checks[name] != "passed" and name not in unfinished
        ],
        "Not answered in answers.md": [q["id"] for q in record["questions"] if not q["answer"]],
        "Not filled in, in report.toml": [k for k, v in record["student"].items() if not v],
    }
    return [f"{label}: {', '.join(names)}." for label, names in lists.items() if names]
