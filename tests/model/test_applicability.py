import numpy as np
import pandas as pd
import pytest

from radnest.model.applicability import Applicability


def patients(count, seed):
    random = np.random.default_rng(seed)
    features = {
        f"f{n}": random.lognormal(0, 1.5, count) if n % 2 else random.normal(0, 1, count) for n in range(100)
    }
    return pd.DataFrame(
        features | {"age": random.normal(55, 12, count), "sex": random.choice(["f", "m"], count)}
    )


@pytest.fixture(scope="module")
def experience():
    return Applicability.of(
        patients(100, 0), np.arange(100), ["age", "f0", "f1"], {"": [[0.5, 0.5, 1.0]] * 100}
    )


def test_patients_like_the_cohort_are_rarely_doubted(experience):
    assert np.mean([bool(doubts) for doubts in experience.doubts(patients(500, 1))]) < 0.03


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"age": 540.0}, "Age (years) is 540"),
        ({"age": np.nan}, "Missing, and filled in with a typical value: Age"),
        ({"sex": "x"}, "whose Sex is X"),
        ({f"f{n}": 1e6 for n in range(10, 30)}, "20 values are far"),
        ({f"f{n}": -3.0 if n % 2 == 0 else 0.02 for n in range(100)}, "Most features are unusual"),
    ],
)
def test_what_is_outside_is_named(experience, change, words):
    (doubts,) = experience.doubts(patients(1, 2).assign(**change))
    assert words in " ".join(doubts)


def test_voxels_are_compared_whatever_their_order(experience):
    assert experience.voxel_doubts([1.1, 0.6, 0.6]) == []
    assert "0.5 × 0.5 × 5 mm" in experience.voxel_doubts([0.5, 0.5, 5])[0]


def test_a_patient_with_many_lesions_counts_once():
    rows = patients(40, 0)[["age", "sex"]]
    rows.loc[:5] = [97.0, "x"]
    found = Applicability.of(rows, np.maximum(np.arange(40), 5), [])
    assert found.ranges["age"].high == pytest.approx(rows["age"][5:].nlargest(5).mean(), rel=1e-5)
    assert found.categories == {"sex": ["f", "m"]}


def doubt_about(name, usual, value, measured=()):
    rows = pd.DataFrame({name: np.linspace(0.95 * usual, 1.05 * usual, 40)})
    ((doubt,),) = Applicability.of(rows, np.arange(40), [name]).doubts(
        pd.DataFrame({name: [value]}), measured
    )
    return doubt


@pytest.mark.parametrize(
    ("name", "usual", "value", "hint"),
    [
        (
            "total_margin_dose_gy",
            12.5,
            125,
            "misplaced decimal point, or be on another scale: 12.5 would fit",
        ),
        ("total_margin_dose_gy", 12.5, 1250, "such as cGy and Gy: 12.5 would fit"),
        ("total_margin_dose_gy", 12.5, 150, "far from the usual 11.9 to 13.1."),
        ("age", 50, 600, "such as months and years: 50 would fit"),
        ("Diameter (mm)", 30, 3, "such as mm and cm: 30 would fit"),
        ("initial_volume_cm3", 4, 4000, "such as mm³ and cm³: 4 would fit"),
        ("CRP (mg/L)", 5, 500, "misplaced decimal point, or be on another scale: 5 would fit"),
    ],
)
def test_the_units_that_are_suggested_suit_the_quantity(name, usual, value, hint):
    assert doubt_about(name, usual, value).removesuffix(".").endswith(hint.removesuffix("."))


def test_what_radnest_measured_is_never_in_another_unit():
    name = "original_shape_MeshVolume"
    assert "4000 would fit" in doubt_about(name, 4000, 4)
    assert "would fit" not in doubt_about(name, 4000, 4, measured=[name])


def test_a_clinical_slip_comes_first_and_apart_from_far_features():
    features = ["original_firstorder_Mean", "original_firstorder_Median", "original_firstorder_Energy"]
    columns = [*features, "Dose (Gy)", "Size, left", "Size, right"]
    usual = pd.DataFrame(dict.fromkeys(columns, np.linspace(18, 24, 50)))
    experience = Applicability.of(usual, np.arange(50), [])
    far = usual.head(1).assign(**dict.fromkeys([*features, "Dose (Gy)"], 200.0))
    ((dose, image),) = experience.doubts(far, features)
    assert dose.startswith("Dose (Gy) is 200, far from the usual") and dose.endswith("20 would fit.")
    assert image.startswith("3 values are far") and "Dose" not in image

    ((sizes,),) = experience.doubts(usual.head(1).assign(**dict.fromkeys(columns[-2:], 50.0)))
    assert "“Size, left” and “Size, right”" in sizes


@pytest.mark.parametrize("columns", [[], ["sex"]])
def test_a_sheet_may_match_none_of_the_models_numbers(experience, columns):
    assert experience.doubts_about_columns(patients(3, 1)[columns]) == [[], [], []]
