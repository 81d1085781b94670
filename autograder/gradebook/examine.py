"""Learn all that is wanted from one hand-in, reusing what still holds from the last run."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import structs

from autograder.course.errors import UserError
from autograder.gradebook import stamps
from autograder.gradebook.bench import Bench, Setup
from autograder.gradebook.cluster import ClusterError
from autograder.gradebook.records import Marked
from autograder.intake.submission import Submission, portable
from autograder.protocol.errors import GraderFault
from autograder.report.answers import read_answers

DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".wps")
MAX_DOCUMENTS = 10
MAX_DOCUMENT_BYTES = 100 * 2**20


@dataclass
class Finding:
    marked: Marked
    earlier: Marked | None
    # To put in the student's results folder: contents, or a file to copy.
    files: dict[str, bytes | Path] = field(default_factory=dict)
    graded_now: bool = False


def explain(error: Exception) -> str:
    if isinstance(error, UserError) and not isinstance(error, GraderFault):
        return str(error)
    cause = str(error) if isinstance(error, GraderFault) else repr(error)
    return f"The grader failed, not the student: {cause[:300].rstrip('.')}. Run `grade` again."


class Examiner:
    """Called from many threads. It writes nothing, so a run that is stopped stores no wreckage."""

    def __init__(self, setup: Setup, bench: Bench, *, reports: bool) -> None:
        self._setup, self._bench, self._reports = setup, bench, reports
        self._marking = stamps.marking_stamp(setup.assignment)
        self._template = stamps.template_stamp(setup.assignment) if reports else ""

    def examine(self, submission: Submission, load: Callable[[], Marked | None]) -> Finding:
        earlier = load()
        finding = Finding(Marked(problem=submission.problem), earlier)
        if submission.folder is None:
            return finding
        try:
            self._mark(submission, submission.folder, finding)
        except ClusterError:
            raise
        except Exception as error:
            finding.marked.problem = submission.problem or explain(error)
        if self._reports and finding.marked.scorecard:
            self._report(submission, submission.folder, finding)
        return finding

    def _mark(self, submission: Submission, work: Path, finding: Finding) -> None:
        contents, files = stamps.handin_stamp(work)
        stamp = stamps.stamp(self._marking, contents, submission.problem)
        if (earlier := finding.earlier) and earlier.stamp == stamp and self._trusted(earlier):
            finding.marked = structs.replace(earlier)
            return
        marked = finding.marked
        finding.files = dict(_documents(files, marked))
        marked.documents = list(finding.files)
        try:
            marked.answers = read_answers(self._setup.assignment, work)
        except Exception as error:
            marked.notes.append(f"The written answers could not be read. {explain(error)}")
        if not submission.problem:
            marked.scorecard, finding.graded_now = self._bench.mark(work), True
        marked.stamp = stamp

    def _trusted(self, earlier: Marked) -> bool:
        """A score earned with no sandbox does not carry into a run that insists on one."""
        card = earlier.scorecard
        return self._setup.allow_unsandboxed or card is None or card.isolation == "landlock"

    def _report(self, submission: Submission, work: Path, finding: Finding) -> None:
        marked = finding.marked
        stamp = stamps.stamp(marked.stamp, self._template, submission.id, submission.name)
        if marked.report_stamp == stamp:
            return
        marked.report_stamp, marked.report_files = "", []
        try:
            report = self._bench.report(work, submission.id, submission.name)
        except ClusterError:
            raise
        except Exception as error:
            marked.report_notes = [f"The report was not built. {explain(error)}"]
            return
        files = {f"report/{name}": content for name, content in report.files.items()}
        finding.files |= files
        marked.report_files = list(files)
        marked.report_notes = [report.pdf_problem] if report.pdf_problem else []
        # With no PDF, try again next time: the font may be there by then.
        marked.report_stamp = "" if report.pdf_problem else stamp


def _documents(files: list[Path], marked: Marked) -> dict[str, Path]:
    """The student's own reports, copied out because the unpacked hand-ins do not last."""
    kept: dict[str, Path] = {}
    found = [p for p in files if p.suffix.lower() in DOCUMENTS and not p.name.startswith("~$")]
    for path in sorted(found, key=lambda path: ("figures" in path.parts, len(path.parts))):
        if len(kept) < MAX_DOCUMENTS and path.stat().st_size <= MAX_DOCUMENT_BYTES:
            name = portable(path.name)
            while f"documents/{name}".casefold() in map(str.casefold, kept):
                name = f"_{name}"
            kept[f"documents/{name}"] = path
    if len(kept) < len(found):
        marked.notes.append(f"Only {len(kept)} of its {len(found)} documents are linked here.")
    return kept
