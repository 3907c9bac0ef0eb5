"""Random numbers that depend on the seed and on what they are for, never on the order of the work."""

import zlib

import numpy as np

from netage.errors import whole_number


def checked_seed(seed: int) -> int:
    """The seed as an int, provided that it is one."""
    return whole_number("seed", seed, 0, 2**63 - 1)


def generator(seed: int, *purpose: object) -> np.random.Generator:
    """A stream of its own for each purpose, such as ``("rewiring", 3)``."""
    return np.random.default_rng([checked_seed(seed), *(zlib.crc32(str(part).encode()) for part in purpose)])
