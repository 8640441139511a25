import pandas as pd

from radnest.outcomes.yes_no.kind import YesNo
from radnest.report.tables.main_paper import measures_table, table_2


class Concordance(YesNo):
    measure = "c"
    measure_name = "C-index"
    chance = 0.25
    measure_titles = table_2_headings = dict.fromkeys(["c"], "C-index")


PERFORMANCE = pd.DataFrame(
    {
        "split": "nested",
        "classifier": ["baseline", "logistic", "delivered"],
        "feature_set": ["volume", "radiomics+clinical", "radiomics"],
        "n": 50,
        "c": [0.6, 0.7, 0.8],
        "c_low": 0.5,
        "c_high": 0.9,
    }
)


def test_table_2_has_the_kinds_measures_with_the_final_model_first():
    table = table_2(PERFORMANCE.assign(note=[None, "not installed", ""]), Concordance())
    assert list(table["Model"]) == ["Final model", "Logistic regression", "Baseline"]
    assert list(table["C-index"]) == ["0.80 (0.50 to 0.90)", "not run", "0.60 (0.50 to 0.90)"]


def test_one_model_has_a_row_for_each_of_the_kinds_measures():
    table = measures_table(PERFORMANCE.tail(1), Concordance())
    assert table.to_numpy().tolist() == [["C-index", "0.80 (0.50 to 0.90)"]]
