"""The ways to shape an exercise's arguments."""

from autograder.course.settings import Exercise, Settings
from autograder.marking.findings import Shaping

# The form of each documented argument. Empty for the documented shapes.
Forms = tuple[str, ...]


def conventions_of(exercise: Exercise, settings: Settings) -> list[Forms]:
    """Each distinct way, the documented one first."""
    ways = (
        tuple(convention.forms.get(name, "") for name in exercise.parameters)
        for convention in settings.conventions
    )
    return [(), *dict.fromkeys(filter(any, ways))]


def shaping_of(forms: Forms, exercise: Exercise) -> Shaping:
    pairs = zip(exercise.parameters, forms, strict=True)
    return Shaping(tuple((name, form) for name, form in pairs if form))
