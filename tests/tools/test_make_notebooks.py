import json
from pathlib import Path

import pytest

from radnest.app.notebooks import copy_out
from tools.make_notebooks import FOLDERS, notebooks, setup_code, update_checkout

ROOT = Path(__file__).parents[2]
OF_THE_APP = sorted(notebooks())[:7]


def notebooks_in(folder):
    return {path.name: path.read_text(encoding="utf-8") for path in folder.glob("*.ipynb")}


@pytest.mark.parametrize("folder", FOLDERS)
def test_the_notebooks_are_in_step_with_their_sources(folder):
    assert notebooks_in(ROOT / folder) == notebooks(), "run: make notebooks"


def test_the_package_gives_every_notebook_and_overwrites_none(tmp_path):
    (tmp_path / "03_train.ipynb").write_text("mine")
    assert copy_out(tmp_path) == [tmp_path / "03_train.ipynb"]
    assert notebooks_in(tmp_path) == notebooks() | {"03_train.ipynb": "mine"}


@pytest.mark.parametrize("file_name", OF_THE_APP)
def test_a_notebook_of_the_app_is_its_text_the_form_the_set_up_and_one_call(file_name):
    name = file_name.removesuffix(".ipynb")
    text, form, setup, call = json.loads(notebooks()[file_name])["cells"]
    assert text["cell_type"] == "markdown"
    assert form["metadata"]["tags"] == ["parameters"]
    assert ("upload_first = False" in "".join(form["source"])) == name.startswith(("00", "01", "05"))
    assert "".join(setup["source"]) == setup_code()
    assert len(setup["source"]) < 45
    assert "".join(call["source"]).endswith(f'import show\n\nshow("{name}", globals())')
    for cell in (form, setup, call):
        assert cell["metadata"]["cellView"] == "form"
        assert cell["metadata"]["jupyter"] == {"source_hidden": True}


def test_the_address_reaches_the_set_up_cell_and_the_links(tmp_path):
    for folder in FOLDERS:
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "README.md").write_text("<!-- colab links -->\n<!-- end of colab links -->\n")
    update_checkout(tmp_path, "https://github.com/OWNER/radnest")
    link = "https://colab.research.google.com/github/OWNER/radnest/blob/main/notebooks/03_train.ipynb"
    assert link in (tmp_path / "README.md").read_text(encoding="utf-8")
    notebook = notebooks_in(tmp_path / "notebooks")["03_train.ipynb"]
    assert link in notebook
    assert r"\"https://github.com/OWNER/radnest\"" in notebook
