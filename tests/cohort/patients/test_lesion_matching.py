import math

import pytest

from radnest.cohort.patients.lesion_matching import MatchBasis, SheetLesion, match_lesions
from radnest.lesion import Lesion


def proposal(names, places=("", ""), volumes=(math.nan, math.nan)):
    """The basis, and the row for each name. The first lesion is the smaller, so a guess gives it row 2."""
    lesions = [
        Lesion(number=n, name=name, has_name=True, is_alone=False, volume_cm3=n**2, centre_mm=(0, 0, 0))
        for n, name in enumerate(names, 1)
    ]
    rows = [SheetLesion(f"P_{n + 1}", str(n + 1), volumes[n], places[n]) for n in range(2)]
    match = match_lesions(lesions, rows)
    return match.basis, [match.rows[lesion].label for lesion in lesions]


@pytest.mark.parametrize(
    ("names", "places", "basis", "labels"),
    [
        (["gtv1_Rfrontal", "gtv2_Pons"], ("", ""), MatchBasis.NUMBERS, ["1", "2"]),
        (["GTV1_20Gy", "GTV2_18Gy"], ("", ""), MatchBasis.NUMBERS, ["1", "2"]),
        (["GTV 1 mm", "GTV 2 mm"], ("", ""), MatchBasis.SIZE_ORDER, ["2", "1"]),
        (["GTV_Rfrontal", "GTV_Lfrontal"], ("R frontal", "L frontal"), MatchBasis.PLACES, ["1", "2"]),
        (
            ["Met frontal lt", "Met frontal rt"],
            ("Left, frontal", "Right, frontal"),
            MatchBasis.PLACES,
            ["1", "2"],
        ),
        (["GTV L frontal", "GTV R frontal"], ("frontal", "frontal"), MatchBasis.SIZE_ORDER, ["2", "1"]),
        (["GTV pons"], ("Frontal", "Pons"), MatchBasis.PLACES, ["2"]),
    ],
)
def test_the_proposal_goes_by_the_numbers_and_places_in_the_names(names, places, basis, labels):
    assert proposal(names, places) == (basis, labels)


def test_places_give_way_to_volumes_that_contradict_them():
    assert proposal(["GTV pons", "GTV falx"], ("Pons", "Falx"), (4, 1)) == (MatchBasis.VOLUME, ["2", "1"])
