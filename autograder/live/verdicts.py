"""What the grader is told of a check that has run: why it failed, and after which calls."""

import traceback
from collections.abc import Sequence

import pytest

from autograder.live.diagnosis import slips_through_empty
from autograder.live.failures import failure_of_overrun, failure_of_problem
from autograder.live.link import Link, Step, fault_in
from autograder.live.remote import Refused, Remote
from autograder.live.running import CheckRun
from autograder.live.showing import shown
from autograder.live.tasks import BodyError, Task, Verdict
from autograder.marking.live_key import Transcript
from autograder.marking.reasons import Said
from autograder.marking.scorecard import Failure
from autograder.protocol.messages import sendable
from autograder.protocol.problems import MAX_MESSAGE, Problem
from autograder.wording import message


def verdict_of(run: CheckRun, task: Task) -> Verdict:
    transcriber = run.transcriber
    if task.reference:
        if fault := fault_in(run.error):
            raise fault
        if run.passed and slips_through_empty(transcriber.results, task.reference.results):
            run.error = Refused(message("A result is empty, and should not be."))
    verdict = Verdict(
        Transcript(run.passed, transcriber.results),
        problem=run.problem,
        was_stopped=run.stopped_by is not None,
        forbidden=frozenset(transcriber.forbidden),
        used=frozenset(run.used if transcriber.last_step else ()),
        draws=bool(transcriber.figures),
    )
    if not run.passed:
        verdict.failure, verdict.error = failure_of(run, task.target.parameters), _body_error(run)
    if isinstance(run.error, MemoryError) and not run.problem:
        verdict.problem = Problem(kind="memory_limit", limit=task.limits.memory_mb)
        assert verdict.failure
        verdict.failure.reason = failure_of_overrun(verdict.problem).reason
    if task.picture == "always" or (task.picture == "if it fails" and not run.passed):
        verdict.picture = run.picture()
    return verdict


def _body_error(run: CheckRun) -> BodyError:
    frames = traceback.walk_tb(run.error.__traceback__ if run.error else None)
    path = run.link.files.key.path
    lines = [line for frame, line in frames if frame.f_code.co_filename == path]
    name, is_refusal = type(run.error).__name__, isinstance(run.error, Refused)
    return BodyError(name, text_of(run.error), lines[-1] if lines else 0, is_refusal)


def failure_of(run: CheckRun, parameters: Sequence[str]) -> Failure:
    failure = failure_of_problem(run.problem) if run.problem else _failure_of_body(run.error)
    transcriber, last = run.transcriber, run.transcriber.last_step
    for step in transcriber.last_calls:
        failure.inputs |= _inputs(step, run, parameters)
    if last and last.reply and not last.reply.raised and not run.stopped_by:
        failure.actual = shown(last.result)
    failure.printed = transcriber.printed[: run.link.channel.limits.output_characters]
    return failure


def _failure_of_body(error: BaseException | None) -> Failure:
    if isinstance(error, Refused):
        return Failure("wrong form", reason=Said(error.reason))
    text = text_of(error)
    if isinstance(error, AssertionError | pytest.fail.Exception):
        return Failure("assertion", text)
    reason = message(
        "The check could not use what your code gave it: {error}",
        error=f"{type(error).__name__}: {text}",
    )
    return Failure("wrong form", reason=Said(reason))


def text_of(error: BaseException | None) -> str:
    """An assertion's message may be an object of the student's, which is not asked for its text."""
    parts = error.args if error else ()
    if all(isinstance(part, str | int) for part in parts):
        return sendable(str(error).strip(), MAX_MESSAGE)
    return sendable(", ".join(map(shown, parts)), MAX_MESSAGE)


def _inputs(step: Step, run: CheckRun, parameters: Sequence[str]) -> dict[str, str]:
    """The arguments of a call of the exercise by their names, and of any other as a call."""
    subject, *values = _as_passed(step, run.link)
    count = len(step.arguments) - 1
    named = dict(zip(step.keywords, values[count:], strict=True))
    assert isinstance(subject, Remote)
    if subject._handle.number == 0 and parameters and count <= len(parameters):
        named = dict(zip(parameters, values[:count], strict=False)) | named
        # An earlier call's arguments would read as this one's.
        is_last = step is run.transcriber.last_calls[-1]
        return {name: shown(value) for name, value in named.items()} if is_last else {}
    listed = [*map(shown, values[:count]), *(f"{k}={shown(v)}" for k, v in named.items())]
    name = run.transcriber.method_names.get(subject, subject._handle.type_name)
    return {f"{name}(...)": ", ".join(listed)} if listed else {}


def _as_passed(step: Step, link: Link) -> list[object]:
    """The call's arguments as they were before it changed any."""
    assert step.request
    given = [*step.arguments, *step.keywords.values()]
    sent = [*step.request.arguments, *step.request.keywords.values()]
    changed = step.reply.changed if step.reply else {}
    return [link.unpack(sent[i]) if i in changed else each for i, each in enumerate(given)]
