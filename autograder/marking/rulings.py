"""The instructor's rulings on a recorded key: void checks, and an exercise's points."""

from collections.abc import Iterable

from msgspec import structs

from autograder.marking.key import Answers, Behaviour, Check, ExerciseKey


def is_void(check_name: str, void: Iterable[str]) -> bool:
    """A parametrized check's plain name stands for all of its cases."""
    return any(check_name == name or check_name.startswith(f"{name}[") for name in void)


def ruled(key: ExerciseKey, points: float, void: Iterable[str]) -> ExerciseKey:
    """The key without its void checks. The others, hidden ones included, share `points`."""
    checks = [check for check in key.checks if not is_void(check.name, void)]
    if len(checks) < len(key.checks):
        key = _with_only(key, checks)
    total = sum(check.points for check in checks) + (key.hidden_points or 0)
    scale = points / total
    return structs.replace(
        key,
        checks=[structs.replace(check, points=check.points * scale) for check in key.checks],
        hidden_points=key.hidden_points and key.hidden_points * scale,
    )


def _with_only(key: ExerciseKey, checks: list[Check]) -> ExerciseKey:
    """A call that only void checks make is dropped too, so that it cannot cap a score."""
    kept = sorted({each.call for check in checks for each in check.expectations})
    places = {call: place for place, call in enumerate(kept)}

    def renumbered(check: Check) -> Check:
        expectations = [structs.replace(e, call=places[e.call]) for e in check.expectations]
        return structs.replace(check, expectations=expectations)

    def behaviour(whole: Behaviour) -> Behaviour:
        wrong = [[places[call] for call in calls if call in places] for calls in whole.wrong]
        return structs.replace(whole, outputs=[whole.outputs[call] for call in kept], wrong=wrong)

    def answers(whole: Answers) -> Answers:
        return Answers(list(map(behaviour, whole.right)), list(map(behaviour, whole.mistaken)))

    return structs.replace(
        key,
        calls=[key.calls[call] for call in kept],
        checks=list(map(renumbered, checks)),
        answers=answers(key.answers),
        answers_with_stand_ins=key.answers_with_stand_ins and answers(key.answers_with_stand_ins),
    )
