"""From a download, in any layout, to one folder a student."""

import tempfile
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path

from autograder.course.errors import UserError
from autograder.course.layout import Assignment
from autograder.course.written import RESULTS_MARKER
from autograder.intake.enrolment import Enrolment
from autograder.intake.helper import Helper
from autograder.intake.names import NameReader
from autograder.intake.records import Intake, Stray, Student
from autograder.intake.refusals import Refused, Shortage, out_of_room, refusing
from autograder.intake.roster import Roster
from autograder.intake.search import Search
from autograder.intake.workers import unpack_all
from autograder.wording import _


def read_download(
    handins: Path,
    scratch: Path,
    assignment: Assignment,
    *,
    roster: Roster | None = None,
    known: Sequence[Student] = (),
    ignore: Iterable[Path] = (),
    jobs: int = 1,
) -> Intake:
    """Unpack a class below `scratch`, in up to `jobs` processes, and say whose each hand-in is.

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
    names = NameReader(assignment, enrolment.directory.roster_ids())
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
            submissions = unpack_all(found, search.container, names, folder, jobs)
    except Refused as error:
        raise UserError(
            _(
                "{reason} Download it again, or unpack it and give the folder.",
                reason=error.about(handins),
            )
        ) from error
    except Shortage as error:
        raise out_of_room(error) from error
    return enrolment.enrol(submissions, search.survey.strays)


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
