"""Fails on a function with too many branches, and on modules that import each other."""

import graphlib
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import grimp
from radon.complexity import cc_visit
from radon.visitors import Function

MAX_COMPLEXITY = 15
SOURCE = ("autograder", "benchmarks", "data", "docs", "report_template", "solutions", "tools")


def functions_in(source: str) -> Iterator[Function]:
    """Radon lists a class's methods itself, but not the functions inside a function."""
    waiting = [block for block in cc_visit(source) if isinstance(block, Function)]
    while waiting:
        function = waiting.pop()
        waiting += function.closures
        yield function


def tangled_functions(paths: Iterable[Path]) -> Iterator[str]:
    for path in paths:
        for function in functions_in(path.read_text("utf-8")):
            if function.complexity > MAX_COMPLEXITY:
                yield (
                    f"{path}:{function.lineno}: {function.name} has a complexity of "
                    f"{function.complexity}, and {MAX_COMPLEXITY} is the limit"
                )


def import_circles(imports: dict[str, set[str]]) -> Iterator[str]:
    try:
        graphlib.TopologicalSorter(imports).prepare()
    except graphlib.CycleError as error:
        yield "These import each other: " + " <- ".join(error.args[1])


def engine_imports() -> dict[str, set[str]]:
    """What each module imports, inside functions and for type checking too."""
    graph = grimp.build_graph("autograder", cache_dir=None)
    return {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}


if __name__ == "__main__":
    files = [path for top in SOURCE for path in Path(top).rglob("*.py")]
    # Known mistakes are data.
    source = [path for path in files if "mistakes" not in path.parts]
    sys.exit("\n".join([*tangled_functions(source), *import_circles(engine_imports())]) or None)
