"""Synthetic cases stored in a model, which show whether this installation computes as the first did."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from radnest.errors import InputError, listing
from radnest.fitted.harmoniser import SITE
from radnest.fitted.predictor import Predictor
from radnest.model.applicability import Applicability
from radnest.packing import State
from radnest.protocol import Protocol

_ROWS = 8
_PROBABILITY_TOLERANCE = 1e-9
_FEATURE_TOLERANCE = 0.01
"""As a share of the feature's range in training."""


def make_row_check(predictor: Predictor, experience: Applicability) -> State:
    random = np.random.default_rng(0)
    columns: State = {name: [None] * _ROWS for name in predictor.columns}
    columns |= {name: random.uniform(r.low, r.high, _ROWS).tolist() for name, r in experience.ranges.items()}
    columns |= {
        name: random.choice(seen, _ROWS).tolist() for name, seen in experience.categories.items() if seen
    }
    if predictor.sites:
        columns[SITE] = random.choice(predictor.sites, _ROWS).tolist()
    return {"columns": columns, "probability": predictor.probability(pd.DataFrame(columns))}


def passes_row_check(check: State, predictor: Predictor) -> bool:
    found = predictor.probability(pd.DataFrame(check["columns"]))
    return bool(np.allclose(found, check["probability"], rtol=0, atol=_PROBABILITY_TOLERANCE))


def make_image_check(protocol: Protocol, columns: Sequence[str]) -> State:
    z, y, x = np.ogrid[-20:20, -28:28, -28:28]
    body = (z / 19) ** 2 + (y / 26) ** 2 + (x / 24) ** 2 < 1
    tumour = (z / 7) ** 2 + ((y - 2) / 10) ** 2 + ((x + 3) / 8) ** 2 < 1 + 0.25 * np.sin(x / 2) * np.cos(
        y / 3
    )
    texture = 25 * np.sin(x / 1.7) * np.sin(y / 2.3 + z) + np.random.default_rng(0).normal(0, 8, body.shape)
    check = {
        "image": (body * (300 + texture) + 150 * tumour).astype(np.int16),
        "mask": tumour.astype(np.uint8),
        "spacing": [0.9, 0.9, 1.3],
    }
    features = _measured(check, protocol)
    return check | {"features": {name: features[name] for name in columns if name in features}}


def image_check_doubts(check: State, protocol: Protocol, experience: Applicability) -> list[str]:
    try:
        found = _measured(check, protocol)
    except InputError as error:
        return [f"The model's built-in check image could not be measured here: {error}"]
    moved = [
        name
        for name, expected in check["features"].items()
        if (seen := experience.ranges.get(name))
        and not np.isclose(
            found.get(name, np.nan),
            expected,
            1e-6,
            _FEATURE_TOLERANCE * (seen.high - seen.low),
            equal_nan=True,
        )
    ]
    if not moved:
        return []
    return [
        "This installation measures the model's check image differently from the one that trained it "
        f"({listing(moved, most=3)}). Train the model again here."
    ]


def _measured(check: State, protocol: Protocol) -> dict[str, float]:
    import SimpleITK as sitk

    from radnest.imaging.case import Case
    from radnest.measuring.scan import measure
    from radnest.measuring.sequences import columns_of

    image, mask = sitk.GetImageFromArray(check["image"]), sitk.GetImageFromArray(check["mask"])
    image.SetSpacing(check["spacing"])
    mask.CopyInformation(image)
    return columns_of(dict.fromkeys(protocol.scans.labels, measure(Case(image, mask), protocol).features))
