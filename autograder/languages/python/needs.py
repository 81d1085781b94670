"""Which of a file's top-level statements a name needs. Nothing here runs any of them."""

import ast

from autograder.languages.python.parsing import DEFINITIONS, IMPORTS, Program, Statement


class Needs:
    def __init__(self, program: Program) -> None:
        self.program, self.index = program, program.index
        # The definition that counts for each name that is being graded.
        self.answers: dict[str, Statement] = {}

    def providers(self, name: str) -> list[Statement]:
        """The statements that bind, fill or set a name, in the file's order."""
        binders = self.index.binders.get(name, [])
        providers = [
            each for each in self._involved(name, binders) if not self.is_passed_over(each)
        ]
        if any(each.standing == "code" and not each.is_stub for each in binders):
            answer = self.answers.get(name)
            return [each for each in providers if each.standing == "code" or each is answer]
        return providers

    def whole_file(self) -> list[Statement]:
        """All that importing the file would run, apart from an answer's rivals."""
        code = (each for each in self.program.statements if each.standing == "code")
        return [each for each in code if not self.is_passed_over(each)]

    def follows_the_answer(self, statement: Statement) -> bool:
        return any(each.index < statement.index for each in self.answers.values())

    def as_defined(self, name: str, providers: list[Statement]) -> list[Statement]:
        """Those providers that made the name what it was where the answer was defined.

        A name that had no value yet keeps the first one that it is given.
        """
        if not self.answers or name in self.answers or len(providers) < 2:
            return providers
        place = next(iter(self.answers.values())).index
        binders = [each for each in providers if name in each.usage.binds]
        if binders and binders[0].index < place:
            end = place
        elif len(binders) > 1:
            end = binders[1].index
        else:
            return providers
        kept = [each for each in providers if each.index < end]
        # Importing the same thing again changes nothing.
        is_repeated = all(_same_import(each, kept[-1]) for each in providers[len(kept) :])
        return providers if is_repeated else kept

    def is_passed_over(self, statement: Statement) -> bool:
        """True of a definition that must not replace an answer or a filled-in namesake."""
        for name in statement.usage.binds:
            if name in self.answers:
                rivals = isinstance(statement.node, (*IMPORTS, ast.ClassDef))
                return (rivals or statement.defines(name)) and statement is not self.answers[name]
        return statement.is_stub and self._has_filled_in_namesake(statement)

    def variables(self, names: set[str]) -> set[str]:
        """Those of `names` that the file binds otherwise than by an import or a definition."""
        return {
            name
            for name in names
            for each in self.index.binders.get(name, ())
            if not isinstance(each.node, (*IMPORTS, *DEFINITIONS))
        }

    def _involved(self, name: str, binders: list[Statement]) -> list[Statement]:
        if any(each.defines(name) and not each.is_stub for each in binders):
            return [each for each in binders if _may_bind_a_function(each, name)]
        # A call such as `np.save(...)` does nothing to a library.
        if binders and all(name in each.imported or each.is_stub for each in binders):
            return binders
        providers = {*binders, *self.index.changers.get(name, ())}
        # A driver that calls the answer itself prepares nothing for it.
        for setter in self.index.setters.get(name, set()) - self.answers.keys():
            providers.update(self.index.callers.get(setter, ()))
        return sorted(providers, key=lambda each: each.index)

    def _has_filled_in_namesake(self, stub: Statement) -> bool:
        return any(
            not other.is_stub and (other.usage.bodies or isinstance(other.node, ast.ImportFrom))
            for name in stub.usage.binds
            for other in self.index.binders[name]
        )


def _may_bind_a_function(statement: Statement, name: str) -> bool:
    """False of a driver that reuses a function's name for a result, and may take long to run."""
    match statement.node:
        case ast.Assign([ast.Name()], ast.Name() | ast.Attribute()):
            return True
        case ast.Assign([ast.Name()], ast.Call(_, [ast.Name(wrapped), *_])) if wrapped == name:
            return True
        case ast.ClassDef():
            return True
    return statement.defines(name) or name in statement.imported


def _same_import(one: Statement, other: Statement) -> bool:
    return isinstance(one.node, IMPORTS) and ast.dump(one.node) == ast.dump(other.node)
