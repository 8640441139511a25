import pytest
from hypothesis import given
from hypothesis import strategies as st

from radnest.errors import InputError
from radnest.lessons.published.any_paper import check_row
from radnest.lessons.published.pasted import read_count, read_metric, read_pasted


@pytest.mark.parametrize(
    "text",
    [
        "n = 86, sensitivity 0.788, F1 0.845",
        "Test set (n = 86): recall was 78.8% (95% CI 65.3–88.9), and an F1-score of 0.845.",
        "N: 86\r\nSens.: 0,788\r\nF1 score: 0,845\r\n",
        "Patients\n86\nSensitivity\n.788\nF1\n.845",
        "Model\tN\tThreshold\tSEN (95% CI)\tF1\nModel 2\t86\t0.5\t0.788 (0.653–0.889)\t0.845",
        "Model n Recall F1\nT1 3D-ResNet50 86 0.788 ± 0.04 0.845 ± 0.02",
        "| n | Sensitivity, % | F1 |\n| 86 | 78.8 | 84.5 |",
        "n,sensitivity,f1\n86, 0.788, 0.845",
    ],
)
def test_a_row_reads_the_same_however_it_is_pasted(text):
    fields = read_pasted(text)
    assert read_count("patients", fields.pop("patients")) == 86
    found = {key: read_metric(key, value) for key, value in fields.items()}
    assert {key: (one.value, one.decimals) for key, one in found.items()} == {
        "sensitivity": (0.788, 3),
        "f1": (0.845, 3),
    }


def test_balanced_accuracy_is_not_accuracy():
    assert read_pasted("Acc. Balanced Acc. MCC\n0.9 0.8 −0.1") == {
        "accuracy": "0.9",
        "balanced_accuracy": "0.8",
        "mcc": "−0.1",
    }


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("0.8 0.9", "headings too"),
        ("AUC Threshold Accuracy\n0.8 0.5 0.9", "cannot be paired"),
        ("AUC ACC\n0.8 0.9\n0.7 0.6", "one row at a time"),
        ("AUC\tACC\tAUC\tACC\n0.9\t0.8\t0.7\t0.6", "more than once"),
        ("sensitivity and specificity were 80% and 90%", "type the numbers"),
        ("AUC ACC 0.8 0.9", "type the numbers"),
    ],
)
def test_an_ambiguous_row_is_refused(text, words):
    with pytest.raises(InputError, match=words):
        read_pasted(text)


@given(st.lists(st.sampled_from([*"n=%(),.-\t\n ", "AUC", "sens", "mcc", "events", "0", "1", "12", "0.5"])))
def test_any_text_gives_an_answer_or_a_message(pieces):
    try:
        assert check_row(read_pasted(" ".join(pieces))).sentences
    except InputError as error:
        assert str(error).endswith(".")
