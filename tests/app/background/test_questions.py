import pytest

from radnest.app.background.questions import NotReadyError, Questions
from radnest.app.jobs.intake import check_sheet


def answer(questions, key, path):
    while True:
        try:
            return questions.ask("sheet", key, check_sheet, path)
        except NotReadyError as waiting:
            waiting.task.finished.wait()
            questions.take_answers()


def test_a_question_that_was_overtaken_is_asked_again_even_if_its_key_comes_back(tmp_path):
    sheet = tmp_path / "sheet.csv"
    sheet.write_text("one word")
    questions = Questions(cores=1)
    for key in ("before", "meanwhile"):
        with pytest.raises(NotReadyError) as waiting:
            questions.ask("sheet", key, check_sheet, sheet)
    waiting.value.task.finished.wait()  # It has read the file as it was meanwhile, and refused it.
    sheet.write_text("id,y\nA,1\nB,0\n")
    assert answer(questions, "before", sheet) is None
