"""Making the notebooks from their texts in ``sources/``.

A source is Markdown. A fenced ``python`` block becomes a cell, the line ``<!-- form: a b | c d -->`` the form
with those fields (optional ones after the bar), and ``<!-- setup -->`` the setup cell.
"""

import json
import re
import sys
from importlib.resources import files
from pathlib import Path
from typing import Any, get_args

from radnest.cohort.templates import write_templates
from radnest.notebook import setup_cell
from radnest.notebook.address import REPOSITORY
from radnest.notebook.form import Form
from radnest.protocol import preset_names

_CELL = re.compile(r"^(```python\n.*?\n```|<!-- (?:form:[^\n]*?|setup) -->)$", re.MULTILINE | re.DOTALL)
_LINKS = re.compile(r"(?<=<!-- colab links -->\n).*?(?=<!-- end of colab links -->)", re.DOTALL)
_METADATA = {
    "colab": {"provenance": []},
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
_WITHOUT_DRIVE = ("00_whole_study", "07_published_tables", "08_lessons")


def notebooks(repository: str = REPOSITORY) -> dict[str, str]:
    """Each notebook's file name and content."""
    sources = sorted(files("radnest.notebook").joinpath("sources").iterdir(), key=lambda source: source.name)
    texts = {source.name.removesuffix(".md"): source.read_text(encoding="utf-8") for source in sources}
    return {f"{name}.ipynb": _notebook(name, text, repository) for name, text in texts.items()}


def copy_out(folder: Path) -> list[Path]:
    """Write the notebooks and templates that a folder lacks. Returns the notebooks that were left alone."""
    write_templates(folder / "data_templates")
    present = [folder / name for name in notebooks() if (folder / name).exists()]
    for name, content in notebooks().items():
        if folder / name not in present:
            (folder / name).write_bytes(content.encode())
    return present


def update_checkout(root: Path, repository: str = REPOSITORY) -> None:
    """Rewrite ``notebooks/`` and the README's links to Colab."""
    (root / "notebooks").mkdir(exist_ok=True)
    for name, content in notebooks(repository).items():
        (root / "notebooks" / name).write_bytes(content.encode())
    names = [name.removesuffix(".ipynb") for name in notebooks()]
    links = " · ".join(f"[{name}]({_colab_address(name, repository)})" for name in names)
    readme = root / "README.md"
    text = _LINKS.sub(f"Open in Colab: {links}\n" if repository else "", readme.read_text(encoding="utf-8"))
    readme.write_bytes(text.encode())


def _notebook(name: str, text: str, repository: str) -> str:
    if repository:
        text = text.replace("\n", f"\n\n[Open in Colab]({_colab_address(name, repository)})\n", 1)
    cells = [_cell(name, piece.strip(), repository) for piece in _CELL.split(text) if piece.strip()]
    cells = [{"id": f"cell-{number}", **cell} for number, cell in enumerate(cells)]
    notebook = {"cells": cells, "metadata": _METADATA, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1, ensure_ascii=False, sort_keys=True) + "\n"


def _cell(name: str, piece: str, repository: str) -> dict[str, Any]:
    if not _CELL.fullmatch(piece):
        return {"cell_type": "markdown", "metadata": {}, "source": piece.splitlines(keepends=True)}
    metadata: dict[str, Any] = {"cellView": "form", "jupyter": {"source_hidden": True}}
    if piece.startswith("<!-- form:"):
        source, metadata["tags"] = (
            _form(name, piece.removeprefix("<!-- form:").removesuffix("-->")),
            ["parameters"],
        )
    elif piece.startswith("<!--"):
        source = setup_cell.source(repository)
    else:
        source = piece.removeprefix("```python\n").removesuffix("\n```")
    lines = source.splitlines(keepends=True)
    return {
        "cell_type": "code",
        "execution_count": None,
        "metadata": metadata,
        "outputs": [],
        "source": lines,
    }


def _form(notebook: str, fields: str) -> str:
    lines = ["#@title Form (you can leave it as it is)"]
    for name in fields.split():
        if name == "|":
            lines += ["#@markdown ---", "#@markdown **Optional.** Most people leave the rest empty."]
            continue
        field = Form.model_fields[name]
        value = False if name == "use_drive" and notebook in _WITHOUT_DRIVE else field.default
        choices = ["", *preset_names()] if name == "preset" else list(get_args(field.annotation))
        kind = '{type:"boolean"}' if isinstance(value, bool) else '{type:"string"}'
        shown = value if isinstance(value, bool) else json.dumps(value)
        lines += [
            f"#@markdown {field.description}",
            f"{name} = {shown}  #@param {json.dumps(choices) if choices else kind}",
        ]
    return "\n".join(lines)


def _colab_address(name: str, repository: str) -> str:
    project = repository.removeprefix("https://github.com/").removesuffix(".git").strip("/")
    return f"https://colab.research.google.com/github/{project}/blob/main/notebooks/{name}.ipynb"


if __name__ == "__main__":
    update_checkout(Path(sys.argv[1]))
