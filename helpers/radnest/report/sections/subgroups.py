"""The delivered model in parts of the cohort."""

import numpy as np
import pandas as pd

from radnest.columns import readable_name
from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.outcomes.yes_no.kind import YesNo
from radnest.report.document.parts import Paragraph, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.tables.characteristics import as_categories
from radnest.report.words import DASH, estimate, quantity

_CLINICAL = ("sex", "age", "hypofractionated")
_MEASURES = {"auc": "AUC", "sensitivity": "Sensitivity", "specificity": "Specificity"}


def subgroups(evidence: Evidence) -> Section | None:
    features = evidence.data.features
    columns = {readable_name(name): features[name] for name in _CLINICAL if name in features} | {
        evidence.volume_name: evidence.data.volume,
        "Site": evidence.fact("site"),
        "Scanner": evidence.fact("scanner"),
    }
    parts = {
        name: levels_of(column, evidence.patients) for name, column in columns.items() if column is not None
    }
    rows = [
        _row(evidence, f"{name}: {level}", ids)
        for name, levels in parts.items()
        if len(levels) > 1
        for level, ids in levels.items()
    ]
    if not rows:
        return None
    numbers = pd.DataFrame([_row(evidence, "All", evidence.rows.index), *rows])
    note = (
        f"Estimates with 95% intervals, from {whose_predictions(evidence)}. Folds are pooled here, so the "
        f"first row may differ from Table 2. A dash means fewer than {FEWEST_PATIENTS} of an outcome."
    )
    return Section(
        "Subgroups",
        [
            Paragraph(
                "Look for a group in which the model fails, or in which the predicted share with the event "
                "is far from the observed one. Groups are small, so some differences arise by chance."
            ),
            ReportTable("table_subgroups", "The delivered model by subgroup", _shown(numbers), note),
        ],
        {"subgroups": numbers},
        methods=[
            Paragraph(
                "The subgroups were fixed by the software, not chosen from the results; measurements were "
                "cut at their median. No model was refitted for them.",
                lead="Subgroups.",
            )
        ],
    )


def whose_predictions(evidence: Evidence) -> str:
    return "the out-of-fold predictions" + " and the test set's together" * evidence.has_test_set


def levels_of(column: pd.Series, patients: pd.Series) -> dict[str, pd.Index]:
    categories = as_categories(column, patients)
    if categories is not None:
        return {str(level): part.index for level, part in categories.groupby(categories)}
    words = quantity(column.median(), abs(column.median()))
    cut = float(words.replace("−", "-"))
    halves = {f"up to {words}": column.index[column <= cut], f"over {words}": column.index[column > cut]}
    return {name: ids for name, ids in halves.items() if len(ids)}


def _row(evidence: Evidence, name: str, ids: pd.Index) -> dict[str, object]:
    scored = evidence.scored(ids)
    events = int(scored.y.sum())
    metrics = (
        scored.metrics()
        if min(YesNo().patients_by_stratum(scored.y, scored.patients)) >= FEWEST_PATIENTS
        else {}
    )
    row: dict[str, object] = {"subgroup": name, "n": len(ids), "events": events}
    is_large = evidence.patients[ids].nunique() >= FEWEST_PATIENTS
    row |= {"observed": scored.y.mean(), "predicted": scored.prediction.mean() if is_large else np.nan}
    for measure in _MEASURES:
        names = (measure, f"{measure}_low", f"{measure}_high")
        row |= dict(zip(names, metrics.get(measure, [np.nan] * 3), strict=True))
    return row


def _shown(numbers: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Subgroup": row.subgroup,
            "n": str(row.n),
            "With the event": f"{row.events} ({row.observed:.0%})",
            "Predicted share": DASH if pd.isna(row.predicted) else f"{row.predicted:.0%}",
            **{heading: estimate(row, name) for name, heading in _MEASURES.items()},
        }
        for _, row in numbers.iterrows()
    )
