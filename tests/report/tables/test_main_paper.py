from radnest.report.tables.main_paper import measures_table, table_2
from tests.report.another_kind import PERFORMANCE, Concordance


def test_table_2_has_the_kinds_measures_with_the_final_model_first():
    table = table_2(PERFORMANCE.assign(note=[None, "not installed", ""]), Concordance())
    assert list(table["Model"]) == ["Final model", "Logistic regression", "Baseline"]
    assert list(table["C-index"]) == ["0.80 (0.50 to 0.90)", "not run", "0.60 (0.50 to 0.90)"]


def test_one_model_has_a_row_for_each_of_the_kinds_measures():
    table = measures_table(PERFORMANCE.tail(1), Concordance())
    assert table.to_numpy().tolist() == [["C-index", "0.80 (0.50 to 0.90)"]]
