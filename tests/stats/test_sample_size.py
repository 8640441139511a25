import numpy as np
import pytest
from scipy.special import ndtri
from scipy.stats import mannwhitneyu

from radnest.stats.sample_size import cox_snell_r_squared, patients_against_chance, riley_sizes


def test_the_main_papers_136_patients_with_23_responders():
    assert patients_against_chance(0.7, 23 / 136)[0] == 136


def test_the_two_answers_bracket_the_size_that_a_simulation_needs():
    random = np.random.default_rng(0)

    def power(patients):
        events = round(patients * 0.17)
        scores = random.normal(np.sqrt(2) * ndtri(0.7), 1, (4000, events))
        others = random.normal(0, 1, (4000, patients - events))
        return (mannwhitneyu(scores, others, axis=1).pvalue < 0.05).mean()

    fewest, most = patients_against_chance(0.7, 0.17)
    assert 0.85 < power(fewest) < 0.9 < power(most) < 0.95


def test_it_does_not_matter_which_outcome_is_called_the_event():
    assert patients_against_chance(0.7, 0.2) == patients_against_chance(0.7, 0.8)


def test_an_auc_of_chance_is_refused():
    with pytest.raises(ValueError, match="AUC"):
        patients_against_chance(0.5, 0.2)


@pytest.mark.parametrize("case", range(3))
def test_rileys_criteria_match_pmsampsize(from_r, case):
    expected = from_r["riley_python_not_r"][case]["result"]
    found = riley_sizes(expected["parameters"], expected["prevalence"], expected["rsquared"])
    assert list(found) == [row[1] for row in expected["results_table"][:3]]


def test_the_r_squared_of_an_auc_matches_pmsampsizes_simulation(from_r):
    expected = from_r["riley_python_not_r"][2]["result"]["rsquared"]
    assert cox_snell_r_squared(0.8, 0.22) == pytest.approx(expected, abs=0.001)
