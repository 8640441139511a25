"""These jobs read a study's results for the screen, and pack them for a download."""

import io
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from radnest.app.widgets.parts import ScreenFigure
from radnest.columns import (
    BASELINE,
    DOSE_CAVEAT,
    FINAL_MODEL,
    feature_family,
    image_group,
    is_dose,
    readable_name,
)
from radnest.model.frozen import MODEL_FILE, FrozenModel, load_quietly
from radnest.model.steadiness import Steadiness
from radnest.model.validation import ValidationEstimate
from radnest.protocol.modalities import intensity_units
from radnest.report.feature_meanings import meaning_of
from radnest.report.tables.main_paper import measures_table, table_2, table_3
from radnest.report.verdict_card import VerdictCard, deciding_row, verdict_card
from radnest.report.words import BASELINE_NAMES, capital, classifier_name, estimate, feature_set_name
from radnest.study.parallel import Workers
from radnest.study.store.folder import Folder
from radnest.study.store.tables import read_table
from radnest.study.study import Study

_LEADING_FEATURES = 6
_UNBROKEN_TO = "\N{NO-BREAK SPACE}to\N{NO-BREAK SPACE}"
_FIGURES = {
    "roc": "ROC curve",
    "risk_groups": "Time to the event by risk group",
    "calibration": "Calibration",
    "intervals": "Prediction intervals",
    "beeswarm": "What sways each prediction (SHAP)",
    "stability": "How steadily features were selected",
    "models": "All models side by side",
    "decision_curve": "Decision curve",
    "confusion": "Predicted and true classes",
    "small_nomogram": "The small model's nomogram",
    "feature_map": "Where a leading feature is high",
    "examples": "Tumours with high and low predictions",
    "robustness": "Other outlines",
    "kaplan_meier": "Time to the event, in everyone",
    "volumes": "Volumes in follow-up",
    "flow": "Patient flow",
}


@dataclass(frozen=True)
class Interval:
    """This is one line of the verdict's picture: an estimate with its 95% interval."""

    label: str
    value: float
    low: float
    high: float
    is_the_verdict: bool = False


@dataclass(frozen=True)
class LeadingFeature:
    """This is one of the features that the final model leans on most."""

    name: str
    meaning: str
    direction: str
    weight: float
    """Its mean push on a prediction, as a fraction of the first feature's."""


@dataclass
class Results:
    """This is what the screens show of a trained study. The last fields are empty until it is explained."""

    kind: str
    """The name of the kind of outcome."""
    pointing_to: str
    card: VerdictCard
    deciding: ValidationEstimate
    nested: ValidationEstimate
    test: ValidationEstimate | None
    intervals: list[Interval]
    findings: list[str]
    measures: pd.DataFrame
    models: pd.DataFrame
    """The main measure of each classifier on each set of features, in nested cross-validation."""
    table_2: pd.DataFrame
    leading: list[LeadingFeature]
    dose_caveat: str
    table_3: pd.DataFrame | None
    table_3_is_of_another_model: bool
    figures: dict[str, str]
    """The title of each figure that the study has, by its name."""


def read_results(workers: Workers, path: Path) -> Results:
    """Read what a study's steps have written. Nothing is computed from patients."""
    folder = Folder(path)
    model = load_quietly(path)
    steadiness = _table_if_made(folder, "numbers/steadiness")
    if steadiness is not None:
        model = model.with_steadiness(Steadiness(**steadiness.to_dict("records")[0]))
    small_model = _table_if_made(folder, "small_model")
    kind = model.card.outcome_kind
    validation = model.card.validation
    performance = read_table(folder, "results/performance.csv")
    comparisons = read_table(folder, "results/comparisons.csv")
    sample_sizes = _table_if_made(folder, "numbers/sample_size")
    importance = _table_if_made(folder, "importance")
    final_importance = _table_if_made(folder, "delivered_importance")
    leading = pd.DataFrame(columns=["feature", "mean_abs_shap", "direction"])
    if final_importance is not None:
        leading = final_importance[final_importance["mean_abs_shap"] > 0].head(_LEADING_FEATURES)
    third_table = None
    if importance is not None:
        third_table = table_3(importance, kind).drop(columns="Column")

    made = {name for step in ("explain", "report") for name in folder.checksums(step)}
    return Results(
        kind=kind.name,
        pointing_to=kind.pointing_to,
        card=verdict_card(model, comparisons, sample_sizes, small_model),
        deciding=validation.deciding,
        nested=validation.estimates[0],
        test=next((one for one in validation.estimates if one.split == "test"), None),
        intervals=_intervals(performance, small_model, model),
        findings=folder.published("train") or [],
        measures=measures_table(performance[performance["classifier"] == FINAL_MODEL], kind),
        models=_models_by_features(performance, kind.measure),
        table_2=table_2(performance, kind),
        leading=_leading_features(leading, model),
        dose_caveat=DOSE_CAVEAT if any(map(is_dose, leading["feature"])) else "",
        table_3=third_table,
        table_3_is_of_another_model=importance is not None and "mean_votes" in importance,
        figures={name: title for name, title in _FIGURES.items() if f"results/{name}.png" in made},
    )


def _table_if_made(folder: Folder, name: str) -> pd.DataFrame | None:
    if folder.read_result(f"results/{name}.csv") is None:
        return None
    return read_table(folder, f"results/{name}.csv")


def _intervals(
    performance: pd.DataFrame, small_model: pd.DataFrame | None, model: FrozenModel
) -> list[Interval]:
    """Give the estimate behind the verdict, then the simpler models' in the same patients, then the other."""
    validation = model.card.validation
    deciding = validation.deciding
    measure = model.card.outcome_kind.measure
    intervals = [Interval("Your model", deciding.value, deciding.low, deciding.high, is_the_verdict=True)]
    if small_model is not None:
        small = deciding_row(small_model, validation)
        intervals.append(Interval("Small model", *small[[measure, f"{measure}_low", f"{measure}_high"]]))
    same_patients = performance[performance["split"] == deciding.split].dropna(subset=measure)
    for baseline, label in BASELINE_NAMES.items():
        is_this = (same_patients["feature_set"] == baseline) & (same_patients["classifier"] == BASELINE)
        for row in same_patients[is_this].head(1).to_dict("records"):
            intervals.append(Interval(label, row[measure], row[f"{measure}_low"], row[f"{measure}_high"]))
    for other in validation.estimates:
        if other is not deciding:
            label = f"Your model, in {other.name} ({other.size})"
            intervals.append(Interval(label, other.value, other.low, other.high))
    return intervals


def _models_by_features(performance: pd.DataFrame, measure: str) -> pd.DataFrame:
    is_compared = ~performance["classifier"].isin([FINAL_MODEL, BASELINE])
    cells: dict[str, dict[str, str]] = {}
    for _, row in performance[is_compared & (performance["split"] == "nested")].iterrows():
        by_model = cells.setdefault(capital(feature_set_name(row["feature_set"])), {})
        by_model[classifier_name(row["classifier"])] = estimate(row, measure).replace(" to ", _UNBROKEN_TO)
    return pd.DataFrame(cells).fillna("").rename_axis("Model").reset_index()


def _leading_features(leading: pd.DataFrame, model: FrozenModel) -> list[LeadingFeature]:
    from radnest.report.verdict import describe_direction

    units = intensity_units(model.protocol)
    features = []
    for row in leading.to_dict("records"):
        name = row["feature"]
        categories: tuple[str, ...] = ()
        if name not in model.card.image_columns and not image_group(name):
            meaning = model.recipe.meaning(name)
            categories = ("no", "yes") if meaning.kind == "yes/no" else meaning.categories
        direction = describe_direction(row["direction"], model.card.outcome_kind.pointing_to, categories)
        weight = row["mean_abs_shap"] / leading["mean_abs_shap"].max()
        features.append(
            LeadingFeature(readable_name(name, units), meaning_of(name), capital(direction), weight)
        )
    return features


def read_figure(workers: Workers, path: Path, name: str, width: int) -> ScreenFigure:
    """Give one of a study's figures, at a size for the screen."""
    return ScreenFigure.shrunk(Folder(path).read_result(f"results/{name}.png") or b"", _FIGURES[name], width)


@dataclass(frozen=True)
class MeasuredFeatures:
    """This is what the screen of features shows."""

    findings: list[str]
    families: pd.DataFrame
    names: dict[str, str]
    """The readable name of each feature that is a number."""


def read_features(workers: Workers, path: Path) -> MeasuredFeatures:
    """Count a study's features by family, and name them."""
    study = Study(path, workers)
    features = read_table(study.folder, "features.csv").set_index("id")
    families = pd.Series([feature_family(name) if image_group(name) else "Clinical" for name in features])
    units = intensity_units(study.protocol)
    return MeasuredFeatures(
        findings=study.folder.published("extract") or [],
        families=families.value_counts().rename_axis("Family").reset_index(name="Features"),
        names={name: readable_name(name, units) for name in features.select_dtypes("number")},
    )


def draw_feature(
    workers: Workers, path: Path, name: str, words: str, unit: str, synthetic: bool
) -> ScreenFigure:
    """Draw the spread of one feature, without the outcomes. `unit` is the word for a row."""
    from radnest.report.figures.feature_histogram import feature_figure
    from radnest.report.figures.style import as_png, mark_if_synthetic

    values = read_table(Folder(path), "features.csv").set_index("id")[name]
    figure = mark_if_synthetic(feature_figure(values, words, f"{unit.capitalize()}s"), synthetic)
    return ScreenFigure(as_png(figure, dpi=130), f"The spread of {words}", 560)


def pack(workers: Workers, path: Path, what: str) -> tuple[str, bytes]:
    """Give the name and the content of "results", "bundle", "figures", or a file that a step wrote."""
    from radnest.study.sharing.bundle import write_bundle
    from radnest.study.sharing.readiness import make_ready_to_share, model_to_share
    from radnest.study.sharing.results_zip import write_results_zip

    study = Study(path, workers)
    if what in ("results", "bundle"):
        archive = write_results_zip(study) if what == "results" else write_bundle(study)
        return archive.name, archive.read_bytes()
    make_ready_to_share(study)
    if what == "figures":
        return "figures.zip", _figures_zip(study.folder)
    if what == MODEL_FILE:
        return what, model_to_share(study).to_bytes()
    return Path(what).name, study.folder.read_result(what) or b""


def _figures_zip(folder: Folder) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in [*folder.files_of("explain"), *folder.files_of("report")]:
            if name.endswith((".png", ".svg")):
                archive.writestr(Path(name).name, folder.read_result(name) or b"")
    return stream.getvalue()
