import pytest

from tests.app.clicking import AppPage
from tests.studies import result
from tests.study.small_scans import IDS, scan_study, write_patients


def test_leaving_out_takes_a_reason_and_can_be_undone(tmp_path):
    scan_study(tmp_path / "study", write_patients(tmp_path / "scans", IDS)).run("prepare")
    page = AppPage(study_folder=tmp_path / "study")
    page.press("Leave out")
    page.press("Leave P1 out")
    assert "Give the reason first" in page.text() and page.study.inputs.excluded == {}
    page.pick("Why?", "Another reason")
    page.type("In your words", "Mrs Quixley moved")
    assert "The flow diagram will say: “Another reason" in page.text()
    page.type("In your words", "motion")
    assert "The flow diagram will say: “Motion”" in page.text()
    page.press("Leave P1 out")
    assert page.study.inputs.excluded == {"P1": "motion"} and "3 patients can be used" in page.text()
    page.press("Take back in")
    assert page.study.inputs.excluded == {} and "4 patients can be used" in page.text()


@pytest.mark.slow
def test_the_reason_reaches_the_flow_diagram(trained_copy):
    page = AppPage(study_folder=trained_copy)
    page.go("Outlines")
    page.press("Leave out")
    page.pick("Why?", "Artefact or poor image quality")
    page.press(next(label for label in page.labels() if label.startswith("Leave SYNTHETIC")))
    page.press("The outlines are right")
    page.press("Start training")
    page.press("Train again")
    assert page.title == "The results"
    assert "Artefact or poor image quality" in set(result(page.study, "cohort.csv")["reason"])
    diagram = next(trained_copy.glob("results/**/flow.svg"))
    assert "Artefact or poor image quality" in diagram.read_text("utf-8")
