"""Whose scores differ between two runs, from what to what."""

from collections.abc import Iterator

from autograder.gradebook.records import Change, Row, ScoreChange, Standing, standing_word
from autograder.marking.scorecard import Points, tidy
from autograder.wording import _


def changes_between(
    earlier: list[Row], rows: list[Row], origins: dict[str, Row]
) -> Iterator[Change]:
    """`origins` has, by a student's id now, the row that they had before."""
    still_here = {origin.id for origin in origins.values()}
    for row in rows:
        still_here.update(row.former_ids)
        if (old := origins.get(row.id)) is None:
            yield Change(row.id, None, row.outcome)
            continue
        still_here.add(row.id)
        moved = tuple(
            ScoreChange(name, tidy(old.exercises[name].score), tidy(result.score))
            for name, result in row.exercises.items()
            if name in old.exercises and old.exercises[name].score != result.score
        )
        if moved or old.outcome != row.outcome:
            yield Change(row.id, old.outcome, row.outcome, moved)
    yield from (Change(old.id, old.outcome, None) for old in earlier if old.id not in still_here)


def describe_change(change: Change) -> str:
    if change.before is None:
        return _("new, {total}", total=_shown(change.after))
    line = f"{_shown(change.before)} -> {_shown(change.after)}"
    moved = ", ".join(f"{each.exercise} {each.before} -> {each.after}" for each in change.exercises)
    return f"{line} ({moved})" if moved else line


def _shown(outcome: Points | Standing | None) -> str:
    if outcome is None:
        return _("not in the hand-ins")
    return standing_word(outcome).lower() if isinstance(outcome, str) else str(outcome)
