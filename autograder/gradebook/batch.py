"""Grade a class, from the download to the results folder."""

import os
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.course.errors import UserError
from autograder.gradebook.request import Progress, Request
from autograder.gradebook.store import Store
from autograder.gradebook.workers import Pool, Workers
from autograder.wording import _

if TYPE_CHECKING:
    from autograder.gradebook.run import Outcome
    from autograder.intake.records import Intake, Student


def grade(request: Request, progress: Progress) -> "Outcome":
    """Nothing is written until the download, the adjustments and the sandbox have proved sound."""
    if not request.handins.exists():
        raise UserError(
            _("{path} does not exist. Give a folder or archive of hand-ins.", path=request.handins)
        )
    store = Store(request.out)
    store.check_claim(request.assignment.name)
    with ExitStack() as stack:
        scratch = tempfile.TemporaryDirectory(prefix="autograder-", ignore_cleanup_errors=True)
        staging = Path(stack.enter_context(scratch))
        # The lock is dropped last, once no worker can write any more.
        lock = stack.enter_context(ExitStack())
        pool = stack.enter_context(closing(_open_pool(request)))
        # This loads, and the download is read, while the first worker warms up.
        from autograder.gradebook.run import Run, earlier_rows
        from autograder.gradebook.wrong_download import refuse_other_work

        is_new = not store.is_claimed
        if not is_new:
            lock.enter_context(store.locked())
        before = store.find_book()
        earlier = earlier_rows(store, before)
        intake = _read_download(request, staging, [row.student for row in earlier])
        if earlier:
            refuse_other_work(intake, request)
        run = Run(request, before, earlier, intake, staging)
        pool.prepare(len(run.jobs), slow=request.reports)
        if is_new:
            store.claim(request.assignment.name)
            lock.enter_context(store.locked())
            if store.book_file.exists():
                raise store.busy()
        return run.carry_out(pool, progress)


def _cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores or 1


def _open_pool(request: Request) -> Pool:
    if request.scheduler:
        from autograder.gradebook.cluster import Cluster

        return Cluster(request.scheduler, request.options, request.jobs)
    return Workers(request.options, request.jobs or _cores())


def _read_download(request: Request, staging: Path, known: "list[Student]") -> "Intake":
    from autograder.intake.download import read_download
    from autograder.intake.roster import read_roster

    return read_download(
        request.handins,
        staging,
        request.assignment,
        roster=read_roster(request.roster) if request.roster else None,
        known=known,
        ignore=[request.out, *filter(None, [request.roster])],
    )
