"""The odds ratios, against statsmodels, with one row a patient and with several."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from radnest.report.sections.terms import final_model_terms
from radnest.report.sections.yes_no.odds_ratios import odds_ratios
from tests.report import studies

pytestmark = pytest.mark.slow


def evidence_with(rows_a_patient):
    """The rows of a patient have one outcome and similar ages, so that they are far from independent."""
    evidence = studies.evidence_of(studies.full())
    protocol = evidence.protocol.changed({"report.analyses": ["odds_ratios"]})
    in_order = evidence.rows.join(evidence.data.features["age"]).sort_values(["split", "outcome", "age"])
    place = in_order.groupby(["split", "outcome"]).cumcount() // rows_a_patient
    owners = in_order["split"] + in_order["outcome"].astype(str) + "-" + place.astype(str)
    features = evidence.data.features[["age", "sex", "initial_volume_cm3"]]
    data = replace(evidence.data, features=features, groups=owners.loc[features.index])
    return replace(evidence, model=replace(evidence.model, protocol=protocol), data=data)


def fitted_by_statsmodels(predictors, development, is_clustered):
    design = sm.add_constant(pd.get_dummies(predictors, drop_first=True).astype(float))
    model = sm.Logit(development.y, design)
    if is_clustered:
        return model.fit(disp=False, cov_type="cluster", cov_kwds={"groups": development.patients})
    return model.fit(disp=False)


@pytest.mark.parametrize("rows_a_patient", [1, 3])
def test_both_tables_cluster_by_patient_and_say_so_only_if_a_patient_has_several_rows(rows_a_patient):
    evidence = evidence_with(rows_a_patient)
    is_clustered = rows_a_patient > 1
    section = odds_ratios(evidence)

    terms = final_model_terms(evidence)
    for name, predictors in {"odds_ratios_alone": terms[["age"]], "odds_ratios_together": terms}.items():
        age = section.numbers[name].set_index("predictor").loc["age"]
        expected = fitted_by_statsmodels(predictors, evidence.development, is_clustered)
        assert [age.low, age.high] == pytest.approx(np.exp(expected.conf_int().loc["age"]).tolist())
        assert age.p == pytest.approx(expected.pvalues["age"])

    texts = [table.note for table in section.blocks] + [section.methods[0].text]
    assert ["clustered by patient" in text for text in texts] == [is_clustered] * 3


def test_clustering_widens_the_interval_and_keeps_the_odds_ratio():
    single, several = (odds_ratios(evidence_with(rows)).numbers["odds_ratios_alone"] for rows in (1, 3))
    assert several["ratio"].equals(single["ratio"])
    is_age = single["predictor"] == "age"
    assert several["error"][is_age].item() > 1.3 * single["error"][is_age].item()
