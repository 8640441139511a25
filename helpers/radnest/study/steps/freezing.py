"""This module gathers all that the final model's file must carry, so that it can predict on its own."""

from collections import Counter

import numpy as np
import pandas as pd

from radnest.cohort.reading.cells import folded
from radnest.fitted.predictor import Predictor
from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.imaging.case import VOXEL_COLUMNS
from radnest.imaging.files.filenames import kind_of_series
from radnest.learning.dataset import Dataset, number_patients
from radnest.learning.validation.evaluation import Evaluation
from radnest.model.applicability import Applicability
from radnest.model.checks import make_image_check, make_row_check
from radnest.model.cohort_statistics import CohortStatistics
from radnest.model.frozen import FrozenModel, ModelCard
from radnest.model.steadiness import Steadiness
from radnest.model.validation import Validation
from radnest.packing import State
from radnest.study.records.patients import Patients
from radnest.study.sharing.private_names import without_private_names

# A model's key features are those with the largest mean absolute SHAP value in a sample of its rows.
_KEY_FEATURES = 5
_ROWS_EXPLAINED = 40


def freeze_model(
    evaluation: Evaluation,
    steadiness: Steadiness | None,
    development: Dataset,
    everyone: Dataset,
    patients: Patients,
) -> FrozenModel:
    """Give the final or the small model with its card, its recipe for a sheet, and its check cases.

    Only development patients decide which new patients the model is held to apply to. `everyone`, which has
    the test set too, only gives the statistics by which the model knows its own cohort.
    """
    predictor = evaluation.final_model
    protocol = patients.protocol
    shuffled = development.shuffled(protocol.seed)
    image_columns = [name for name in predictor.columns if name not in patients.cohort.predictors]

    acquisitions: dict[str, list[State]] = {label: [] for label in protocol.scans.labels}
    image_check = None
    if image_columns:
        acquisitions = _acquisitions_by_sequence(shuffled, patients)
        image_check = make_image_check(protocol, image_columns)
    applicability = _describe_applicability(predictor, shuffled, acquisitions)

    recipe = patients.cohort.recipe
    site_column = None
    if predictor.sites and protocol.table.site:
        site_column = protocol.table.site
        known_sites = sorted(folded(site) for site in predictor.sites)
        recipe = recipe.with_sites(site_column, known_sites)

    sheet = patients.cohort.rows
    patient_of_row = pd.Series(number_patients(sheet.index, sheet["group"]), sheet.index)
    kind = development.outcome_kind
    statistics = CohortStatistics.of(
        everyone.features[predictor.columns], kind.as_one_number(everyone.y), everyone.patients
    )
    validation = Validation.of(kind, evaluation.performance, evaluation.predictions, patient_of_row)
    validation = validation.with_comparisons(evaluation.comparisons, kind)
    further_findings = {"outcome_cautions": patients.cohort.outcome_cautions, "steadiness": steadiness}
    validation = validation.model_copy(update=further_findings)
    card = ModelCard(
        description=evaluation.description,
        outcome_kind=kind,
        synthetic=patients.synthetic,
        from_scans=patients.with_scans,
        image_columns=image_columns,
        sequences={label: _common_series_names(own) for label, own in acquisitions.items()},
        map_levels=patients.usual_map_levels(),
        validation=validation.with_leakage(patients.cohort.leakage),
        applicability=applicability,
        cohort_statistics=statistics,
        site_column=site_column,
    )
    row_check = make_row_check(predictor, applicability)
    shared_protocol = without_private_names(protocol, patients)
    return FrozenModel(card, shared_protocol, predictor, recipe, row_check, image_check)


def _acquisitions_by_sequence(shuffled: Dataset, patients: Patients) -> dict[str, list[State]]:
    """Give, by label, how each patient was scanned. A patient with several rows counts once."""
    _, first_rows = np.unique(shuffled.patients, return_index=True)
    summaries = [patients.summary(name) for name in shuffled.features.index[first_rows]]
    acquisitions = {}
    for label in patients.protocol.scans.labels:
        acquisitions[label] = [summary["sequences"][label]["acquisition"] for summary in summaries]
    return acquisitions


def _describe_applicability(
    predictor: Predictor, shuffled: Dataset, acquisitions: dict[str, list[State]]
) -> Applicability:
    """Sum up the values and the voxel sizes that the model was trained on."""
    rows = shuffled.features[predictor.columns]
    shap_values = predictor.shap_values(shuffled.with_sites(rows.head(_ROWS_EXPLAINED)))
    most_important = shap_values.abs().mean().nlargest(_KEY_FEATURES).index
    clinical = [name for name in predictor.columns if shuffled.records[name].is_clinical]
    key_columns = list(dict.fromkeys([*most_important, *clinical]))

    voxels: dict[str, list[list[float]]] = {label: [] for label in acquisitions}
    for label, own in acquisitions.items():
        for acquisition in own:
            voxels[label].append([acquisition[column] for column in VOXEL_COLUMNS])
    return Applicability.of(rows, shuffled.patients, key_columns=key_columns, voxels=voxels)


def _common_series_names(acquisitions: list[State]) -> list[str]:
    """Give the kinds of series that are common enough to give no patient away, without any free text."""
    counts = Counter(kind_of_series(acquisition.get("sequence", "")) for acquisition in acquisitions)
    return sorted(name for name, count in counts.items() if name and count >= FEWEST_PATIENTS)
