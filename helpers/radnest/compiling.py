"""What the Numba kernels share: how they are compiled, and their random numbers.

A kernel is a function of plain loops that Numba turns into machine code. None uses fast maths or threads,
so results do not depend on the machine.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np

# Division by zero gives inf or NaN, as in NumPy, which spares a test before every division.
_OPTIONS = {"error_model": "numpy", "nogil": True}

# The constants of SplitMix64 (Steele, Lea and Flood 2014).
_INCREMENT = np.uint64(0x9E3779B97F4A7C15)
_FIRST_MULTIPLIER = np.uint64(0xBF58476D1CE4E5B9)
_SECOND_MULTIPLIER = np.uint64(0x94D049BB133111EB)
_BITS_OF_A_FLOAT = 53


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile the function on first use, and keep the result on disk if there is anywhere to write it."""
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:
        return numba.njit(**_OPTIONS)(function)


def inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile the function into each kernel that calls it, so that the call itself costs nothing."""
    return numba.njit(inline="always", **_OPTIONS)(function)


def random_stream(seed: int | np.random.Generator) -> np.ndarray:
    """Give the starting state of a stream of random numbers: an array of one integer, which draws advance."""
    return np.random.default_rng(seed).integers(2**63, size=1, dtype=np.uint64)


@kernel
def uniform(stream: np.ndarray) -> np.floating:
    """Give the stream's next number in [0, 1).

    The generator is SplitMix64, which compiles and runs faster than Numba's own.
    """
    stream[0] += _INCREMENT
    bits = stream[0]
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST_MULTIPLIER
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND_MULTIPLIER
    bits = bits ^ (bits >> np.uint64(31))
    leading_bits = np.int64(bits >> np.uint64(64 - _BITS_OF_A_FLOAT))
    return leading_bits * 2.0**-_BITS_OF_A_FLOAT


@kernel
def draw(items: np.ndarray, drawn: int, stream: np.ndarray) -> int:
    """Draw one more item without replacement, after `drawn` have been drawn.

    The item is one of ``items[drawn:]``, and is swapped into position `drawn`. This is one step of the
    Fisher-Yates shuffle, so the items need not be put back in order before drawing starts again from 0.
    """
    position = drawn + np.int64(uniform(stream) * (len(items) - drawn))
    item = items[position]
    items[position] = items[drawn]
    items[drawn] = item
    return item
