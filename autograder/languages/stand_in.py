"""Takes the place of a helper that failed its own exercise, so that one bug is charged once.

It cannot know the right value. It returns a token, and logs a summary of its arguments. Each
token in the result is then replaced with that summary. The key holds what the reference gives
under the same treatment, so the two agree if the helper was asked the right questions.
"""

import functools
from typing import Any

import numpy as np

from autograder.protocol.value_types import Handle, Numbers
from autograder.protocol.values import Array, array_of, numbers_of

# Tokens fall, since rising costs would trip a student's guard against divergence.
FIRST_TOKEN = 1_000_000.25


class Token(np.float64):
    """Indexable, for callers whose own helper returns an array of one number."""

    def __getitem__(self, index: Any) -> "Token":
        return self


@functools.lru_cache(maxsize=16)
def _weights(size: int) -> Array:
    return 2 + np.sin(np.arange(size, dtype=np.float64))


class StandIn:
    def __init__(self) -> None:
        self.log: list[float] = []

    def __call__(self, *arguments: Any, **named: Any) -> Token:
        # The helper's own fault may be the order of its parameters, or an extra count or flag.
        summary = 1.0
        for argument in filter(np.ndim, (*arguments, *named.values())):
            values = np.asarray(argument, dtype=float).ravel()
            weights = _weights(values.size)
            summary *= 0.001 + float(weights @ (np.abs(values) + values / 2)) / values.size
        self.log.append(summary)
        return Token(FIRST_TOKEN - (len(self.log) - 1))

    def resolve(self, parts: list[Numbers | Handle]) -> tuple[int, ...] | None:
        """Replace the tokens in `parts`, and say which held any. None if it was not called."""
        if not self.log:
            return None
        log, self.log = np.array(self.log), []
        touched = []
        for position, part in enumerate(parts):
            if isinstance(part, Numbers):
                values = array_of(part).copy()
                calls = FIRST_TOKEN - values
                is_token = (calls == np.round(calls)) & (calls >= 0) & (calls < log.size)
                if is_token.any():
                    values[is_token] = log[np.asarray(calls)[is_token].astype(int)]
                    parts[position] = numbers_of(values)
                    touched.append(position)
        return tuple(touched)
