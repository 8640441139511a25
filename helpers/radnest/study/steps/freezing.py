"""Gathering what a frozen model must carry."""

from collections import Counter

import numpy as np
import pandas as pd

from radnest.cohort.cells import folded
from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.imaging.case import VOXEL_COLUMNS
from radnest.learning.dataset import Dataset, number_patients
from radnest.learning.validation.evaluation import Evaluation
from radnest.model.applicability import Applicability
from radnest.model.checks import make_image_check, make_row_check
from radnest.model.frozen import FrozenModel, ModelCard
from radnest.model.validation import Validation
from radnest.packing import State
from radnest.study.records.patients import Patients

_KEY_FEATURES = 5
_ROWS_EXPLAINED = 40


def freeze(evaluation: Evaluation, development: Dataset, patients: Patients) -> FrozenModel:
    """Only development patients inform the model's experience."""
    predictor, protocol = evaluation.final_model, patients.protocol
    shuffled = development.shuffled(protocol.seed)
    rows = shuffled.features[predictor.columns]
    one_each = rows.index[np.unique(shuffled.patients, return_index=True)[1]]
    from_scans = [name for name in predictor.columns if name not in patients.cohort.predictors]
    acquired = {
        label: [patients.summary(name)["sequences"][label]["acquisition"] for name in one_each if from_scans]
        for label in protocol.scans.labels
    }
    pushes = predictor.shap_values(development.with_sites(rows.head(_ROWS_EXPLAINED))).abs().mean()
    clinical = [name for name in predictor.columns if development.records[name].is_clinical]
    experience = Applicability.of(
        rows,
        shuffled.patients,
        key_columns=list(dict.fromkeys([*pushes.nlargest(_KEY_FEATURES).index, *clinical])),
        voxels={
            label: [[found[side] for side in VOXEL_COLUMNS] for found in own]
            for label, own in acquired.items()
        },
    )
    sheet = patients.cohort.rows
    whose = pd.Series(number_patients(sheet.index, sheet["group"]), sheet.index)
    card = ModelCard(
        description=evaluation.description,
        outcome_kind=development.outcome_kind,
        synthetic=patients.synthetic,
        from_scans=patients.enrolment.with_scans,
        image_columns=from_scans,
        sequences={label: _usual_names(own) for label, own in acquired.items()},
        validation=Validation.of(
            development.outcome_kind, evaluation.performance, evaluation.predictions, whose
        ),
        applicability=experience,
        site_column=protocol.table.site if predictor.sites else None,
    )
    image_check = make_image_check(protocol, from_scans) if from_scans else None
    row_check = make_row_check(predictor, experience)
    recipe = patients.cohort.recipe
    if card.site_column:
        sites = {card.site_column: sorted(map(folded, predictor.sites))}
        recipe = recipe | {"categories": recipe["categories"] | sites}
    return FrozenModel(card, protocol, predictor, recipe, row_check, image_check)


def _usual_names(acquisitions: list[State]) -> list[str]:
    names = Counter(found.get("sequence") for found in acquisitions)
    return sorted(name for name, count in names.items() if name and count >= FEWEST_PATIENTS)
