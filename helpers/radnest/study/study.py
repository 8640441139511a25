"""A study: its folder, its protocol, its inputs, and running its steps."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from radnest.cohort.loading import Cohort, load_cohort
from radnest.errors import InputError, listing
from radnest.protocol import Protocol, from_yaml, to_yaml
from radnest.protocol.files import with_preset
from radnest.study.parallel import Workers
from radnest.study.records.enrolment import enrol
from radnest.study.records.inputs import Inputs, KeptSheet, read_inputs, write_inputs
from radnest.study.records.patients import Patients
from radnest.study.records.scan_files import Roster
from radnest.study.store.folder import STEPS, Findings, Folder
from radnest.study.store.tables import read_table

_PROTOCOL = "protocol.yaml"


class Study:
    """Opening one computes and writes nothing. Changes stay in memory until `save` or `run`."""

    def __init__(self, folder: str | Path, workers: Workers | None = None) -> None:
        self.folder = Folder(Path(folder).expanduser())
        self.workers = workers or Workers()
        self.inputs = read_inputs(self.folder) or Inputs()
        settings = self.folder.read_record(_PROTOCOL)
        self.protocol = from_yaml(settings, _PROTOCOL) if settings else Protocol()
        self._roster = Roster.read(self.folder)

    def set(self, changes: Mapping[str, Any], preset: str | None = None) -> None:
        """Change settings, named as in ``{"validation.repeats": 1}``. A new preset keeps earlier changes."""
        protocol = with_preset(self.protocol, preset) if preset else self.protocol
        self.protocol = protocol.changed(changes)

    def use_table(self, table: str | Path | pd.DataFrame) -> None:
        """Give the study its sheet of patients: a CSV or Excel file, or a data frame."""
        self.inputs = self.inputs.but(table=self._sheet(table, "table.csv"))

    def use_volumes(self, volumes: str | Path | pd.DataFrame | None) -> None:
        """Give the study a second sheet with serial volumes, a row a scan. None takes it away."""
        sheet = None
        if isinstance(volumes, pd.DataFrame) or volumes:
            sheet = self._sheet(volumes, "volumes.csv")
        self.inputs = self.inputs.but(volumes=sheet)

    def add_scans(self, path: str | Path) -> None:
        """Add a batch: a folder or a ZIP. Earlier batches stay, even if their files are gone."""
        place = self.folder.place_of(path)
        if not self.folder.locate(place).exists() and place not in self.inputs.scans:
            raise InputError(f"There is no folder or ZIP of scans at {path}.")
        self.inputs = self.inputs.but(
            scans=(*(other for other in self.inputs.scans if other != place), place)
        )

    def remove_scans(self, path: str | Path) -> None:
        """Take a batch, by its path or as `inputs.scans` names it, out of the study. No file is deleted."""
        place = str(path)
        if place not in self.inputs.scans:
            place = self.folder.place_of(path)
        self.inputs = self.inputs.but(scans=tuple(other for other in self.inputs.scans if other != place))

    def use_second_masks(self, path: str | Path | None) -> None:
        """A second reader's outlines, for some patients or all. They replace any given earlier."""
        place = self.folder.place_of(path) if path else ""
        if path and not self.folder.locate(place).exists() and place != self.inputs.second_masks:
            raise InputError(f"There is no folder or ZIP of outlines at {path}.")
        self.inputs = self.inputs.but(second_masks=place)

    def exclude(self, patient: str, reason: str) -> None:
        self.inputs = self.inputs.but(
            excluded=self.inputs.excluded | {patient: reason or "No reason was given."}
        )

    def include(self, patient: str) -> None:
        excluded = {name: reason for name, reason in self.inputs.excluded.items() if name != patient}
        self.inputs = self.inputs.but(excluded=excluded)

    def save(self) -> None:
        heading = "# A study of SYNTHETIC data.\n" if self.inputs.example == "synthetic" else ""
        self.folder.write_record(_PROTOCOL, (heading + to_yaml(self.protocol)).encode())
        self.inputs = write_inputs(self.folder, self.inputs)
        self._roster.write(self.folder)

    @property
    def table_path(self) -> Path:
        if self.inputs.table is None:
            raise InputError("The study has no sheet of patients yet. Give it one (--table).")
        return self.inputs.table.path(self.folder)

    @property
    def volumes_path(self) -> Path | None:
        return self.inputs.volumes.path(self.folder) if self.inputs.volumes else None

    def cohort(self) -> Cohort:
        return load_cohort(self.table_path, self.protocol, bool(self.inputs.scans), self.volumes_path)

    def patients(self) -> Patients:
        """The sheet joined to the scans. Only files that are new or changed are looked at."""
        enrolment = enrol(self.cohort(), self.inputs, self._roster, self.folder, self.workers)
        return Patients(self.folder, self.protocol, self.inputs, enrolment)

    def run(self, until: str = STEPS[-1], redraw_split: bool = False) -> Findings:
        """Do what is not yet done, up to and including a step."""
        from radnest.study.steps.running import (
            run_steps,  # Opening a study needs none of the heavy libraries.
        )

        if until not in STEPS:
            raise InputError(f"There is no step called {until}. The steps are {listing(STEPS)}.")
        with self.folder.lock():
            return run_steps(
                self.patients(), STEPS[: STEPS.index(until) + 1], redraw_split, self.workers, self.save
            )

    def features(self) -> pd.DataFrame:
        """Give features.csv: the column `id`, then a column for each feature."""
        return self._result("features.csv", "extract")

    def performance(self) -> pd.DataFrame:
        """Give performance.csv: each model's measures, with their 95% intervals."""
        return self._result("results/performance.csv", "train")

    def predictions(self) -> pd.DataFrame:
        """Give predictions.csv: each patient's prediction, from a model that was trained without them."""
        return self._result("results/predictions.csv", "train")

    def importance(self) -> pd.DataFrame:
        """Give importance.csv: how often each feature was selected, and how much it matters."""
        return self._result("results/importance.csv", "explain")

    def _result(self, name: str, step: str) -> pd.DataFrame:
        if name not in self.folder.files_of(step):
            raise InputError(
                f"{self.folder.path} has no finished {Path(name).name}. "
                f'Run the study as far as the step {step}: study.run("{step}").'
            )
        return read_table(self.folder, name)

    def _sheet(self, path: str | Path | pd.DataFrame, name_for_a_frame: str) -> KeptSheet:
        if isinstance(path, pd.DataFrame):
            return KeptSheet.of_frame(path, name_for_a_frame, self.folder)
        place = self.folder.place_of(path)
        if not self.folder.locate(place).is_file():
            raise InputError(f"There is no sheet at {path}.")
        return KeptSheet(place=place)
