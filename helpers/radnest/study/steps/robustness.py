"""This module finds out how features and predictions change when a tumour is outlined differently.

The other outlines are a second reader's, if there are enough of those. Otherwise the drawn outlines are
perturbed. Either way only development patients take part.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from radnest.fitted.harmoniser import SITE
from radnest.fitted.predictor import Predictor
from radnest.imaging.preparation.patch import Patch
from radnest.learning.dataset import Dataset
from radnest.measuring.perturbed_outlines import PERTURB_ALGORITHM, measure_perturbed_outlines
from radnest.packing import State
from radnest.protocol import Protocol
from radnest.stats.icc import icc
from radnest.study.parallel import Crashed, Job, Workers, guarded
from radnest.study.records.patients import Patients
from radnest.study.steps.extract import seconds_a_patient
from radnest.study.store.keys import key_of
from radnest.study.store.measurements import as_frame, as_row

FEWEST_READ_TWICE = 10
"""With fewer development patients than this, a second reader's outlines give no useful ICC."""


@dataclass(frozen=True, eq=False)
class OtherOutlines:
    """These are the measurements of other outlines. Each round has one outline for each of its patients."""

    source: str
    """Either "second reader" or "perturbed"."""
    features: tuple[pd.DataFrame, ...]
    """For each round, the features by ID."""
    dice: tuple[pd.Series, ...]
    """For each round, the overlap with the drawn outline by ID."""


# Measuring other outlines


def perturb_outlines(patients: Patients, development: Sequence[str], workers: Workers) -> None:
    """Measure perturbed outlines of the patients who are drawn for it, unless that is done."""
    protocol = patients.protocol
    keys = {name: perturbation_key(patients, name) for name in _draw_for_perturbing(patients, development)}
    names = [name for name, key in keys.items() if key not in patients.measured]
    if not names:
        return

    def job_for(name: str) -> Job:
        patches = {label: patients.images(name, label).patch for label in protocol.scans.labels}
        return partial(guarded, _measure_perturbed, patches, protocol)

    seconds_each = protocol.robustness.perturbations * seconds_a_patient(protocol)
    workers.announce("Trying other outlines of", len(names), "tumour", seconds_each)
    with patients.measured.filling():
        for name, result in workers.run("Trying other outlines", names, job_for):
            if not isinstance(result, Crashed):
                patients.measured.add({keys[name]: result})


def perturbation_key(patients: Patients, name: str) -> str:
    """Give the key of the measurements of one patient's perturbed outlines."""
    protocol = patients.protocol
    settings = protocol.robustness
    method = (PERTURB_ALGORITHM, protocol.seed, settings.perturbations, settings.border_mm)
    return key_of(method, list(patients.first_reader.extraction_keys[name].items()))


def other_outlines(patients: Patients, development: Sequence[str]) -> OtherOutlines:
    """Gather the other outlines, as far as they have been measured."""
    read_twice = _read_twice(patients, development)
    if read_twice:
        reader = patients.second_reader
        features = as_frame({name: reader.measurement(name) for name in read_twice})
        dice = pd.Series({name: reader.summary(name)["dice"] for name in read_twice})
        return OtherOutlines("second reader", (features,), (dice,))

    rounds: list[dict[str, State]] = [{} for _ in range(patients.protocol.robustness.perturbations)]
    for name in _draw_for_perturbing(patients, development):
        key = perturbation_key(patients, name)
        if key not in patients.measured:
            continue
        for number, row in enumerate(patients.measured[key].get("outlines", [])):
            if row["columns"]:  # An outline that became too small to measure has none.
                rounds[number][name] = row

    features_by_round = []
    dice_by_round = []
    for rows in rounds:
        if rows:
            features_by_round.append(as_frame(rows))
            dice_by_round.append(pd.Series({name: row["dice"] for name, row in rows.items()}))
    return OtherOutlines("perturbed", tuple(features_by_round), tuple(dice_by_round))


def _read_twice(patients: Patients, development: Sequence[str]) -> list[str]:
    """Give the patients whose second outline is measured, or nobody if they are too few."""
    names = [name for name in development if "values" in patients.second_reader.measurement(name)]
    if len(names) < FEWEST_READ_TWICE:
        return []
    return names


def _draw_for_perturbing(patients: Patients, development: Sequence[str]) -> list[str]:
    """Draw the patients whose outlines are perturbed.

    Each one's lot is a hash of the seed and of their tumour's volume and intensities, and the lowest lots
    are drawn. So IDs, the order of the sheet and outcomes have no say.
    """
    protocol = patients.protocol
    if not protocol.robustness.perturbations or _read_twice(patients, development):
        return []
    lots = {}
    for name in development:
        if patients.first_reader.has_images(name):
            summary = patients.summary(name)
            numbers = [summary["volume_cm3"], *summary["intensities"]]
            lots[name] = key_of(protocol.seed, [f"{number:.5g}" for number in numbers])
    lowest_first = sorted(lots, key=lambda name: lots[name])
    return lowest_first[: protocol.robustness.patients]


def _measure_perturbed(patches: Mapping[str, Patch], protocol: Protocol) -> State:
    perturbations = measure_perturbed_outlines(patches, protocol, protocol.robustness.perturbations)
    return {"outlines": [as_row(one.features) | {"dice": one.dice} for one in perturbations]}


# Results


def robustness_tables(
    outlines: OtherOutlines, development: Dataset, predictor: Predictor
) -> dict[str, pd.DataFrame]:
    """Give robustness.csv and outlines.csv by name. They describe the final model, and have no part in it."""
    if not outlines.features:
        return {}
    as_drawn = development.with_sites()
    prediction_name = development.outcome_kind.prediction_name
    return {
        "robustness": _feature_agreement(outlines, as_drawn),
        "outlines": _predictions_by_outline(outlines, as_drawn, predictor, prediction_name),
    }


def _feature_agreement(outlines: OtherOutlines, as_drawn: pd.DataFrame) -> pd.DataFrame:
    """Give each image feature's intraclass correlation (ICC) over the drawn outline and the others."""
    first_round = outlines.features[0]
    aligned = [table.reindex_like(first_round) for table in (as_drawn, *outlines.features)]
    agreement = icc(np.array(aligned, float))  # Its axes are outlines, patients and features.
    return pd.DataFrame(
        {
            "feature": first_round.columns,
            "icc": agreement.value,
            "icc_low": agreement.low,
            "icc_high": agreement.high,
            "n": agreement.subjects,
            "outlines": outlines.source,
        }
    )


def _predictions_by_outline(
    outlines: OtherOutlines, as_drawn: pd.DataFrame, predictor: Predictor, prediction_name: str
) -> pd.DataFrame:
    """Give the final model's prediction for each other outline, beside that for the drawn one."""
    columns = list(predictor.columns)
    if predictor.sites:
        columns.append(SITE)
    tables = []
    for number, (other, dice) in enumerate(zip(outlines.features, outlines.dice, strict=True), start=1):
        drawn_rows = as_drawn.loc[other.index, columns]
        other_rows = other.combine_first(drawn_rows)[columns]  # The sheet's columns stay as they are.
        table = {
            "id": other.index,
            "outline": number,
            "dice": dice.to_numpy(),
            f"{prediction_name}_as_drawn": predictor.predict(drawn_rows),
            prediction_name: predictor.predict(other_rows),
        }
        tables.append(pd.DataFrame(table))
    return pd.concat(tables, ignore_index=True)
