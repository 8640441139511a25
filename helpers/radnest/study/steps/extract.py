"""The second step: from prepared images and the sheet to features.csv."""

from collections import Counter
from functools import partial

import pandas as pd

from radnest.cohort.volumes import with_mask_volumes
from radnest.columns import FeatureGroup, image_group, record_columns
from radnest.errors import InputError, counted, listing
from radnest.learning.dataset import Dataset
from radnest.measuring.scan import extract
from radnest.packing import State
from radnest.protocol import Protocol
from radnest.study.parallel import Job, Workers
from radnest.study.records.patients import Patients
from radnest.study.steps.cohort_table import mask_volumes
from radnest.study.store.keys import key_of
from radnest.study.store.measurements import Reading, as_frame, as_row, unpacked_images
from radnest.study.store.tables import table_file

_ALGORITHM = 1
_SECONDS_A_REGION, _SECONDS_AN_IMAGE = 0.12, 0.04
_IMAGES_A_FILTER = {"log": 5, "wavelet": 8, "lbp3d": 6}
_KIND_WORDS: dict[FeatureGroup, str] = {
    "radiomics": "radiomic",
    "fractal": "fractal, lacunarity and added shape",
    "clinical": "clinical",
}


def measure_scans(patients: Patients, workers: Workers) -> None:
    _measure_all(patients, patients.first, "tumour", workers)
    _measure_all(patients, patients.second, "second outline", workers)


def _measure_all(patients: Patients, reading: Reading, noun: str, workers: Workers) -> None:
    protocol = patients.protocol
    if not (to_do := [name for name in patients.included() if reading.unmeasured(name)]):
        return

    def jobs_for(name: str) -> dict[str, Job]:
        waiting = reading.unmeasured(name).items()
        return {
            key: partial(_measure, reading.packed_images(name, label), protocol) for label, key in waiting
        }

    workers.announce("Measuring", len(to_do), noun, seconds_a_patient(protocol))
    with patients.measured.filling():
        for key, result in reading.work("Measuring", to_do, jobs_for, workers):
            patients.measured.add({key: result})


def seconds_a_patient(protocol: Protocol) -> float:
    images = sum(_IMAGES_A_FILTER.get(kind, 1) for kind in protocol.extraction.filters)
    regions = len(protocol.preparation.regions) * len(protocol.scans.labels)
    return regions * (_SECONDS_A_REGION + _SECONDS_AN_IMAGE * images)


def key(patients: Patients) -> str:
    included = patients.included()
    measured = [list(patients.first.extraction_keys.get(name, {}).items()) for name in included]
    return key_of(_ALGORITHM, measured, patients.cohort.predictors.loc[included], patients.cohort.kinds)


def publish(patients: Patients) -> list[str]:
    data = dataset(patients)
    table = table_file(data.features.rename_axis("id").reset_index(), patients.synthetic)
    return patients.folder.publish(
        "extract", key(patients), {"features.csv": table}, _findings(patients, data)
    )


def dataset(patients: Patients) -> Dataset:
    """Everyone who takes part, once their scans are measured."""
    included, cohort = patients.included(), patients.cohort
    rows, features, kinds = cohort.rows.loc[included], cohort.predictors.loc[included], cohort.kinds
    if patients.enrolment.with_scans:
        volume = mask_volumes(patients)[included]
        features, _ = with_mask_volumes(features, volume, cohort.recipe)
        measured = as_frame({name: patients.measurement(name) for name in included})
        if twice := [name for name in measured if name in features]:
            raise InputError(
                f"The sheet already has {listing(twice, 3)}, which would also be measured from the scans. "
                "Remove those columns, or use the table without scans in a new study folder."
            )
        features = pd.concat([measured, features], axis=1)
        kinds = {name: image_group(name) or "radiomics" for name in measured} | kinds
    else:
        volume = _volume_among(features)
    sites = rows["site"].mask(rows["site"] == "")
    return Dataset(
        features,
        rows["outcome"],
        record_columns(kinds),
        rows["group"],
        volume,
        sites if sites.count() else None,
        outcome_kind=cohort.outcome_kind,
    )


def _volume_among(features: pd.DataFrame) -> pd.Series | None:
    for ending in ("initial_volume_cm3", "shape_VoxelVolume", "shape_MeshVolume", "shape3D_volume_mm3"):
        for name in features.select_dtypes("number"):
            if ending in name and not name.startswith(("rim_", "edge_")):
                return features[name]
    return None


def _measure(images: bytes, protocol: Protocol) -> State:
    found = extract(unpacked_images(images), protocol)
    return as_row(found.features) | {"notes": found.notes, "flags": found.flags}


def _findings(patients: Patients, data: Dataset) -> list[str]:
    kinds = Counter(data.records[name].group for name in data.features)
    parts = [f"{kinds[kind]:,} {words}" for kind, words in _KIND_WORDS.items() if kinds[kind]]
    features = counted(data.features.shape[1], "feature")
    sentences = [f"features.csv has {features} for each of {len(data):,} patients ({'; '.join(parts)})."]
    if gaps := int(data.features.isna().any(axis=1).sum()):
        sentences.append(
            f"Missing values, in {counted(gaps, 'patient')}, will be filled in within each fold."
        )
    return sentences


def unused_columns(patients: Patients) -> list[str]:
    """They are in no key, so this is said anew on every run."""
    left_out = [f"{column} ({reason})" for column, reason in patients.cohort.left_out.items()]
    return [f"Not used as predictors: {listing(left_out, 30)}."] * bool(left_out)
