"""Makes a student's random numbers the same on every run, so that a regrade changes no score."""

import random
import re
import sys
from collections.abc import Iterable
from typing import Any

from autograder.protocol.messages import Source

# Libraries such as pandas and scikit-learn draw from NumPy on their caller's behalf.
DRAWS_AT_RANDOM = re.compile(r"random|\brand|shuffle|permut|\.sample\b|choice|sklearn|scipy|pylab")

# Stands in for the system's entropy, wherever code asks for a generator and gives no seed.
_entropy = random.Random(0)
_seed_generator = random.Random.seed


def may_be_random(sources: Iterable[Source]) -> bool:
    """False of most hand-ins, which then do not wait for NumPy's generators to load."""
    return any(DRAWS_AT_RANDOM.search(cell) for source in sources for cell in source.cells)


def reseed(seed: int) -> None:
    """Seed the global generators, and any that the code goes on to make."""
    import numpy.random

    vars(sys.modules["numpy.random.bit_generator"])["randbits"] = _entropy.getrandbits
    random.Random.seed = _seed_without_the_system  # type: ignore[method-assign]
    vars(random)["seed"] = vars(random)["_inst"].seed
    _entropy.seed(seed + 2**32)
    random.seed(seed)
    numpy.random.seed(seed)


def _seed_without_the_system(self: random.Random, a: Any = None, version: int = 2) -> None:
    _seed_generator(self, _entropy.getrandbits(64) if a is None else a, version)
