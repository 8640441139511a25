"""Opening a teaching notebook, either to work it or to run it under papermill."""

import papermill

from radnest.app.form import Form
from radnest.app.hosts.colab import study_root
from radnest.app.studies import StudyShelf
from radnest.app.teaching.notebooks import open_teaching
from radnest.study.study import Study
from tests.app.clicking import Page, words_in
from tests.studies import feature_table
from tools.make_notebooks import notebooks

LESSONS = "08_lessons"
PUBLISHED = "07_published_tables"


def opened(notebook, chapter="", **values):
    form = Form.read({"jobs": 1, **values})
    app = open_teaching(notebook, form, StudyShelf(study_root(form.use_drive)))
    if chapter:
        app.go(chapter)
    return Page(app.panel)


def executed(notebook, folder, **parameters):
    """The words under the notebook's cells, and the number of pictures."""
    path = folder / f"{notebook}.ipynb"
    path.write_text(notebooks()[path.name], encoding="utf-8")
    done = papermill.execute_notebook(path, None, parameters, cwd=folder, progress_bar=False)
    outputs = [output for cell in done.cells for output in cell.get("outputs", [])]
    assert not [output for output in outputs if output.get("name") == "stderr"]
    markup = " ".join(output.get("data", {}).get("text/html", "") for output in outputs)
    return words_in(markup), markup.count("<img")


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def faded(page):
    """The words that are shown as being out of date."""
    boxes = [part for top in page.panel.parts for part in top.walk() if "rn-stale" in part.classes]
    return words_in(" ".join(part.value for box in boxes for part in box.walk() if part.kind == "html"))


def study_with_a_table(folder, scratch):
    feature_table().to_csv(scratch / "features.csv", index=False)
    study = Study(folder)
    study.use_table(scratch / "features.csv")
    study.set({"table.outcome": "y", "table.predictors": "all"})
    study.save()
    return study
