"""A study's results in the layout of the paper that its preset follows."""

import math
from collections.abc import Callable, Iterable, Mapping

import pandas as pd

from radnest.columns import readable_name
from radnest.lessons.published.papers import Paper
from radnest.lessons.published.results import PaperResults, TableComparison
from radnest.report.tables.odds_and_survival import figures, p_value
from radnest.report.words import DASH, SPLIT_NAMES, rounded

Scores = Mapping[str, float]

# The papers' names for what radnest runs.
_GAMMA_KNIFE_CLASSIFIERS = {
    "Naïve Bayes": "naive_bayes",
    "Gaussian Process": "gaussian_process",
    "ExtraTrees": "extra_trees",
    "Logistic Regression": "logistic",
    "Stochastic Gradient Descent with logistic loss": "sgd",
}
_GAMMA_KNIFE_SETS = {
    "radiomics": "Radiomics",
    "radiomics+clinical": "CP + radiomics",
    "radiomics+fractal": "Radiomics + fractal",
    "radiomics+clinical+fractal": "CP + radiomics + fractal",
}
CYBERKNIFE_MODELS = {
    "Decision Tree": "decision_tree",
    "Ridge Classifier": "ridge_classifier",
    "XGBoost": "xgboost",
    "CatBoost": "catboost",
    "Random Forest": "random_forest",
    "TabPFN": "tabpfn",
}
INVASION_MODELS = {
    "CSRN": "delivered",
    "TRM": "tumour score",
    "TbRM": "rim score",
    "CSM": "clinical",
    "TCTbRM": "tumour and rim",
}
VELOCITY_MODELS = {
    "C Model": "clinical",
    "Radi_Tumor": "tumour score",
    "Radi_Edge": "edge score",
    "CR Model": "delivered",
}
_SPLITS = "nested", "test"
_NESTED = (
    "Under “{}” yours are from nested cross-validation, which is stricter than scoring the patients that a "
    "model was fitted to. Where your data lack a model's columns it has dashes, and the combined model uses "
    "what there is."
)


def _gamma_knife(paper: Paper, results: PaperResults) -> list[TableComparison]:
    performance = results["performance"]
    split = "test" if "test" in set(performance["split"]) else "nested"
    rows = []
    for heading, classifier in _GAMMA_KNIFE_CLASSIFIERS.items():
        own = performance[(performance["split"] == split) & (performance["classifier"] == classifier)]
        metrics = own.set_index("feature_set")[
            ["auc", "accuracy", "balanced_accuracy", "mcc", "youden", "f1"]
        ]
        rows += [[heading]] * bool(len(own))
        rows += [
            [_GAMMA_KNIFE_SETS.get(name, name), *(rounded(value, 3) for value in values)]
            for name, *values in metrics.itertuples()
        ]
    scored = performance[performance["split"] == split].iloc[0]
    note = (
        f"Yours: {SPLIT_NAMES[split].lower()}, {scored['n']} patients, {scored['events']} with the event. CP "
        "are the clinical predictors. A feature set that your data lack is left out."
    )
    digits = {
        "consensus_folds": 1,
        "mean_votes": 1,
        "stability": 0,
        "mean_abs_shap": 3,
        "importance": 3,
        "auc": 2,
    }
    features = [
        [row["feature"], *(_cell(row, name, places) for name, places in digits.items()), row["family"]]
        for row in results["importance"].head(len(paper.tables[3])).to_dict("records")
    ]
    return [_like(paper, 2, rows, note), _like(paper, 3, features, "Your folds are a mean over the repeats.")]


def _cyberknife(paper: Paper, results: PaperResults) -> list[TableComparison]:
    folds = results["fold_metrics"].groupby("classifier")[["auc", "accuracy", "sensitivity", "ppv", "f1"]]
    spread = folds.agg(["mean", "std"])
    rows = [
        [name, *(map(rounded, spread.loc[own]) if own in spread.index else ["not run"])]
        for name, own in CYBERKNIFE_MODELS.items()
    ]
    return [_like(paper, 2, rows, "Mean and standard deviation over the outer folds.")]


def _invasion(paper: Paper, results: PaperResults) -> list[TableComparison]:
    def cells(scores: Scores) -> list[str]:
        shares = (_with_interval(scores, name) for name in ("sensitivity", "specificity", "npv", "ppv"))
        p = p_value(scores.get("p", math.nan)) or DASH
        return [_with_interval(scores, "auc"), p, _cell(scores, "accuracy"), *shares]

    models, patients = results.models(), results["table1_by_outcome"]
    performance = [
        [name, *(cell for split in _SPLITS for cell in cells(models.get((own, split), {})))]
        for name, own in INVASION_MODELS.items()
    ]
    terms = [
        [_term(row), figures(row["coefficient"]), rounded(_wald(row)), p_value(row["p"])]
        for row in results["numbers/odds_ratios_together"].to_dict("records")
        if not math.isnan(row["error"])
    ]
    by_outcome = patients.iloc[:, [0, 3, 2, *range(4, patients.shape[1])]] if len(patients) else patients
    names = "TRM is the tumour's score, TbRM the rim's, TCTbRM both, CSM the clinical model, CSRN all."
    return [
        TableComparison(
            paper.caption(1), paper.tables[1], by_outcome.fillna(""), "Your own columns and outcome."
        ),
        _like(paper, 4, terms, "Your χ² is Wald's, in this regression; the paper tests each term alone."),
        _like(paper, 5, performance, f"{names} {_NESTED.format('Training')}"),
    ]


def _velocity(paper: Paper, results: PaperResults) -> list[TableComparison]:
    def cells(scores: Scores) -> list[str]:
        shares = (scores.get(name, math.nan) for name in ("sensitivity", "specificity", "ppv", "npv"))
        percentages = (DASH if math.isnan(share) else f"{share:.1%}" for share in shares)
        auc, threshold = _cell(scores, "auc"), _cell(scores, "threshold")
        return [auc, _interval(scores, "auc"), DASH, threshold, *percentages, _cell(scores, "accuracy")]

    models, published = results.models(), paper.tables[2]
    columns = {
        f"{heading}: {name}": cells(models.get((own, split), {}))
        for heading, split in zip(("Discovery", "Test"), _SPLITS, strict=True)
        for name, own in VELOCITY_MODELS.items()
    }
    factors = pd.DataFrame(
        _factors(results["numbers/odds_ratios_alone"]),
        columns=["Factor", "Without the event", "With the event", "Odds Ratio", "P"],
    )
    note = (
        "C is the clinical model and CR the combined one. The paper's single factors have no "
        f"counterpart, and are left out. Your C-indexes need no correction. {_NESTED.format('Discovery')}"
    )
    return [
        TableComparison(paper.caption(1), paper.tables[1], factors, "Your own columns and outcome."),
        TableComparison(
            paper.caption(2), published[["Measure", *columns]], published[["Measure"]].assign(**columns), note
        ),
    ]


def _grade(paper: Paper, results: PaperResults) -> list[TableComparison]:
    note = "The paper's own tables were not available, so this is radnest's layout."
    tables = {"The chosen model, and the others with the best AUC in the inner folds": results["table_grid"]}
    if len(side_by_side := results["table_models"]):
        tables["The radiomic model, and the delivered one with clinical predictors"] = side_by_side
    else:
        tables["The radiomic model"] = results["table2_delivered"]
    return [TableComparison(caption, None, own.fillna(""), note) for caption, own in tables.items()]


LAYOUTS: dict[str, Callable[[Paper, PaperResults], list[TableComparison]]] = {
    "gamma-knife-consensus": _gamma_knife,
    "cyberknife-sfs": _cyberknife,
    "invasion-nomogram": _invasion,
    "metastasis-velocity": _velocity,
    "grade-grid": _grade,
}


def _like(paper: Paper, number: int, rows: Iterable[list[str]], note: str) -> TableComparison:
    """A short row is filled up with empty cells."""
    headings = paper.tables[number].columns
    own = pd.DataFrame([row + [""] * (len(headings) - len(row)) for row in rows], columns=headings)
    return TableComparison(paper.caption(number), paper.tables[number], own, note)


def _factors(ratios: pd.DataFrame) -> list[list[str]]:
    rows = []
    for row in ratios.to_dict("records"):
        counts = [str(row["patients"] - row["events"]), str(row["events"])]
        if math.isnan(row["low"]):
            ratio = row["note"] if isinstance(row["note"], str) else DASH
        else:
            ratio = f"{figures(row['ratio'])} ({figures(row['low'])}–{figures(row['high'])})"
        rows.append([_term(row), *counts, ratio, p_value(row["p"])])
    return rows


def _term(row: Mapping) -> str:
    level = row["level"] if isinstance(row["level"], str) and row["level"] else "per unit"
    return f"{readable_name(row['predictor'])}: {level}"


def _wald(row: Scores) -> float:
    return (row["coefficient"] / row["error"]) ** 2


def _cell(scores: Scores, name: str, digits: int = 3) -> str:
    return rounded(scores.get(name, math.nan), digits)


def _interval(scores: Scores, name: str) -> str:
    low, high = (_cell(scores, f"{name}_{end}") for end in ("low", "high"))
    return DASH if low == DASH else f"{low}–{high}"


def _with_interval(scores: Scores, name: str) -> str:
    interval = _interval(scores, name)
    return _cell(scores, name) + ("" if interval == DASH else f" ({interval})")
