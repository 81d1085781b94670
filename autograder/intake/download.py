"""From a download, in any layout, to one folder a student."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.layout import Assignment
from autograder.course.written import RESULTS_MARKER
from autograder.intake.archives import Container, Member
from autograder.intake.commits import read_commit_time
from autograder.intake.enrolment import Enrolment
from autograder.intake.entries import Packed
from autograder.intake.helper import Helper
from autograder.intake.inspection import inspect, read_typed_ids
from autograder.intake.names import NameReader
from autograder.intake.records import Intake, Stray, Student
from autograder.intake.refusals import Refused, Shortage, out_of_room, refusing
from autograder.intake.roster import Roster
from autograder.intake.search import Search
from autograder.intake.unpacking import CLASS_CEILING, Unpacked
from autograder.wording import _


def read_download(
    handins: Path,
    scratch: Path,
    assignment: Assignment,
    *,
    roster: Roster | None = None,
    known: Sequence[Student] = (),
    ignore: Iterable[Path] = (),
) -> Intake:
    """Unpack a class below `scratch`, and say whose each hand-in is.

    `known` are the students of earlier runs. What lies at the paths in `ignore` is no hand-in.
    """
    if not handins.exists():
        raise UserError(
            _("{path} does not exist. Give the folder or archive of hand-ins.", path=handins)
        )
    if (handins / RESULTS_MARKER).exists():
        raise UserError(
            _("{path} holds results. Give the folder or archive of hand-ins.", path=handins)
        )
    enrolment = Enrolment(roster, known)
    names = NameReader(assignment, list(enrolment.directory.roster_ids()))
    try:
        with refusing():
            scratch.mkdir(parents=True, exist_ok=True)
            folder = Path(tempfile.mkdtemp(dir=scratch))
        with (
            closing(Helper()) as helper,
            closing(Search(names, enrolment.directory.has, helper, folder)) as search,
        ):
            found = search.find(handins.resolve(), [scratch, *ignore])
            if not found:
                raise _no_handins(handins, search.survey.strays)
            _unpack_all(found, search.container, names, folder, helper)
    except Refused as error:
        raise UserError(
            _(
                "{reason} Download it again, or unpack it and give the folder.",
                reason=error.about(handins),
            )
        ) from error
    except Shortage as error:
        raise out_of_room(error) from error
    return enrolment.enrol([packed.submission for packed in found], search.survey.strays)


def _unpack_all(
    handins: list[Packed], download: Container, names: NameReader, scratch: Path, helper: Helper
) -> None:
    """Give each hand-in a folder below `scratch`, and complete its submission."""
    with refusing():
        extract = download.extractor(_members_of(handins), scratch / "spool")
    size = 0
    for number, packed in enumerate(handins):
        work = Unpacked(packed, scratch / str(number), helper)
        is_whole = work.fill(extract)
        read_typed_ids(work, names)
        if is_whole:
            inspect(work, names)
            read_commit_time(work, extract, names, helper)
        size += work.size
        if size > CLASS_CEILING.size:
            raise UserError(
                _(
                    "The hand-ins unpack to over {limit} GB. Grade them in parts.",
                    limit=CLASS_CEILING.size >> 30,
                )
            )
    shutil.rmtree(scratch / "spool", ignore_errors=True)


def _members_of(handins: list[Packed]) -> Iterator[Member]:
    for packed in handins:
        for item in packed.items:
            yield from item.members
        if packed.repository and isinstance(packed.repository.history, list):
            yield from packed.repository.history


def _no_handins(handins: Path, strays: list[Stray]) -> UserError:
    if not strays:
        return UserError(_("{path} holds no hand-ins. Give the class's download.", path=handins))
    return UserError(
        _(
            "{path} holds no hand-ins, only {files}. Give the class's download.",
            path=handins,
            files=", ".join(stray.path for stray in strays[:3]),
        )
    )
