"""This script makes the notebooks from their texts in ``notebook_sources/``. Run it with ``make notebooks``.

A source is Markdown, in which four things become code cells:

- A fenced ``python`` block. If it begins with ``#@title``, its code is folded away.
- ``<!-- form: a b | c d -->``, the form with those fields. Those after the bar are hidden on Colab.
- A fenced ``python parameters`` block, which stands in for the form where the reader is meant to see code.
- ``<!-- setup -->``, the cell that installs radnest. Its text is ``setup_cell.py``.

Each notebook is written twice: into ``notebooks/``, and into the package, for ``radnest notebooks FOLDER``.
"""

import json
import re
from pathlib import Path
from typing import Any

from radnest import __version__
from radnest.app.form import Form
from radnest.app.hosts import colab

REPOSITORY = ""
"""The one place for the project's public address, such as ``https://github.com/OWNER/radnest``.

While it is empty, the notebooks ask for the repository's ZIP, and there are no links to Colab.
"""
TOOLS = Path(__file__).parent
FOLDERS = ("notebooks", "helpers/radnest/app/notebooks")
"""Where in a checkout the notebooks are written."""

NotebookCell = dict[str, Any]
"""A cell as it stands in the JSON of a notebook's file."""

_CODE_CELL = re.compile(
    r"^(```python(?: parameters)?\n.*?\n```|<!-- form:[^\n]*? -->|<!-- setup -->)$", re.MULTILINE | re.DOTALL
)
_COLAB_LINKS = re.compile(r"(?<=<!-- colab links -->\n).*?(?=<!-- end of colab links -->)", re.DOTALL)
_METADATA = {
    "colab": {"provenance": []},
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
_WITHOUT_DRIVE = ("00_whole_study", "07_published_tables", "08_lessons")
"""These notebooks hand nothing on to another, so their forms begin with `use_drive` unticked."""


def notebooks(repository: str = REPOSITORY) -> dict[str, str]:
    """Give each notebook's content by its file name. `repository` is the project's git address, if known."""
    contents = {}
    for source in sorted((TOOLS / "notebook_sources").glob("*.md")):
        text = source.read_text(encoding="utf-8")
        contents[f"{source.stem}.ipynb"] = _build_notebook(source.stem, text, repository)
    return contents


def setup_code(repository: str = REPOSITORY, version: str = __version__) -> str:
    """Give the set-up cell, which accepts this `version` of radnest or any later one."""
    code = (TOOLS / "setup_cell.py").read_text(encoding="utf-8")
    code = code.replace("{version}", version)
    code = code.replace("{repository}", repository)
    code = code.replace("{mount_point}", colab.MOUNT_POINT.as_posix())
    return code.strip()


def update_checkout(root: Path, repository: str = REPOSITORY) -> None:
    """Rewrite a checkout's notebooks, and the links to Colab in its README."""
    links = []
    for file_name, content in notebooks(repository).items():
        for folder in FOLDERS:
            (root / folder / file_name).write_bytes(content.encode())
        name = file_name.removesuffix(".ipynb")
        links.append(f"[{name}]({_colab_address(name, repository)})")

    line_of_links = ""
    if repository:
        line_of_links = f"Open in Colab: {' · '.join(links)}\n"
    readme = root / "README.md"
    text = _COLAB_LINKS.sub(line_of_links, readme.read_text(encoding="utf-8"))
    readme.write_bytes(text.encode())


def _build_notebook(name: str, source: str, repository: str) -> str:
    """Turn a source into the JSON of a notebook."""
    if repository:
        title, rest = source.split("\n", maxsplit=1)
        source = f"{title}\n\n[Open in Colab]({_colab_address(name, repository)})\n{rest}"
    cells: list[NotebookCell] = []
    for piece in _CODE_CELL.split(source):
        if piece.strip():
            cell = _build_cell(name, piece.strip(), repository)
            cell["id"] = f"cell-{len(cells)}"
            cells.append(cell)
    notebook = {"cells": cells, "metadata": _METADATA, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1, ensure_ascii=False, sort_keys=True) + "\n"


def _build_cell(notebook: str, piece: str, repository: str) -> NotebookCell:
    """Turn one piece of a source into a cell."""
    if not _CODE_CELL.fullmatch(piece):
        return {"cell_type": "markdown", "metadata": {}, "source": piece.splitlines(keepends=True)}
    if piece == "<!-- setup -->":
        return _code_cell(setup_code(repository))
    if piece.startswith("<!-- form:"):
        field_names = piece.removeprefix("<!-- form:").removesuffix("-->").split()
        return _code_cell(_form_code(notebook, field_names), holds_parameters=True)
    fence, code = piece.removesuffix("\n```").split("\n", maxsplit=1)
    return _code_cell(code, holds_parameters=fence.endswith("parameters"))


def _code_cell(code: str, holds_parameters: bool = False) -> NotebookCell:
    """Give a code cell. papermill puts its own values after the cell that `holds_parameters`."""
    metadata: dict[str, Any] = {"scrolled": False}  # Jupyter would squeeze a long panel into a small window.
    if code.startswith("#@title"):
        metadata["cellView"] = "form"  # This folds the code away on Colab, and the next line in Jupyter.
        metadata["jupyter"] = {"source_hidden": True}
    if holds_parameters:
        metadata["tags"] = ["parameters"]
    return {
        "cell_type": "code",
        "execution_count": None,
        "metadata": metadata,
        "outputs": [],
        "source": code.splitlines(keepends=True),
    }


def _form_code(notebook: str, field_names: list[str]) -> str:
    """Give the code of a form: an assignment for each field.

    Colab draws the fields before the bar, which are tick boxes. The app asks for all else itself, so the
    other fields are only in the cell's code, for papermill and for those who look.
    """
    bar = field_names.index("|")
    lines = ["#@title Form (you can leave it as it is)"]
    for name in field_names[:bar]:
        field = Form.model_fields[name]
        is_ticked = field.default and not (name == "use_drive" and notebook in _WITHOUT_DRIVE)
        lines.append(f"#@markdown {field.description}")
        lines.append(f'{name} = {is_ticked}  #@param {{type:"boolean"}}')
    for name in field_names[bar + 1 :]:
        field = Form.model_fields[name]
        lines.append(f"# {field.description}")
        lines.append(f"{name} = {field.default!r}".replace("'", '"'))
    return "\n".join(lines)


def _colab_address(name: str, repository: str) -> str:
    project = repository.removeprefix("https://github.com/").removesuffix(".git").strip("/")
    return f"https://colab.research.google.com/github/{project}/blob/main/notebooks/{name}.ipynb"


if __name__ == "__main__":
    update_checkout(TOOLS.parent)
