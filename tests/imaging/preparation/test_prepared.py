from radnest.imaging.preparation.steps import prepare_case
from radnest.protocol.measuring import PreparationSettings
from tests.features.cases import case_of, head


def test_the_stored_keys_are_those_that_studies_hold():
    state = prepare_case(case_of(*head()), PreparationSettings()).to_state()
    assert " ".join(state) == "regions picture patch volume_cm3 notes flags structure acquisition"
    assert (
        " ".join(state["regions"]["tumour"])
        == " ".join(state["picture"])
        == "image mask outline spacing affine"
    )
    assert " ".join(state["patch"]) == "scan tumour brain rim spacing scaling corner affine"
    assert " ".join(state["patch"]["scaling"]) == "centre gain limit low stretch"
