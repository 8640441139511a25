"""This module says, before any of it starts, about how long the rest of a study's run will take."""

import numpy as np
import pandas as pd

from radnest.columns import FeatureGroup, record_columns
from radnest.learning.dataset import Dataset
from radnest.learning.validation.cost import seconds_by_method
from radnest.learning.validation.nested import plan_tasks
from radnest.study.steps import extract, prepare, train
from radnest.study.steps.train import StudyTraining

_FEATURES_OF_AN_IMAGE = 93
_SHAPE_AND_FRACTAL_FEATURES = 44
_SECONDS_FOR_FIGURES_AND_REPORT = 15


def seconds_to_the_report(training: StudyTraining, cores: int) -> float:
    """Give a rough time for preparing, measuring and training, from rates that were measured on 2 cores."""
    patients = training.patients
    protocol = patients.protocol
    seconds = 0.0
    if patients.with_scans:
        for name in patients.included():
            unprepared = patients.first_reader.unprepared(name)
            seconds += len(unprepared) * prepare.seconds_a_scan(protocol)
            if unprepared or patients.first_reader.unmeasured(name):
                seconds += extract.seconds_a_patient(protocol)

    data = _of_the_same_shape(training)
    in_folds = float(seconds_by_method(plan_tasks(data, protocol), data, protocol).total())
    reruns = protocol.validation.random_splits + protocol.validation.permutations
    seconds += in_folds + reruns * train.seconds_a_rerun(in_folds, protocol)
    return seconds / cores + _SECONDS_FOR_FIGURES_AND_REPORT


def _of_the_same_shape(training: StudyTraining) -> Dataset:
    """Give a table of zeros that is about as large as the development set will be once it is measured."""
    patients = training.patients
    protocol = patients.protocol
    groups: dict[str, FeatureGroup] = dict(patients.cohort.kinds)
    if patients.with_scans:
        regions = len(protocol.preparation.regions) * len(protocol.scans.labels)
        of_images = _FEATURES_OF_AN_IMAGE * extract.images_a_region(protocol)
        for number in range(regions * (of_images + _SHAPE_AND_FRACTAL_FEATURES)):
            groups[f"original_firstorder_Feature{number}"] = "radiomics"
        if "fractal" in protocol.extraction.classes:
            groups["fractal3D_dimension"] = "fractal"

    rows = patients.cohort.rows.loc[training.development_ids]
    return Dataset(
        features=pd.DataFrame(np.zeros((len(rows), len(groups))), rows.index, list(groups)),
        outcome=training.outcome_kind.outcomes_in(rows),
        records=record_columns(groups),
        groups=rows["group"],
        outcome_kind=training.outcome_kind,
    )
