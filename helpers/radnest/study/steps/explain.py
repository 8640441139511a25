"""The fourth step works out which features matter, as Table 3 and as SHAP values, and draws the figures."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd

from radnest.columns import FINAL_MODEL, readable_category, readable_name
from radnest.learning.dataset import Dataset
from radnest.learning.importance import Importance, explain, shap_frame
from radnest.learning.selection.consensus import SELECTORS
from radnest.model.frozen import FrozenModel, load_model
from radnest.report.figures.importance import beeswarm_figure, stability_figure
from radnest.report.figures.performance import comparison_figure
from radnest.report.figures.registry import FIGURES_OF_TRAINING
from radnest.report.figures.style import figure_files
from radnest.report.tables.characteristics import common_levels
from radnest.report.verdict import describe_leading_features
from radnest.study.parallel import Workers
from radnest.study.steps.train import StudyTraining
from radnest.study.store.keys import key_of
from radnest.study.store.tables import read_table, table_file

if TYPE_CHECKING:
    import shap

_ALGORITHM = 6
"""Raise this whenever a change alters the step's tables, figures or findings."""


def key(training: StudyTraining) -> str:
    """Give the key of this step's results."""
    return key_of(_ALGORITHM, training.key)


def publish(training: StudyTraining, workers: Workers) -> list[str]:
    """Write the tables of importance and the figures, and give the findings."""
    patients = training.patients
    results = training.results(workers)
    workers.say("Working out which features matter, and drawing the figures.")
    importance = explain(results, training.development, training.test, patients.protocol)
    model = load_model(patients.folder.path)

    files = figure_files(_plan_figures(importance, model, training), patients.synthetic)
    files.update(_table_files(importance, patients.synthetic))
    findings = describe_leading_features(importance.final_table, model, training.everyone)
    return patients.folder.publish("explain", key(training), files, findings)


def _plan_figures(
    importance: Importance, model: FrozenModel, training: StudyTraining
) -> dict[str, Callable[[], Any]]:
    """Give, by its file's name, a function that draws each figure."""
    folder = training.patients.folder
    performance = read_table(folder, "results/performance.csv")
    fold_predictions = read_table(folder, "results/fold_predictions.csv")
    final_performance = performance[performance["classifier"] == FINAL_MODEL]
    final_predictions = fold_predictions[fold_predictions["model"] == FINAL_MODEL]

    # A feature's stability is highest if it is selected in every outer fold, by every selector that votes.
    highest_stability = training.patients.protocol.validation.outer_folds
    if importance.logistic_shap is not None:
        highest_stability *= len(SELECTORS)

    def beeswarm_of(explanation: "shap.Explanation") -> Callable[[], Any]:
        categories = _categories_in_words(training.everyone, list(explanation.feature_names))
        unit = model.predictor.link.scale
        return partial(beeswarm_figure, explanation, unit, model.card.outcome_kind.pointing_to, categories)

    figures: dict[str, Callable[[], Any]] = {
        "models": partial(comparison_figure, performance, model.card.outcome_kind),
        "beeswarm": beeswarm_of(importance.final_shap),
        "stability": partial(stability_figure, importance.table_3, highest_stability),
    }
    for name, draw in FIGURES_OF_TRAINING.get(model.card.outcome_kind.name, {}).items():
        figures[name] = partial(draw, final_predictions, final_performance)
    if importance.logistic_shap is not None:
        figures["beeswarm_logistic"] = beeswarm_of(importance.logistic_shap)
    return figures


def _categories_in_words(data: Dataset, columns: list[str]) -> dict[str, pd.Series]:
    """Give each categorical column's words by ID, so that the figure can say which colour each has."""
    patient_of_row = pd.Series(data.patients, data.features.index)
    categorical = data.features[columns].select_dtypes(exclude="number")
    in_words = {}
    for name in categorical:
        levels = common_levels(categorical[name].astype(object), patient_of_row)
        in_words[name] = levels.map(readable_category, na_action="ignore")
    return in_words


def _table_files(importance: Importance, synthetic: bool) -> dict[str, bytes]:
    tables = {
        "importance": _with_readable_names(importance.table_3),
        "delivered_importance": _with_readable_names(importance.final_table),
        "shap_values": shap_frame(importance.final_shap).rename_axis("id").reset_index(),
    }
    return {f"results/{name}.csv": table_file(table, synthetic) for name, table in tables.items()}


def _with_readable_names(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(name=table["feature"].map(readable_name))
