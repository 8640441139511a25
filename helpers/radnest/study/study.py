"""A study: its folder, its protocol, its inputs, and running its steps."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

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

    def use_table(self, path: Path) -> None:
        self.inputs = self.inputs.but(table=self._sheet(path))

    def use_volumes(self, path: Path | None) -> None:
        """A second sheet with serial volumes, a row a scan."""
        self.inputs = self.inputs.but(volumes=self._sheet(path) if path else None)

    def add_scans(self, path: Path) -> None:
        """Add a batch: a folder or a ZIP. Earlier batches stay, even if their files are gone."""
        place = self.folder.place_of(path)
        if not self.folder.locate(place).exists() and place not in self.inputs.scans:
            raise InputError(f"There is no folder or ZIP of scans at {path}.")
        self.inputs = self.inputs.but(
            scans=(*(other for other in self.inputs.scans if other != place), place)
        )

    def remove_scans(self, place: str) -> None:
        """Take a batch, as `inputs.scans` names it, out of the study. No file is deleted."""
        self.inputs = self.inputs.but(scans=tuple(other for other in self.inputs.scans if other != place))

    def use_second_masks(self, path: Path | None) -> None:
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

    def _sheet(self, path: Path) -> KeptSheet:
        place = self.folder.place_of(path)
        if not self.folder.locate(place).is_file():
            raise InputError(f"There is no sheet at {path}.")
        return KeptSheet(place=place)
