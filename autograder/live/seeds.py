"""The random numbers of one run of a check, which are the same on every run."""

import hashlib
import random

import numpy as np


def seed_of(check: str, secret: bytes) -> bytes:
    """Each check has its own stream of random numbers."""
    return hashlib.sha256(secret + check.encode()).digest()


def generator_of(seed: bytes, generator: "np.random.RandomState") -> "np.random.RandomState":
    """Makes this the `rng` fixture. RandomState's stream is the same in every NumPy."""
    generator.seed(np.frombuffer(seed, "<u4"))
    return generator


class Seeds:
    """Gives each call of the student's code a seed, until the check chooses one itself."""

    def __init__(self, seed: bytes) -> None:
        self.stream = random.Random(seed)
        self.chosen: int | None = None
        self.seeds_each_call = True

    def seed_the_global_generators(self) -> None:
        """For a body that draws from `random` or `np.random` itself."""
        np.random.seed(self.stream.getrandbits(32))
        random.seed(np.random.bytes(16))

    def note(self, seed: object) -> object:
        """The check seeds the global generators, so the student's start there too, and go on."""
        if isinstance(seed, int | np.integer) and 0 <= seed < 2**32:
            self.chosen, self.seeds_each_call = int(seed), False
        return seed

    def for_a_call(self) -> int | None:
        if self.seeds_each_call:
            return self.stream.getrandbits(32)
        seed, self.chosen = self.chosen, None
        return seed
