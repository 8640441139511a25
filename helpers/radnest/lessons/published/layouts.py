"""A study's results, arranged as the tables of the paper that its preset follows."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import pandas as pd

from radnest.columns import FINAL_MODEL, readable_name
from radnest.lessons.published.papers import Paper
from radnest.lessons.published.results import WorkflowResults
from radnest.report.words import DASH, SPLIT_NAMES, rounded, three_decimal_p, three_digits

ResultRow = Mapping[str, float]
"""A row of one of the study's tables. That of a model which did not run is empty."""

# The papers' names for what radnest runs, with radnest's own.
_GAMMA_KNIFE_CLASSIFIERS = {
    "Naïve Bayes": "naive_bayes",
    "Gaussian Process": "gaussian_process",
    "ExtraTrees": "extra_trees",
    "Logistic Regression": "logistic",
    "Stochastic Gradient Descent with logistic loss": "sgd",
}
_CYBERKNIFE_CLASSIFIERS = {
    "Decision Tree": "decision_tree",
    "Ridge Classifier": "ridge_classifier",
    "XGBoost": "xgboost",
    "CatBoost": "catboost",
    "Random Forest": "random_forest",
    "TabPFN": "tabpfn",
}
_INVASION_MODELS = {
    "CSRN": FINAL_MODEL,
    "TRM": "tumour score",
    "TbRM": "rim score",
    "CSM": "clinical",
    "TCTbRM": "tumour and rim",
}
_VELOCITY_MODELS = {
    "C Model": "clinical",
    "Radi_Tumor": "tumour score",
    "Radi_Edge": "edge score",
    "CR Model": FINAL_MODEL,
}
_GAMMA_KNIFE_FEATURE_SETS = {
    "radiomics": "Radiomics",
    "radiomics+clinical": "CP + radiomics",
    "radiomics+fractal": "Radiomics + fractal",
    "radiomics+clinical+fractal": "CP + radiomics + fractal",
}
_OWN_COLUMNS = "Your own columns and outcome."


class TableComparison(NamedTuple):
    """One of a paper's tables, and the study's own in the same layout."""

    caption: str
    published: pd.DataFrame | None
    """None if the paper's table is not available."""
    own: pd.DataFrame
    note: str = ""


# Gamma Knife


def _gamma_knife_tables(paper: Paper, results: WorkflowResults) -> list[TableComparison]:
    return [_gamma_knife_performance(paper, results), _gamma_knife_importance(paper, results)]


def _gamma_knife_performance(paper: Paper, results: WorkflowResults) -> TableComparison:
    """Give Table 2 on the test set or, if the study has none, from nested cross-validation."""
    performance = results.table("performance")
    split = "nested"
    if "test" in set(performance["split"]):
        split = "test"
    performance = performance[performance["split"] == split]

    metrics = ("auc", "accuracy", "balanced_accuracy", "mcc", "youden", "f1")
    rows = []
    for heading, classifier in _GAMMA_KNIFE_CLASSIFIERS.items():
        models = performance[performance["classifier"] == classifier].to_dict("records")
        if models:
            rows.append([heading])
        for model in models:
            feature_set = _GAMMA_KNIFE_FEATURE_SETS.get(model["feature_set"], model["feature_set"])
            cells = [_format(model, metric) for metric in metrics]
            rows.append([feature_set, *cells])

    any_model = performance.iloc[0]
    note = (
        f"Yours: {SPLIT_NAMES[split].lower()}, {any_model['n']} patients, {any_model['events']} with the "
        "event. CP are the clinical predictors. A feature set that your data lack is left out."
    )
    return _under_papers_headings(paper, 2, rows, note)


def _gamma_knife_importance(paper: Paper, results: WorkflowResults) -> TableComparison:
    """Give Table 3, with as many features as the paper lists."""
    rows = []
    for feature in results.table("importance").head(len(paper.tables[3])).to_dict("records"):
        row = [
            feature["feature"],
            _format(feature, "consensus_folds", decimals=1),
            _format(feature, "mean_votes", decimals=1),
            _format(feature, "stability", decimals=0),
            _format(feature, "mean_abs_shap"),
            _format(feature, "importance"),
            _format(feature, "auc", decimals=2),
            feature["family"],
        ]
        rows.append(row)
    return _under_papers_headings(paper, 3, rows, "Your folds are a mean over the repeats.")


# CyberKnife


def _cyberknife_tables(paper: Paper, results: WorkflowResults) -> list[TableComparison]:
    """Give Table 2, with the mean and the standard deviation of each metric."""
    metrics = ["auc", "accuracy", "sensitivity", "ppv", "f1"]
    summaries = results.table("fold_metrics").groupby("classifier")[metrics].agg(["mean", "std"])
    rows = []
    for heading, classifier in _CYBERKNIFE_CLASSIFIERS.items():
        cells = ["not run"]
        if classifier in summaries.index:
            cells = [rounded(value) for value in summaries.loc[classifier]]
        rows.append([heading, *cells])
    return [_under_papers_headings(paper, 2, rows, "Mean and standard deviation over the outer folds.")]


# Brain invasion


def _invasion_tables(paper: Paper, results: WorkflowResults) -> list[TableComparison]:
    return [
        _invasion_patients(paper, results),
        _invasion_regression(paper, results),
        _invasion_performance(paper, results),
    ]


def _invasion_patients(paper: Paper, results: WorkflowResults) -> TableComparison:
    """Give Table 1, which has no column for all patients, and puts those without the event first."""
    table = results.table("table1_by_outcome")
    if len(table) > 0:
        characteristic, _everyone, with_event, without_event, *others = table.columns
        table = table[[characteristic, without_event, with_event, *others]]
    remark = f"{_OWN_COLUMNS} Yours leaves the test set out, so that its outcomes stay unseen."
    return TableComparison(paper.caption(1), paper.tables[1], table.fillna(""), remark)


def _invasion_regression(paper: Paper, results: WorkflowResults) -> TableComparison:
    """Give Table 4, without the reference levels and the terms that could not be estimated."""
    rows = []
    for term in results.table("numbers/odds_ratios_together").to_dict("records"):
        if math.isnan(term["error"]):
            continue
        wald_chi_squared = (term["coefficient"] / term["error"]) ** 2
        coefficient = three_digits(term["coefficient"])
        rows.append([_name_term(term), coefficient, rounded(wald_chi_squared), three_decimal_p(term["p"])])
    note = "Your χ² is Wald's, in this regression; the paper tests each term alone."
    return _under_papers_headings(paper, 4, rows, note)


def _invasion_performance(paper: Paper, results: WorkflowResults) -> TableComparison:
    """Give Table 5, with a row for each model: its nested results, and then those on the test set."""
    models = results.models()
    rows = []
    for heading, name in _INVASION_MODELS.items():
        row = [heading]
        for split in ("nested", "test"):
            model = models.get((name, split), {})
            row.append(_format_with_interval(model, "auc"))
            row.append(three_decimal_p(model.get("p", math.nan)) or DASH)
            row.append(_format(model, "accuracy"))
            for metric in ("sensitivity", "specificity", "npv", "ppv"):
                row.append(_format_with_interval(model, metric))
        rows.append(row)
    names = "TRM is the tumour's score, TbRM the rim's, TCTbRM both, CSM the clinical model, CSRN all."
    return _under_papers_headings(paper, 5, rows, f"{names} {_note_on_nesting('Training')}")


# Brain metastasis velocity


def _velocity_tables(paper: Paper, results: WorkflowResults) -> list[TableComparison]:
    return [_velocity_factors(paper, results), _velocity_performance(paper, results)]


def _velocity_factors(paper: Paper, results: WorkflowResults) -> TableComparison:
    """Give Table 1: the odds ratio of each predictor alone, or the reason why it has none."""
    rows = []
    for term in results.table("numbers/odds_ratios_alone").to_dict("records"):
        if not math.isnan(term["low"]):
            ratio = (
                f"{three_digits(term['ratio'])} ({three_digits(term['low'])}–{three_digits(term['high'])})"
            )
        elif isinstance(term["note"], str):
            ratio = term["note"]
        else:
            ratio = DASH
        without_event = term["patients"] - term["events"]
        rows.append(
            [_name_term(term), str(without_event), str(term["events"]), ratio, three_decimal_p(term["p"])]
        )
    table = pd.DataFrame(rows, columns=["Factor", "Without the event", "With the event", "Odds Ratio", "P"])
    return TableComparison(paper.caption(1), paper.tables[1], table, _OWN_COLUMNS)


def _velocity_performance(paper: Paper, results: WorkflowResults) -> TableComparison:
    """Give Table 2, with a column for each model in each set."""
    models = results.models()
    published = paper.tables[2]
    own = published[["Measure"]].copy()
    for set_name, split in (("Discovery", "nested"), ("Test", "test")):
        for heading, name in _VELOCITY_MODELS.items():
            model = models.get((name, split), {})
            own[f"{set_name}: {heading}"] = [
                _format(model, "auc"),
                _format_interval(model, "auc"),
                DASH,  # The corrected C-index.
                _format(model, "threshold"),
                _format_percentage(model, "sensitivity"),
                _format_percentage(model, "specificity"),
                _format_percentage(model, "ppv"),
                _format_percentage(model, "npv"),
                _format(model, "accuracy"),
            ]
    note = (
        "C is the clinical model and CR the combined one. The paper's single factors have no counterpart, "
        f"and are left out. Your C-indexes need no correction. {_note_on_nesting('Discovery')}"
    )
    return TableComparison(paper.caption(2), published[own.columns], own, note)


# Grade and Ki-67


def _grade_tables(paper: Paper, results: WorkflowResults) -> list[TableComparison]:
    """Give the study's own tables of the grid and of the chosen model."""
    tables = {}
    tables["The chosen model, and the others with the best AUC in the inner folds"] = results.table(
        "table_grid"
    )
    side_by_side = results.table("table_models")
    if len(side_by_side) > 0:
        tables["The radiomic model, and the final one with clinical predictors"] = side_by_side
    else:
        tables["The radiomic model"] = results.table("table2_delivered")
    note = "The paper's own tables were not available, so this is radnest's layout."
    return [TableComparison(caption, None, table.fillna(""), note) for caption, table in tables.items()]


LAYOUTS: dict[str, Callable[[Paper, WorkflowResults], list[TableComparison]]] = {
    "gamma-knife-consensus": _gamma_knife_tables,
    "cyberknife-sfs": _cyberknife_tables,
    "invasion-nomogram": _invasion_tables,
    "metastasis-velocity": _velocity_tables,
    "grade-grid": _grade_tables,
}
"""For each preset, the function that arranges a study's results as that paper's tables."""


def _under_papers_headings(paper: Paper, number: int, rows: list[list[str]], note: str) -> TableComparison:
    """Put rows under the headings of the paper's table. A short row is filled up with empty cells."""
    published = paper.tables[number]
    full_rows = []
    for row in rows:
        cells_lacking = len(published.columns) - len(row)
        full_rows.append(row + [""] * cells_lacking)
    own = pd.DataFrame(full_rows, columns=published.columns)
    return TableComparison(paper.caption(number), published, own, note)


def _note_on_nesting(heading: str) -> str:
    """Explain what stands under the heading that the paper gives to its training patients."""
    return (
        f"Under “{heading}” yours are from nested cross-validation, which is stricter than scoring the "
        "patients that a model was fitted to. Where your data lack a model's columns it has dashes, and the "
        "combined model uses what there is."
    )


def _name_term(term: Mapping) -> str:
    """Name a term of a regression by its predictor and level. A numeric predictor has no level."""
    level = "per unit"
    if isinstance(term["level"], str) and term["level"]:
        level = term["level"]
    return f"{readable_name(term['predictor'])}: {level}"


def _format(row: ResultRow, column: str, decimals: int = 3) -> str:
    """Write one of a row's numbers, or a dash if it is missing."""
    return rounded(row.get(column, math.nan), decimals)


def _format_percentage(row: ResultRow, column: str) -> str:
    value = row.get(column, math.nan)
    if math.isnan(value):
        return DASH
    return f"{value:.1%}"


def _format_interval(row: ResultRow, column: str) -> str:
    low = _format(row, f"{column}_low")
    if low == DASH:
        return DASH
    return f"{low}–{_format(row, f'{column}_high')}"


def _format_with_interval(row: ResultRow, column: str) -> str:
    interval = _format_interval(row, column)
    if interval == DASH:
        return _format(row, column)
    return f"{_format(row, column)} ({interval})"
