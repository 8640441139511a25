import numpy as np
import pandas as pd

from radnest.report.tables.yes_no.odds_ratios import ratio_table
from radnest.stats.collinearity import variance_inflation
from radnest.stats.odds import fit_odds_ratios

SIGN = pd.DataFrame({"sign": np.repeat(["no", "yes", "no", "yes"], [122, 22, 30, 18])})
OUTCOME = np.repeat([0, 1], [144, 48])


def test_the_ratio_table_names_the_reference():
    fit = fit_odds_ratios(SIGN, OUTCOME)
    table = ratio_table(fit.table, vif=variance_inflation(fit)["vif_glm"])
    assert list(table["Odds ratio (95% CI)"]) == ["reference", "3.33 (1.59 to 6.97)"]
    assert list(table["VIF"]) == ["1.00", ""]
