"""This module finds out how features and predictions change when a tumour is outlined differently.

Models are judged on a second reader's outlines, if there are enough, and otherwise on perturbed ones.
They are only ever steadied against perturbed ones. Either way only development patients take part.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from radnest.fitted.predictor import Predictor
from radnest.imaging.preparation.patch import Patch
from radnest.learning.candidate_models import Options
from radnest.learning.dataset import Dataset
from radnest.learning.validation.results import NestedResults
from radnest.learning.validation.steadiness import other_outlines_out_of_fold, predict_other_outlines
from radnest.measuring.perturbed_outlines import PERTURB_ALGORITHM, measure_perturbed_outlines
from radnest.model.steadiness import Steadiness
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

    @property
    def by_reader(self) -> bool:
        """Whether a person drew them."""
        return self.source == "second reader"

    def with_dice(self, table: pd.DataFrame) -> pd.DataFrame:
        """Add each outline's overlap to a table that begins with the columns `id` and `outline`."""
        dice = [
            self.dice[number - 1][name] for name, number in zip(table["id"], table["outline"], strict=True)
        ]
        return table.assign(dice=dice)[["id", "outline", "dice", *table.columns[2:]]]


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
    """Gather the outlines on which the models are judged, as far as they have been measured."""
    read_twice = _read_twice(patients, development)
    if read_twice:
        reader = patients.second_reader
        features = as_frame({name: reader.measurement(name) for name in read_twice})
        dice = pd.Series({name: reader.summary(name)["dice"] for name in read_twice})
        return OtherOutlines("second reader", (features,), (dice,))
    return perturbed_outlines(patients, development)


def perturbed_outlines(patients: Patients, development: Sequence[str]) -> OtherOutlines:
    """Gather the perturbed outlines, as far as they have been measured."""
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
    are_needed = protocol.model.steadiness > 0 or not _read_twice(patients, development)
    if not protocol.robustness.perturbations or not are_needed:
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
    return {
        "robustness": _feature_agreement(outlines, development.features),
        "outlines": outlines.with_dice(predict_other_outlines(predictor, development, outlines.features)),
    }


def steadiness_of(
    nested: NestedResults, options: Options, outlines: OtherOutlines
) -> tuple[pd.DataFrame | None, Steadiness | None]:
    """Give a model's steadiness.csv and its summary, or None for both if there are no other outlines."""
    if not outlines.features:
        return None, None
    table = outlines.with_dice(other_outlines_out_of_fold(nested, options, outlines.features))
    return table, Steadiness.of(table, outlines.by_reader, nested.data.outcome_kind)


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
