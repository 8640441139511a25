"""The expected figures were worked out apart from this code."""

import pytest

from radnest.lessons.published.papers import papers
from radnest.lessons.published.recompute import CHECKS
from radnest.lessons.published.verdicts import Verdict

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
GAMMA, CYBER, INVASION, VELOCITY, GRADE = CHECKS


@pytest.fixture(scope="module")
def checked():
    return {name: CHECKS[name](paper) for name, paper in papers().items()}


def section(sections, start):
    return next(one for one in sections if one.title.startswith(start))


def row(sections, start, name):
    return next(one for one in section(sections, start).rows if one.name.startswith(name))


def differing(one):
    return [row.name for row in one.rows if row.verdict == Verdict.DIFFERS]


def test_the_main_papers_test_set_is_30_with_6_responders_and_19_of_20_rows_fit(checked):
    performance, importance = (section(checked[GAMMA], title) for title in ("Table 2. Perf", "Table 3"))
    assert "30 patients with 6 responders" in performance.method
    assert (len(performance.rows), differing(performance)) == (20, ["Naïve Bayes: Radiomics"])
    assert (len(importance.rows), differing(importance)) == (20, ["original_shape_Flatness"])


@pytest.mark.parametrize(
    ("paper", "table", "name", "column", "recomputed", "verdict"),
    [
        (GAMMA, "Table 2. Perf", "Naïve Bayes: Radiomics", "Balanced accuracy", "0.875", "DIFFERS"),
        (GAMMA, "Table 2. Perf", "Naïve Bayes: Radiomics", "MCC", "0.709", "DIFFERS"),
        (GAMMA, "Table 2. The AUCs", "Naïve Bayes: Radiomics", "95% interval", "0.62 to 1.00", "UNCHECKED"),
        (GAMMA, "Table 3", "original_shape_Flatness", "Importance", "0.27", "DIFFERS"),
        (GAMMA, "Table 1", "Highest BED", "Value", "104.2", "AGREES"),
        (GAMMA, "The text", "AUC of Skewness", "Value", "0.670", "DIFFERS"),
        (GAMMA, "The text", "Best AUC of radiomics alone", "Value", "0.833", "DIFFERS"),
        (GAMMA, "The text", "Range of AUCs", "Value", "0.68 to 0.84", "DIFFERS"),
        (GAMMA, "The text", "Patients needed", "Value", "136", "AGREES"),
        (INVASION, "Table 1", "Sex", "p", "0.843", "AGREES"),
        (INVASION, "Table 1", "Hyperostosis", "p", "0.006", "AGREES"),
        (INVASION, "Table 1", "CSF cleft", "p", "0.004", "AGREES"),
        (INVASION, "Table 1", "Bone", "p", "0.544", "AGREES"),
        (INVASION, "Table 1", "Sunburst", "p", "0.948", "AGREES"),
        (INVASION, "Table 1", "T2", "p", "0.029", "OTHER_METHOD"),
        (INVASION, "Table 5. The intervals", "Test: CSRN", "Sensitivity", "0.653 to 0.889", "AGREES"),
        (INVASION, "Table 5. The intervals", "Test: CSRN", "Specificity", "0.725 to 0.967", "AGREES"),
        (VELOCITY, "Table 1", "Extracranial progression", "Odds ratio", "3.327", "AGREES"),
        (VELOCITY, "Table 1", "Extracranial progression", "95% interval", "1.588 to 6.974", "AGREES"),
        (VELOCITY, "Table 1", "Perilesional edema", "Odds ratio", "6.619", "DIFFERS"),
        (VELOCITY, "The text", "Odds ratio of oedema", "Value", "2.401", "AGREES"),
        (VELOCITY, "The text", "Discovery: Hosmer-Lemeshow", "Value", "0.218", "AGREES"),
    ],
)
def test_known_results(checked, paper, table, name, column, recomputed, verdict):
    cell = row(checked[paper], table, name).cells[column]
    assert (cell.recomputed, cell.verdict.name) == (recomputed, verdict)


def test_notes_name_the_method_or_row_that_does_agree(checked):
    assert row(checked[INVASION], "Table 1", "T2").note == "chi-squared, though marked Kruskal-Wallis (0.155)"
    assert "continuity correction" in row(checked[INVASION], "Table 1", "Sunburst").note
    assert "CP + radiomics" in row(checked[GAMMA], "The text", "Best AUC").note


@pytest.mark.parametrize(
    ("paper", "number", "old", "new", "table", "name"),
    [
        (GAMMA, 1, "88 [43.1%]", "88 [34.1%]", "Table 1", "Previous surgeries"),
        (GAMMA, 2, "0.896", "0.869", "Table 2. Perf", "ExtraTrees: Radiomics"),
        (GAMMA, 3, "0.31", "0.27", "Table 3", "original_shape_Flatness"),
        (GAMMA, 3, "0.091", "0.081", "Table 3", "orig_firstorder_Skewness"),
        (CYBER, 2, "0.86", "0.68", "Table 2", "TabPFN"),
        (INVASION, 1, "0.843c", "0.834c", "Table 1", "Sex"),
        (INVASION, 1, "47 (42.3%)", "57 (42.3%)", "Table 1", "Bone"),
        (INVASION, 2, "0.542 a", "0.245 a", "Table 2", "The largest diameter"),
        (INVASION, 3, "0.1468", "0.1648", "Table 3", "Texture"),
        (INVASION, 4, "42.592", "42.952", "Table 4", "Peritumoral edema"),
        (INVASION, 5, "0.689", "0.687", "Table 5. Perf", "Training: TRM"),
        (INVASION, 5, "0.788 (0.653–0.889)", "0.788 (0.683–0.889)", "Table 5. The intervals", "Test: CSRN"),
        (VELOCITY, 1, "3.327 (1.588–6.974)", "3.237 (1.588–6.974)", "Table 1", "Extracranial"),
        (VELOCITY, 2, "97.5%", "95.7%", "Table 2. Perf", "Test: CR Model"),
        (VELOCITY, 2, "0.610", "0.560", "Table 2. The C", "Discovery: EP"),
    ],
)
def test_altering_a_printed_number_flips_its_verdict(checked, paper, number, old, new, table, name):
    altered = papers()[paper]
    altered.tables[number] = altered.tables[number].replace(old, new)
    before, after = (
        row(sections, table, name).verdict for sections in (checked[paper], CHECKS[paper](altered))
    )
    assert [before, after].count(Verdict.DIFFERS) == 1


def test_altering_a_number_of_the_text_flips_its_verdict(checked):
    altered = papers()[GRADE]
    altered.sums["Models for each task"] = "3 × 2 × 5 × 7 = 240"
    assert differing(checked[GRADE][0]) == []
    assert differing(CHECKS[GRADE](altered)[0]) == ["Models for each task"]


def test_the_study_without_tables_has_its_lists_counted_and_its_test_set_derived(checked):
    assert row(checked[GRADE], "What the methods", "Training and test").cells["Value"][1] == "151 and 65"
    altered = papers()[GRADE]
    altered.text["lists"]["Classifiers"][0] = "9"
    assert differing(CHECKS[GRADE](altered)[0]) == ["Classifiers"]
