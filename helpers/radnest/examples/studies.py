"""Setting a study up on one of the examples."""

from collections.abc import Iterable
from pathlib import Path

from radnest.errors import InputError, listing
from radnest.examples import public
from radnest.examples.synthetic import NEW_SCANS, NEW_TABLE, write_cohort
from radnest.study.study import Study

EXAMPLES = ("synthetic", *public.NAMES)
FOLDER = "example"


def use_example(study: Study, name: str, patients: int = 120) -> None:
    """The example's files go into the study's own folder. `patients` is the size of the synthetic cohort."""
    if name not in EXAMPLES:
        raise InputError(f"There is no example called {name}. There are {listing(EXAMPLES)}.")
    if study.inputs.table and study.inputs.example != name:
        raise InputError(
            f"{study.folder.path} already holds a study on other data. Give the example its own folder."
        )

    def progress(items: Iterable) -> Iterable:
        return study.workers.bar(
            items, desc="Making synthetic scans" if name == "synthetic" else "Downloading"
        )

    is_new, folder = study.inputs.table is None, study.folder.path / FOLDER
    study.save()  # Says so plainly if the folder cannot be written to.
    example = (
        write_cohort(folder, patients, progress=progress)
        if name == "synthetic"
        else public.fetch(name, folder, progress)
    )
    study.use_table(example.table)
    if example.scans:
        study.add_scans(example.scans)
    if is_new:
        study.set(example.changes)
    credit = example.credit if isinstance(example, public.PublicExample) else ""
    study.inputs = study.inputs.but(example=name, credit=credit)


def new_patients_of(study: Study) -> tuple[Path | None, Path | None]:
    """The scans and the sheet of the synthetic example's new patients, if that is what the study runs on."""
    scans, table = (study.folder.path / FOLDER / name for name in (NEW_SCANS, NEW_TABLE))
    return (scans, table) if study.inputs.example == "synthetic" and table.is_file() else (None, None)
