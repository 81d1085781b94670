"""Small random changes to the references. One that is wrong must not keep full marks."""

import ast
import copy
import random
from types import SimpleNamespace

import numpy as np
import pytest
from styles import STYLES, mark_each
from support import EXERCISES, REFERENCE

pytestmark = pytest.mark.slow

OPERATORS = [ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.MatMult]
METHODS = {"mean": "sum", "sum": "mean", "std": "var", "sqrt": "abs", "zeros": "ones"}
MUTANTS_OF_EACH = 14
LONG_RUNS = ("test_descent_on_food_trucks", "test_descent_on_housing")
REFERENCES = [(REFERENCE / f"{name}.py").read_text("utf-8") for name in EXERCISES]
SOURCES = {
    "reference": "\n".join(REFERENCES).replace("from computeCost import computeCost", ""),
    # The references have few indices, so a right hand-in with loops supplies those.
    "loops": STYLES["loops"],
}
# How X, y and theta are shaped. The first is the documented way.
flat, column, row = (lambda a: a), (lambda a: a.reshape(-1, 1)), (lambda a: a.reshape(1, -1))
# None of these hand-ins makes an np.matrix, so being right on one excuses nothing.
CONVENTIONS = [
    (flat, flat, flat),
    (flat, column, column),
    (flat, column, row),
    (flat, flat, column),
    (flat, column, flat),
]


def replacements(node, names):
    match node:
        case ast.BinOp(left, operator, right):
            yield ast.BinOp(right, operator, left)
            yield left
            yield from (ast.BinOp(left, o(), right) for o in OPERATORS if o is not type(operator))
        case ast.Constant(int(number)):
            yield from (ast.Constant(other) for other in (number + 1, number - 1))
        case ast.Attribute(value, "T"):
            yield value
        case ast.Attribute(value, name) if name in METHODS:
            yield ast.Attribute(value, METHODS[name])
        case ast.Subscript(value, index):
            yield ast.Subscript(value, ast.BinOp(index, ast.Sub(), ast.Constant(1)))
            yield ast.Subscript(value, ast.Constant(0))
        case ast.Call(ast.Name("range") as function, [end]):
            yield ast.Call(function, [ast.Constant(1), end], [])
        case ast.Name(name, ast.Load()) if name in names:
            yield from (ast.Name(other) for other in names if other != name)


def mutants(source, exercise):
    tree = ast.parse(source)
    function = next(node for node in tree.body if getattr(node, "name", "") == exercise)
    names = [argument.arg for argument in function.args.args]
    for node in [inner for statement in function.body for inner in ast.walk(statement)]:
        for other in list(replacements(node, names)):
            # A copy takes `other` wherever it meets `node`.
            yield ast.unparse(copy.deepcopy(tree, {id(node): other}))


def outputs(source, exercise, convention):
    """Plain calls on inputs that no check uses, with no part of the grader involved."""
    module, rng, values = SimpleNamespace(), np.random.default_rng(7), []
    exec(source, vars(module))
    for m, n in ((7, 2), (10, 4)):
        plain = rng.normal(1, 2, (m, n)), rng.normal(3, 2, m), rng.normal(0, 1, n)
        X, y, theta = (shape(each) for shape, each in zip(convention, plain, strict=True))
        arguments = {
            "computeCost": (X, y, theta),
            "gradientDescent": (X, y, theta, 0.03, 4),
            "featureNormalize": (X,),
            "normalEqn": (X, y),
            "rms": (convention[1](plain[0][:, 0]), y),
        }
        result = getattr(module, exercise)(*arguments[exercise])
        parts = result if isinstance(result, tuple) else [result]
        values += [np.squeeze(np.asarray(part, dtype=float)) for part in parts]
    return values


def is_right(source, exercise):
    """On the shapes that it means. Work that keeps our docstrings means the documented ones."""
    expected = outputs(SOURCES["reference"], exercise, CONVENTIONS[0])
    for convention in CONVENTIONS[:1] if ">>>" in source else CONVENTIONS:
        try:
            with np.errstate(all="ignore"):
                pairs = list(zip(outputs(source, exercise, convention), expected, strict=True))
        except Exception:
            continue
        if all(a.shape == b.shape and np.allclose(a, b) for a, b in pairs):
            return True
    return False


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning", "ignore::SyntaxWarning")
@pytest.mark.parametrize("exercise", EXERCISES)
def test_a_mutant_keeps_full_marks_only_if_it_is_right(exercise):
    rng, chosen = random.Random(3), []
    for source in SOURCES.values():
        assert is_right(source, exercise)
        every = list(mutants(source, exercise))
        chosen += rng.sample(every, min(MUTANTS_OF_EACH, len(every)))
    wrong = [source for source in chosen if not is_right(source, exercise)]
    assert len(wrong) > MUTANTS_OF_EACH
    # Long runs are slow in loops, and matter only to a mutant that passes the other checks.
    for settings in ({"hidden": False, "void": LONG_RUNS}, {"hidden": True}):
        results = mark_each([(exercise, source) for source in wrong], **settings)
        wrong = [s for s, each in zip(wrong, results, strict=True) if each.score == each.max_score]
    assert wrong == []
