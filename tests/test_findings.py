"""Comparing values, and putting findings into words. No test here starts a process."""

import ast
import re
import typing

import msgspec
import numpy as np
import pytest
from msgspec import structs
from pretend import defined, marked
from support import ROOT

from autograder.feedback.columns import width, wrapped
from autograder.feedback.sentences import SENTENCES
from autograder.feedback.wording import sentence_of, worded_exercise
from autograder.marking import findings as found
from autograder.marking import reasons
from autograder.marking.comparison import same, sampled
from autograder.marking.key import Values
from autograder.marking.scorecard import ExerciseResult
from autograder.protocol.problems import Location, Problem
from autograder.wording import Message

pytestmark = pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")


def values(*numbers):
    return Values((len(numbers),), np.array(numbers, dtype=float).tobytes())


# Comparing.


def test_the_same_answer():
    assert same(values(1, 1e-7), values(1, 0), 1e-5)
    assert not same(values(1, 1e-5), values(1, 0), 1e-5)
    assert not same(values(1, np.nan), values(1, 2), 1e-5)
    assert not same(values(np.inf, 2), values(1, 2), 1e-5)
    assert not same(values(1), values(1, 1), 1e-5)
    assert not same("NoneType", values(), 1e-5)


def test_a_long_value_is_compared_with_a_mistakes_sample():
    whole = values(*range(1, 101))
    assert same(values(*np.arange(1, 101) * (1 + 1e-7)), sampled(whole), 1e-5)
    assert not same(values(*range(2, 102)), sampled(whole), 1e-5)


# Findings and their wording.

SAMPLES = {
    str: "x",
    int: 1,
    float: 1.0,
    Location: Location("a.py", 1),
    Problem: Problem("ValueError: x", Location("a.py", 1), "not_implemented"),
    Message: Message("x"),
    reasons.Shape: reasons.Shape((2, 3)),
    reasons.Returns: reasons.Returns(("J", None)),
    found.Shaping: found.Shaping((("y", "column"), ("theta", "row"))),
    tuple[str, ...]: ("a", "b"),
    tuple[Location, ...]: (Location("a.ipynb", 1, 2), Location("b.py", 1)),
    found.Worthless: "mistake",
}
UNIONS = found.Finding, found.AnyHold, reasons.AnyReason
EVERY_KIND = [(union, kind) for union in UNIONS for kind in typing.get_args(union)]


@pytest.mark.parametrize(("union", "kind"), EVERY_KIND, ids=[k.__name__ for _, k in EVERY_KIND])
def test_every_finding_is_stored_whole_and_has_a_sentence(union, kind):
    finding = kind(*(SAMPLES[field.type] for field in structs.fields(kind)))
    assert msgspec.json.decode(msgspec.json.encode(finding), type=union) == finding
    assert re.fullmatch(r"[^{}]+", str(sentence_of(finding)))


def test_every_sentence_has_a_finding_that_can_be_stored():
    assert SENTENCES.keys() <= {kind for _, kind in EVERY_KIND}


def test_a_result_survives_storing_and_wording_twice():
    result, _ = marked(defined(lambda X, y, theta: np.nan * np.sum(X @ theta - y)))
    stored = msgspec.json.decode(msgspec.json.encode(result), type=ExerciseResult)
    once = worded_exercise(stored)
    assert once == worded_exercise(result) == worded_exercise(once)
    assert once.first_failed.failure.message == "J holds NaN or infinity."


def test_chinese_wraps_by_columns_and_loses_nothing():
    text = "代价是正确值的两倍 J " * 12
    lines = wrapped(text, 30, "  期望  ")
    assert max(map(width, lines)) <= 30
    assert "".join(lines).replace(" ", "") == f"期望{text}".replace(" ", "")


def test_the_core_reaches_no_process_file_or_language_and_words_nothing():
    outside = r"autograder\.(runtimes|checking|feedback|languages\.(?!names))|os$|subprocess|sys$"
    for path in set((ROOT / "autograder/marking").glob("*.py")) - {
        ROOT / "autograder/marking/plugin.py"
    }:
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [getattr(node, "module", ""), *(alias.name for alias in node.names)]
                assert not any(re.match(outside, name) for name in names), path
                assert not {"Path", "_", "N_", "message"} & set(names), path
