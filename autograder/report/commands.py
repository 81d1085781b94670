"""`report` and `submit` as plain functions, for the terminal, a notebook cell or a script."""

import tempfile
from pathlib import Path

import msgspec

from autograder.checking.marker import GraderFault, Marker
from autograder.course.errors import UserError
from autograder.course.layout import Assignment
from autograder.course.writeup import Manifest
from autograder.feedback.terminal import render
from autograder.report import archive, choices
from autograder.report.build import build_report
from autograder.report.output import DOCUMENTS
from autograder.report.own_files import printable
from autograder.report.template import has_report


def report(
    assignment: Assignment,
    work: Path,
    out: Path,
    student_id: str | None = None,
    name: str | None = None,
    lang: str | None = None,
) -> int:
    """Write the report to `out`. Without a PDF, the rest is written and UserError says why."""
    with Marker(assignment, hidden=False, sandbox="off") as marker:
        built = build_report(marker, work, out, lang=lang, student_id=student_id, name=name)
    for warning in built.warnings:
        print(f"Warning: {warning}")
    documents = [name for name in DOCUMENTS if out / name in built.files]
    figures = len(built.files) - len(documents)
    print(f"Wrote {', '.join(documents)} and {figures} figures to {out}")
    if built.pdf_problem:
        raise UserError(built.pdf_problem)
    return 0


def submit(
    assignment: Assignment,
    work: Path,
    out: Path = Path(),
    student_id: str | None = None,
    name: str | None = None,
    lang: str | None = None,
) -> int:
    """Check `work`, and pack it in `out`. Neither failed checks nor a failed report stop that."""
    manifest = _manifest(assignment, work, student_id, name)
    path = out / assignment.settings.submit.file_name(manifest)
    archive.refuse_to_replace(path, manifest)
    files = archive.files_to_pack(assignment, work)
    warnings = []
    try:
        with Marker(assignment, hidden=False, sandbox="off") as marker:
            scorecard = marker.mark(work)
            print(render(scorecard).rstrip() + "\n")
            for status, words in (("not_started", "Still untouched"), ("missing", "Not found")):
                if names := [each.name for each in scorecard.exercises if each.status == status]:
                    warnings.append(f"{words}, and worth 0 points: {', '.join(names)}.")
            if has_report(assignment):
                warnings += _add_report(files, marker, work, manifest, lang)
    except (UserError, GraderFault) as error:
        warnings.append(f"The checks could not run, so the archive has no report. {error}")
    archive.write_archive(path, manifest, files)
    print(f"Packed {', '.join(files)}")
    for warning in warnings:
        print(f"Warning: {warning}")
    print(f"Hand in {path}")
    return 0


def _manifest(assignment: Assignment, work: Path, id: str | None, name: str | None) -> Manifest:
    if not (id and name):
        author = choices.author_in(choices.read_table(assignment, work))
        id, name = id or author.id, name or author.name
    given = {key: " ".join(printable(v).split()) for key, v in (("id", id), ("name", name))}
    for key, value in given.items():
        if not 0 < len(value) <= 100:
            raise UserError(
                f"The archive needs your {key}, of at most 100 characters. "
                f"Give --{key}, or fill in `{key}` in {choices.CHOICES_FILE}."
            )
    return msgspec.convert({"assignment": assignment.name, **given}, Manifest)


def _add_report(
    files: dict[str, bytes], marker: Marker, work: Path, who: Manifest, lang: str | None
) -> list[str]:
    """Build the report into `files`, and return the warnings."""
    with tempfile.TemporaryDirectory() as scratch:
        try:
            built = build_report(
                marker,
                work,
                Path(scratch),
                lang=lang,
                student_id=who.id,
                name=who.name,
                forgiving=True,
            )
        # Whatever breaks the report, the code must still be handed in.
        except Exception as error:
            return [f"The report could not be built, so the archive has none. {error}"]
        for path in built.files:
            if path.name in DOCUMENTS:
                files[f"report/{path.name}"] = path.read_bytes()
    return built.warnings + ([built.pdf_problem] if built.pdf_problem else [])
