"""Synthetic cases stored in a model, which show whether this installation computes as the first one did."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from radnest.columns import readable_name
from radnest.errors import InputError, listing
from radnest.fitted.harmoniser import SITE
from radnest.fitted.predictor import Predictor
from radnest.model.applicability import Applicability
from radnest.packing import State
from radnest.protocol import Protocol

_ROWS = 8
_CHECK_VALUES_PER_SUV = 100
_PREDICTION_TOLERANCE = 1e-9
_FEATURE_TOLERANCE = 0.01
"""How far a feature of the check image may move, as a fraction of its range in training."""


def make_row_check(predictor: Predictor, applicability: Applicability) -> State:
    """Draw synthetic rows from the training ranges, and record the model's predictions for them."""
    random = np.random.default_rng(0)
    columns: State = {name: [None] * _ROWS for name in predictor.columns}
    for name, usual in applicability.ranges.items():
        columns[name] = random.uniform(usual.low, usual.high, _ROWS).tolist()
    for name, categories in applicability.categories.items():
        if categories:
            columns[name] = random.choice(categories, _ROWS).tolist()
    if predictor.sites:
        columns[SITE] = random.choice(predictor.sites, _ROWS).tolist()
    return {"columns": columns, "prediction": predictor.predict(pd.DataFrame(columns))}


def passes_row_check(check: State, predictor: Predictor) -> bool:
    """Tell whether the model still gives the recorded predictions for its synthetic rows."""
    found = predictor.predict(pd.DataFrame(check["columns"]))
    return bool(np.allclose(found, check["prediction"], rtol=0, atol=_PREDICTION_TOLERANCE))


def make_image_check(protocol: Protocol, columns: Sequence[str]) -> State:
    """Make a synthetic scan of a lumpy, textured tumour, and record its values of these features."""
    z, y, x = np.ogrid[-20:20, -28:28, -28:28]
    body = (z / 19) ** 2 + (y / 26) ** 2 + (x / 24) ** 2 < 1
    lumps = 0.25 * np.sin(x / 2) * np.cos(y / 3)
    tumour = (z / 7) ** 2 + ((y - 2) / 10) ** 2 + ((x + 3) / 8) ** 2 < 1 + lumps
    waves = 25 * np.sin(x / 1.7) * np.sin(y / 2.3 + z)
    texture = waves + np.random.default_rng(0).normal(0, 8, body.shape)
    check: State = {
        "image": (body * (300 + texture) + 150 * tumour).astype(np.int16),
        "mask": tumour.astype(np.uint8),
        "spacing": [0.9, 0.9, 1.3],
    }
    features = _measure_check_image(check, protocol)
    check["features"] = {name: features[name] for name in columns if name in features}
    return check


def image_check_doubts(check: State, protocol: Protocol, applicability: Applicability) -> list[str]:
    """Measure the check image again. Give a sentence if its features have moved, and else nothing."""
    try:
        found = _measure_check_image(check, protocol)
    except InputError as error:
        return [f"The model's built-in check image could not be measured here: {error}"]
    moved = []
    for name, expected in check["features"].items():
        if name not in applicability.ranges:
            continue
        usual = applicability.ranges[name]
        allowed = _FEATURE_TOLERANCE * (usual.high - usual.low)
        if not np.isclose(found.get(name, np.nan), expected, rtol=1e-6, atol=allowed, equal_nan=True):
            moved.append(readable_name(name))
    if not moved:
        return []
    return [
        "This installation measures the model's check image differently from the one that trained it "
        f"({listing(moved, most=3)}). Train the model again here."
    ]


def _measure_check_image(check: State, protocol: Protocol) -> dict[str, float]:
    """Measure the one check image as if it were each of the protocol's sequences."""
    import SimpleITK as sitk  # A prediction from a table needs none of the imaging libraries.

    from radnest.imaging.case import Case
    from radnest.measuring.scan import measure
    from radnest.measuring.sequences import join_columns, protocol_for_sequence

    image = sitk.GetImageFromArray(check["image"])
    image.SetSpacing(check["spacing"])
    mask = sitk.GetImageFromArray(check["mask"])
    mask.CopyInformation(image)
    features_by_modality = {}
    features_by_label = {}
    for label in protocol.scans.labels:
        modality = protocol.scans.modality_of(label)
        if modality not in features_by_modality:
            scaled = image
            if modality == "pet":
                scaled = sitk.Cast(image, sitk.sitkFloat64) / _CHECK_VALUES_PER_SUV
            measurement = measure(Case(scaled, mask), protocol_for_sequence(protocol, label))
            features_by_modality[modality] = measurement.features
        features_by_label[label] = features_by_modality[modality]
    return join_columns(features_by_label)
