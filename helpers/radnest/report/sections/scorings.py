"""How often the test set has been looked at."""

import pandas as pd

from radnest.errors import counted
from radnest.report.document.parts import Paragraph, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.words import rounded

_TITLE = "Use of the test set"


def scorings(evidence: Evidence) -> Section | None:
    log = evidence.scorings
    if log.empty:
        return None
    tally = (
        f"So far this study has scored {counted(log['protocol'].nunique(), 'protocol')} on "
        f"{counted(log['test_set'].nunique(), 'test set')}, in {counted(len(log), 'scoring')}."
    )
    if len(log) == 1 and evidence.has_test_set:
        return Section(_TITLE, [Paragraph(f"{tally} Scorings made in other study folders are not counted.")])
    caution = f"{tally} If the present analysis was preferred for its result, that result flatters the model."
    letters = {name: pd.factorize(log[name])[0] + 1 for name in ("protocol", "test_set")}
    frame = pd.DataFrame(
        {
            "Time (UTC)": [time[:16].replace("T", " ") for time in log["time"]],
            "Preset": list(log["preset"]),
            "Protocol": letters["protocol"].astype(str),
            "Test set": letters["test_set"].astype(str),
            "n": list(log["n"].astype(str)),
            "Test AUC": list(map(rounded, log["auc"])),
        }
    )
    note = "From test_log.csv. Protocols and test sets are numbered in the order of their first use."
    table = ReportTable("table_scorings", "Every scoring of a test set", frame, note)
    return Section(_TITLE, [Paragraph(caution), table], cautions=[caution])
