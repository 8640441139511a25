"""Reading arrays from a stored state that may be damaged."""

import numpy as np

from radnest.packing import State


def numbers(state: State, name: str, *shape: int | None, positive: bool = False) -> np.ndarray:
    """The finite array under `name`. None in `shape` stands for any length."""
    array = np.asarray(state[name]).astype(float, casting="safe")
    fits = array.ndim == len(shape) and all(
        wanted in (None, found) for wanted, found in zip(shape, array.shape, strict=True)
    )
    if not fits or not np.isfinite(array).all() or (positive and (array <= 0).any()):
        raise ValueError(f"The model's {name} is damaged.")
    return array


def number(state: State, name: str, positive: bool = False) -> float:
    return float(numbers(state, name, positive=positive))
