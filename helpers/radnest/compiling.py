"""What the Numba kernels share. None uses fast maths or threads, so results do not depend on the machine."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np

_OPTIONS = {"error_model": "numpy", "nogil": True}


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first use, and keep the result on disk if there is anywhere to write it."""
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:
        return numba.njit(**_OPTIONS)(function)


def inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    """Part of a kernel, compiled into it."""
    return numba.njit(inline="always", **_OPTIONS)(function)


def random_stream(seed: int | np.random.Generator) -> np.ndarray:
    """The state that `uniform` advances."""
    return np.random.default_rng(seed).integers(2**63, size=1, dtype=np.uint64)


@kernel
def uniform(stream: np.ndarray) -> np.floating:
    """The next number in [0, 1), by SplitMix64, which compiles and runs faster than Numba's generator."""
    stream[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = stream[0]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@kernel
def draw(items: np.ndarray, drawn: int, stream: np.ndarray) -> int:
    """Draw without replacement: one of ``items[drawn:]``, which is swapped to position `drawn`."""
    other = drawn + np.int64(uniform(stream) * (len(items) - drawn))
    item = items[other]
    items[other] = items[drawn]
    items[drawn] = item
    return item
