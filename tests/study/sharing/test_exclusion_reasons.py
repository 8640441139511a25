import pytest

from radnest.study.sharing.exclusion_reasons import NO_REASON, STANDARD_REASONS, shareable_reason
from radnest.study.steps.report import _count_exclusions
from tests.studies import feature_table, table_study


@pytest.mark.parametrize("reason", STANDARD_REASONS)
def test_a_standard_reason_is_shown_without_the_note_that_follows_it(reason):
    assert shareable_reason(reason) == reason
    assert shareable_reason(f"{reason.lower()}: Mrs Zqx, born 12.03.1957") == reason


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("motion  artefacts.", "Motion artefacts"),
        ("MOTION Artefacts", "Motion artefacts"),
        ("no contrast-enhanced T1 MRI", "No contrast-enhanced T1 MRI"),
        (NO_REASON, "No reason was given"),
        ("motion, says Dr Smith", "Another reason"),
        ("duplicate of 7734111", "Another reason"),
        ("surgery on 12.03.2019", "Another reason"),
        ("motion 田中", "Another reason"),
        ("motion <b>", "Another reason"),
        ("motion " * 20, "Another reason"),
        ("...", "Another reason"),
    ],
)
def test_own_words_are_shown_only_if_each_is_harmless(given, shown):
    assert shareable_reason(given) == shown


def test_a_usual_word_that_is_a_patients_id_is_not_shown():
    assert shareable_reason("duplicate of T2", ids=["T1", "T2", "T3"]) == "Another reason"


def test_a_study_counts_its_reasons(tmp_path):
    study, _ = table_study(tmp_path, feature_table())
    reasons = ["motion", "Motion.", f"{STANDARD_REASONS[1]}: ask Zqx", "same as P010", "Zqx moved"]
    for number, reason in enumerate(reasons):
        study.exclude(f"P{number:03}", reason)
    counts = _count_exclusions(study.patients()).set_index("reason")["n"].to_dict()
    assert counts == {"Motion": 2, "The outline is incomplete": 1, "Another reason": 2}
