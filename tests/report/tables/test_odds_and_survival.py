import numpy as np
import pandas as pd

from radnest.report.tables.odds_and_survival import ratio_table, survival_table
from radnest.stats.collinearity import variance_inflation
from radnest.stats.odds import fit_odds_ratios
from radnest.stats.survival import kaplan_meier

SIGN = pd.DataFrame({"sign": np.repeat(["no", "yes", "no", "yes"], [122, 22, 30, 18])})
OUTCOME = np.repeat([0, 1], [144, 48])


def test_the_ratio_table_names_the_reference():
    fit = fit_odds_ratios(SIGN, OUTCOME)
    table = ratio_table(fit.table, vif=variance_inflation(fit)["vif_glm"])
    assert list(table["Odds ratio (95% CI)"]) == ["reference", "3.33 (1.59 to 6.97)"]
    assert list(table["VIF"]) == ["1.00", ""]


def test_a_median_that_is_not_reached_says_so():
    table = survival_table({"All": kaplan_meier([1, 2, 3, 4, 5], [1, 1, 1, 0, 0], list("aaabb"))})
    assert list(table.iloc[:, 3]) == ["2.0 (1.0 to not reached)", "not reached"]
