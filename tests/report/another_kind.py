"""A kind of outcome with another measure, and a table of its performance."""

import pandas as pd

from radnest.outcomes.yes_no.kind import YesNo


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
