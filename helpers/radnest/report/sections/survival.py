"""The survival of the patients in each predicted class."""

import pandas as pd

from radnest.columns import readable_name
from radnest.errors import listing
from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.report.document.parts import Block, Paragraph, Picture, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.figures.survival import survival_figure
from radnest.report.prose import Prose
from radnest.report.sections.common import ids_by_level
from radnest.report.tables.survival import survival_table
from radnest.report.words import SPLIT_NAMES
from radnest.stats.survival import kaplan_meier

_PROSE = Prose(__name__)
_TITLE = "Survival by predicted group"
_FEWEST_FOR_TWO_CURVES = 2 * FEWEST_PATIENTS
_MOST_PREDICTORS_LISTED = 20


def survival(evidence: Evidence) -> Section | None:
    """Compare the predicted classes by Kaplan-Meier curves and the log-rank test, if the protocol asks."""
    if not evidence.asks_for("survival"):
        return None
    rows = _one_row_a_patient(evidence)
    groups = {}
    remarks: list[str] = []
    for split, side in evidence.ids_by_validation.items():
        among = rows.index[rows.index.isin(side)]
        if len(among) >= _FEWEST_FOR_TWO_CURVES:
            subgroups, own_remarks = _subgroups(evidence, among)
            remarks += [remark for remark in own_remarks if remark not in remarks]
            groups[SPLIT_NAMES[split]] = among
            groups.update({f"{SPLIT_NAMES[split]}; {name}": ids for name, ids in subgroups.items()})
    if not groups:
        return Section(_TITLE, [Paragraph(_PROSE.write("too_few_times"))])
    comparisons = {}
    tests = []
    for name, ids in groups.items():
        group = rows.loc[ids]
        comparison = kaplan_meier(group["survival_months"], group["survival_event"], group["predicted_class"])
        comparisons[name] = comparison
        tests.append({"patients": name, "statistic": comparison.statistic, "p": comparison.p})

    caption = _PROSE.write("caption", evidence=evidence)
    figure = survival_figure(comparisons, "Survival")
    blocks: list[Block] = [Paragraph(remark) for remark in remarks]
    blocks.append(Picture.of("survival", _TITLE, caption, figure, evidence.synthetic))
    blocks.append(ReportTable("table_survival", "Median survival", survival_table(comparisons)))
    methods = Paragraph(_PROSE.write("methods", evidence=evidence), lead="Survival.")
    return Section(_TITLE, blocks, numbers={"log_rank": pd.DataFrame(tests)}, methods=[methods])


def _one_row_a_patient(evidence: Evidence) -> pd.DataFrame:
    """Give the patients whose survival is known, each by their row with the highest prediction."""
    kind = evidence.outcome_kind
    rows = evidence.table("predictions").set_index("id").loc[evidence.data.features.index]
    rows = rows.join(evidence.rows[["survival_months", "survival_event"]])
    class_names = [f"Predicted: {label}" for label in kind.labels]
    rows["predicted_class"] = pd.Categorical.from_codes(rows["predicted"].astype(int), class_names)
    rows["patient"] = evidence.data.patients

    known = rows.dropna(subset=["survival_months", "survival_event"])
    rising = known.sort_values(kind.prediction_name, kind="stable")
    return rising.drop_duplicates("patient", keep="last")


def _subgroups(evidence: Evidence, among: pd.Index) -> tuple[dict[str, pd.Index], list[str]]:
    """Give the levels of `report.survival_subgroup` that get curves, and remarks on any that get none."""
    column = evidence.protocol.report.survival_subgroup
    if column is None:
        return {}, []
    if column not in evidence.clinical:
        predictors = listing(evidence.clinical, _MOST_PREDICTORS_LISTED)
        return {}, [_PROSE.write("no_such_predictor", column=column, predictors=predictors)]

    subgroups = {}
    too_small = []
    for level, ids in ids_by_level(evidence.data.features.loc[among, column], evidence.patients).items():
        name = f"{readable_name(column)}: {level}"
        if evidence.count_patients(ids) < FEWEST_PATIENTS:
            too_small.append(name)
        else:
            subgroups[name] = ids
    if too_small:
        return subgroups, [f"Too few patients for curves of their own: {listing(too_small)}."]
    return subgroups, []
