import pandas as pd

from radnest.report.sections.patients import exclusion_lines


def test_the_flow_lists_the_commonest_reasons_under_their_stage_and_counts_the_rest_together():
    rows = [("no scan", "", 3), ("left out", "Another reason", 20)]
    rows += [("left out", f"reason {count}", count) for count in range(1, 13)]
    lines = exclusion_lines(pd.DataFrame(rows, columns=["stage", "reason", "n"]))
    assert lines[:4] == ["Excluded: 101", "No scan: 3", "Left out: 98", "    – Reason 12: 12"]
    assert lines[-2:] == ["    – Reason 3: 3", "    – Another reason: 23"]
