"""Checks of the paper on meningioma response to Gamma Knife radiosurgery."""

import numpy as np

from radnest.cohort.clinical import DOSE, N, derive
from radnest.lessons.published.checks import (
    Cell,
    CheckSection,
    Row,
    compare,
    compare_interval,
    number,
    numbers,
    single,
    spread,
    whole,
)
from radnest.lessons.published.common import MATRIX_METHOD, adds_up, auc_interval, percentages, text_section
from radnest.lessons.published.matrices import matrix_row, nearest, smallest_sample
from radnest.lessons.published.papers import Paper, under_headings
from radnest.stats.sample_size import patients_against_chance

_METRICS = {
    "accuracy": "Acc.",
    "balanced_accuracy": "Balanced Acc.",
    "mcc": "MCC",
    "youden": "Youden",
    "f1": "F1",
}


def check(paper: Paper) -> list[CheckSection]:
    return [_patients(paper), *_performance(paper), _importance(paper), text_section(paper, _claims(paper))]


def _patients(paper: Paper) -> CheckSection:
    table = paper.tables[1].set_index("Characteristic")
    values = table["Value"]
    total = whole(values["Number of patients"])
    classes = list(values.filter(regex=r"\((CR|PR|MR|SD|PD)"))
    one, several = (whole(cell) for cell in values.filter(like="SRS treatments"))
    cells = {name: percentages([cell], total) for name, cell in values.items() if "[" in cell}
    cells["Response classes, added up"] = adds_up(classes, total)
    cells["Single and hypofractionated treatments"] = adds_up([str(one), str(several)], total)
    cells["Control rate"] = compare(number(paper.text["control rate"]), 1 - whole(classes[-1]) / total)
    means = number(paper.text["single mean dose"]), number(paper.text["hypofractionated mean SFED"])
    mean = spread(lambda *both: np.average(both, weights=[one, several]), *means)
    cells["Mean SFED"] = compare(number(values["Margin SFED in Gy (mean, range)"]), mean)
    split = _doses(paper, paper.text["hypofractionated schedules"])
    cells["SFED of the hypofractionated schedules in the text"] = compare_interval(
        numbers(paper.text["hypofractionated SFED"]), split["sfed_gy"].min(), split["sfed_gy"].max()
    )
    once = [f"1 × {dose.text}" for dose in numbers(paper.text["single dose"])]
    doses = _doses(paper, once + paper.text["hypofractionated schedules"])
    for name in ("BED", "SFED"):
        ends, found = (
            numbers(table["Range"][f"Margin {name} in Gy (mean, range)"]),
            doses[f"{name.lower()}_gy"],
        )
        cells[f"Lowest {name} of the schedules in the text"] = compare(ends[0], found.min())
        cells[f"Highest {name} of the schedules in the text"] = compare(ends[1], found.max())
    method = (
        "Shares and totals from the counts. Doses from the schedules that the text lists, which may not be "
        f"all that were used, with α/β = {paper.text['alpha/beta']} Gy."
    )
    return CheckSection(
        paper.caption(1), method, [Row(name, {"Value": cell}) for name, cell in cells.items()]
    )


def _doses(paper: Paper, schedules: list[str]) -> dict[str, np.ndarray]:
    fractions, dose = np.array([[one.value for one in numbers(schedule)] for schedule in schedules]).T
    return derive({N: fractions, DOSE: dose}, float(paper.text["alpha/beta"]), own=())


def _performance(paper: Paper) -> list[CheckSection]:
    rows = {f"{model}: {row['Model']}": row for model, row in under_headings(paper.tables[2])}
    printed = {name: {key: number(row[at]) for key, at in _METRICS.items()} for name, row in rows.items()}
    sample = smallest_sample(list(printed.values()))
    if sample is None:
        return [CheckSection(paper.caption(2), "No small test set fits most of the rows.", [])]
    patients, events = sample
    method = (
        "The size of the test set is not printed. The smallest that fits most rows is "
        f"{patients} patients with {events} responders. {MATRIX_METHOD}"
    )
    matrices = [matrix_row(name, row, nearest(row, patients, events)) for name, row in printed.items()]
    steps, aucs = 2 * events * (patients - events), []
    for name, row in rows.items():
        auc = number(row["AUC"])
        _, low, high = auc_interval(auc.value, events, patients - events)
        cells = {"Nearest possible AUC": compare(auc, round(auc.value * steps) / steps)}
        aucs.append(Row(name, cells | {"95% interval": Cell("", f"{low:.2f} to {high:.2f}")}))
    auc_method = (
        f"With {events} responders among {patients} patients an AUC moves in steps of 1/{steps}. The paper "
        "prints no intervals; these are Hanley and McNeil's approximation."
    )
    return [
        CheckSection(paper.caption(2), method, matrices),
        CheckSection("Table 2. The AUCs", auc_method, aucs),
    ]


def _importance(paper: Paper) -> CheckSection:
    rows = []
    for row in paper.tables[3].to_dict("records"):
        folds, stability = whole(row["Consensus Folds"]), number(row["Stability"])
        votes, shap = number(row["Avg. Votes"]).span, number(row["Mean SHAP"]).span
        importance = (stability.value * shap[0], stability.value * shap[1])
        cells = {
            "Stability": compare(stability, (folds * votes[0], folds * votes[1])),
            "Importance": compare(number(row["Importance"]), importance),
        }
        rows.append(Row(row["Feature"], cells))
    method = (
        "Stability is folds × votes, and importance is stability × SHAP. A range allows for their rounding."
    )
    return CheckSection(paper.caption(3), method, rows)


def _claims(paper: Paper) -> list[Row]:
    text, features = paper.text, paper.tables[3].set_index("Feature")
    aucs = {(model, row["Model"]): number(row["AUC"]).value for model, row in under_headings(paper.tables[2])}
    alone, best = (
        max(auc for key, auc in aucs.items() if key[1] == "Radiomics"),
        max(aucs, key=aucs.__getitem__),
    )
    extremes = compare_interval(numbers(text["AUC range"]), min(aucs.values()), max(aucs.values()))
    planned, power = number(text["planned patients"]), 1 - float(text["planned beta"])
    needed = patients_against_chance(
        float(text["planned AUC"]), whole(text["planned responders"]) / planned.value, power
    )
    skewness = number(features["AUC"]["orig_firstorder_Skewness"]).value
    note = f"Table 2's highest AUC is in the row {': '.join(best)}."
    emphasis = features.index.str.endswith("Emph").sum()
    return [
        single("Patients needed", planned, needed[0], "At the printed share of responders."),
        Row("Range of AUCs in the abstract", {"Value": extremes}, f"Table 2 starts at {min(aucs.values())}."),
        single("Best AUC of radiomics alone", number(text["AUC of radiomics alone"]), alone, note),
        single("AUC of Skewness", number(text["AUC of Skewness"]), skewness, "From Table 3."),
        single("Emphasis features among the top 20", number(text["emphasis features"]), emphasis),
        *(
            single(
                f"{kind} features among the top 20", number(count), (features["Feature Type"] == kind).sum()
            )
            for kind, count in text["feature types"].items()
        ),
    ]
