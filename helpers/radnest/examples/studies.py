"""Setting a study up on one of the examples."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from radnest.errors import InputError, listing
from radnest.examples import public
from radnest.examples.needs import example_changes, extras_for
from radnest.examples.synthetic import NEW_SCANS, NEW_TABLE, write_cohort
from radnest.protocol import Protocol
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
    if name == "synthetic":
        _use_synthetic(study, folder, patients, progress)
        return
    example = public.fetch(name, folder, progress)
    study.use_table(example.table)
    if example.scans:
        study.add_scans(example.scans)
    if is_new:
        _suggest(study, example.changes)
    study.inputs = study.inputs.but(example=name, credit=example.credit)


def _use_synthetic(
    study: Study, folder: Path, patients: int, progress: Callable[[Iterable], Iterable]
) -> None:
    """It follows the study's settings as they now stand."""
    earlier, now, usual = study.inputs.example_changes, study.protocol.flat(), Protocol().flat()
    study.set({key: usual[key] for key, value in earlier.items() if now[key] == value})
    made = _suggest(study, example_changes(study.protocol))
    protocol = study.protocol
    cohort = write_cohort(
        folder, patients, 0, progress, extras_for(protocol), needed_months=protocol.endpoint.min_months
    )
    study.use_table(cohort.table)
    study.add_scans(cohort.scans)
    study.use_second_masks(cohort.second_masks)
    study.inputs = study.inputs.but(example="synthetic", example_changes=made)


def _suggest(study: Study, changes: Mapping[str, object]) -> dict[str, object]:
    """Make the changes to settings that nobody has set, and return those."""
    now, usual = study.protocol.flat(), Protocol().flat()
    made = {key: value for key, value in changes.items() if now.get(key) == usual.get(key)}
    study.set(made)
    return made


def new_patients_of(study: Study) -> tuple[Path | None, Path | None]:
    """The scans and the sheet of the synthetic example's new patients, if that is what the study runs on."""
    scans, table = (study.folder.path / FOLDER / name for name in (NEW_SCANS, NEW_TABLE))
    return (scans, table) if study.inputs.example == "synthetic" and table.is_file() else (None, None)
