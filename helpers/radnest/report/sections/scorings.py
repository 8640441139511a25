"""How often a test set has been looked at. Each further look makes it less of a test."""

import pandas as pd

from radnest.outcomes.kind import OutcomeKind
from radnest.report.document.parts import Paragraph, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.prose import Prose
from radnest.report.words import rounded

_PROSE = Prose(__name__)
_TITLE = "Use of the test set"
_UP_TO_THE_MINUTE = len("2000-01-31T23:59")


def scorings(evidence: Evidence) -> Section | None:
    """Count the scorings in test_log.csv. List them, with a caution, unless this study's is the only one."""
    log = evidence.scorings
    if log.empty:
        return None
    if len(log) == 1 and evidence.has_test_set:
        return Section(_TITLE, [Paragraph(_PROSE.write("scored_once", log=log))])
    caution = _PROSE.write("scored_before", log=log)
    lines = _lay_out(log, evidence.outcome_kind)
    table = ReportTable("table_scorings", "Every scoring of a test set", lines, _PROSE.write("note"))
    return Section(_TITLE, [table], cautions=[caution])


def _lay_out(log: pd.DataFrame, kind: OutcomeKind) -> pd.DataFrame:
    columns = {
        "Time (UTC)": [time[:_UP_TO_THE_MINUTE].replace("T", " ") for time in log["time"]],
        "Preset": list(log["preset"]),
        "Protocol": _number_by_first_use(log["protocol"]),
        "Test set": _number_by_first_use(log["test_set"]),
        "n": list(log["n"].astype(str)),
        f"Test {kind.measure_name}": [rounded(value) for value in log[kind.measure]],
    }
    return pd.DataFrame(columns)


def _number_by_first_use(keys: pd.Series) -> list[str]:
    from_zero, _ = pd.factorize(keys)
    return [str(number + 1) for number in from_zero]
