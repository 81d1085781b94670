"""What a child does for a hand-in in MATLAB: it finds the functions, and has Octave call them."""

from collections.abc import Iterator
from types import FrameType

from autograder.languages.octave.calling import Caller
from autograder.languages.octave.definitions import File
from autograder.languages.octave.explanations import OCTAVE, PYTHON
from autograder.languages.octave.finding import find
from autograder.languages.octave.octave import Process
from autograder.protocol import messages
from autograder.protocol.live import Act, Acted
from autograder.protocol.messages import Loaded, Run
from autograder.protocol.problems import Location, Problem
from autograder.runtimes.wire import Start


class Worker:
    """Without a process it can still find functions, which shows whether Octave is needed."""

    def __init__(self, start: Start, process: Process | None = None) -> None:
        self.files: list[File] = []
        self.caller = Caller(start, process) if process else None

    def answer(self, request: messages.Request) -> Iterator[messages.Reply]:
        match request:
            case messages.Open(sources):
                self.files = [File(each) for each in sources if each.language == "matlab"]
            case messages.Find(names):
                yield find(self.files, names)
            case Run() if self.caller:
                yield from self.caller.run(self.files, request)
            case Run():
                yield Loaded(Problem(kind="unsupported", subject=OCTAVE))
            case Act():
                bundle = self.caller.bundle if self.caller else None
                place = bundle.graded.start if bundle else None
                yield Acted(problem=Problem("", place, "unsupported", PYTHON))

    def where(self, frame: FrameType) -> Location | None:
        return self.caller.busy_loop() if self.caller else None

    def reset(self) -> bool:
        return self.caller is None or self.caller.reset()
