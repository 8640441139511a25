"""Making the notebooks from their texts in ``sources/``.

A source is Markdown, in which four things become code cells:

- A fenced ``python`` block. If it begins with ``#@title``, its code is folded away.
- ``<!-- form: a b | c d -->``, the form with those fields. The optional ones stand after the bar.
- A fenced ``python parameters`` block, which stands in for the form where the reader is meant to see code.
- ``<!-- setup -->``, the cell that installs radnest.

``python -m radnest.app.building CHECKOUT`` rewrites the notebooks of a checkout.
"""

import json
import re
import sys
from importlib.resources import files
from pathlib import Path
from typing import Any, get_args

from radnest.app import setup_cell
from radnest.app.address import REPOSITORY
from radnest.app.form import Form
from radnest.cohort.templates import write_templates
from radnest.protocol import preset_names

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
    sources = files("radnest.app").joinpath("sources").iterdir()
    contents = {}
    for source in sorted(sources, key=lambda source: source.name):
        name = source.name.removesuffix(".md")
        contents[f"{name}.ipynb"] = _build_notebook(name, source.read_text(encoding="utf-8"), repository)
    return contents


def copy_out(folder: Path) -> list[Path]:
    """Write the notebooks and templates that a folder lacks, and give the notebooks that were left alone."""
    write_templates(folder / "data_templates")
    left_alone = []
    for file_name, content in notebooks().items():
        path = folder / file_name
        if path.exists():
            left_alone.append(path)
        else:
            path.write_bytes(content.encode())
    return left_alone


def update_checkout(root: Path, repository: str = REPOSITORY) -> None:
    """Rewrite a checkout's ``notebooks/``, and the links to Colab in its README."""
    (root / "notebooks").mkdir(exist_ok=True)
    links = []
    for file_name, content in notebooks(repository).items():
        (root / "notebooks" / file_name).write_bytes(content.encode())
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
        return _code_cell(setup_cell.source(repository))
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
    """Give the code of a form: an assignment for each field, with the comments from which Colab draws it."""
    lines = ["#@title Form (you can leave it as it is)"]
    for name in field_names:
        if name == "|":
            lines.append("#@markdown ---")
            lines.append("#@markdown **Optional.** Most people leave the rest empty.")
        else:
            lines.append(f"#@markdown {Form.model_fields[name].description}")
            lines.append(_field_assignment(notebook, name))
    return "\n".join(lines)


def _field_assignment(notebook: str, name: str) -> str:
    """Give a field's line, which Colab draws as a tick box, a drop-down list or a text box."""
    field = Form.model_fields[name]
    value = field.default
    if name == "use_drive" and notebook in _WITHOUT_DRIVE:
        value = False
    if isinstance(value, bool):
        return f'{name} = {value}  #@param {{type:"boolean"}}'

    choices = list(get_args(field.annotation))
    if name == "preset":
        choices = ["", *preset_names()]
    if choices:
        return f"{name} = {json.dumps(value)}  #@param {json.dumps(choices)}"
    return f'{name} = {json.dumps(value)}  #@param {{type:"string"}}'


def _colab_address(name: str, repository: str) -> str:
    project = repository.removeprefix("https://github.com/").removesuffix(".git").strip("/")
    return f"https://colab.research.google.com/github/{project}/blob/main/notebooks/{name}.ipynb"


if __name__ == "__main__":
    update_checkout(Path(sys.argv[1]))
