from radnest.report.tables.survival import survival_table
from radnest.stats.survival import kaplan_meier


def test_a_median_that_is_not_reached_says_so():
    table = survival_table({"All": kaplan_meier([1, 2, 3, 4, 5], [1, 1, 1, 0, 0], list("aaabb"))})
    assert list(table.iloc[:, 3]) == ["2.0 (1.0 to not reached)", "not reached"]
