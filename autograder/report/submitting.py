"""`submit`: check a copy of exactly what will be packed, build its report, and write the zip."""

import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import msgspec
from msgspec import structs

from autograder import __version__
from autograder.checking.functions import Functions
from autograder.checking.marker import Marker
from autograder.course.errors import UserError
from autograder.course.layout import Assignment
from autograder.course.text import one_line
from autograder.course.writeup import Manifest
from autograder.course.written import digest
from autograder.feedback.terminal import needs_plain_signs, render
from autograder.marking.scorecard import Scorecard
from autograder.report import archive, choices
from autograder.report.build import compose_report
from autograder.report.choices import Author
from autograder.report.commands import warn
from autograder.report.output import DOCUMENTS
from autograder.report.own_files import copies_of, work_files
from autograder.report.packing import NotAsChecked, packing_list, unpack
from autograder.report.template import has_report
from autograder.wording import N_, _, languages

MAX_IDENTITY_CHARACTERS = 100
MAX_NAMED = 30

# Given the result of the packed files, it returns the text to show, or raises NotAsChecked.
Review = Callable[[Marker, Scorecard], str]


class NoIdentity(UserError):
    """The student's id or name is missing. Each entry point has its own place to give them."""


class LastReport(msgspec.Struct):
    language: str


def submit(
    assignment: Assignment, work: Path, out: Path, author: Author, review: Review | None = None
) -> int:
    """Check `work`, and pack it in `out`. Neither failed checks nor a failed report stop that."""
    manifest = _manifest(assignment, work, author)
    path = out / assignment.settings.submit.file_name(manifest)
    archive.refuse_to_replace(path, manifest)
    packing = packing_list(assignment, work)
    files, warnings = dict(packing.files), []
    lang = author.language or _language_of_last_report(assignment, work, out)
    author = Author(id=manifest.id, name=manifest.name, language=lang)
    try:
        with ExitStack() as stack:
            marker = stack.enter_context(Marker(assignment))
            copy = unpack(files, Path(stack.enter_context(tempfile.TemporaryDirectory())))
            functions = stack.enter_context(marker.open(copy))
            card = functions.scorecard
            print((review or partial(_review_folder, work))(marker, card).rstrip() + "\n")
            manifest = _with_results(manifest, card)
            warnings += _unwritten(card)
            if has_report(assignment):
                warnings += _add_report(files, assignment, functions, copy, author)
    except NotAsChecked:
        raise
    except UserError as error:
        warnings.append(
            _("The checks could not run, so the archive has no report. {error}", error=error)
        )
    archive.write_archive(path, manifest, files)
    print(_("Packed {files}", files=one_line(", ".join(files))))
    if packing.left_out:
        warnings.append(_left_out(packing.left_out))
    warn(warnings)
    print(_("Hand in {path}", path=path))
    return 0


def _manifest(assignment: Assignment, work: Path, given: Author) -> Manifest:
    stored = (
        given
        if given.id and given.name
        else choices.author_in(choices.read_table(assignment, work))
    )
    typed = {"id": given.id or stored.id, "name": given.name or stored.name}
    tidied = {field: " ".join(one_line(text).split()) for field, text in typed.items()}
    for field, text in tidied.items():
        if not 0 < len(text) <= MAX_IDENTITY_CHARACTERS:
            raise NoIdentity(
                _(
                    "The archive needs your student id and name, of at most 100 characters each. "
                    "Give --{field}, or fill in `{field}` in report.toml.",
                    field=field,
                )
            )
    return Manifest(
        assignment=assignment.name,
        id=tidied["id"],
        name=tidied["name"],
        version=_version(assignment),
    )


def _version(assignment: Assignment) -> str:
    """The engine's version, then a mark of the checks, which differs between two releases."""
    key = assignment.key_file(hidden=False)
    return f"{__version__}+{digest(key.read_bytes())[:8]}" if key.is_file() else __version__


def _language_of_last_report(assignment: Assignment, work: Path, out: Path) -> str:
    """The student has read that report. An edit to report.toml since then outranks it."""
    places = (work if work.is_dir() else work.parent, out, Path.cwd())
    built = [path for place in places if (path := place / "report" / "report.json").is_file()]
    settings = copies_of(choices.CHOICES_FILE, work_files(assignment, work))[:1]
    newest = max([*built, *settings], key=lambda path: path.stat().st_mtime_ns, default=None)
    if newest is None or newest in settings:
        return ""
    try:
        language = msgspec.json.decode(newest.read_bytes(), type=LastReport).language
    except msgspec.DecodeError:
        return ""
    return language if language in languages() else ""


def _review_folder(work: Path, marker: Marker, packed: Scorecard) -> str:
    for checked, copy in zip(marker.mark(work).exercises, packed.exercises, strict=True):
        if copy.score < checked.score:
            raise NotAsChecked(
                _(
                    "Nothing was written, because {name} needs a file that would not be packed. "
                    "Put that file in the folder with your code, and write its name out in the "
                    "code or in a comment.",
                    name=checked.name,
                )
            )
    return render(packed, plain=needs_plain_signs())


def _with_results(manifest: Manifest, card: Scorecard) -> Manifest:
    return structs.replace(
        manifest,
        definitions={each.name: each.definition for each in card.exercises if each.definition},
        public_scores={each.name: each.public_score for each in card.exercises},
    )


def _unwritten(card: Scorecard) -> list[str]:
    sentences = {
        "not_started": N_("Still untouched, and worth 0 points: {names}."),
        "missing": N_("Not found, and worth 0 points: {names}."),
    }
    return [
        _(sentence, names=", ".join(names))
        for status, sentence in sentences.items()
        if (names := [each.name for each in card.exercises if each.status == status])
    ]


def _left_out(names: list[str]) -> str:
    listed = [*names[:MAX_NAMED], "..."] if len(names) > MAX_NAMED else names
    return _(
        "Left out: {files}. To pack one of these, write its name in a comment in your code.",
        files=one_line(", ".join(listed)),
    )


def _add_report(
    files: dict[str, bytes],
    assignment: Assignment,
    functions: Functions,
    work: Path,
    author: Author,
) -> list[str]:
    """Build the report into `files`, and return the warnings."""
    try:
        report = compose_report(assignment, functions, work, author, forgiving=True)
    # Whatever breaks the report, the code must still be handed in.
    except Exception as error:
        return [_("The report could not be built, so the archive has none. {error}", error=error)]
    # The student's own report, or one that they annotated, may have our name.
    is_taken = any(f"report/{name}" in map(str.lower, files) for name in DOCUMENTS)
    folder = "report/built" if is_taken else "report"
    files |= {f"{folder}/{name}": content for name, content in report.documents.items()}
    return report.warnings + ([report.pdf_problem] if report.pdf_problem else [])
