"""When the code in a cloned repository was last committed.

A repository can configure programs for `git` to run, so `git` is never started. Only its branch
and its objects are read, by a library, in the helper process.
"""

from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

from autograder.intake.archives import Extract, Member
from autograder.intake.entries import Repository
from autograder.intake.helper import Helper
from autograder.intake.ids import portable
from autograder.intake.inspection import exercises_in
from autograder.intake.names import NameReader, is_code
from autograder.intake.refusals import TOO_LARGE, OverLimit, Refused, refusing
from autograder.intake.unpacking import MAX_BYTES, MAX_FILES, Unpacked
from autograder.wording import message

MAX_COMMITS = 2_000
MAX_SECONDS = 20


def read_commit_time(work: Unpacked, extract: Extract, names: NameReader, helper: Helper) -> None:
    submission, repository = work.packed.submission, work.packed.repository
    if repository is None or submission.folder is None:
        return
    try:
        with refusing():
            git = repository.history
            if not isinstance(git, Path):
                git = _write_history(git, repository.depth, Path(f"{work.root}-git"), extract)
            if (git / "objects").is_dir():
                folders = _answer_folders(work, repository, names)
                submission.committed = helper.run(MAX_SECONDS, _last_change, git, folders)
    except Refused:
        submission.notes.append(message("The dates of its commits cannot be read."))


def _write_history(members: list[Member], depth: int, git: Path, extract: Extract) -> Path:
    if len(members) > MAX_FILES or sum(member.size for member in members) > MAX_BYTES:
        raise OverLimit(TOO_LARGE)
    targets = {m.index: git.joinpath(*map(portable, m.parts[depth + 1 :])) for m in members}
    for folder in {target.parent for target in targets.values()}:
        folder.mkdir(parents=True, exist_ok=True)
    extract(targets)
    return git


def _answer_folders(work: Unpacked, repository: Repository, names: NameReader) -> tuple[str, ...]:
    """The folders that answer this assignment, each with its slash. Other weeks are other work."""
    folders = {
        "".join(f"{part}/" for part in origin.path[repository.depth : -1])
        for file, origin in work.files.items()
        if is_code(file[-1]) and exercises_in(work, file, names)
    }
    return tuple(folders or {""})


def _last_change(git: Path, folders: tuple[str, ...]) -> datetime | None:
    """The time of the newest commit that changed code in one of `folders`, on its own clock."""
    from dulwich.object_store import DiskObjectStore
    from dulwich.refs import HEADREF, DiskRefsContainer
    from dulwich.walk import Walker

    head = DiskRefsContainer(str(git)).follow(HEADREF)[1]
    if head is None:  # nothing has been committed
        return None
    store = DiskObjectStore(git / "objects")
    try:
        # A shallow clone lacks the parents of its oldest commit.
        for step in Walker(
            store,
            [head],
            max_entries=MAX_COMMITS,
            get_parents=lambda commit: [parent for parent in commit.parents if parent in store],
        ):
            if any(is_code(path) and path.startswith(folders) for path in _changed_paths(step)):
                zone = timezone(timedelta(seconds=step.commit.commit_timezone))
                return datetime.fromtimestamp(step.commit.commit_time, zone)
    finally:
        store.close()
    return None


def _changed_paths(step: Any) -> list[str]:
    """A merge lists only the files that are like no parent's, once for each parent."""
    changes = (each if isinstance(each, list) else [each] for each in step.changes())
    added = (change.new for alike in changes for change in alike if change)
    return [file.path.decode(errors="replace") for file in added if file and file.path]
