"""The bootstrap-corrected C-index of the final model's terms, and Hosmer and Lemeshow's test of its fit."""

import numpy as np
import pandas as pd

from radnest.columns import readable_name
from radnest.errors import InputError
from radnest.report.document.parts import Block, Paragraph, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.prose import Prose
from radnest.report.sections.terms import final_model_terms
from radnest.report.words import DASH, SPLIT_NAMES, p_value, rounded
from radnest.stats.concordance import corrected_c_index
from radnest.stats.hosmer_lemeshow import hosmer_lemeshow

_PROSE = Prose(__name__)
_RESAMPLES = 1000
# Hosmer and Lemeshow's test has the usual ten groups, unless those would be too small.
_FEWEST_GROUPS = 2
_MOST_GROUPS = 10
_FEWEST_ROWS_A_GROUP = 5


def concordance(evidence: Evidence) -> Section | None:
    """Write the C-indices and the test of fit, if the protocol asks for them."""
    if not evidence.asks_for("c_index"):
        return None
    c_indices = _correct_c_indices(evidence)
    tests = _test_fit(evidence)
    blocks: list[Block] = []
    if len(c_indices):
        blocks.append(_c_index_table(c_indices))
    blocks.append(_hosmer_lemeshow_table(tests))
    methods = _PROSE.write("methods", has_c_indices=len(c_indices) > 0, resamples=_RESAMPLES)
    return Section(
        "Concordance and fit",
        blocks,
        numbers={"c_index": c_indices, "hosmer_lemeshow": tests},
        methods=[Paragraph(methods, lead="Concordance.")],
    )


def _correct_c_indices(evidence: Evidence) -> pd.DataFrame:
    """Give the apparent and corrected C-index of each term alone, of the clinical ones, and of all."""
    terms = final_model_terms(evidence)
    clinical = [name for name in terms if name in evidence.clinical]
    models = {readable_name(name): [name] for name in terms}
    if 1 < len(clinical) < len(terms.columns):
        models["The clinical predictors together"] = clinical
    if len(terms.columns) > 1:
        models["All together"] = list(terms)

    y = evidence.development.y
    patients = evidence.development.patients
    rows = []
    for name, columns in models.items():
        try:
            c_index = corrected_c_index(terms[columns], y, _RESAMPLES, evidence.protocol.seed, patients)
        except InputError:  # No patient has every value.
            continue
        rows.append((name, *c_index))
    return pd.DataFrame(rows, columns=["model", "apparent", "optimism", "corrected"])


def _test_fit(evidence: Evidence) -> pd.DataFrame:
    """Give Hosmer and Lemeshow's test of the held-out probabilities in each split."""
    tests = []
    for split, rows in evidence.table("predictions").groupby("split"):
        groups = int(np.clip(len(rows) // _FEWEST_ROWS_A_GROUP, _FEWEST_GROUPS, _MOST_GROUPS))
        y = rows["outcome"].to_numpy()
        test = hosmer_lemeshow(y, rows["probability"].to_numpy(), fitted=False, groups=groups)
        tests.append({"split": split, "statistic": test.statistic, "freedom": test.freedom, "p": test.p})
    return pd.DataFrame(tests)


def _c_index_table(c_indices: pd.DataFrame) -> ReportTable:
    lines = []
    for name, apparent, optimism, corrected in c_indices.itertuples(index=False):
        lines.append((name, rounded(apparent, 3), rounded(optimism, 3), rounded(corrected, 3)))
    table = pd.DataFrame(lines, columns=["Predictors", "C-index", "Optimism", "Corrected C-index"])
    note = _PROSE.write("c_index_note", resamples=_RESAMPLES)
    return ReportTable("table_c_index", "C-index of each term and of their combinations", table, note)


def _hosmer_lemeshow_table(tests: pd.DataFrame) -> ReportTable:
    lines = []
    for split, statistic, freedom, p in tests.itertuples(index=False):
        p_shown = DASH
        if pd.notna(p):
            p_shown = p_value(p)
        lines.append((SPLIT_NAMES[split], rounded(statistic), str(freedom), p_shown))
    table = pd.DataFrame(lines, columns=["Validation", "χ²", "Degrees of freedom", "p"])
    note = _PROSE.write("hosmer_lemeshow_note")
    return ReportTable("table_hosmer_lemeshow", "Hosmer-Lemeshow test", table, note)
