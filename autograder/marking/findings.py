"""What marking can find, as named records. feedback/sentences.py has a sentence for each.

A finding's base class says who reads it. Its class's name is stored in results, so it stays.
"""

from typing import Literal

from msgspec import Struct

from autograder.protocol.problems import Location, Problem
from autograder.wording import Message


class Observation(Struct, frozen=True, tag=True):
    """What the public calls show, beyond any known mistake."""


class Note(Struct, frozen=True, tag=True):
    """What was graded and how, and why the score is not the sum of the checks."""


class Flag(Note, frozen=True):
    """A note that also lists the student for the instructor."""


class Doubt(Struct, frozen=True, tag=True):
    """A guess that could change a score. Only the instructor reads it."""


class Hold(Struct, frozen=True, tag=True):
    """Why a score must not count until a person has looked."""


class Shaping(Struct, frozen=True, array_like=True):
    """The arguments that a convention reshapes, each with its form."""

    forms: tuple[tuple[str, str], ...]


# Observations.


class NoCode(Observation, frozen=True):
    pass


class Nested(Observation, frozen=True):
    place: Location


class SimilarNames(Observation, frozen=True):
    names: tuple[str, ...]


class PassedByPosition(Observation, frozen=True):
    parameters: tuple[str, ...]


class ReadsOutside(Observation, frozen=True):
    names: tuple[str, ...]


class ErrorMeaning(Observation, frozen=True):
    """The programming language explains the error, if it can."""

    problem: Problem


class RaisesAsDocumented(Observation, frozen=True):
    problem: Problem


class WrongBesidesSlip(Observation, frozen=True):
    value: str


class RightOnSome(Observation, frozen=True):
    value: str
    right: int
    total: int


class NeverFinite(Observation, frozen=True):
    value: str


class ConstantFactor(Observation, frozen=True):
    value: str
    factor: float


class FactorOfRows(Observation, frozen=True):
    """The value is `factor` times the number of rows to the power of `power` times too large."""

    value: str
    factor: float
    power: float


class KeepsEarlierCalls(Observation, frozen=True):
    value: str


class Imprecise(Observation, frozen=True):
    value: str


class FirstDifference(Observation, frozen=True):
    value: str
    # Counted from 0, whatever the programming language.
    index: int
    right: int
    total: int


# Notes.


class Graded(Note, frozen=True):
    name: str
    file: str


class OtherVersions(Note, frozen=True):
    name: str
    file: str
    others: tuple[str, ...]


class PassedOver(Note, frozen=True):
    place: Location
    others: tuple[Location, ...]


class CalledWith(Note, frozen=True):
    shaping: Shaping


class CalledInOwnOrder(Note, frozen=True):
    order: tuple[str, ...]


class GivenSizes(Note, frozen=True):
    names: tuple[str, ...]


class GivenTable(Note, frozen=True):
    pass


class CountedFromOne(Note, frozen=True):
    names: tuple[str, ...]


class RunAsDefined(Note, frozen=True):
    pass


class JudgedApart(Note, frozen=True):
    helpers: tuple[str, ...]


class Skipped(Note, frozen=True):
    problem: Problem


class KeepsSlipShare(Note, frozen=True):
    share: float


class KeepsPrice(Note, frozen=True):
    share: float


class CappedUntilRight(Note, frozen=True):
    value: str
    share: float


Worthless = Literal["mistake", "fixed answer", "nothing returned", "argument returned"]


class EarnsNothing(Note, frozen=True):
    because: Worthless


class CallsForbidden(Note, frozen=True):
    names: tuple[str, ...]
    share: float


class Remark(Note, frozen=True):
    """A sentence from outside the core, such as a live check's."""

    text: Message


# Flags.


class OldLibrary(Flag, frozen=True):
    names: tuple[str, ...]


class MissingLibrary(Flag, frozen=True):
    library: str


class OtherLibraryVersion(Flag, frozen=True):
    error: str


class UnmeantConvention(Flag, frozen=True):
    shaping: Shaping


class InTextCell(Flag, frozen=True):
    place: Location


class GradedNearName(Flag, frozen=True):
    name: str
    place: Location
    exercise: str


class OtherWork(Flag, frozen=True):
    """A finished definition that was not graded, since it seems to be another week's."""

    name: str
    place: Location


class FixHelperFirst(Flag, frozen=True):
    helpers: tuple[str, ...]
    exercise: str


class UnreadableFile(Flag, frozen=True):
    problem: Problem


# Doubts. `points` and `other_points` are on the public checks.


class RivalDiffers(Doubt, frozen=True):
    place: Location
    points: float
    other: Location
    other_points: float


class RivalDiffersWhenHidden(Doubt, frozen=True):
    place: Location
    other: Location


class MayBeOtherWork(Doubt, frozen=True):
    place: Location


class RivalsUntried(Doubt, frozen=True):
    count: int


class MoreAtHome(Doubt, frozen=True):
    points: float
    other_points: float


class PricedBySymptom(Doubt, frozen=True):
    mistake: str
    share: float


class TimedOutWithNarrowIntegers(Doubt, frozen=True):
    pass


class RightOnlyInPublic(Doubt, frozen=True):
    pass


Finding = (
    NoCode
    | Nested
    | SimilarNames
    | PassedByPosition
    | ReadsOutside
    | ErrorMeaning
    | RaisesAsDocumented
    | WrongBesidesSlip
    | RightOnSome
    | NeverFinite
    | ConstantFactor
    | FactorOfRows
    | KeepsEarlierCalls
    | Imprecise
    | FirstDifference
    | Graded
    | OtherVersions
    | PassedOver
    | CalledWith
    | CalledInOwnOrder
    | GivenSizes
    | GivenTable
    | CountedFromOne
    | RunAsDefined
    | JudgedApart
    | Skipped
    | KeepsSlipShare
    | KeepsPrice
    | CappedUntilRight
    | EarnsNothing
    | CallsForbidden
    | Remark
    | OldLibrary
    | MissingLibrary
    | OtherLibraryVersion
    | UnmeantConvention
    | InTextCell
    | GradedNearName
    | OtherWork
    | FixHelperFirst
    | UnreadableFile
    | RivalDiffers
    | RivalDiffersWhenHidden
    | MayBeOtherWork
    | RivalsUntried
    | MoreAtHome
    | PricedBySymptom
    | RightOnlyInPublic
    | TimedOutWithNarrowIntegers
)


# Holds.


class CannotJudge(Hold, frozen=True):
    """A file cannot be read, or code needs what this machine lacks."""

    problem: Problem


class NoFunctions(Hold, frozen=True):
    files: tuple[str, ...]


class RuntimeLacks(Hold, frozen=True):
    text: Message


AnyHold = CannotJudge | NoFunctions | RuntimeLacks
