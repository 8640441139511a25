"""Setting a study up on one of the examples."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

import pandas as pd

from radnest.errors import InputError, listing
from radnest.examples import public
from radnest.examples.synthetic import NEW_SCANS, NEW_TABLE, write_cohort
from radnest.examples.synthetic_settings import (
    OUTCOME_BY_EXAMPLE,
    TIME_EXAMPLE,
    extras_needed,
    suggest_settings,
)
from radnest.protocol import Protocol
from radnest.protocol.files import preset_settings
from radnest.study.study import Study

EXAMPLES = (*OUTCOME_BY_EXAMPLE, *public.NAMES)
YES_NO_EXAMPLES = ("synthetic", *public.NAMES)
"""The examples on which the papers' workflows can run."""
_FOLDER = "example"
"""The folder within a study that holds the example's files."""


def use_example(study: Study, name: str, patients: int = 120) -> None:
    """Put an example's files into the study's own folder, and make them the study's inputs.

    `patients` is the size of the synthetic cohort. A study that has other data is refused.
    """
    if name not in EXAMPLES:
        raise InputError(f"There is no example called {name}. There are {listing(EXAMPLES, len(EXAMPLES))}.")
    if study.inputs.table and study.inputs.example != name:
        raise InputError(
            f"{study.folder.path} already holds a study on other data. Give the example its own folder."
        )
    study.save()  # Says so plainly if the folder cannot be written to.
    if name in OUTCOME_BY_EXAMPLE:
        _use_synthetic(study, name, patients)
    else:
        _use_public(study, name)


def new_patients_of(study: Path) -> tuple[Path, Path]:
    """Give where a synthetic example keeps the scans and the sheet of its new patients."""
    return study / _FOLDER / NEW_SCANS, study / _FOLDER / NEW_TABLE


def new_patient_of(study: Path, number: int) -> tuple[Path, dict[str, str]] | None:
    """Give the folder and the values of one of those patients, in turn, or None if the study has none."""
    scans, table = new_patients_of(study)
    if not table.is_file():
        return None
    rows = pd.read_csv(table, dtype=str, keep_default_na=False).to_dict("records")
    values = rows[number % len(rows)]
    return scans / values.pop("id"), values


def _use_public(study: Study, name: str) -> None:
    """Download a public cohort. Its settings are made only the first time."""
    is_first_time = study.inputs.table is None
    progress = partial(study.workers.bar, desc="Downloading")
    example = public.fetch(name, study.folder.path / _FOLDER, progress)
    study.use_table(example.table)
    if example.scans:
        study.add_scans(example.scans)
    if is_first_time:
        _set_where_default(study, example.changes)
    study.inputs = study.inputs.but(example=name, credit=example.credit)


def _use_synthetic(study: Study, name: str, patients: int) -> None:
    """Write the synthetic cohort with all that the study's settings, as they now stand, call for."""
    if study.inputs.table is None:
        _define_outcome(study, OUTCOME_BY_EXAMPLE[name])
    _undo_earlier_suggestions(study)
    changes = _set_where_default(study, suggest_settings(study.protocol))
    cohort = write_cohort(
        study.folder.path / _FOLDER,
        patients,
        seed=0,
        progress=partial(study.workers.bar, desc="Making synthetic scans"),
        extras=extras_needed(study.protocol),
        needed_months=study.protocol.endpoint.min_months,
        serial=name == TIME_EXAMPLE,
    )
    study.use_table(cohort.table)
    if cohort.volumes:
        study.use_volumes(cohort.volumes)
    study.add_scans(cohort.scans)
    study.use_second_masks(cohort.second_masks)
    study.inputs = study.inputs.but(example=name, example_changes=changes)


def _define_outcome(study: Study, settings: Mapping[str, object]) -> None:
    """Put an example's outcome in place of the preset's, unless the user has chosen one."""
    protocol = study.protocol
    if not settings or protocol.table.outcome:
        return
    kind_of_preset = preset_settings(protocol.preset)["endpoint.kind"]
    if protocol.endpoint.kind in (kind_of_preset, settings["endpoint.kind"]):
        study.set(settings)


def _undo_earlier_suggestions(study: Study) -> None:
    """Put back the defaults of the settings that the example made, unless the user has changed them since."""
    current = study.protocol.flat()
    defaults = Protocol().flat()
    restored = {}
    for key, suggested in study.inputs.example_changes.items():
        if current[key] == suggested:
            restored[key] = defaults[key]
    study.set(restored)


def _set_where_default(study: Study, suggestions: Mapping[str, object]) -> dict[str, object]:
    """Apply the suggestions for settings that still have their default, and give those that were applied."""
    current = study.protocol.flat()
    defaults = Protocol().flat()
    applied = {}
    for key, value in suggestions.items():
        if current.get(key) == defaults.get(key):
            applied[key] = value
    study.set(applied)
    return applied
