"""This module keeps a model's own patients out of its external validation.

Where the model's study is at hand, they are recognised one by one. In any case, the new cohort as a whole is
compared with the statistics that the model holds.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from radnest.cohort.patients.matching import match_ids
from radnest.errors import InputError
from radnest.migrations.model_cohort import chance_by_quantiles
from radnest.model.frozen import MODEL_FILE, SMALL_MODEL_FILE, FrozenModel, load_quietly
from radnest.study.sharing.same_patients import find_overlap
from radnest.study.store.folder import Folder
from radnest.study.store.tables import read_table

TOO_CLOSE = 1e-3
"""A cohort is refused if the chance that other patients would be so like the model's own is below this."""

_FEATURES_FILE = "features.csv"
_ADVICE = (
    "A model flatters itself on the patients that it was made from, so this would be no external validation. "
    "Give a cohort of other patients. For these ones, the study's own report has the honest figures."
)


def find_own_rows(
    source: Path, model: FrozenModel, predictors: pd.DataFrame, outcome: np.ndarray, patients: np.ndarray
) -> pd.Index:
    """Give the IDs of all rows of the patients who took part in the model's own study.

    Raise InputError if the cohort is mostly the model's own. `source` is the path that the model was opened
    from. `predictors` has the model's columns by row ID, and `patients` numbers each row's patient.
    """
    is_own = np.zeros(len(predictors), dtype=bool)
    own_features = _features_of_own_study(source, model)
    if own_features is not None:
        same_ids = match_ids(predictors.index, own_features.index).pairs
        overlap = find_overlap(predictors, own_features, same_ids)
        own_patients = np.unique(patients[predictors.index.isin(overlap.rows)])
        patient_count = len(np.unique(patients))
        if len(own_patients) > patient_count / 2:
            raise InputError(
                f"{len(own_patients)} of these {patient_count} patients took part in the model's own study: "
                f"their values are the same as there. {_ADVICE}"
            )
        if overlap.is_mostly_copied:
            raise InputError(f"Most of these rows have the same values as the model's own study. {_ADVICE}")
        is_own = np.isin(patients, own_patients)

    if chance_of_other_patients(model, predictors[~is_own], outcome[~is_own], patients[~is_own]) < TOO_CLOSE:
        raise InputError(
            "This is the model's own cohort, or nearly so: its statistics are closer to those that the model "
            f"holds than another sample of patients would be, even from the same hospital. {_ADVICE}"
        )
    return predictors.index[is_own]


def chance_of_other_patients(
    model: FrozenModel, predictors: pd.DataFrame, outcome: np.ndarray, patients: np.ndarray
) -> float:
    """Give a bound on the chance that other patients would be as like the model's cohort as these are."""
    statistics = model.card.cohort_statistics
    if statistics is not None:
        return statistics.chance_of_being_so_close(predictors, outcome, patients)
    encoders = [member.encoder for member in model.predictor.members]
    development = model.card.validation.estimates[0]
    return chance_by_quantiles(encoders, development.patients, predictors, patients)


def _features_of_own_study(source: Path, model: FrozenModel) -> pd.DataFrame | None:
    """Give features.csv by ID, from the folder at or above `source` that holds this very model.

    A colleague's model that was merely put into a study's folder has nothing to do with that study.
    """
    source = source.expanduser().resolve()
    for path in (source, *source.parents):
        if not (path / _FEATURES_FILE).is_file():
            continue
        model_files = [path / name for name in (MODEL_FILE, SMALL_MODEL_FILE) if (path / name).is_file()]
        try:
            estimates = [load_quietly(file).card.validation.estimates for file in model_files]
            if model.card.validation.estimates in estimates:
                return read_table(Folder(path), _FEATURES_FILE).set_index("id")
        except (InputError, KeyError):
            continue  # The files are damaged, so the model's statistics must do.
    return None
