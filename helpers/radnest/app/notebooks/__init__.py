"""The notebooks, as data in the package. ``make notebooks`` writes them here."""

from importlib.resources import files
from pathlib import Path

from radnest.cohort.templates import write_templates


def copy_out(folder: Path) -> list[Path]:
    """Write the notebooks and templates that a folder lacks, and give the notebooks that were left alone."""
    write_templates(folder / "data_templates")
    left_alone = []
    for notebook in files(__name__).iterdir():
        if not notebook.name.endswith(".ipynb"):
            continue
        path = folder / notebook.name
        if path.exists():
            left_alone.append(path)
        else:
            path.write_bytes(notebook.read_bytes())
    return sorted(left_alone)
