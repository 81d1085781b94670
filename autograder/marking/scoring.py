"""From an examination to an exercise's points, status and notes."""

from collections.abc import Iterator

from autograder.course.settings import Marks
from autograder.languages.handin import HandIn
from autograder.marking.examination import Examination, Judged
from autograder.marking.failures import failure_of
from autograder.marking.observations import observe, other_installation
from autograder.marking.scorecard import (
    CheckResult,
    ExerciseResult,
    Failure,
    Listing,
    NamedMistake,
    tidy,
)
from autograder.protocol.messages import Candidate

FORMS = {
    "column": "a column",
    "row": "a row",
    "matrix": "an np.matrix",
    "matrix-column": "an np.matrix column",
    "matrix-row": "an np.matrix row",
}
MAX_LISTED_LINES = 200
MAX_LISTED_CHARACTERS = 20_000


def result_of(exam: Examination, marks: Marks) -> ExerciseResult:
    """Every check starts as failed, and only a value that matches the key changes that."""
    checks = [CheckResult(c.name, c.sentence, c.hidden, tidy(c.points)) for c in exam.key.checks]
    result = ExerciseResult(
        exam.exercise.name, tidy(sum(c.max_score for c in checks)), checks=checks
    )
    if candidate := exam.candidate:
        result.location = candidate.start
        result.listing = _listing(exam.session.handin, candidate)
        result.notes += _which_was_graded(exam, candidate)
    if exam.attempt:
        _judge(result, exam, exam.attempt, marks)
    else:
        _explain_absence(result, exam)
    if (first := result.first_failed) and first.failure and not first.hidden:
        result.location = first.failure.location or result.location
    return result


def _explain_absence(result: ExerciseResult, exam: Examination) -> None:
    candidate = exam.candidate
    if stopped := exam.stopped_reading:
        result.status = "timeout" if stopped.timeout else "error"
        failure = Failure(result.status, "Its file is too large or too deeply nested to read.")
    elif candidate is None:
        result.status = "missing"
        message = f"No function called {result.name} was found. {exam.found.hint}"
        failure = Failure("not run", message.strip())
    elif candidate.problem:
        result.status = "error"
        failure = Failure("error", candidate.problem.message, location=candidate.problem.location)
    else:
        result.status, failure = "not_started", Failure("not run")
    for check in result.checks:
        check.failure = failure


def _judge(result: ExerciseResult, exam: Examination, attempt: Judged, marks: Marks) -> None:
    unwritten = not attempt.is_flawless and attempt.is_unwritten
    for check, outcome in zip(exam.key.checks, result.checks, strict=True):
        if not attempt.passes(check):
            outcome.failure = failure_of(check, attempt, exam.exercise)
        elif unwritten:
            outcome.failure = Failure("not run")
        else:
            outcome.passed, outcome.score = True, outcome.max_score
    result.score = tidy(sum(check.score for check in result.checks))
    result.notes += _how_it_was_run(exam, attempt, result)
    first = result.first_failed
    if first is None:
        result.status = "passed"
        return
    diagnosis = attempt.diagnosis
    result.mistakes = [NamedMistake(mistake.id, mistake.advice) for mistake in diagnosis.mistakes]
    if unwritten:
        result.status = "not_started"
        if attempt.problems:
            result.observations = ["Take out `raise NotImplementedError` once your code is there."]
        return
    if not diagnosis.is_complete:
        result.observations = list(observe(attempt, exam.exercise))
        if attempt.setup.forms and not attempt.right_calls:
            result.observations += _with_documented_shapes(exam, attempt)
        if cause := other_installation(attempt):
            result.notes.append(cause)
            result.for_instructor.append(cause)
    raised = attempt.is_cut_short or (first.failure is not None and first.failure.kind == "error")
    result.status = "timeout" if exam.timed_out else "error" if raised else "failed"
    imprecise = not diagnosis.causes and all(map(attempt.is_nearly_right, attempt.calls))
    mathematics_right = not attempt.is_cut_short and (imprecise or diagnosis.is_slip)
    spoilt = _wrong_essentials(exam, attempt) if mathematics_right else []
    mathematics_right = mathematics_right and not spoilt
    floor = tidy(result.max_score * marks.slip_keeps_at_least)
    cap = tidy(result.max_score * marks.wrong_keeps_at_most)
    if mathematics_right and result.score < floor:
        result.score = floor
        result.notes.append(f"This is a slip, so it keeps {marks.slip_keeps_at_least:.0%}.")
    elif not mathematics_right and result.score > cap:
        result.score = cap
        result.notes.append(
            f"Until {spoilt[0] if spoilt else exam.exercise.main} is right on every input, this "
            f"exercise earns at most {marks.wrong_keeps_at_most:.0%}."
        )


def _wrong_essentials(exam: Examination, attempt: Judged) -> list[str]:
    """Those that are returned, and are wrong where the first value is right, through no slip."""
    diagnosis = attempt.diagnosis
    if diagnosis.is_complete and all(mistake.kind == "slip" for mistake in diagnosis.mistakes):
        return []
    return [
        name
        for part, name in enumerate(exam.exercise.returns)
        if name in exam.exercise.essential
        and attempt.form[1 + part] >= 0
        and attempt.wrong[part] & attempt.right_calls
    ]


def _with_documented_shapes(exam: Examination, attempt: Judged) -> Iterator[str]:
    """Wrong code may run under another convention by chance, and hide the error it really has."""
    if error := exam.documented_errors.get(attempt.setup.candidate):
        place = f" ({error.location})" if error.location else ""
        yield f"With the documented shapes it raises {error.message.strip()[:300]}{place}."


def _which_was_graded(exam: Examination, graded: Candidate) -> Iterator[str]:
    handin = exam.session.handin
    rivals = {
        other.start.file: None
        for other in exam.found.candidates
        if other.state != "stub"
        and other.start.file != graded.start.file
        and not other.indirect
        and _listing(handin, other).text != _listing(handin, graded).text
    }
    if rivals:
        yield (
            f"Graded {graded.name} in {graded.start.file}. "
            f"A different version is in {', '.join(rivals)}."
        )
    elif graded.name != exam.exercise.name or graded.indirect:
        yield f"Graded {graded.name} in {graded.start.file}."
    others = [
        f"{other.name} ({other.start})"
        for other in exam.found.candidates
        if other.parameters and other.state == "written" and other != graded
        if other.start.file == graded.start.file
    ]
    if others and not exam.passed:
        yield f"Only the definition at {graded.start} counts, and not {', '.join(others[:3])}."


def _how_it_was_run(exam: Examination, attempt: Judged, result: ExerciseResult) -> Iterator[str]:
    setup, public = attempt.setup, attempt.returned[: exam.public_calls]
    if setup.forms:
        shaped = zip(exam.exercise.parameters, setup.forms, strict=True)
        needs = ", ".join(f"{name} as {FORMS[form]}" for name, form in shaped if form)
        yield f"Called with {needs}, to suit your code."
    if setup.order:
        order = ", ".join(exam.exercise.parameters[place] for place in setup.order)
        yield f"Called with the arguments in your order, ({order}), not the documented one."
    if setup.stand_ins and (attempt.is_cut_short or any(r.stood_in is not None for r in public)):
        helpers = " or ".join(exam.exercise.helpers)
        yield f"Judged apart from your {helpers}, so that one bug is charged once."
    if old := sorted({name for reply in public for name in reply.old_names})[:5]:
        note = f"Accepted, though today's NumPy refuses it: {', '.join(old)}."
        result.for_instructor.append(note)
        yield note
    for problem in attempt.result.loaded.skipped[:3]:
        is_syntax = problem.message.startswith(("SyntaxError", "IndentationError", "TabError"))
        if is_syntax or not attempt.is_flawless:
            yield f"Skipped {problem.location or 'a statement'}: {problem.message[:200]}"


def _listing(handin: HandIn, candidate: Candidate) -> Listing:
    start = candidate.start
    cells = next((source.cells for source in handin.sources if source.file == start.file), [])
    text = "".join(cells[(start.cell or 1) - 1 :][:1])
    lines = text.split("\n")[start.line - 1 : candidate.last_line][:MAX_LISTED_LINES]
    return Listing(start, "\n".join(lines).rstrip()[:MAX_LISTED_CHARACTERS])
