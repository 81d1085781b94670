"""instructor/similar.json: the sets of hand-ins that are alike, and in what."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from autograder.course.files import write_atomically
from autograder.course.layout import Assignment
from autograder.gradebook.similarity.course_texts import given_keys, solution_fingerprints
from autograder.gradebook.similarity.passages import Kind
from autograder.wording import N_, Message, message

if TYPE_CHECKING:
    from autograder.gradebook.similarity.evidence import Likeness

FORMAT = 1
SIMILAR_FILE = "instructor/similar.json"
REASONS = {
    Kind.CODE: N_("Their code is built in the same way, which few others use."),
    Kind.COMMENT: N_("Their comments share wording that few others use."),
    Kind.ANSWER: N_("Their written answers share wording that few others use."),
    Kind.NAMES: N_("Their variables have the same names."),
    Kind.MISTAKE: N_("Their code gives the same unusual wrong result."),
}
SOLUTION_REASONS = {
    Kind.CODE: N_("The code is built in the same way as the published solutions."),
    Kind.COMMENT: N_("It has comments that the published solutions have."),
}


class Compared(msgspec.Struct, frozen=True):
    """One hand-in. A group's is compared once, under all of its members' ids."""

    students: tuple[str, ...]
    fingerprint: bytes


class Group(msgspec.Struct, omit_defaults=True):
    students: list[str]
    reason: str
    # The reason's sentences, to word in another language.
    reasons: list[Message] = []
    # Whether it is the solutions that they resemble.
    solutions: bool = False
    # The keys of the passages that they share.
    keys: list[int] = []


class Similar(msgspec.Struct):
    format: int
    groups: list[Group]
    # How many hand-ins have their code in one of a few styles, so that it is no evidence.
    in_styles: int = 0


def write_similar(folder: Path, assignment: Assignment, handins: Sequence[Compared]) -> list[Group]:
    similar = compare(assignment, handins)
    write_atomically(folder / SIMILAR_FILE, msgspec.json.format(msgspec.json.encode(similar)))
    return similar.groups


def read_similar(folder: Path) -> Similar:
    """There are none in results that were never compared. `grade` writes the file afresh."""
    try:
        return msgspec.json.decode((folder / SIMILAR_FILE).read_bytes(), type=Similar)
    except (FileNotFoundError, msgspec.DecodeError):
        return Similar(FORMAT, [])


def compare(assignment: Assignment, handins: Sequence[Compared]) -> Similar:
    if not handins:
        return Similar(FORMAT, [])
    # These import NumPy, which a command that only reads the groups need not wait for.
    from autograder.gradebook.similarity.evidence import alike_pairs
    from autograder.gradebook.similarity.published import copies_of
    from autograder.gradebook.similarity.table import Table

    handins = sorted(handins, key=lambda handin: handin.students)
    prints = [handin.fingerprint for handin in handins] + solution_fingerprints(assignment)
    count = len(handins)
    table = Table(prints, given_keys(assignment), count)
    found = (copies_of(table, solution, count) for solution in range(count, len(prints)))
    copies = list(filter(None, found))
    copiers = {handin for likeness in copies for handin in likeness.handins}
    pairs = [
        pair
        for pair in alike_pairs(table)
        if max(pair.handins) < count
        # Two copies of the solutions are bound to have like code.
        and (not copiers.issuperset(pair.handins) or Kind.ANSWER in pair.kinds)
    ]
    groups = [_group(copies, handins, solutions=True)] if copies else []
    groups += [_group(circle, handins, solutions=False) for circle in _circles(pairs)]
    return Similar(FORMAT, groups, table.styles.followers)


def _circles(pairs: list["Likeness"]) -> list[list["Likeness"]]:
    """Pairs that share a hand-in belong together. Those that share most come first."""
    leaders: dict[int, int] = {}

    def leader(handin: int) -> int:
        while leaders.setdefault(handin, handin) != handin:
            leaders[handin] = leaders[leaders[handin]]
            handin = leaders[handin]
        return handin

    for pair in pairs:
        leaders[leader(pair.handins[0])] = leader(pair.handins[1])
    circles: dict[int, list[Likeness]] = {}
    for pair in pairs:
        circles.setdefault(leader(pair.handins[0]), []).append(pair)
    return sorted(circles.values(), key=lambda circle: -max(len(pair.keys) for pair in circle))


def _group(found: list["Likeness"], handins: Sequence[Compared], *, solutions: bool) -> Group:
    members = sorted({handin for likeness in found for handin in likeness.handins})
    kinds = {kind for likeness in found for kind in likeness.kinds}
    sentences = SOLUTION_REASONS if solutions else REASONS
    reasons = [message(sentence) for kind, sentence in sentences.items() if kind in kinds]
    return Group(
        students=[student for member in members for student in handins[member].students],
        reason=" ".join(map(str, reasons)),
        reasons=reasons,
        solutions=solutions,
        keys=sorted({key for likeness in found for key in likeness.keys}),
    )
