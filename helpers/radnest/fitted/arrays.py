"""Reading numbers from a stored model, which may be damaged."""

import numpy as np

from radnest.packing import State


def read_array(state: State, name: str, *shape: int | None, positive: bool = False) -> np.ndarray:
    """Give the array under `name`. Raise ValueError unless it is finite and has this shape.

    None in `shape` stands for any length.
    """
    array = np.asarray(state[name]).astype(float, casting="safe")
    damaged = ValueError(f"The model's {name} is damaged.")
    if array.ndim != len(shape) or not np.isfinite(array).all():
        raise damaged
    for wanted, found in zip(shape, array.shape, strict=True):
        if wanted not in (None, found):
            raise damaged
    if positive and (array <= 0).any():
        raise damaged
    return array


def read_number(state: State, name: str, positive: bool = False) -> float:
    """Give the single finite number under `name`, or raise ValueError."""
    return float(read_array(state, name, positive=positive))
