"""Unpacking every hand-in of a class, in several processes if the class is large."""

import os
import shutil
import signal
import threading
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from autograder.course.errors import UserError
from autograder.intake.archives import Container, Extract, Member
from autograder.intake.commits import read_commit_time
from autograder.intake.entries import Packed
from autograder.intake.helper import Helper
from autograder.intake.inspection import inspect, read_typed_ids
from autograder.intake.names import NameReader
from autograder.intake.records import Submission
from autograder.intake.refusals import refusing
from autograder.intake.unpacking import CLASS_CEILING, Unpacked
from autograder.wording import _

# Starting a process costs about as much as unpacking this many hand-ins.
HANDINS_WORTH_A_PROCESS = 500
HANDINS_AT_A_TIME = 25


@dataclass
class Unpacker:
    """All that a process needs to unpack any hand-in of one download."""

    extract: Extract
    names: NameReader
    scratch: Path
    helper: Helper

    def unpack(self, number: int, packed: Packed) -> tuple[Submission, int]:
        """The finished submission, and its size."""
        work = Unpacked(packed, self.scratch / str(number), self.helper)
        is_whole = work.fill(self.extract)
        read_typed_ids(work, self.names)
        if is_whole:
            inspect(work, self.names)
            read_commit_time(work, self.extract, self.names, self.helper)
        return packed.submission, work.size


def unpack_all(
    handins: list[Packed], download: Container, names: NameReader, scratch: Path, jobs: int
) -> list[Submission]:
    with refusing():
        extract = download.extractor(_members_of(handins), scratch / "spool")
    processes = min(jobs, len(handins) // HANDINS_WORTH_A_PROCESS)
    unpacker = Unpacker(extract, names, scratch, Helper())
    finished = (
        _in_processes(unpacker, handins, processes) if processes > 1 else _here(unpacker, handins)
    )
    submissions, total = [], 0
    with closing(finished):
        for submission, size in finished:
            submissions.append(submission)
            total += size
            if total > CLASS_CEILING.size:
                raise UserError(
                    _(
                        "The hand-ins unpack to over {limit} GB. Grade them in parts.",
                        limit=CLASS_CEILING.size >> 30,
                    )
                )
    shutil.rmtree(scratch / "spool", ignore_errors=True)
    return submissions


def _members_of(handins: list[Packed]) -> Iterator[Member]:
    for packed in handins:
        for item in packed.items:
            yield from item.members
        if packed.repository and isinstance(packed.repository.history, list):
            yield from packed.repository.history


def _here(unpacker: Unpacker, handins: list[Packed]) -> Generator[tuple[Submission, int]]:
    with closing(unpacker.helper):
        yield from map(unpacker.unpack, range(len(handins)), handins)


def _in_processes(
    unpacker: Unpacker, handins: list[Packed], processes: int
) -> Generator[tuple[Submission, int]]:
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(processes, context, _start_worker, (unpacker,))
    try:
        yield from pool.map(_unpack, range(len(handins)), handins, chunksize=HANDINS_AT_A_TIME)
    except BrokenProcessPool as error:
        raise UserError(
            _("A process that was unpacking the hand-ins died. Run again, with --jobs 1.")
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


_unpacker: Unpacker


def _start_worker(unpacker: Unpacker) -> None:
    global _unpacker
    _unpacker = unpacker
    # Ctrl-C is for the parent, which then stops its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """A pool's workers would wait for ever if `grade` were killed."""
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _unpack(number: int, packed: Packed) -> tuple[Submission, int]:
    return _unpacker.unpack(number, packed)
