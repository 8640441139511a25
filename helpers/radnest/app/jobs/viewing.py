"""This job makes a patient's prepared scan ready for the viewer."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from radnest.errors import InputError
from radnest.packing import DamagedError
from radnest.report.figures.slices import to_grey
from radnest.report.words import approximately
from radnest.study.parallel import Workers
from radnest.study.store.batches import PiecePlace
from radnest.study.store.measurements import unpack_images

_GONE = (
    "This patient's prepared scan is damaged or gone. In the step Files, under “More options”, press "
    "“Read the files again”. Then prepare the scans once more."
)


@dataclass(frozen=True)
class ViewedSequence:
    """This is one sequence in grey levels, with its outline. The axes are z, y and x."""

    grey: np.ndarray
    mask: np.ndarray
    spacing: tuple[float, ...]
    values: str
    """A sentence on the values within the outline, if they have a unit."""


def load_for_viewing(
    workers: Workers,
    places: Mapping[str, PiecePlace],
    modalities: Mapping[str, str],
    units: Mapping[str, str],
) -> dict[str, ViewedSequence]:
    """Give each of a patient's sequences, by its label."""
    sequences = {}
    for label, place in places.items():
        try:
            image, mask, spacing = unpack_images(place.read()).view()
        except (DamagedError, FileNotFoundError):
            raise InputError(_GONE) from None
        inside = mask > 0
        values = ""
        if label in units:
            median, highest = (
                approximately(float(value)) for value in np.percentile(image[inside], [50, 100])
            )
            values = f"Within it, the median is {median} {units[label]} and the highest value {highest}."
        sequences[label] = ViewedSequence(to_grey(image, inside, modalities[label]), inside, spacing, values)
    return sequences
