"""Writes down what a student's code gave to one check, for diagnosis and for feedback."""

from collections import deque

from autograder.live.link import Step
from autograder.live.remote import Figure, Remote
from autograder.live.sketches import kind_of, sketch
from autograder.marking.live_key import Sketch

MAX_RESULTS = 2000
MAX_PRINTED = 100_000
CALLS_SHOWN = 3


class Transcriber:
    def __init__(self, helper_count: int) -> None:
        # The handles that follow the exercise's own are its helpers'.
        self.helper_handles = range(1, 1 + helper_count)
        self.results: list[Sketch] = []
        self.last_calls: deque[Step] = deque(maxlen=CALLS_SHOWN)
        self.last_step: Step | None = None
        self.method_names: dict[Remote, str] = {}
        self.figures: list[Figure] = []
        self.forbidden: set[str] = set()
        self.printed = self.unread = ""

    def observe(self, step: Step) -> None:
        """Each step comes twice: as it is sent, and with its reply."""
        if step.reply is None:
            self.last_step = step
            if step.operation == "call":
                self.last_calls.append(step)
            return
        if step.operation == "getattr" and isinstance(step.result, Remote):
            self.method_names[step.result] = str(step.arguments[1])
        returned = step.result if isinstance(step.result, tuple) else [step.result]
        drawn = [each for each in (*step.figures, *returned) if isinstance(each, Figure)]
        self.figures = drawn or self.figures
        self.forbidden.update(step.reply.forbidden)
        self.printed = (self.printed + step.reply.printed)[:MAX_PRINTED]
        self.unread = (self.unread + step.reply.printed)[:MAX_PRINTED]
        if not self._is_of_a_helper(step):
            self._note(_sketch_of(step))

    def take_printed(self) -> str:
        """What is printed counts as a result only once the check reads it."""
        text, self.unread = self.unread, ""
        self._note(sketch(text))
        return text

    def _note(self, result: Sketch) -> None:
        if len(self.results) < MAX_RESULTS:
            self.results.append(result)

    def _is_of_a_helper(self, step: Step) -> bool:
        subject = step.arguments[0]
        return isinstance(subject, Remote) and subject._handle.number in self.helper_handles


def _sketch_of(step: Step) -> Sketch:
    reply = step.reply
    assert reply
    if reply.raised:
        return sketch(reply.raised.classes[0].rpartition(":")[2], "raised")
    if not (reply.changed or reply.files):
        return sketch(step.result, None if reply.returned_argument is None else "argument")
    given = [*step.arguments, *step.keywords.values()]
    effects = [given[position] for position in sorted(reply.changed)], sorted(reply.files.items())
    kind = kind_of(step.result)
    # A call that works in place may well return nothing.
    return sketch((step.result, effects), "other" if kind == "nothing" else kind)
