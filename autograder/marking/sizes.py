"""Counts, such as the number of rows, that code takes as an added parameter or from a global."""

import itertools
from collections.abc import Collection, Iterator

from autograder.course.settings import Exercise, Settings
from autograder.languages.names import fold
from autograder.marking.approach import Measure
from autograder.protocol.messages import Candidate

AXES = {"rows": 0, "columns": 1}
MAX_READINGS = 6


def meanings_of(name: str, exercise: Exercise, settings: Settings) -> list[Measure]:
    """Each count that assignment.toml lets this name stand for."""
    meanings = []
    for size in settings.sizes:
        measured = [each for each in size.of if each in exercise.parameters]
        if measured and name in size.names:
            argument = exercise.parameters.index(measured[0])
            meanings.append(Measure(name, argument, AXES[size.counts], size.less))
    return meanings


def slots_with_sizes(
    candidate: Candidate, exercise: Exercise, settings: Settings
) -> Iterator[tuple[int | Measure, ...]]:
    """Each way to fill a list of parameters that is the documented one with counts added."""
    required = candidate.parameters[: candidate.required or 0]
    added = [name for name in required if name not in exercise.parameters]
    added = [name for name in added if meanings_of(name, exercise, settings)]
    others = tuple(name for name in required if name not in added)
    if not added or len(others) != len(exercise.parameters):
        return
    places = dict(zip(others, order_by_names(others, exercise), strict=True))
    for reading in readings_of(added, exercise, settings):
        sizes = {size.name: size for size in reading}
        yield tuple(sizes[name] if name in sizes else places[name] for name in required)


def readings_of(
    names: Collection[str], exercise: Exercise, settings: Settings
) -> Iterator[tuple[Measure, ...]]:
    """Each way to give a meaning to all of these names that may be counts."""
    meanings = list(filter(None, (meanings_of(name, exercise, settings) for name in sorted(names))))
    if meanings:
        yield from itertools.islice(itertools.product(*meanings), MAX_READINGS)


def order_by_names(parameters: tuple[str, ...], exercise: Exercise) -> tuple[int, ...]:
    """The documented position of each parameter. Those with other names fill the gaps in order."""
    documented = [fold(name) for name in exercise.parameters]
    given = [fold(name) for name in parameters]
    if not len(set(given)) == len(set(documented)) == len(documented):
        return tuple(range(len(documented)))
    unnamed = (place for place, name in enumerate(documented) if name not in given)
    return tuple(documented.index(name) if name in documented else next(unnamed) for name in given)
