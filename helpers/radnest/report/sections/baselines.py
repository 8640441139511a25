"""The delivered model against simpler ones."""

import pandas as pd

from radnest.report.document.parts import Answer, Block, Paragraph, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.words import BASELINE_NAMES, SPLIT_NAMES, estimate, p_value, rounded

_TITLE = "Comparison with simpler models"
_HOW = {
    "clinical": "The clinical-only model was the delivered procedure on the clinical predictors alone.",
    "volume": "The volume-only model was a logistic regression on the rank of the tumour's volume.",
}
_REGRESSION = (
    "The clinical-only model was a logistic regression on the clinical predictors, selected as for the "
    "delivered model."
)


def baselines(evidence: Evidence) -> Section:
    comparisons, compared = evidence.table("comparisons"), evidence.baselines
    blocks: list[Block] = [Paragraph(text) for text in _absences(evidence)]
    if not compared:
        return Section(_TITLE, blocks, cautions=["The model was not compared with a simpler one."])
    note = (
        "The difference is the delivered model's AUC less the other's, on the same patients and folds, with "
        "its 95% interval and two-sided p. The images add something only if the interval lies above zero."
    )
    if (comparisons["auc_other"] <= 0.5).any():
        note += (
            " An AUC under 0.5 means that the simpler model found nothing that holds in unseen patients. "
            "That widens the difference without making the delivered model any better."
        )
    blocks.append(ReportTable("table_baselines", "Paired comparisons of AUC", _shown(comparisons), note))
    settings = evidence.protocol.model
    hows = _HOW | ({"clinical": _REGRESSION} if settings.delivered in settings.named else {})
    how = [words for name, words in hows.items() if name in compared]
    test = "Comparisons with the delivered model used the same folds and a paired test (DeLong 1988)."
    answers = {"METRICS 25": "volume" in compared, "METRICS 24": "clinical" in compared, "CLEAR 41": True}
    answers |= dict.fromkeys(["CLEAR 42", "CLEAR 48"], "clinical" in compared)
    return Section(
        _TITLE,
        blocks,
        methods=[Paragraph(" ".join([*how, test]), lead="Simpler models.")],
        answers={item: Answer("Yes", _TITLE) for item, is_met in answers.items() if is_met},
    )


def _absences(evidence: Evidence) -> list[str]:
    if not evidence.protocol.model.baselines:
        return ["This protocol fits no clinical-only or volume-only model. Set model.baselines to get them."]
    only_clinical = len(evidence.clinical) == evidence.data.features.shape[1]
    reasons = {
        "clinical": "There is no clinical-only model, since "
        + ("every predictor is clinical." if only_clinical else "the study has no clinical predictors."),
        "volume": "There is no volume-only model, since the tumours' volumes are not known.",
    }
    return [reason for name, reason in reasons.items() if name not in evidence.baselines]


def _shown(comparisons: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Validation": SPLIT_NAMES[row.split],
            "Compared with": BASELINE_NAMES.get(row.against, row.against),
            "Its AUC": rounded(row.auc_other),
            "Delivered model's AUC": rounded(row.auc_delivered),
            "Difference": estimate(row, "difference"),
            "p": p_value(row.p),
        }
        for _, row in comparisons.sort_values("split", kind="stable").iterrows()
    )
