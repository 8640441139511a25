"""Whether the study was large enough, by two standards. Neither ever stops a study."""

import pandas as pd

from radnest.report.document.parts import Answer, Paragraph, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.words import rounded
from radnest.stats.sample_size import cox_snell_r_squared, patients_against_chance, riley_sizes

_TITLE = "Sample size"
_AUC_TO_DETECT, _AUC_EXPECTED, _SMALL_MODEL = 0.7, 0.8, 10


def sample_size(evidence: Evidence) -> Section:
    numbers = _numbers(evidence)
    chance, *_, riley = (row for _, row in numbers.iterrows())
    shortfalls = [
        "to be sure of detecting a modest effect" if chance.patients < chance.needed else "",
        "for a stable model by Riley's criteria" if riley.patients < riley.needed else "",
    ]
    lacking = ", and ".join(filter(None, shortfalls))
    finding = f"The study has too few patients {lacking}." if lacking else "The study meets both standards."
    note = (
        f"For an event rate of {chance.prevalence:.0%}, as in this study. The range in the first row depends "
        "on which outcome's scores vary more. Riley's criteria count every candidate predictor and were "
        "made for regression without a penalty, so they are a strict guide here."
    )
    methods = (
        "The sample was all eligible patients in the supplied data. Afterwards it was compared with the size "
        f"needed to tell an AUC of {_AUC_TO_DETECT} from chance (Hanley 1982), and with the criteria for "
        f"developing a prediction model at an assumed AUC of {_AUC_EXPECTED} (Riley 2019)."
    )
    dimensions = (
        f"{len(evidence.model.predictor.columns)} predictors in the delivered model, for "
        f"{evidence.size(evidence.side('development'))}; see {_TITLE}."
    )
    return Section(
        _TITLE,
        [Paragraph(finding), ReportTable("table_sample_size", "Patients needed", _shown(numbers), note)],
        {"sample_size": numbers},
        [f"{finding} Expect the figures, and the choice of features, to move in another sample."]
        * bool(lacking),
        [Paragraph(methods, lead="Sample size.")],
        {
            "CLEAR 9": Answer("Draft", f"{_TITLE}. Add any calculation made beforehand."),
            "METRICS 16": Answer("Draft", dimensions),
        },
    )


def _numbers(evidence: Evidence) -> pd.DataFrame:
    prevalence, deciding = float(evidence.data.y.mean()), evidence.model.card.validation.deciding
    fewest, most = patients_against_chance(_AUC_TO_DETECT, prevalence)
    judged = deciding.patients
    developed = len(set(evidence.data.subset(evidence.side("development")).patients))
    candidates = sum(
        1 if pd.api.types.is_numeric_dtype(column) else max(column.nunique() - 1, 1)
        for _, column in evidence.data.features.items()
    )
    rows: list[tuple] = [("against chance", _AUC_TO_DETECT, None, fewest, most, judged)]
    r_squared = cox_snell_r_squared(_AUC_EXPECTED, prevalence)
    for parameters in dict.fromkeys([min(_SMALL_MODEL, candidates), candidates]):
        needed = max(riley_sizes(parameters, prevalence, r_squared))
        rows.append(("Riley", _AUC_EXPECTED, parameters, needed, needed, developed))
    columns = ["standard", "auc", "parameters", "needed", "needed_at_most", "patients"]
    return pd.DataFrame(rows, columns=columns).astype({"parameters": "Int64"}).assign(prevalence=prevalence)


def _shown(numbers: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Aim": f"A stable model with {row.parameters:,} parameters and AUC {rounded(row.auc)} (Riley)"
            if row.standard == "Riley"
            else f"Telling an AUC of {rounded(row.auc)} from chance, with 90% power at a two-sided 5%",
            "Needed": " to ".join(f"{size:,}" for size in sorted({row.needed, row.needed_at_most})),
            "This study": f"{row.patients:,}",
            "Enough": "no"
            if row.patients < row.needed
            else "yes"
            if row.patients >= row.needed_at_most
            else "just",
        }
        for row in numbers.itertuples()
    )
