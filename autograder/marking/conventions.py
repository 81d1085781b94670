"""The ways to shape an exercise's arguments."""

from autograder.course.settings import Exercise, Settings
from autograder.marking.findings import Shaping
from autograder.protocol.messages import Candidate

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


def is_meant(forms: Forms, candidate: Candidate) -> bool:
    """Other shapes can make a real bug come out right, so they count only where they are meant."""
    needs = form_words(forms)
    if "matrix" in needs and not candidate.makes_matrix:
        return False
    return not candidate.keeps_ours or needs <= set(candidate.called_with)


def form_words(forms: Forms) -> set[str]:
    """Those of "column", "row" and "matrix" that a convention uses."""
    return {word for form in forms if form for word in form.split("-")}
