"""Reading Python that is broken in places, or that is newer than the grader's."""

import ast
import random
import sys

import pytest
from styles import STYLES

from autograder.languages.python.cells import Parsed

FAULTS = [
    "print 'done'",
    "x = (1,",
    "text = 'open",
    "def draft(:\n    pass",
    "for i in range(3)\n    print(i)",
    "y = 1）",
    "z = 1\0",
    "!pip install it's",
    "@decorator\ndef draft():\nreturn 1",
    "<<<<<<< HEAD",
]


def parsed(text):
    return Parsed(text, "a.py", None)


def functions(nodes):
    return [ast.dump(node) for node in nodes if isinstance(node, ast.FunctionDef)]


@pytest.mark.parametrize("style", STYLES)
def test_faults_between_functions_cost_no_function_and_move_no_line(style):
    body, chance = ast.parse(STYLES[style]).body, random.Random(style)
    for _ in range(5):
        pieces = [(chance.choice(FAULTS), ast.unparse(node)) for node in body]
        text = "\n".join(piece for pair in pieces for piece in pair)
        nodes = parsed(text).nodes
        assert functions(nodes) == functions(body)
        for node in nodes:
            if isinstance(node, ast.FunctionDef):
                assert text.split("\n")[node.lineno - 1].startswith(f"def {node.name}(")


def test_a_docstring_that_is_never_closed_costs_only_its_function():
    result = parsed(
        'def a():\n    """One.\n    return 1\n\ndef b():\n    """Two."""\n    return 2\n'
    )
    assert [node.name for node in result.nodes] == ["b"]
    assert [block.names for block in result.broken] == [["a"]]


def test_a_function_that_is_quoted_out_stays_out():
    assert functions(parsed("print 1\n'''\ndef old(): pass\n'''\n").nodes) == []


def test_a_message_counts_lines_from_the_top_of_the_file():
    (block,) = parsed("x = 1\n\ndef a():\n    if x:\n    return 1\n").broken
    assert (block.start.line, block.problem.location.line, block.problem.kind) == (3, 5, "syntax")
    assert block.problem.message.endswith("on line 4")


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('said = f"{d["k"]} steps"', "2 steps"),
        ('said = f"{d["k"]:>{d["k"] + 1}}|{{}}" "!"', "  2|{}!"),
        ("said = f'{'\\n'.join(f'{k!r}' for k in d)}'", "'k'"),
        ('said = f"{\n  d["k"] != 2  # a comment\n}"', "False"),
        ('said = f"{ {"a": 1}["a"] }{"#"}"', "1#"),
        ("type Pair[T] = tuple[T, T]\ndef f[T: (int, str)](x: int): return x\nsaid = f('a')", "a"),
        ("try: said = d['x']\nexcept KeyError, IndexError: said = 'none'", "none"),
    ],
)
def test_newer_syntax_runs(code, expected):
    result, names = parsed(f"{code}\nlast = 1"), {"d": {"k": 2}}
    assert result.broken == []
    exec(compile(ast.Module(result.nodes, []), "a.py", "exec"), names)
    assert names["said"] == expected
    assert result.nodes[-1].lineno == code.count("\n") + 2


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="this Python accepts it")
def test_syntax_that_cannot_be_rewritten_names_the_python_that_it_needs():
    (block,) = parsed("def f(x):\n    return t'{x}'").broken
    assert (block.problem.kind, block.problem.subject) == ("newer_syntax", "3.14")


@pytest.mark.parametrize(
    "code", ['x = f"{d["k"] +}"', 'x = f"{a"', "try: x\nexcept ValueError, e: pass", "x = 'don't'"]
)
def test_what_no_python_accepts_is_a_syntax_error(code):
    if "except" in code and sys.version_info >= (3, 14):
        pytest.skip("this Python accepts it")
    assert [block.problem.kind for block in parsed(code).broken] == ["syntax"]


def test_nesting_past_pythons_limit_costs_only_its_block():
    result = parsed("x = " + "-" * 100_000 + "1\ny = 1")
    assert ([block.problem.kind for block in result.broken], len(result.nodes)) == (
        ["too_complex"],
        1,
    )
