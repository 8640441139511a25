"""Odds ratios, the bootstrap-corrected C-index, and Hosmer and Lemeshow's test."""

from contextlib import suppress

import numpy as np
import pandas as pd

from radnest.columns import DOSE_CAVEAT, is_dose, readable_name
from radnest.errors import InputError
from radnest.report.document.parts import Block, Paragraph, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.sections.stack import clinical_of, scores_of
from radnest.report.tables.characteristics import common_levels
from radnest.report.tables.odds_and_survival import ratio_table
from radnest.report.words import DASH, SPLIT_NAMES, p_value, rounded
from radnest.stats.collinearity import variance_inflation
from radnest.stats.concordance import corrected_c_index
from radnest.stats.hosmer_lemeshow import hosmer_lemeshow
from radnest.stats.odds import fit_odds_ratios, univariate_odds_ratios

_RESAMPLES = 1000
_MOST_ALONE = 40


def odds_ratios(evidence: Evidence) -> Section | None:
    if not evidence.asks_for("odds_ratios"):
        return None
    title, y, terms = "Odds ratios", evidence.development.y, _terms(evidence)
    clinical = _with_common_levels(evidence, clinical_of(evidence, evidence.clinical[:_MOST_ALONE]))
    blocks: list[Block] = []
    numbers = {}
    if clinical.shape[1]:
        numbers["odds_ratios_alone"] = alone = _per_step(
            univariate_odds_ratios(_in_steps(clinical), y), clinical
        )
        note = (
            f"The odds of “{evidence.event}”, in the development patients who have the value."
            + f" Only the first {_MOST_ALONE} predictors are shown." * (len(evidence.clinical) > _MOST_ALONE)
            + f" {DOSE_CAVEAT}" * any(map(is_dose, clinical))
        )
        blocks.append(
            ReportTable("table_odds_alone", "Each clinical predictor alone", ratio_table(alone), note)
        )
    else:
        blocks.append(Paragraph("The study has no clinical predictors, so none has an odds ratio."))
    if terms.shape[1] and len(terms.dropna()):
        fit = fit_odds_ratios(_in_steps(terms), y)
        vif = variance_inflation(fit)["vif_glm"]
        numbers["odds_ratios_together"] = together = _per_step(fit.table, terms).assign(
            vif=fit.table["predictor"].map(vif)
        )
        note = (
            f"One regression without a penalty, in the {fit.design.rows.sum()} development {evidence.unit}s "
            "who have every value. The predictors were selected in these patients, so their p values flatter "
            "them. A variance inflation factor (VIF) above 5 means that the others largely repeat a "
            "predictor."
            + " Scores are out of fold, in log-odds. The frozen model shrinks these coefficients."
            * bool(scores_of(evidence).shape[1])
        )
        shown = ratio_table(together, vif=vif)
        blocks.append(ReportTable("table_odds_together", "The delivered model's terms together", shown, note))
    methods = (
        "Odds ratios, with Wald intervals, came from logistic regression in the development set, with the "
        "commonest category as the reference."
    )
    return Section(title, blocks, numbers, methods=[Paragraph(methods, lead="Odds ratios.")] * bool(numbers))


def concordance(evidence: Evidence) -> Section | None:
    if not evidence.asks_for("c_index"):
        return None
    corrected, tests = _corrected(evidence), _hosmer_lemeshow(evidence)
    blocks: list[Block] = []
    if len(corrected):
        shown = corrected.set_index("model").map(lambda value: rounded(value, 3)).reset_index()
        note = (
            f"Logistic regressions in the development set, corrected by {_RESAMPLES:,} bootstrap resamples. "
            "For a yes/no outcome the C-index is the AUC. The correction covers the fitting of these "
            "coefficients and not the choice of predictors, so quote Table 2."
        )
        shown.columns = pd.Index(["Predictors", "C-index", "Optimism", "Corrected C-index"])
        blocks.append(
            ReportTable("table_c_index", "C-index of each term and of their combinations", shown, note)
        )
    rows = [
        (
            SPLIT_NAMES[row.split],
            rounded(row.statistic),
            str(row.freedom),
            DASH if pd.isna(row.p) else p_value(row.p),
        )
        for row in tests.itertuples()
    ]
    note = (
        "The delivered model's probabilities, in up to ten groups, for patients it was not fitted to. A "
        "small p means that they are off; a large one in a small sample proves little."
    )
    frame = pd.DataFrame(rows, columns=["Validation", "χ²", "Degrees of freedom", "p"])
    blocks.append(ReportTable("table_hosmer_lemeshow", "Hosmer-Lemeshow test", frame, note))
    methods = [
        *[f"C-indices were corrected by {_RESAMPLES:,} bootstrap resamples of patients."]
        * bool(len(corrected)),
        "Calibration was also tested by Hosmer and Lemeshow's method, with a degree of freedom a group.",
    ]
    numbers = {"c_index": corrected, "hosmer_lemeshow": tests}
    return Section(
        "Concordance and fit", blocks, numbers, methods=[Paragraph(" ".join(methods), lead="Concordance.")]
    )


def _terms(evidence: Evidence) -> pd.DataFrame:
    """The delivered model's clinical predictors and, for a stack, its scores."""
    clinical = clinical_of(evidence, evidence.model.predictor.columns)
    return pd.concat([_with_common_levels(evidence, clinical), scores_of(evidence)], axis=1)


def _steps(frame: pd.DataFrame) -> dict[str, float]:
    """A power of ten for each number of which one unit is far more, or far less, than patients differ by."""
    spreads = frame.select_dtypes("number").std()
    odd = spreads[(spreads > 0) & ~spreads.between(0.1, 100)]
    return {str(name): 10.0 ** np.floor(np.log10(spread)) for name, spread in odd.items()}


def _in_steps(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.assign(**{name: frame[name] / step for name, step in _steps(frame).items()})


def _per_step(ratios: pd.DataFrame, frame: pd.DataFrame) -> pd.DataFrame:
    words = ratios["predictor"].map({name: f"per {step:g}" for name, step in _steps(frame).items()})
    return ratios.assign(level=words.where(words.notna(), ratios["level"]))


def _with_common_levels(evidence: Evidence, frame: pd.DataFrame) -> pd.DataFrame:
    frame = frame.replace([np.inf, -np.inf], np.nan).dropna(axis=1, how="all")
    texts = frame.select_dtypes(exclude="number")
    return frame.assign(
        **{name: common_levels(column.astype(object), evidence.patients) for name, column in texts.items()}
    )


def _corrected(evidence: Evidence) -> pd.DataFrame:
    terms, data = _terms(evidence), evidence.development
    clinical = [name for name in terms if name in evidence.clinical]
    models = {readable_name(name): [name] for name in terms}
    if 1 < len(clinical) < terms.shape[1]:
        models["The clinical predictors together"] = clinical
    if terms.shape[1] > 1:
        models["All together"] = list(terms)
    rows = []
    for name, columns in models.items():
        with suppress(InputError):  # No patient has every value.
            rows.append(
                (
                    name,
                    *corrected_c_index(
                        terms[columns], data.y, _RESAMPLES, evidence.protocol.seed, data.patients
                    ),
                )
            )
    return pd.DataFrame(rows, columns=["model", "apparent", "optimism", "corrected"])


def _hosmer_lemeshow(evidence: Evidence) -> pd.DataFrame:
    tests = {
        split: hosmer_lemeshow(
            rows["outcome"].to_numpy(),
            rows["probability"].to_numpy(),
            False,
            int(np.clip(len(rows) // 5, 2, 10)),
        )
        for split, rows in evidence.table("predictions").groupby("split")
    }
    rows = [(split, test.statistic, test.freedom, test.p) for split, test in tests.items()]
    return pd.DataFrame(rows, columns=["split", "statistic", "freedom", "p"])
