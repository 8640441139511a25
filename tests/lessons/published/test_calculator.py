import math
from itertools import product

import pytest

from radnest.errors import InputError
from radnest.lessons.published.calculator import CHOICES, ClinicalModel


def test_every_patient_gets_the_printed_formula_and_cut_off():
    model = ClinicalModel.from_paper()
    for count, oedema, progression in product(*CHOICES.values()):
        patient = dict(zip(CHOICES, (count, oedema, progression), strict=True))
        expected = 1 / (
            1 + math.exp(2.5 - 0.53 * count - 0.79 * (oedema == "Yes") - 1.08 * (progression == "Yes"))
        )
        assert model.probability(patient) == pytest.approx(expected)
        assert model.is_high_risk(patient) == (expected >= 0.275)


def test_five_metastases_lie_outside_the_model():
    with pytest.raises(InputError, match="from 1 to 4"):
        ClinicalModel.from_paper().probability(dict(zip(CHOICES, (5, "No", "No"), strict=True)))
