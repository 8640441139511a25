"""The fourth step: Table 3, SHAP values, and the figures."""

from functools import partial
from typing import Any

import pandas as pd

from radnest.columns import readable_name
from radnest.learning.dataset import Dataset
from radnest.learning.importance import Importance, explain, shap_frame
from radnest.learning.selection.consensus import SELECTORS
from radnest.model.frozen import load_model
from radnest.report.figures.importance import beeswarm_figure, stability_figure
from radnest.report.figures.performance import comparison_figure, roc_figure
from radnest.report.figures.style import figure_files
from radnest.report.tables.characteristics import common_levels
from radnest.report.verdict import drivers
from radnest.study.parallel import Workers
from radnest.study.steps.train import StudyTraining
from radnest.study.store.keys import key_of
from radnest.study.store.tables import read_table, table_file

_ALGORITHM = 4


def key(training: StudyTraining) -> str:
    return key_of(_ALGORITHM, training.key)


def publish(training: StudyTraining, workers: Workers) -> list[str]:
    patients, protocol, folder = training.patients, training.patients.protocol, training.patients.folder
    results = training.results(workers)
    workers.say("Working out which features matter, and drawing the figures.")
    found = explain(results, training.development, training.test, protocol)
    card = load_model(folder.path).card

    def beeswarm(shap: Any) -> partial:
        categories = _categories(training.everyone, pd.Index(shap.feature_names))
        return partial(beeswarm_figure, shap, "log-odds", card.outcome_kind.target, categories)

    highest = protocol.validation.outer_folds * (len(SELECTORS) if found.logistic_shap is not None else 1)
    performance = read_table(folder, "results/performance.csv")
    folds = read_table(folder, "results/fold_predictions.csv")
    own = folds[folds["model"] == "delivered"], performance[performance["classifier"] == "delivered"]
    figures = {
        "roc": partial(roc_figure, *own),
        "models": partial(comparison_figure, performance),
        "beeswarm": beeswarm(found.final_shap),
        "stability": partial(stability_figure, found.table_3, highest),
    }
    if found.logistic_shap is not None:
        figures["beeswarm_logistic"] = beeswarm(found.logistic_shap)
    files = figure_files(dict(figures), patients.synthetic) | _table_files(found, patients.synthetic)
    return folder.publish("explain", key(training), files, drivers(found.final_table, found.table_3, card))


def _categories(data: Dataset, columns: pd.Index) -> dict[str, pd.Series]:
    """In words, so that the figure can say which colour each has."""
    patients, texts = (
        pd.Series(data.patients, data.features.index),
        data.features[columns].select_dtypes(exclude="number"),
    )
    return {name: common_levels(texts[name].astype(object), patients) for name in texts}


def _table_files(found: Importance, synthetic: bool) -> dict[str, bytes]:
    tables = {
        "importance": found.table_3.assign(name=found.table_3["feature"].map(readable_name)),
        "delivered_importance": found.final_table.assign(
            name=found.final_table["feature"].map(readable_name)
        ),
        # Joining the folds leaves the frame in many pieces, which pandas warns of unless it is copied.
        "shap_values": shap_frame(found.final_shap).rename_axis("id").reset_index(),
    }
    return {f"results/{name}.csv": table_file(table, synthetic) for name, table in tables.items()}
