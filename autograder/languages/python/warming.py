"""Made-up work that is done for practice, in the process that children are copied from."""

import io
import sys

from autograder.languages.python import figures
from autograder.languages.python.finding import find
from autograder.languages.python.worker import Worker
from autograder.protocol.messages import Open, Run, Setup, Source
from autograder.protocol.values import pack_argument
from autograder.runtimes.wire import HEADER_BYTES, TO_CHILD, Start, WorkerSpec, frame

# Python rewrites a function's bytecode on its eighth call, which each child would do afresh.
ROUNDS = 8
HELPER = '''
import numpy as np

def model_error(table, targets, weights):
    """It uses the parts of NumPy that load or look up on first use."""
    errors = np.dot(table, weights) - targets  # One comment.
    return np.sqrt(np.sum(np.power(errors, 2)) / (2 * len(targets)))
'''
SCRIPT = """
import matplotlib.pyplot as plt
import numpy as np
from error import model_error

def fit_model(table, targets, weights, rate, steps):
    scaled = (table - np.mean(table, axis=0)) / table.std(axis=0)
    weights, errors = weights + np.zeros(weights.shape), []
    for step in range(steps):
        slope = np.linalg.inv(table.T @ table) @ scaled.T @ (table @ weights - targets)
        weights = weights - rate / len(targets) * slope
        errors.append(model_error(table, targets, weights) ** 2)
    return weights, errors, [np.linalg.pinv(table)[row, 0] for row in range(2)]

print(fit_model(np.ones((2, 2)), np.ones(2), np.zeros(2), 0.1, 1))
"""
# The last of these makes the function raise.
FORMS = (), ("matrix", "matrix-column", "matrix-column"), ("", "row", "row")


def warm_up() -> None:
    """Do, in the process that children are copied from, what is slow only the first few times.

    It must load no compiled part of NumPy that `import numpy` does not, since a WebAssembly
    snapshot holds none.
    """
    streams = sys.stdin, sys.stdout, sys.stderr
    tables = [[1.0, 2.0], [3.0, 5.0]], [[1, 2], [3, 5]]
    calls = [list(map(pack_argument, (table, *table, 0.1, 2))) for table in tables]
    for _ in range(ROUNDS):
        worker = Worker(Start(WorkerSpec(Worker.__module__), "", None, 1, 1, 1, 0))
        list(worker.answer(Open([Source("error.py", [HELPER]), Source("work.py", [SCRIPT])])))
        candidate = find(worker.code, ("fitModel",), ("",)).candidates[0]
        for forms in FORMS:
            request = Run(Setup(candidate, forms, forbid=("sklearn",)), True, calls)
            TO_CHILD.decode(frame(request)[HEADER_BYTES:])
            list(map(frame, worker.answer(request)))
        sys.meta_path.remove(worker.finder)
    sys.stdin, sys.stdout, sys.stderr = streams


def warm_up_library(name: str) -> None:
    """The same for one of the worker's `HEAVY_LIBRARIES`, once it is imported."""
    library = sys.modules[name]
    if name == "matplotlib.pyplot":
        library.plot([1, 2], [3, 5], label="A line")
        library.scatter([1, 2], [3, 5])
        library.xlabel("A label")
        library.legend()
        figures.picture(library.gcf())
        library.close("all")
    elif name == "pandas":
        table = library.read_csv(io.StringIO("name,amount\na,1.5\nb,\n"))
        table.dropna().groupby("name").sum().reset_index()
