import pytest
from hypothesis import given
from hypothesis import strategies as st

from radnest.errors import InputError
from radnest.lessons.published.any_paper import check_row
from radnest.lessons.published.pasted import read_count, read_metric, read_pasted, unused_numbers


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


def fields_of(short):
    """Turns "auc=0.83 n=30" into the fields that it stands for."""
    keys = {"n": "patients", "se": "sensitivity", "sp": "specificity", "acc": "accuracy"}
    pairs = [pair.split("=") for pair in short.split()]
    return {keys.get(key, key): value for key, value in pairs}


READABLE = {
    "1-specificity = 0.25, sensitivity 0.8": "se=0.8",
    "Model\tSensitivity\t1 - Specificity\nLR\t0.7\t0.2": "se=0.7",
    "Table 2. Performance\nModel\tACC\tSE\tSPE\nLR\t0.80\t0.75\t0.85": "acc=0.80 se=0.75 sp=0.85",
    "30 patients in each group, adverse events: 3, AUC 0.83": "auc=0.83",
    "The model achieved an AUC of 0.83 (95% CI: 0.75–0.91), a sensitivity "
    "of 80.0% and a specificity of 75.0%.": "auc=0.83 se=80.0% sp=75.0%",
    "The AUC, sensitivity, and specificity were 0.83, 80%, and 75%, respectively.": "auc=0.83 se=80% sp=75%",
    "Sensitivity and specificity of the\nnomogram were 80% (95% CI 65–90) "
    "and 75% (60–85), respectively": "se=80% sp=75%",
    "an AUC of 0.83, with sensitivity and specificity of 0.80 and 0.75, "
    "respectively": "auc=0.83 se=0.80 sp=0.75",
    "sensitivity/specificity: 80%/75%": "se=80% sp=75%",
    "with 83.3% sensitivity, 75.0% specificity and 80% accuracy": "se=83.3% sp=75.0% acc=80%",
    "83% sensitivity 75% specificity": "se=83% sp=75%",
    "AUC 0.83 sensitivity 0.80 specificity 0.75": "auc=0.83 se=0.80 sp=0.75",
    "sensitivity 80 specificity 75": "se=80 sp=75",
    "n = 30 (12 responders), AUC 0.83": "n=30 events=12 auc=0.83",
    "n = 30 (12 responders, 18 non-responders), AUC 0.83": "n=30 events=12 auc=0.83",
    "In 30 patients, 12 responders (40%), the AUC was 0.83": "n=30 events=12 auc=0.83",
    "Among responders (n = 12), sensitivity was 83%": "events=12 se=83%",
    "non-responders: 18, responders: 12, AUC 0.83": "events=12 auc=0.83",
    "n = 30, true positives: 10, false positives: 4, PPV 0.71": "n=30 ppv=0.71",
    "In the test set of 86 patients, accuracy was 82.6%.": "n=86 acc=82.6%",
    "12 patients relapsed, and the AUC was 0.83": "auc=0.83",
    "In patients with oedema (n = 12) the AUC was 0.83": "auc=0.83",
    "N = 1,200; accuracy = 0.91": "n=1,200 acc=0.91",
    "AUC 0·83 (95% CI 0·75–0·91), sensitivity 78·8% (65·3 to 88·9); p<0·0001": "auc=0.83 se=78.8%",
    "AUC 0,83 (0,75–0,91), sensitivity 78,8 %, specificity 88,2%": "auc=0,83 sp=88,2% se=78,8_%",
    "accuracy 0.83 ± 0.04, F1-score 0.79 +/- 0.05, MCC –0.12": "acc=0.83 f1=0.79 mcc=−0.12",
    "AUC 0.83 (SE 0.04), accuracy 0.80 (SD = 0.02)": "auc=0.83 acc=0.80",
    "AUC = 0.83, SE = 0.04, P = .003": "auc=0.83",
    "SE 80%, SP 75%": "se=80% sp=75%",
    "The nomogram did well (AUC, 0.83; 95% CI: 0.75, 0.91; sensitivity, 80%; P < .001).": "auc=0.83 se=80%",
    "good discrimination (AUC = 0.83 [0.75, 0.91]) with high sensitivity "
    "(80%) and speciﬁcity (75%)": "auc=0.83 se=80% sp=75%",
    "The area under the receiver operating characteristic curve (AUC) was 0.83 [12].": "auc=0.83",
    "positive predictive value (PPV) of 71 per cent": "ppv=71%",
    "Sensitivity was 83% (10 of 12 patients) and specificity 75% (18/24).": "se=83% sp=75%",
    "sensitivity 41/52 (78.8%)": "se=78.8%",
    "At a cut-off of 0.45, chosen by the Youden index, sensitivity was 80% (Table 2).": "se=80%",
    "In 5-fold cross-validation (n = 30), the 3-year AUC was 0.83 with 12 features": "auc=0.83 n=30",
    "AUC 0.83, average precision 0.61, Brier score 0.12, kappa 0.55": "auc=0.83",
    "The AUC of the ResNet-50 for Ki-67 was 0.83 in the external validation cohort (n = 45)": "auc=0.83 n=45",
    "F-1 score 0.79": "f1=0.79",
    "Model\tAUC\nForest\t0.83": "auc=0.83",
    "Cohort\tAUC (95% CI)\tSensitivity (%)\nTest (n = 30)\t0.83 (0.75–0.91)\t80.0": "n=30 auc=0.83 se=80.0",
    "| Model | AUC | 95% CI | p (AUC) | Sens. |\n|---|---|---|---|---|\n| "
    "SVM | 0.83 | 0.75–0.91 | 0.03 | 0.80 |": "auc=0.83 se=0.80",
    "AUC\tSE\tAUC SD\tAccuracy\n0.83\t0.04\t0.05\t0.80": "auc=0.83 acc=0.80",
    "Patients (n)\tResponders, n (%)\tSensitivity (n/N)\n86\t52 "
    "(60.5)\t41/52 (78.8)": "n=86 events=52 se=78.8",
    "N features\tPatients with oedema\tAUC\n12\t20\t0.83": "auc=0.83",
    "Sensitivity (n = 52)\tSpecificity (n = 34)\n78.8\t88.2": "se=78.8 sp=88.2",
    "Model AUC 95% CI Accuracy MCC\nModel 2 0·83a 0·75–0·91 0·80 (0·02) -0·10": "auc=0.83 acc=0.80 mcc=-0.10",
    "n,sensitivity,f1\n86,0.788,0.845": "n=86 se=0.788 f1=0.845",
    "AUC\tSensitivity\tPPV\n0.83\tNA\t0.71": "auc=0.83 ppv=0.71",
}


@pytest.mark.parametrize(("text", "short"), READABLE.items())
def test_a_papers_sentence_or_row_is_read_rightly(text, short):
    found = {key: value.replace(" ", "_") for key, value in read_pasted(text).items()}
    assert found == fields_of(short)


AMBIGUOUS = {
    "The AUC was higher than that of the clinical model, which was 0.71.": "“AUC” has no single number",
    "Accuracy was poor, and the mean ADC was 0.85": "“Accuracy” has no single number",
    "The sensitivity and specificity of the model\nwere 80% and 75%": "“sensitivity” has no single number",
    "the SD of the AUC was 0.04": "0.04 seems to be the “SD of the AUC”",
    "The threshold with the best accuracy was 0.45": "0.45 seems to be the “threshold",
    "accuracy was 85% for T1 and sensitivity was 80% for T2": "85% and 80% are each given “for”",
    "The AUC was 0.91 in the training set and 0.83 in the test set.": "“training” and of “test”",
    "Trained on 120 patients, it reached a validation AUC of 0.83": "“Trained” and of “validation”",
    "internal AUC 0.91, external sensitivity 80%": "“internal” and of “external”",
    "Metric\tTraining\tTest\nAUC\t0.91\t0.83": "“Training” and of “Test”",
    "AUCs of 0.91 and 0.83, respectively": "0.83 has no metric's name",
    "AUC 0.91 vs 0.83, p = 0.04": "0.83 has no metric's name",
    "AUC 0.91 (0.83 at the other centre)": "0.83 has no metric's name",
    "AUC 0.91/0.83": "0.83 has no metric's name",
    "sensitivity 80, and 70 without contrast": "70 has no metric's name",
    "sensitivity 41 (78.8%)": "78.8% has no metric's name",
    "sensitivity 78. 8%": "8% has no metric's name",
    "The forest (AUC 0.91) beat the SVM (AUC 0.83)": r"AUC is there more than once \(0.91 and 0.83\)",
    "men (n = 12) and women (n = 18), AUC 0.83": r"Patients is there more than once \(12 and 18\)",
    "Of 200 patients, 60 were held out, with an AUC of 0.83": "both 200 and 60",
    "n = 30, 45 lesions, sensitivity 80%": "both 30 and 45",
    "n = 1 200, accuracy 0.91": "both 1 and 200",
    "AUC, sensitivity and specificity were 0.83 and 80%, respectively": "3 metrics .* 2 numbers",
    "sensitivity and specificity of 80%": "“sensitivity” has no single number",
    "AUCs of 0.77–0.84": "“AUCs” has no single number",
    "sensitivity rose from 70% to 80%": "“sensitivity” has no single number",
    "AUC > 0.80": "“AUC” has no single number",
    "a sensitivity of at least 90%": "“sensitivity” has no single number",
    "With such sensitivity, 85% of biopsies are spared": "“sensitivity” has no single number",
    "as others found for accuracy (12)": "“accuracy” has no single number",
    "an increase in AUC of 0.05": "0.05 may be a difference",
    "The AUC difference was 0.05": "“AUC” has no single number",
    "The AUC for the gain was 0.05": "0.05 may be a difference",
    "sensitivity was 10% higher": "10% may be a difference",
    "a sensitivity of 90% or more": "90% may be a difference or a limit",
    "0.45 sensitivity 0.80": "between 0.45 and 0.80",
    "The forest had the best sensitivity (80%), and the SVM the best specificity (90%)": "different models",
    "AUC\tAccuracy\n0.91/0.83\t0.80": "under “AUC” holds 0.91 and 0.83",
    "AUC\tSensitivity, n (%)\n0.83\t41 (78.8)": "under “Sensitivity” holds 41 and 78.8",
    "AUC\tSens/Spec\n0.83\t0.80/0.75": "“Sens/Spec” names more than one",
    "AUC\tAccuracy\n>0.99\t0.80": "0.99 is printed as a limit",
    "AUC Cutoff Accuracy\n0.83 0.45 NA": "cell without a number",
    "Model AUC Accuracy\nForest 100 NA 0.80": "cell without a number",
}


@pytest.mark.parametrize(("text", "words"), AMBIGUOUS.items())
def test_a_refusal_names_what_is_ambiguous(text, words):
    with pytest.raises(InputError, match=words):
        read_pasted(text)


@pytest.mark.parametrize(
    ("text", "unused"),
    [
        ("n = 30 (12 responders), AUC 0.83", []),
        ("AUC 0·83 (95% CI 0·75–0·91; p = 0·03) at a cut-off of 0·83", ["0.75", "0.91", "0.03", "0.83"]),
        ("12 patients relapsed, and the F-1 score was 0.79 ± 0.05", ["12", "0.05"]),
        ("Model\tCut-off\tAUC (95% CI)\r\nModel 2\t0.45\t0.83 (0.75-0.91)", ["2", "0.45", "0.75", "0.91"]),
    ],
)
def test_the_numbers_that_were_not_used_are_listed(text, unused):
    assert unused_numbers(text) == unused


@pytest.mark.parametrize(
    "typed", ["0·788", "78.8% (65.3–88.9)", "0,788 ± 0,04", "0.788 (0.04)", "78.8 95% CI 65–89"]
)
def test_a_typed_value_may_be_printed_as_in_the_paper(typed):
    assert read_metric("sensitivity", typed).value == 0.788
