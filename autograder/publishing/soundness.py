"""Proving an assignment sound, by marking what the author wrote as if students had."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from autograder.checking.marker import Marker
from autograder.course.layout import Assignment
from autograder.marking.key import Key, joined
from autograder.marking.scorecard import ExerciseResult
from autograder.publishing.catalogue import Implementation, handin_of, stub_sources


def faults_of(
    assignment: Assignment, public: Key, hidden: Key, versions: list[Implementation]
) -> list[str]:
    faults = list(_point_faults(assignment, public, hidden))
    for secret in (None, hidden):
        faults += marking_faults(assignment, public, secret, versions)
    return list(dict.fromkeys(faults))


def marking_faults(
    assignment: Assignment, public: Key, hidden: Key | None, versions: list[Implementation]
) -> Iterator[str]:
    keys, label = joined(public, hidden), "all" if hidden else "public"
    with Marker(assignment, keys=keys) as marker, ThreadPoolExecutor(os.cpu_count()) as pool:
        cards = pool.map(lambda each: marker.mark(each.handin, each.exercise), versions)
        for version, card in zip(versions, cards, strict=True):
            if fault := _fault(assignment, version, card.exercises[0]):
                yield f"{version.origin}, on {label} checks: {fault}."
        for result in marker.mark(handin_of(stub_sources(assignment))).exercises:
            if result.status != "not_started" or result.score:
                yield f"The stub of {result.name} is {result.status}, with {result.score:g} points."


def _point_faults(assignment: Assignment, public: Key, hidden: Key) -> Iterator[str]:
    for exercise in assignment.settings.exercises:
        shown, secret = (
            sum(check.points for check in key.exercises[exercise.name].checks)
            for key in (public, hidden)
        )
        if abs(shown + secret - exercise.points) > 1e-6:
            yield (
                f"The checks of {exercise.name} carry {shown + secret:g} points, but "
                f"assignment.toml gives it {exercise.points:g}."
            )
        if secret < shown:
            yield f"The hidden checks of {exercise.name} carry less than half of its points."


def _fault(assignment: Assignment, version: Implementation, result: ExerciseResult) -> str | None:
    mistake, marks = version.mistake, assignment.settings.marks
    if mistake is None:
        first = result.first_failed
        return f"it is meant to be right, but fails {first.name}" if first else None
    if result.score >= result.max_score:
        return f"the mistake {mistake.id} loses no points"
    if (named := [each.id for each in result.mistakes]) != [mistake.id]:
        return f"the mistake {mistake.id} is diagnosed as {', '.join(named) or 'nothing'}"
    if (
        mistake.kind == "wrong"
        and result.score > result.max_score * marks.wrong_keeps_at_most + 0.01
    ):
        return f'the main value of {mistake.id} is right, so it needs kind="slip"'
    return None
