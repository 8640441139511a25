"""Checks of the paper on meningioma response to Gamma Knife radiosurgery."""

import numpy as np
import pandas as pd

from radnest.cohort.columns.derived import DOSE, FRACTIONS, derive
from radnest.lessons.published.checks.common import (
    MATRIX_METHOD,
    check_claim,
    check_percentage,
    check_text,
    check_total,
    describe_auc_interval,
)
from radnest.lessons.published.matrices import compare_with_matrix, nearest_matrix, smallest_sample
from radnest.lessons.published.papers import Paper
from radnest.lessons.published.printed_numbers import (
    first_count,
    first_number,
    read_numbers,
    span_over_rounding,
)
from radnest.lessons.published.verdicts import (
    CheckedCell,
    CheckedRow,
    CheckSection,
    compare,
    compare_interval,
    row_of_one,
)
from radnest.stats.sample_size import patients_against_chance

_METRIC_COLUMNS = {
    "accuracy": "Acc.",
    "balanced_accuracy": "Balanced Acc.",
    "mcc": "MCC",
    "youden": "Youden",
    "f1": "F1",
}


def check(paper: Paper) -> list[CheckSection]:
    """Recompute Tables 1 to 3, and the text."""
    claims = [_check_sample_size(paper), *_check_claims_on_aucs(paper), *_check_claims_on_features(paper)]
    return [
        _check_patients(paper),
        *_check_performance(paper),
        _check_importance(paper),
        check_text(paper, claims),
    ]


def _check_patients(paper: Paper) -> CheckSection:
    """Check Table 1: its percentages and totals, and then its doses."""
    values = paper.tables[1].set_index("Characteristic")["Value"]
    patients = first_count(values["Number of patients"])
    cells = {}
    for characteristic, cell in values.items():
        if "[" in cell:  # The paper puts its percentages in square brackets.
            cells[characteristic] = check_percentage(cell, patients)

    response_classes = values.filter(regex=r"\((CR|PR|MR|SD|PD)")
    treatments = values.filter(like="SRS treatments")
    progressed = first_count(response_classes.iloc[-1])
    cells["Response classes, added up"] = check_total(response_classes, patients)
    cells["Single and hypofractionated treatments"] = check_total(treatments, patients)
    cells["Control rate"] = compare(first_number(paper.text["control rate"]), 1 - progressed / patients)

    treatment_counts = [first_count(cell) for cell in treatments]
    mean_sfed = span_over_rounding(
        lambda single, fractionated: np.average([single, fractionated], weights=treatment_counts),
        first_number(paper.text["single mean dose"]),
        first_number(paper.text["hypofractionated mean SFED"]),
    )
    cells["Mean SFED"] = compare(first_number(values["Margin SFED in Gy (mean, range)"]), mean_sfed)
    cells.update(_check_dose_ranges(paper))

    method = (
        "Percentages and totals from the counts. Doses from the schedules that the text lists, which may not "
        f"be all that were used, with α/β = {paper.text['alpha/beta']} Gy."
    )
    return CheckSection(paper.caption(1), method, [row_of_one(name, cell) for name, cell in cells.items()])


def _check_dose_ranges(paper: Paper) -> dict[str, CheckedCell]:
    """Check the ranges of the biologically effective (BED) and single-fraction equivalent dose (SFED)."""
    fractionated = paper.text["hypofractionated schedules"]
    sfed = _equivalent_doses(paper, fractionated)["sfed_gy"]
    printed_sfed = read_numbers(paper.text["hypofractionated SFED"])
    cells = {}
    cells["SFED of the hypofractionated schedules in the text"] = compare_interval(
        printed_sfed, sfed.min(), sfed.max()
    )

    single = [f"1 × {dose.text}" for dose in read_numbers(paper.text["single dose"])]
    doses = _equivalent_doses(paper, single + fractionated)
    printed_ranges = paper.tables[1].set_index("Characteristic")["Range"]
    for name, column in (("BED", "bed_gy"), ("SFED", "sfed_gy")):
        lowest, highest = read_numbers(printed_ranges[f"Margin {name} in Gy (mean, range)"])
        cells[f"Lowest {name} of the schedules in the text"] = compare(lowest, doses[column].min())
        cells[f"Highest {name} of the schedules in the text"] = compare(highest, doses[column].max())
    return cells


def _equivalent_doses(paper: Paper, schedules: list[str]) -> dict[str, np.ndarray]:
    """Give the dose columns that a study would derive from schedules such as ``3 × 6``."""
    fractions = []
    doses_per_fraction = []
    for schedule in schedules:
        count, dose = read_numbers(schedule)
        fractions.append(count.value)
        doses_per_fraction.append(dose.value)
    given = {FRACTIONS: np.array(fractions), DOSE: np.array(doses_per_fraction)}
    return derive(given, float(paper.text["alpha/beta"]), own=())


def _models(paper: Paper) -> dict[str, pd.Series]:
    """Give the rows of Table 2 that have numbers, under names such as "ExtraTrees: Radiomics".

    In the table, a row with only a classifier's name stands above the rows of its feature sets.
    """
    models = {}
    classifier = ""
    for _, row in paper.tables[2].iterrows():
        has_numbers = any(row.iloc[1:])
        if has_numbers:
            models[f"{classifier}: {row['Model']}"] = row
        else:
            classifier = row["Model"]
    return models


def _check_performance(paper: Paper) -> list[CheckSection]:
    """Check Table 2 on the smallest test set that fits most of its rows, since the size is not printed."""
    printed_by_model = {}
    for name, row in _models(paper).items():
        printed_by_model[name] = {key: first_number(row[column]) for key, column in _METRIC_COLUMNS.items()}
    sample = smallest_sample(list(printed_by_model.values()), leniently=True)
    if sample is None:
        return [CheckSection(paper.caption(2), "No small test set fits most of the rows.", [])]

    patients, events = sample
    rows = []
    for name, printed in printed_by_model.items():
        rows.append(compare_with_matrix(name, printed, nearest_matrix(printed, patients, events)))
    method = (
        "The size of the test set is not printed. The smallest that fits most rows is "
        f"{patients} patients with {events} responders. {MATRIX_METHOD}"
    )
    return [CheckSection(paper.caption(2), method, rows), _check_aucs(paper, patients, events)]


def _check_aucs(paper: Paper, patients: int, events: int) -> CheckSection:
    """Check that each AUC of Table 2 is one that such a test set can give."""
    others = patients - events
    steps = 2 * events * others  # An AUC counts pairs of patients, and a tie counts half.
    rows = []
    for name, row in _models(paper).items():
        auc = first_number(row["AUC"])
        cells = {
            "Nearest possible AUC": compare(auc, round(auc.value * steps) / steps),
            "95% interval": CheckedCell("", describe_auc_interval(auc.value, events, others)),
        }
        rows.append(CheckedRow(name, cells))
    method = (
        f"With {events} responders among {patients} patients an AUC moves in steps of 1/{steps}. The paper "
        "prints no intervals; these are Hanley and McNeil's approximation."
    )
    return CheckSection("Table 2. The AUCs", method, rows)


def _check_importance(paper: Paper) -> CheckSection:
    """Check the two products in each row of Table 3."""
    rows = []
    for row in paper.tables[3].to_dict("records"):
        folds = first_count(row["Consensus Folds"])
        fewest_votes, most_votes = first_number(row["Avg. Votes"]).span
        stability = first_number(row["Stability"])
        lowest_shap, highest_shap = first_number(row["Mean SHAP"]).span
        importance = first_number(row["Importance"])
        cells = {
            "Stability": compare(stability, (folds * fewest_votes, folds * most_votes)),
            "Importance": compare(
                importance, (stability.value * lowest_shap, stability.value * highest_shap)
            ),
        }
        rows.append(CheckedRow(row["Feature"], cells))
    method = (
        "Stability is folds × votes, and importance is stability × SHAP. A range allows for their rounding."
    )
    return CheckSection(paper.caption(3), method, rows)


def _check_sample_size(paper: Paper) -> CheckedRow:
    """Repeat the paper's calculation of the patients needed to tell its planned AUC from chance."""
    text = paper.text
    prevalence = first_count(text["planned responders"]) / first_count(text["planned patients"])
    power = 1 - float(text["planned beta"])
    needed, _ = patients_against_chance(float(text["planned AUC"]), prevalence, power)
    note = "At the printed percentage of responders."
    return check_claim("Patients needed", text["planned patients"], needed, note)


def _check_claims_on_aucs(paper: Paper) -> list[CheckedRow]:
    """Set the AUCs that the text quotes beside those of Table 2."""
    aucs = pd.Series({name: first_number(row["AUC"]).value for name, row in _models(paper).items()})
    radiomics_alone = aucs[aucs.index.str.endswith(": Radiomics")]
    return [
        row_of_one(
            "Range of AUCs in the abstract",
            compare_interval(read_numbers(paper.text["AUC range"]), aucs.min(), aucs.max()),
            f"Table 2 starts at {aucs.min()}.",
        ),
        check_claim(
            "Best AUC of radiomics alone",
            paper.text["AUC of radiomics alone"],
            radiomics_alone.max(),
            f"Table 2's highest AUC is in the row {aucs.idxmax()}.",
        ),
    ]


def _check_claims_on_features(paper: Paper) -> list[CheckedRow]:
    """Set what the text says of the most important features beside Table 3."""
    features = paper.tables[3].set_index("Feature")
    skewness_auc = first_number(features.loc["orig_firstorder_Skewness", "AUC"]).value
    emphasis_count = features.index.str.endswith("Emph").sum()
    rows = [
        check_claim("AUC of Skewness", paper.text["AUC of Skewness"], skewness_auc, "From Table 3."),
        check_claim("Emphasis features among the top 20", paper.text["emphasis features"], emphasis_count),
    ]
    for feature_type, printed_count in paper.text["feature types"].items():
        count = (features["Feature Type"] == feature_type).sum()
        rows.append(check_claim(f"{feature_type} features among the top 20", printed_count, count))
    return rows
