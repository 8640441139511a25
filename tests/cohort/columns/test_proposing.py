import numpy as np
import pandas as pd
import pytest

from radnest.cohort.columns.dictionary import as_proposals
from radnest.cohort.log import OpenQuestionsError
from radnest.errors import InputError
from tests.cohort.builders import FEATURES, load, load_frame, meaning_of, noise_table, write_csv

COLUMNS = {
    "id": lambda n: f"P{n}",
    "age": lambda n: 40 + n,
    "original_glcm_Contrast": lambda n: n / 7,
    "binROI3D_Db_D": lambda n: 2 + n / 70,
    "Location": lambda n: ("Convexity", "convexity ", "Skull base")[n % 3],
    "Oedema": lambda n: ("yes", "N", "Y", "no")[n % 4],
    "KPS": lambda n: 60 + n % 5 * 10,
    "T1 post contrast": lambda n: n / 3,
    "Comments": lambda n: f"seen by team {n}",
    "MRI": lambda n: f"2020-01-{n + 1:02}",
    "Date of birth": lambda n: 20000 + n,
    "Lesion ID code": lambda n: n,
    "diagnostics_Image-original_Mean": lambda n: n,
    "last_volume_cm3": lambda n: n,
    "Volume 12 months": lambda n: n,
    "FU_original_shape_Sphericity": lambda n: n,
    "Recurrent tumour": lambda n: n % 2,
    "Blank": lambda n: "",
    "": lambda n: n,
}
AUTOMATIC = ["age", "original_glcm_Contrast", "binROI3D_Db_D"]


def cohort(tmp_path, outcome=lambda n: n % 5 == 0, **settings):
    columns = COLUMNS | {"y": outcome}
    rows = [list(columns), *([make(n) for make in columns.values()] for n in range(12))]
    return load(write_csv(tmp_path / "a.csv", rows), outcome="y", **settings)


def test_only_radiomic_names_and_the_templates_columns_enter_by_themselves(tmp_path):
    found = cohort(tmp_path)
    assert found.kinds == dict(zip(AUTOMATIC, ["clinical", "radiomics", "fractal"], strict=True))
    assert {*found.left_out, *found.predictors} == {*COLUMNS, "y", "column 19"} - {""}


def test_all_leaves_out_ids_dates_and_follow_up(tmp_path):
    predictors = cohort(tmp_path, predictors="all").predictors
    assert list(predictors) == [*AUTOMATIC, "Location", "Oedema", "KPS", "T1 post contrast"]
    assert predictors["Location"].tolist()[:3] == ["convexity", "convexity", "skull base"]
    assert predictors["Oedema"].tolist()[:4] == [1, 0, 1, 0]


def test_named_columns_enter_and_others_can_be_left_out(tmp_path):
    found = cohort(tmp_path, predictors=["kps", "Recurrent tumour"], leave_out=["Age"])
    assert list(found.predictors) == [*AUTOMATIC[1:], "KPS", "Recurrent tumour"]
    assert (found.kinds["KPS"], found.left_out["age"]) == ("clinical", "listed in table.leave_out")


@pytest.mark.parametrize("name", ["y", "id", "last_volume_cm3", "Comments", "MRI"])
def test_some_columns_cannot_be_asked_for(tmp_path, name):
    with pytest.raises(InputError, match=f"The column '{name}'"):
        cohort(tmp_path, predictors=[name])


def test_predictors_and_recipe_do_not_depend_on_outcomes(tmp_path):
    one, other = (
        cohort(tmp_path, outcome, predictors="all")
        for outcome in (lambda n: n < 3, lambda n: ("", 1, 0)[n % 3])
    )
    pd.testing.assert_frame_equal(one.predictors, other.predictors)
    assert (one.recipe, one.left_out) == (other.recipe, other.left_out)


def test_the_recipe_holds_no_id_and_no_rare_category(tmp_path):
    recipe = cohort(tmp_path, predictors="all").recipe
    assert recipe.meaning("Location").categories == ("convexity",)
    assert "P1" not in str(recipe) and "skull" not in str(recipe).lower()


def test_an_outcome_under_one_of_our_names_is_no_predictor_even_if_derivable(tmp_path):
    path = write_csv(tmp_path / "a.csv", [["id", "age", "hypofractionated", "fractions"], ["A", 50, 1, 3]])
    assert "hypofractionated" not in load(path, outcome="hypofractionated").predictors


RANDOM = np.random.default_rng(0)
BORN = pd.Timestamp("1940-01-01") + pd.to_timedelta(RANDOM.choice(18000, 100, replace=False), "D")
AGES = 2020 - BORN.year + RANDOM.integers(-3, 4, 100)


@pytest.mark.parametrize(
    ("values", "role"),
    [
        (np.arange(100) + 1, "row-number"),
        (RANDOM.permutation(120)[:100] + 1001, "row-number"),
        (np.arange(100)[::-1] * 3, "row-number"),
        (RANDOM.integers(10**6, 10**7, 100), "identifier"),
        (RANDOM.integers(0, 10**8, 100), "identifier"),
        ([f"{number:07}" for number in RANDOM.integers(0, 10**5, 100)], "identifier"),
        (RANDOM.integers(10**4, 10**5, 100), "identifier"),
        (BORN.strftime("%Y%m%d"), "identifier"),
        (BORN.strftime("%d%m%Y").astype(int), "identifier"),
        (BORN.strftime("%d.%m.%Y"), "identifier"),
        (BORN.year, "identifier"),
        ((BORN - pd.Timestamp("1940-01-01")).days, "identifier"),
    ],
)
def test_numbers_that_measure_nothing_are_known_by_their_values(tmp_path, values, role):
    table = noise_table().assign(age=AGES, Sarake=values)
    found = load_frame(tmp_path, table, predictors="all")
    assert meaning_of(found, "Sarake").role == role and "Sarake" not in found.predictors
    assert "Sarake" not in found.recipe.model_dump_json()
    with pytest.raises(InputError, match="The column 'Sarake'"):
        load_frame(tmp_path, table, predictors=["Sarake"])


@pytest.mark.parametrize(
    ("header", "values"),
    [
        ("Sarake", np.sort(RANDOM.integers(30, 90, 100))),
        ("Sarake", RANDOM.integers(2000, 15000, 100)),
        ("Sarake", RANDOM.integers(150, 450, 100) * 1000),
        ("Sarake", RANDOM.lognormal(13, 1.5, 100).round()),
        ("Volumen", RANDOM.integers(10**4, 10**5, 100)),
        ("pretreatment Hb", RANDOM.normal(size=100)),
        ("Posterior fossa", RANDOM.integers(0, 2, 100)),
        ("Sex (1=M, 2=F)", RANDOM.integers(1, 3, 100)),
        ("Symptoms > 6 months", RANDOM.integers(0, 2, 100)),
        ("Birth weight (g)", RANDOM.integers(2500, 4500, 100)),
        ("TTP_original_glcm_Id", RANDOM.normal(size=100)),
        *[
            (header, RANDOM.integers(0, 2, 100))
            for header in ("Heart failure", "Previous recurrence", "5-FU")
        ],
        *[(header, RANDOM.normal(size=100)) for header in ("Na (mmol/l)", "End diastolic volume")],
        ("eGFR", [">90" if value > 90 else value for value in RANDOM.integers(60, 150, 100)]),
        ("ICV", RANDOM.normal(1_450_000, 120_000, 100).round()),
        ("Age", RANDOM.choice(["<50", "50-69", "70+"], 100)),
        ("pT", RANDOM.integers(1, 5, 100)),
        ("T1_post_original_glcm_Id", RANDOM.normal(size=100)),
        ("lbp-3D-m3_glcm_Id", RANDOM.normal(size=100)),
    ],
)
def test_measurements_are_not_taken_for_something_else(tmp_path, header, values):
    assert (
        header in load_frame(tmp_path, noise_table().assign(**{header: values}), predictors="all").predictors
    )


@pytest.mark.parametrize(
    "header",
    [
        *("post_original_shape_MeshVolume", "original_shape_MeshVolume_6m", "m12_original_glcm_Id"),
        *("delta_original_glcm_Id", "Verlauf_original_shape_Flatness", "Volumen nach 6 Monaten"),
        *("Kontrollvolumen", "Volume après traitement", "Tamaño después", "Volume dopo RT", "术后体积"),
        *("объем после лечения", "Residual tumour", "PostTx KPS", "Rezidiv", "RFS", "Re-SRS", "mRS90"),
    ],
)
def test_a_column_from_after_treatment_enters_only_by_name_and_is_then_named(tmp_path, header):
    table = noise_table().assign(**{header: RANDOM.normal(size=100)})
    assert list(load_frame(tmp_path, table, predictors="all").predictors) == FEATURES
    (warning,) = load_frame(tmp_path, table, predictors=[header]).leakage.warnings
    assert header in warning


def test_the_users_word_overrules_a_proposal_and_the_verdict_names_it(tmp_path):
    table = noise_table().assign(Rank=np.arange(100), post_a=RANDOM.random(100), post_b=RANDOM.random(100))
    dictionary = {
        "Rank": {"role": "predictor"},
        "post_*": {"role": "predictor"},
        "post_b": {"role": "unused"},
    }
    found = load_frame(tmp_path, table, dictionary=dictionary)
    assert list(found.predictors) == [*FEATURES, "Rank", "post_a"]
    assert ["'Rank'" in one or "'post_a'" in one for one in found.leakage.warnings] == [True, True]


def test_what_an_earlier_run_found_to_be_an_identifier_stays_one(tmp_path):
    table = noise_table().assign(Sarake=np.arange(100))
    proposed = as_proposals(load_frame(tmp_path, table).dictionary)
    few = table.sample(15, random_state=0)
    assert "Sarake" in load_frame(tmp_path, few, predictors="all").predictors
    assert "Sarake" not in load_frame(tmp_path, few, predictors="all", proposed=proposed).predictors


def test_all_open_questions_are_asked_at_once(tmp_path):
    table = noise_table().assign(
        total_margin_dose_gy=1300, treatment_date="03/04/2020", Sarake=range(100), y=["good", "poor"] * 50
    )
    with pytest.raises(OpenQuestionsError, match="There are 4 things to settle") as refusal:
        load_frame(tmp_path, table, predictors=["Sarake"])
    assert {question.column for question in refusal.value.questions} == {
        "total_margin_dose_gy", "treatment_date", "Sarake", "y"
    }  # fmt: skip


@pytest.mark.parametrize("header", ["Remarks", "Bemerkungen", "Observaciones"])
def test_remarks_are_no_predictor_even_if_they_repeat(tmp_path, header):
    table = noise_table().assign(**{header: ["", "ask the ward", "scan repeated", ""] * 25})
    assert header not in load_frame(tmp_path, table, predictors="all").predictors


@pytest.mark.parametrize("settings", [{}, {"header_rows": 2}])
def test_a_heading_over_the_headers_can_mark_columns_as_follow_up(tmp_path, settings):
    rows = [
        ["", "Before treatment", "", "Follow-up", ""],
        ["id", "age", "Hb", "Diameter", "y"],
        ["A", 50, 13.5, 2.5, 1],
    ]
    outcome = "Follow-up y" if settings else "y"
    found = load(write_csv(tmp_path / "a.csv", rows), outcome=outcome, predictors="all", **settings)
    assert found.predictors.to_numpy().tolist() == [[50, 13.5]]


def test_the_time_to_an_event_is_known_by_the_follow_up_that_it_goes_with(tmp_path):
    followed = RANDOM.integers(100, 3000, 100)
    table = noise_table().assign(
        event_metastases=RANDOM.integers(0, 2, 100),
        metastases_in_days=RANDOM.integers(100, 3000, 100),
        survival_days=followed,
        Aika=np.minimum(followed, RANDOM.integers(100, 6000, 100)),
        headache_days=RANDOM.integers(100, 3000, 100),
    )
    assert list(load_frame(tmp_path, table, predictors="all").predictors) == [*FEATURES, "headache_days"]
