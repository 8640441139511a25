"""The second step measures the prepared images, and joins the sheet's predictors to them in features.csv."""

from collections import Counter
from collections.abc import Mapping
from functools import partial

import pandas as pd

from radnest.cohort.columns.mask_volumes import with_mask_volumes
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
from radnest.study.store.measurements import ReaderResults, as_frame, as_row, unpack_images
from radnest.study.store.tables import table_file

_ALGORITHM = 1
"""Raise this whenever a change here changes the step's results."""

# These only serve the estimate of the time that is shown.
_SECONDS_A_REGION = 0.12
_SECONDS_AN_IMAGE = 0.04
_IMAGES_A_FILTER = {"log": 5, "wavelet": 8, "lbp3d": 6}

_GROUP_WORDS: dict[FeatureGroup, str] = {
    "radiomics": "radiomic",
    "fractal": "fractal, lacunarity and added shape",
    "clinical": "clinical",
}
_VOLUME_NAMES = ("initial_volume_cm3", "shape_VoxelVolume", "shape_MeshVolume", "shape3D_volume_mm3")
"""What the tumour's volume may be called in a ready-made table, the best first."""
_BARE_VOLUME_NAMES = ("VoxelVolume", "MeshVolume")
_MOST_UNUSED_COLUMNS_LISTED = 30


# Measuring


def measure_scans(patients: Patients, workers: Workers) -> None:
    """Measure every prepared image of those who take part, unless that is done."""
    _measure_and_store(patients.first_reader, "tumour", patients, workers)
    _measure_and_store(patients.second_reader, "second outline", patients, workers)


def seconds_a_patient(protocol: Protocol) -> float:
    """Give a rough time for measuring one patient on one core."""
    regions = len(protocol.preparation.regions) * len(protocol.scans.labels)
    return regions * (_SECONDS_A_REGION + _SECONDS_AN_IMAGE * images_a_region(protocol))


def images_a_region(protocol: Protocol) -> int:
    """Give about how many images of each region are measured: the original, and the filtered ones."""
    return sum(_IMAGES_A_FILTER.get(name, 1) for name in protocol.extraction.filters)


def _measure_and_store(reader: ReaderResults, noun: str, patients: Patients, workers: Workers) -> None:
    protocol = patients.protocol
    waiting_labels = {name: list(reader.unmeasured(name)) for name in patients.included()}
    names = [name for name, labels in waiting_labels.items() if labels]
    if not names:
        return

    def jobs_for(name: str) -> dict[str, Job]:
        jobs: dict[str, Job] = {}
        for label in waiting_labels[name]:
            jobs[label] = partial(
                _measure, reader.packed_images(name, label), patients.sequence_protocols[label]
            )
        return jobs

    workers.announce("Measuring", len(names), noun, seconds_a_patient(protocol))
    with patients.measured.filling():
        for name, label, result in reader.run_jobs("Measuring", names, jobs_for, workers):
            reader.add_measurement(name, label, result)


def _measure(packed_images: bytes, protocol: Protocol) -> State:
    measurement = extract(unpack_images(packed_images), protocol)
    return as_row(measurement.features) | {"notes": measurement.notes, "flags": measurement.flags}


# The table of features


def build_dataset(patients: Patients) -> Dataset:
    """Give the features and the outcomes of everyone who takes part. Their scans must be measured."""
    included = patients.included()
    cohort = patients.cohort
    rows = cohort.rows.loc[included]
    features = cohort.predictors.loc[included]
    groups_of_columns = cohort.kinds
    if patients.with_scans:
        volume = mask_volumes(patients)[included]
        from_sheet, _ = with_mask_volumes(features, volume, cohort.recipe)
        from_scans = as_frame({name: patients.measurement(name) for name in included})
        _refuse_columns_in_both(from_scans, from_sheet)
        features = pd.concat([from_scans, from_sheet], axis=1)
        groups_of_columns = {name: image_group(name) or "radiomics" for name in from_scans} | cohort.kinds
    else:
        volume = _find_volume(features, cohort.kinds)

    sites = rows["site"].mask(rows["site"] == "")
    if sites.isna().all():
        sites = None
    return Dataset(
        features=features,
        outcome=cohort.outcome_kind.outcomes_in(rows),
        records=record_columns(groups_of_columns),
        groups=rows["group"],
        volume=volume,
        sites=sites,
        outcome_kind=cohort.outcome_kind,
    )


def _refuse_columns_in_both(from_scans: pd.DataFrame, from_sheet: pd.DataFrame) -> None:
    in_both = [name for name in from_scans if name in from_sheet]
    if in_both:
        raise InputError(
            f"The sheet already has {listing(in_both, most=3)}, which would also be measured from the scans. "
            "Remove those columns, or use the table without scans in a new study folder."
        )


def _find_volume(features: pd.DataFrame, groups: Mapping[str, FeatureGroup]) -> pd.Series | None:
    """Find the tumour's volume among the columns of a ready-made table, for the volume-only baseline."""
    numeric_columns = features.select_dtypes("number").columns
    for volume_name in _VOLUME_NAMES:
        for name in numeric_columns:
            if volume_name in name and not name.startswith(("rim_", "edge_")):
                return features[name]
    for name in _BARE_VOLUME_NAMES:
        if name in numeric_columns and groups[name] == "radiomics":
            return features[name]
    return None


# Results


def key(patients: Patients) -> str:
    """Give the key of features.csv."""
    included = patients.included()
    extraction_keys = patients.first_reader.extraction_keys
    measured = [list(extraction_keys.get(name, {}).items()) for name in included]
    return key_of(_ALGORITHM, measured, patients.cohort.predictors.loc[included], patients.cohort.kinds)


def publish(patients: Patients) -> list[str]:
    """Write features.csv, and give the findings."""
    data = build_dataset(patients)
    table = data.features.rename_axis("id").reset_index()
    files = {"features.csv": table_file(table, patients.synthetic)}
    return patients.folder.publish("extract", key(patients), files, _findings(data, patients))


def describe_unused_columns(patients: Patients) -> list[str]:
    """Say which columns of the sheet are not predictors. They are in no key, so every run says it anew."""
    unused = [f"{column} ({reason})" for column, reason in patients.cohort.left_out.items()]
    if not unused:
        return []
    return [f"Not used as predictors: {listing(unused, _MOST_UNUSED_COLUMNS_LISTED)}. See columns.csv."]


def _findings(data: Dataset, patients: Patients) -> list[str]:
    size = patients.count(list(data.features.index))
    counts = Counter(data.records[name].group for name in data.features)
    by_group = [f"{counts[group]:,} {words}" for group, words in _GROUP_WORDS.items() if counts[group]]
    features = counted(data.features.shape[1], "feature")
    sentences = [f"features.csv has {features} for each of {size} ({'; '.join(by_group)})."]

    incomplete = list(data.features.index[data.features.isna().any(axis=1)])
    if incomplete:
        who = patients.count(incomplete)
        sentences.append(f"Missing values, in {who}, will be filled in within each fold.")
    return sentences
