"""The assignment's checks as plain assertions. This file is copied to each other grader."""

import copy
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

CASES = pickle.loads(Path(__file__).with_name("cases.pickle").read_bytes())


def check(function: Callable[..., Any], name: str) -> None:
    for arguments, expected in CASES[name]:
        result = function(*copy.deepcopy(arguments))
        parts = result if isinstance(result, tuple) else (result,)
        for part, values in expected.items():
            np.testing.assert_allclose(np.squeeze(parts[part]), values, rtol=1e-5, atol=1e-9)
