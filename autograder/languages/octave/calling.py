"""Having Octave load and call a definition, and saying what came of it."""

from collections.abc import Iterator
from itertools import chain, takewhile
from pathlib import Path

from msgspec import structs

from autograder.languages.names import fold
from autograder.languages.octave import errors
from autograder.languages.octave.bundle import Bundle, Findings, namesakes
from autograder.languages.octave.companions import supply_companions
from autograder.languages.octave.definitions import Definition, File, targets_of
from autograder.languages.octave.octave import Failure, Octave, Outcome, Process
from autograder.languages.octave.tokens import words
from autograder.languages.octave.values import as_matrices
from autograder.languages.stand_in import StandIn
from autograder.protocol import messages
from autograder.protocol.messages import MAX_PARTS, Loaded, Returned, Run, Setup, sendable
from autograder.protocol.problems import Location, Problem
from autograder.protocol.value_types import Handle
from autograder.protocol.values import NOTHING
from autograder.runtimes.wire import Start

# Toolbox functions that learners of regression use, and that Octave does not know that it lacks.
TOOLBOX_FUNCTIONS = words(
    """dlarray dlfeval dlgradient fit fitlm fitrlinear gpuArray immse LinearModel mapminmax mapstd
    meansqr mse normalize optimoptions regress ridge sse sumsqr sym"""
)
# A name this short, such as X, is a variable, since no toolbox would take it.
LONGEST_VARIABLE = 2
# UTF-8 takes up to this many bytes for a character.
BYTES_OF_A_CHARACTER = 4


class Caller:
    def __init__(self, start: Start, process: Process) -> None:
        self.start = start
        most_numbers = int(start.returned_mb * 2**17)
        most_text = BYTES_OF_A_CHARACTER * (start.output_characters + 1)
        self.octave = Octave(process, Path(start.scratch), most_numbers, most_text)
        self.files: list[File] = []
        self.findings = Findings()
        self.bundle: Bundle | None = None
        self.loaded = Loaded()
        self.has_companions = False

    def run(self, files: list[File], request: Run) -> Iterator[messages.Reply]:
        if self.bundle is None or self.bundle.setup != request.setup or files is not self.files:
            self.files = files
            self.loaded = self._load(request.setup)
        yield self.loaded
        if self.loaded.problem is None:
            yield from self._call_each(request)

    def reset(self) -> bool:
        """Forget the loaded code. True if it has left no trace, so that Octave can serve on."""
        self.bundle = None
        return self.octave.tidy_up() and not self.has_companions

    def busy_loop(self) -> Location | None:
        """Octave cannot be asked while it is busy. But only a loop with a condition never ends."""
        loops = [
            Location(function.file.name, statement[0].line)
            for function in (self.bundle.names if self.bundle else ())
            for statement in function.body
            if statement[0].kind == "keyword" and statement[0].text in ("while", "do")
        ]
        return loops[0] if len(loops) == 1 else None

    def _load(self, setup: Setup) -> Loaded:
        file = next(each for each in self.files if each.name == setup.candidate.start.file)
        graded = file.definitions[setup.candidate.statement]
        # A helper with a syntax error is left out, and fails only the calls that reach it.
        while True:
            self.bundle = bundle = Bundle(self.files, graded, setup, self.findings)
            if problem := self.findings.problem_of(graded):
                return Loaded(problem)
            if bundle.may_hide_an_undefined_name:
                self.octave.add_whole_library()
            failure = self.octave.load(bundle.text)
            if failure is None:
                shared = {name: None for function in bundle.names for name in function.globals}
                return Loaded(variables=tuple(name[:100] for name in shared)[:100])
            culprit, problem = errors.syntax_error(failure, bundle)
            self.findings.syntax_errors[culprit] = problem

    def _call_each(self, run: Run) -> Iterator[Returned]:
        assert self.bundle
        setup, graded = run.setup, self.bundle.graded
        waiting = [as_matrices(arguments, setup.forms) for arguments in run.calls]
        wanted = _outputs_wanted(graded, run.returns)
        while waiting:
            for outcome in self.octave.call_each(list(waiting), setup.globals, wanted):
                failure = outcome.failure
                # A call is made again if something can be done about the way that it failed.
                if failure and wanted > 1 and _gave_too_few(graded, failure):
                    wanted -= 1
                elif not (failure and self._search_further(failure, setup)):
                    del waiting[0]
                    yield self._reply(outcome)

    def _search_further(self, failure: Failure, setup: Setup) -> bool:
        """Bring in whatever the code may have lacked. False once nothing is left to try."""
        if not self.octave.has_whole_library:
            self.octave.add_whole_library()
            return True
        if self._supplies_companions():
            return True
        name = errors.undefined_name(failure)
        if not name or name in self.findings.sought_afar or not namesakes(self.files, name):
            return False
        self.findings.sought_afar.add(name)
        self.loaded = self._load(setup)
        return self.loaded.problem is None

    def _supplies_companions(self) -> bool:
        assert self.bundle
        root = Path(self.start.root) if self.start.root else None
        if not supply_companions(self.bundle, root, self.octave.scratch):
            return False
        self.has_companions = True
        self.octave.look_again()
        return True

    def _reply(self, outcome: Outcome) -> Returned:
        limit = self.start.output_characters
        cut = "\n[...]" if len(outcome.printed) > limit else ""
        reply = Returned(
            printed=sendable(outcome.printed, limit) + cut, forbidden=tuple(outcome.forbidden)
        )
        if outcome.failure:
            reply.problem = self._problem(outcome.failure)
        elif outcome.is_too_large:
            reply.problem = Problem(kind="returned_too_much", limit=self.start.returned_mb)
        else:
            reply.parts = [*outcome.values] or [Handle(NOTHING)]
        stand_in = StandIn()
        stand_in.log = outcome.log
        reply.stood_in = stand_in.resolve(reply.parts)
        return reply

    def _problem(self, failure: Failure) -> Problem:
        assert self.bundle
        problem = errors.problem_of(failure, self.bundle)
        function, place = errors.where_raised(failure, self.bundle)
        name = problem.subject
        if failure.message.startswith("operator +") and function.adds_strings(place.line):
            return structs.replace(problem, kind="unsupported", subject='"..." + "..."')
        if errors.may_suit_matlab(failure, self.bundle):
            return structs.replace(problem, kind="library_version")
        if problem.kind != "undefined_name" or not function.calls(name):
            return problem
        if name in TOOLBOX_FUNCTIONS or self.octave.is_known_to_matlab(name):
            return structs.replace(problem, kind="unsupported")
        # No list holds all of MATLAB's toolboxes, so any other name may be in one.
        if len(name) > LONGEST_VARIABLE and not self._is_a_variable_elsewhere(name):
            return structs.replace(problem, kind="missing_library")
        return problem

    def _is_a_variable_elsewhere(self, name: str) -> bool:
        """True of a script's `data(1, :)` in a function, and of `Rate(1)` for `rate(1)`."""
        assert self.bundle
        own = (each for function in self.bundle.names for each in function.variables)
        statements = (statement for file in self.files for statement in file.statements)
        assigned = (each for statement in statements for each in targets_of(statement))
        return fold(name) in map(fold, chain(own, assigned))


def _gave_too_few(function: Definition, failure: Failure) -> bool:
    """Only a call shows how many outputs a `varargout` holds."""
    return "varargout" in function.outputs and bool(errors.TOO_FEW_OUTPUTS.search(failure.message))


def _outputs_wanted(function: Definition, documented: tuple[str, ...]) -> int:
    """A MATLAB caller takes only the outputs that it wants, so more at the end are no fault."""
    outputs = function.outputs
    if "varargout" in outputs:
        return len(documented)
    named = [i + 1 for i, name in enumerate(outputs) if fold(name) in map(fold, documented)]
    # It cannot return an output that it declares and then never mentions.
    mentioned = function.mentions.union(function.parameters)
    available = len(list(takewhile(mentioned.__contains__, outputs)))
    return min(available, max([len(documented), *named]), MAX_PARTS)
