import numpy as np
import pytest

from radnest.cohort.columns.statements import with_statements
from radnest.errors import InputError
from radnest.protocol.cohort import TableSettings
from tests.cohort.builders import FILLED, load, load_text, meaning_of, says, write_csv


def ready(tmp_path, cells, **settings):
    text = "id,age,y\n" + "".join(f"P{row},50,{cell}\n" for row, cell in enumerate(cells))
    return load_text(tmp_path, text, outcome="y", **settings)


def test_yes_and_no_in_any_spelling(tmp_path):
    rows = ready(tmp_path, ["yes", "Yes", "Y", "1", "TRUE", "1.0", "no", "N", "0", "False", "n/a"]).rows
    np.testing.assert_array_equal(rows["outcome"], [1] * 6 + [0] * 4 + [np.nan])
    assert rows["reason"].tolist() == [""] * 10 + ["no outcome"]


@pytest.mark.parametrize("cells", [["Shrank", "Grew"], ["2", "1"], ["Shrank", "Grew", "Stable"]])
def test_for_other_words_the_user_names_the_event(tmp_path, cells):
    with pytest.raises(InputError, match="--positive"):
        ready(tmp_path, cells)
    assert (
        ready(tmp_path, cells, positive=cells[0].upper()).rows["outcome"].tolist() == [1, 0, 0][: len(cells)]
    )


def test_labels_use_the_sheets_words(tmp_path):
    assert ready(tmp_path, ["Shrank", "Grew"], positive="shrank").outcome_kind.labels == (
        "y: Grew",
        "y: Shrank",
    )
    assert ready(tmp_path, ["1", "0"], positive="0").outcome_kind.labels == ("y: yes", "y: no")


def test_an_event_that_never_occurs_is_refused(tmp_path):
    with pytest.raises(InputError, match="never holds 'Shrunk'"):
        ready(tmp_path, ["Shrank", "Grew"], positive="Shrunk")


def test_the_template_gives_outcomes_with_their_grounds(tmp_path):
    rows = load(write_csv(tmp_path / "a.csv", FILLED)).rows
    np.testing.assert_array_equal(rows["outcome"], [1, 0, 0, np.nan])
    np.testing.assert_allclose(rows["volume_change"], [1.5 / 4.25 - 1, -0.03, 1, -0.7])
    np.testing.assert_allclose(rows["follow_up_months"], np.array([1469, 777, 183, 200]) / 30.4375)


def test_a_responder_whose_salvage_has_no_cause_is_not_counted(tmp_path):
    rows = [FILLED[0], [*FILLED[1][:-2], "2020-01-01", None]]
    assert "salvage_for_growth is empty" in load(write_csv(tmp_path / "a.csv", rows)).rows.at["007", "reason"]


def test_follow_up_may_be_given_as_a_time(tmp_path):
    text = "id,initial_volume_cm3,last_volume_cm3,Follow-up (years)\nA,10,4,4\n"
    assert load_text(tmp_path, text).rows.loc["A", ["outcome", "follow_up_months"]].tolist() == [1, 48]


def test_velocity_from_the_sheet(tmp_path):
    text = (
        "id,age,treatment_date,last_follow_up_date,new_lesions,new_lesions_date,leptomeningeal_disease\n"
        "A,1,2020-01-01,2022-01-01,3,2020-07-01,no\nB,2,2020-01-01,2022-01-01,3,,no\nC,3,2020-01-01,2020-03-01,0,,yes\n"
    )
    cohort = load_text(tmp_path, text, endpoint={"kind": "velocity", "min_months": 6}, predictors="all")
    assert cohort.rows["outcome"].tolist() == [1, 0, 1]
    assert (cohort.outcome_kind.labels, list(cohort.predictors)) == (("Low risk", "High risk"), ["age"])


def test_without_an_outcome_the_message_suggests_headers(tmp_path):
    with pytest.raises(InputError, match=r"--outcome.*'Final vol' for last_volume_cm3"):
        load_text(tmp_path, "id,age,Final vol\nA,50,3\n")


@pytest.mark.parametrize("positive", [None, "yes"])
@pytest.mark.parametrize(
    "word",
    [
        *("lost to follow-up", "LTFU", "not assessed", "N/E", "pending", "no follow-up", "maybe", "99", "-1"),
        *("verzogen", "perdu de vue", "pérdida de seguimiento", "perso al follow-up", "失访", "9"),
    ],
)
def test_words_for_not_known_are_no_outcome(tmp_path, word, positive):
    cohort = ready(tmp_path, ["yes", "no", word, "no"], positive=positive)
    np.testing.assert_array_equal(cohort.rows["outcome"], [1, 0, np.nan, 0])
    assert meaning_of(cohort, "y").values == {"yes": "event", "no": "no event", word: "unknown"}
    assert says(cohort, f"'{word}' (1) as unknown")


@pytest.mark.parametrize(
    ("cells", "positive", "unclear"),
    [
        (["yes", "no", "kadonnut"], "yes", "kadonnut"),
        (["yes", "no", "progression"], "yes", "progression"),
        (["Recurrence", "No recurrence", "Local recurrence"], "Recurrence", "Local recurrence"),
        (["Recurrence", "Stable", "Relapsed"], "Recurrence", "Relapsed"),
        (["Dead", "Alive", "Died"], "Dead", "Died"),
        (["Rezidiv", "kein Rezidiv", "kein CT"], "Rezidiv", "kein CT"),
        (["Progress", "Stabil", "flyttet"], "Progress", "flyttet"),
    ],
)
def test_a_word_that_is_not_understood_is_asked_about(tmp_path, cells, positive, unclear):
    with pytest.raises(InputError, match=f"not clear what '{unclear}' should count as"):
        ready(tmp_path, cells, positive=positive)
    for counts_as, value in (("unknown", np.nan), ("no", 0), (positive, 1)):
        dictionary = {"y": {"values": {unclear: counts_as}}}
        outcome = ready(tmp_path, cells, positive=positive, dictionary=dictionary).rows["outcome"]
        np.testing.assert_array_equal(outcome, [1, 0, value])


@pytest.mark.parametrize(
    ("cells", "positive"),
    [
        (["1", "-1", "-1"], "1"),
        (["3", "1", "2"], "3"),
        (["+", "-", "-"], None),
        (["+", "-", "-"], "+"),
        (["pos", "neg", "NEG"], None),
        (["Recurrence", "recurrence-free", "Stable disease"], "recurrence"),
        (["Grade 3", "Grade 1", "Grade 2"], "grade 3"),
        (["PD", "SD", "PR"], "pd"),
        (["Ja", "Nein", "nein"], None),
    ],
)
def test_other_classes_are_no_event(tmp_path, cells, positive):
    assert ready(tmp_path, cells, positive=positive).rows["outcome"].tolist() == [1, 0, 0]


def test_a_salvage_date_that_cannot_be_read_does_not_pass_for_none(tmp_path):
    rows = [FILLED[0], [*FILLED[1][:-2], "spring 2017", None], FILLED[2]]
    cohort = load(write_csv(tmp_path / "a.csv", rows))
    assert cohort.rows["reason"].tolist() == ["salvage_date cannot be read", ""]


def test_an_outcome_of_crosses_and_empty_cells_is_asked_about(tmp_path):
    with pytest.raises(InputError, match='--column "y: empty=no"'):
        ready(tmp_path, ["x", "", ""], positive="x")
    dictionary = with_statements(TableSettings(), ["y: empty=no"]).dictionary
    assert ready(tmp_path, ["x", "", ""], positive="x", dictionary=dictionary).rows["outcome"].tolist() == [
        1,
        0,
        0,
    ]


def test_non_responders_are_not_taken_for_not_recorded(tmp_path):
    assert ready(tmp_path, ["R", "NR", "NR"], positive="R").rows["outcome"].tolist() == [1, 0, 0]
    with pytest.raises(InputError, match="not clear what 'NR'"):
        ready(tmp_path, ["CR", "SD", "NR"], positive="CR")
    with pytest.raises(InputError, match='--column "y: Lost=no"'):
        ready(tmp_path, ["Kept", "Lost"], positive="Kept")


def test_outcomes_in_other_rows_than_the_predictors_are_refused_with_the_cause(tmp_path):
    with pytest.raises(InputError, match="outcomes stand in other rows"):
        load_text(tmp_path, "id,age,y\nA,50,\nA,,1\nB,60,\nB,,0\n", outcome="y")
