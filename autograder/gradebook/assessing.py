"""Learning all that is wanted from one hand-in, and reusing what still holds from the last run."""

from dataclasses import dataclass
from pathlib import Path

from msgspec import structs

from autograder.course.errors import UserError
from autograder.feedback.wording import hold_reasons
from autograder.gradebook import digests
from autograder.gradebook.keeping import place_files
from autograder.gradebook.markers import digest_work
from autograder.gradebook.records import GUARDED, Files, KeptHandIn, Record, RecordSummary, Row
from autograder.gradebook.runners import Runner, RunnerLost, RunOptions
from autograder.gradebook.similarity import fingerprint
from autograder.intake.ids import portable
from autograder.languages.handin import HandIn, read_handin, walk
from autograder.protocol.errors import GraderFault
from autograder.report.answers import read_answers
from autograder.wording import Message, message

DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".wps")
MAX_DOCUMENTS = 10
MAX_DOCUMENT_BYTES = 100 * 2**20
MAX_CAUSE_CHARACTERS = 300


@dataclass(frozen=True)
class Freshness:
    """What a stored record must have been made from, if this run is to reuse it."""

    options: RunOptions
    marking: str
    # Blank if no reports are wanted.
    template: str

    @classmethod
    def of(cls, options: RunOptions, *, reports: bool) -> "Freshness":
        template = digests.template_digest(options.assignment) if reports else ""
        return cls(options, digests.marking_digest(options.assignment), template)

    def marked_from(self, handin: KeptHandIn) -> str:
        return digests.digest_of(self.marking, handin.digest, handin.is_held)

    def report_from(self, row: Row, record: RecordSummary) -> str:
        student, language = row.student, self.options.language
        return digests.digest_of(
            record.marked_from, self.template, student.id, student.name, language
        )

    def is_marked(self, handin: KeptHandIn, record: RecordSummary, isolation: str) -> bool:
        return record.marked_from == self.marked_from(handin) and self._accepts(isolation)

    def _accepts(self, isolation: str) -> bool:
        """A score does not carry into a run that asks for a sandbox other than its own."""
        if not isolation:
            return True
        if (self.options.sandbox == "wasm") != (isolation == "wasm"):
            return self.options.sandbox == "auto"
        return self.options.allow_unsandboxed or isolation in GUARDED

    def needs_report(self, row: Row, record: RecordSummary) -> bool:
        return bool(self.template) and record.report_from != self.report_from(row, record)


def explain(error: Exception) -> Message:
    if isinstance(error, UserError) and not isinstance(error, GraderFault):
        return Message(str(error))
    return grader_failed(str(error) if isinstance(error, GraderFault) else repr(error))


def grader_failed(cause: str | Message) -> Message:
    if isinstance(cause, str):
        cause = cause[:MAX_CAUSE_CHARACTERS].rstrip(".")
    return message("The grader failed, not the student: {cause}. Run `grade` again.", cause=cause)


def files_are_there(folder: Path, files: Files) -> bool:
    return all((folder / name).exists() for name in files.current)


@dataclass(frozen=True)
class Assessor:
    freshness: Freshness
    runner: Runner

    def mark(self, handin: KeptHandIn, work: Path | None) -> Record:
        """A new record, with no files yet. A hand-in that is held is read, and not run."""
        record = Record(marked_from=self.freshness.marked_from(handin))
        if work is None:
            return record
        try:
            record.answers = read_answers(self.freshness.options.assignment, work)
        except Exception as error:
            record.notes.append(
                message("The written answers could not be read. {cause}", cause=explain(error))
            )
        if handin.is_held:
            return record
        try:
            code = read_handin(work)
            record.scorecard = self.runner.mark(code)
        except RunnerLost:
            raise
        except Exception as error:
            record.holds = [explain(error)]
        else:
            _add_fingerprint(record, code)
        if record.scorecard is None or hold_reasons(record.scorecard):
            # The cause may lie in this machine, and be gone by the next run.
            record.marked_from = ""
        return record

    def add_documents(
        self, record: Record, handin: KeptHandIn, work: Path | None, folder: Path
    ) -> None:
        """Copy out the student's own reports, for the instructor to read and annotate."""
        found = _documents_in(work) if work else []
        chosen = _named(found)
        record.documents = place_files(folder, chosen, record.documents)
        own = [path for path in chosen.values() if not _is_generated(path)]
        record.work = digest_work(record.answers, own, handin.digest)
        note = message(
            "Only {linked} of its {found} documents are linked here.",
            linked=len(chosen),
            found=len(found),
        )
        if len(chosen) < len(found) and note not in record.notes:
            record.notes.append(note)

    def add_report(self, record: Record, row: Row, work: Path, folder: Path) -> None:
        record.report_from, files = "", {}
        try:
            built = self.runner.report(work, row.id, row.student.name)
        except RunnerLost:
            raise
        except Exception as error:
            record.report_notes = [
                message("The report was not built. {cause}", cause=explain(error))
            ]
        else:
            files = {f"report/{name}": content for name, content in built.files.items()}
            record.report_notes = [Message(built.pdf_problem)] if built.pdf_problem else []
            if not built.is_provisional:
                record.report_from = self.freshness.report_from(row, record)
        record.report = place_files(folder, files, record.report)

    def renewed(self, earlier: Record, row: Row, work: Path | None, folder: Path) -> Record:
        """The record of a hand-in whose files are at `work`, with what is stale made anew."""
        assert row.handin
        isolation = earlier.scorecard.isolation if earlier.scorecard else ""
        if self.freshness.is_marked(row.handin, earlier, isolation):
            record = structs.replace(earlier, notes=list(earlier.notes))
        else:
            record = self.mark(row.handin, work)
            record.documents = earlier.documents
            record.report = place_files(folder, {}, earlier.report)
        self.add_documents(record, row.handin, work, folder)
        if not files_are_there(folder, record.report):
            record.report_from, record.report = "", place_files(folder, {}, record.report)
        if work and record.scorecard and self.freshness.needs_report(row, record):
            self.add_report(record, row, work, folder)
        return record


def _add_fingerprint(record: Record, code: HandIn) -> None:
    """Similarity changes no score, so a fault in it holds nobody."""
    texts = [(source.file, "\n".join(source.cells)) for source in code.sources]
    try:
        record.fingerprint = fingerprint(texts, record.answers, record.scorecard)
    except Exception as error:
        record.notes.append(
            message("It was not compared with the other hand-ins. {cause}", cause=explain(error))
        )


def _documents_in(work: Path) -> list[Path]:
    """The likeliest to be the report first. Word marks an open file with a twin that starts ~$."""
    found = [path for path in walk(work) if path.suffix.lower() in DOCUMENTS]
    found = [path for path in found if not path.name.startswith("~$")]
    return sorted(found, key=lambda path: ("figures" in path.parts, len(path.parts)))


def _is_generated(document: Path) -> bool:
    """`submit` builds this report anew each time, so a change in it is no change of answer."""
    return document.name == "report.pdf" and document.with_suffix(".json").is_file()


def _named(documents: list[Path]) -> dict[str, Path]:
    """Those within the limits, under names that differ even where letter case does not count."""
    named: dict[str, Path] = {}
    for path in documents:
        if len(named) < MAX_DOCUMENTS and path.stat().st_size <= MAX_DOCUMENT_BYTES:
            name = portable(path.name)
            while f"documents/{name}".casefold() in map(str.casefold, named):
                name = f"_{name}"
            named[f"documents/{name}"] = path
    return named
