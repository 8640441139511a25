"""How features and predictions change with the outline: a second reader's, or else perturbed ones."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from radnest.fitted.harmoniser import SITE
from radnest.fitted.predictor import Predictor
from radnest.imaging.preparation.patch import Patch
from radnest.measuring.perturbed_outlines import PERTURB_ALGORITHM, measure_perturbed_outlines
from radnest.packing import State
from radnest.protocol import Protocol
from radnest.stats.icc import icc
from radnest.study.parallel import Crashed, Workers, guarded
from radnest.study.records.patients import Patients
from radnest.study.steps.extract import seconds_a_patient
from radnest.study.store.keys import key_of
from radnest.study.store.measurements import as_frame, as_row

FEWEST_READ_TWICE = 10
"""With fewer development patients than this, a second reader's outlines give no useful ICC."""


@dataclass(frozen=True, eq=False)
class Outlines:
    """Other outlines of development patients."""

    source: str
    features: tuple[pd.DataFrame, ...]
    dice: tuple[pd.Series, ...]


def other_outlines(patients: Patients, development: Sequence[str]) -> Outlines:
    """From what has been measured."""
    if twice := _read_twice(patients, development):
        dice = pd.Series({name: patients.second.summary(name)["dice"] for name in twice})
        return Outlines(
            "second reader", (as_frame({name: patients.second.measurement(name) for name in twice}),), (dice,)
        )
    keys, store = _perturbation_keys(patients, development), patients.measured
    stored = {name: store[key].get("outlines", []) for name, key in keys.items() if key in store}
    rounds = [
        {name: own[number] for name, own in stored.items() if own and own[number]["columns"]}
        for number in range(patients.protocol.robustness.perturbations)
    ]
    rounds = [rows for rows in rounds if rows]
    dices = (pd.Series({name: row["dice"] for name, row in rows.items()}) for rows in rounds)
    return Outlines("perturbed", tuple(map(as_frame, rounds)), tuple(dices))


def perturb_outlines(patients: Patients, development: Sequence[str], workers: Workers) -> None:
    keys, protocol = _perturbation_keys(patients, development), patients.protocol
    if not (to_do := [name for name, key in keys.items() if key not in patients.measured]):
        return

    def job_for(name: str) -> partial:
        patches = {label: patients.images(name, label).patch for label in protocol.scans.labels}
        return partial(guarded, _perturb, patches, protocol)

    seconds = protocol.robustness.perturbations * seconds_a_patient(protocol)
    workers.announce("Trying other outlines of", len(to_do), "tumour", seconds)
    with patients.measured.filling():
        for name, result in workers.run("Perturbing", to_do, job_for):
            if not isinstance(result, Crashed):
                patients.measured.add({keys[name]: result})


def robustness_tables(
    outlines: Outlines, drawn: pd.DataFrame, predictor: Predictor
) -> Iterator[tuple[str, pd.DataFrame]]:
    """They describe the finished model and have no part in it. `drawn` holds the development patients."""
    if outlines.features:
        yield "robustness", _agreement(outlines, drawn)
        yield "outlines", _predictions(outlines, drawn, predictor)


def _agreement(outlines: Outlines, drawn: pd.DataFrame) -> pd.DataFrame:
    first = outlines.features[0]
    found = icc(np.array([frame.reindex_like(first) for frame in (drawn, *outlines.features)], float))
    values = {"icc": found.value, "icc_low": found.low, "icc_high": found.high, "n": found.subjects}
    return pd.DataFrame({"feature": first.columns, **values, "outlines": outlines.source})


def _predictions(outlines: Outlines, drawn: pd.DataFrame, predictor: Predictor) -> pd.DataFrame:
    tables = []
    for number, (other, dice) in enumerate(zip(outlines.features, outlines.dice, strict=True), 1):
        rows = drawn.loc[other.index, [*predictor.columns, *[SITE] * bool(predictor.sites)]]
        before, after = (
            predictor.predict(these) for these in (rows, other.combine_first(rows)[rows.columns])
        )
        values = {"dice": dice.to_numpy(), "probability_as_drawn": before, "probability": after}
        tables.append(pd.DataFrame({"id": other.index, "outline": number, **values}))
    return pd.concat(tables, ignore_index=True)


def _read_twice(patients: Patients, development: Sequence[str]) -> list[str]:
    twice = [name for name in development if "values" in patients.second.measurement(name)]
    return twice if len(twice) >= FEWEST_READ_TWICE else []


def _perturbation_keys(patients: Patients, development: Sequence[str]) -> dict[str, str]:
    """The patients are drawn by their images, so IDs, order and outcomes have no say."""
    protocol, settings = patients.protocol, patients.protocol.robustness
    if not settings.perturbations or _read_twice(patients, development):
        return {}
    summaries = {name: patients.summary(name) for name in development}
    lots = {
        name: key_of(
            protocol.seed, [f"{value:.5g}" for value in (found["volume_cm3"], *found["intensities"])]
        )
        for name, found in summaries.items()
        if "sequences" in found
    }
    how = (PERTURB_ALGORITHM, protocol.seed, settings.perturbations, settings.border_mm)
    return {
        name: key_of(how, list(patients.first.extraction_keys[name].items()))
        for name in sorted(lots, key=lots.__getitem__)[: settings.patients]
    }


def _perturb(patches: Mapping[str, Patch], protocol: Protocol) -> State:
    found = measure_perturbed_outlines(patches, protocol, protocol.robustness.perturbations)
    return {"outlines": [as_row(one.features) | {"dice": one.dice} for one in found]}
