"""This module holds the `Study`: a folder with a protocol, inputs, and the results of its steps."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from radnest.cohort.columns.dictionary import as_proposals, dictionary_table
from radnest.cohort.columns.leakage_checks import LeakageFindings
from radnest.cohort.columns.statements import with_statement
from radnest.cohort.frames import refuse_unless_a_table
from radnest.cohort.loading import Cohort, draft_cohort, load_cohort
from radnest.errors import InputError, listing
from radnest.imaging.files.drawings import Drawing
from radnest.migrations.earlier_results import EarlierResults
from radnest.model.frozen import MODEL_FILE
from radnest.protocol import Protocol
from radnest.protocol.files import with_preset
from radnest.protocol.modalities import with_choices_kept
from radnest.study.parallel import Workers
from radnest.study.records.changes import ABSENT, Change, changes_between
from radnest.study.records.columns_file import COLUMNS_FILE, statements_from_edits
from radnest.study.records.drawn_outlines import keep_drawing
from radnest.study.records.exclusions import LastReading, UserExclusions
from radnest.study.records.inputs import Inputs, KeptSheet
from radnest.study.records.joining import join_rows_to_scans
from radnest.study.records.last_run import LastRun
from radnest.study.records.lesion_matches import confirm_lesions_file
from radnest.study.records.patient_files import PatientFiles
from radnest.study.records.patients import Patients
from radnest.study.records.setup import Setup
from radnest.study.records.shifted_ids import note_rows, refuse_if_ids_have_shifted
from radnest.study.sharing.exclusion_reasons import NO_REASON
from radnest.study.store.folder import STEPS, Findings, Folder
from radnest.study.store.tables import read_table

_TABLES_OF_THE_STUDY = ("cohort.csv", "columns.csv", "features.csv", "split.csv", "test_log.csv")
_CHANGED_MEANWHILE = (
    "The study was changed elsewhere while this run was at work. Those changes are kept, but these results "
    "were made without them. Run the study again."
)


class Study:
    """A study lives in a folder, which need not exist yet.

    Opening one computes and writes nothing. Changes stay in memory until `save` or `run`, which apply
    them to what is on disk at that moment. So several notebooks can have one study open.

        study = Study("my_study")
        study.use_table("features.csv")
        study.set({"table.outcome": "Target"})
        study.run()
        study.performance()

    `workers` says how many cores to use, and how to show progress.
    """

    def __init__(self, folder: str | Path, workers: Workers | None = None) -> None:
        self.folder = Folder(Path(folder).expanduser())
        self.workers = workers or Workers()
        self._setup = Setup(self.folder)
        self._last_reading = LastReading(self.folder)
        self._remarks_said: list[str] = []
        self._are_ids_confirmed = False
        self._say_once(self.misreadings())

    def __fspath__(self) -> str:
        """Let a study stand wherever the path of its folder can, as in ``load_model(study)``."""
        return str(self.folder.path)

    # Setting it up

    @property
    def protocol(self) -> Protocol:
        """The settings. Assigning others changes those in which they differ."""
        return self._setup.protocol

    @protocol.setter
    def protocol(self, protocol: Protocol) -> None:
        self._setup.change_protocol(self.protocol, protocol)

    @property
    def inputs(self) -> Inputs:
        """The files, and the patients who are left out. Assigning others changes what differs."""
        return self._setup.inputs

    @inputs.setter
    def inputs(self, inputs: Inputs) -> None:
        self._setup.change_inputs(*changes_between(dict(self.inputs), dict(inputs)))

    def set(
        self, changes: Mapping[str, Any], preset: str | None = None, shown: Protocol | None = None
    ) -> None:
        """Change settings, named as in ``{"validation.repeats": 1}``. A new preset keeps earlier changes.

        `shown` is the protocol that a form showed, if its values were worked out from that. Entries that have
        come since are then kept.
        """
        before = after = self.protocol
        if preset:
            after = with_preset(before, preset)
        elif shown:
            before = after = shown
        self._setup.change_protocol(
            before, with_choices_kept(after.changed(changes), changes), names_set=changes
        )

    def set_column(self, header: str, *statements: str) -> None:
        """Say what a column is, as in ``set_column("Location", "category", "2=1")``.

        A statement is a role, a kind, a unit, a factor such as "x100", what a value counts as
        ("999=unknown"), or one of the template's names.
        """
        settings = self.protocol.table
        for statement in statements:
            settings = with_statement(settings, header, statement)
        self.protocol = self.protocol.model_copy(update={"table": settings})

    def use_table(self, table: str | Path | pd.DataFrame, *further: str | Path | pd.DataFrame) -> None:
        """Give the study its sheet of patients: a CSV or Excel file, or a data frame.

        Several are joined by ID. They replace the sheets that the study had. A data frame is written into the
        study's folder at once, as a CSV file with every digit.
        """
        first = self._take_sheet(table, "table.csv")
        others = [self._take_sheet(sheet, f"table_{number}.csv") for number, sheet in enumerate(further, 2)]
        self._setup.change_inputs(Change(("table",), first), Change(("further_tables",), tuple(others)))

    def add_table(self, path: str | Path) -> None:
        """Add a further sheet, which is joined by ID to those that the study has."""
        sheet = self._take_sheet(path, "")
        if self.inputs.table is None or sheet.place == self.inputs.table.place:
            self._setup.change_inputs(Change(("table",), sheet))
        else:
            self._setup.change_inputs(Change(("further_tables",), after=(sheet,), before=()))

    def use_volumes(self, volumes: str | Path | pd.DataFrame | None) -> None:
        """Give the study a second sheet with serial volumes, a row for each scan. None takes it away."""
        sheet = None
        if isinstance(volumes, pd.DataFrame) or volumes:
            sheet = self._take_sheet(volumes, "volumes.csv")
        self._setup.change_inputs(Change(("volumes",), sheet))

    def add_scans(self, path: str | Path) -> None:
        """Add a batch of scans: a folder or a ZIP. Earlier batches stay, even if their files are gone.

        A batch that was taken out can be added again without its files.
        """
        place = self.folder.place_of(path)
        is_known = place in self.inputs.scans or place in self._setup.scan_record.batches
        if not is_known and not self.folder.locate(place).exists():
            raise InputError(f"There is no folder or ZIP of scans at {path}.")
        self._setup.change_inputs(Change(("scans",), after=(place,), before=()))

    def remove_scans(self, path: str | Path) -> None:
        """Take a batch out of the study, by its path or as `inputs.scans` names it. No file is deleted."""
        place = str(path)
        if place not in self.inputs.scans:
            place = self.folder.place_of(path)
        self._setup.change_inputs(Change(("scans",), after=(), before=(place,)))

    def use_second_masks(self, path: str | Path | None) -> None:
        """Give the study a second reader's outlines, in place of any earlier ones. None takes them away."""
        place = ""
        if path:
            place = self.folder.place_of(path)
            is_known = place == self.inputs.second_masks or place in self._setup.scan_record.second_masks
            if not is_known and not self.folder.locate(place).exists():
                raise InputError(f"There is no folder or ZIP of outlines at {path}.")
        self._setup.change_inputs(Change(("second_masks",), place))

    def exclude(self, patient: str | int, reason: str) -> None:
        """Leave out a patient, or one lesion. Their prepared scan and their side of the split are kept."""
        self._setup.mark_earlier_rows()
        reason = reason or NO_REASON
        changes = [Change(("excluded", str(patient)), reason)]
        with suppress(InputError):  # The sheet may be given, or mended, later.
            changes = self.exclusions().changes_to_exclude(str(patient), reason)
        self._setup.change_inputs(*changes)

    def include(self, patient: str | int) -> None:
        """Take back a patient who was left out with `exclude`."""
        self._setup.mark_earlier_rows()
        changes = [Change((record, str(patient)), ABSENT) for record in ("excluded", "excluded_rows")]
        with suppress(InputError):
            changes = self.exclusions().changes_to_include(str(patient))
        self._setup.change_inputs(*changes)

    def use_drawing(self, drawing: Drawing, files: PatientFiles, patient: str) -> None:
        """Measure an outline that was made in the app on these files."""
        entry = keep_drawing(self.folder, drawing, files, patient)
        self._setup.change_inputs(Change(("drawn", entry.key), entry))

    def take_back_drawings(self, drawings: Collection[Drawing], files: PatientFiles) -> None:
        """No longer measure these outlines, which were made on these files. No drawing's file is deleted."""
        meant = {(drawing.checksum, drawing.purpose) for drawing in drawings}
        for key, entry in self.inputs.drawn.items():
            if entry.was_made_on(files) and (entry.checksum, entry.purpose) in meant:
                self._setup.change_inputs(Change(("drawn", key), ABSENT))

    def confirm_ids(self) -> None:
        """Let the next run take the IDs as they stand, even if many rows now hold another ID's values."""
        self._are_ids_confirmed = True

    def confirm_lesions(self) -> None:
        """Confirm which outlined lesion is which row, as lesions.csv says now. A run writes that file."""
        confirm_lesions_file(self.folder)

    def save(self) -> None:
        """Save the changes to the protocol and the inputs, without running anything."""
        self._setup.save()
        for remark in self.folder.take_remarks():
            self.workers.say(remark)

    def remember_scans(self) -> None:
        """Save the study if new files were looked at, so that they need not be looked at again."""
        if self._setup.scan_record.has_news:
            self.save()

    def catch_up(self) -> None:
        """Take over what was saved elsewhere or edited by hand. Changes that are not yet saved stay."""
        self._setup.catch_up()
        self._say_once(self.remarks_on_files())

    def _say_once(self, remarks: list[str]) -> None:
        for remark in remarks:
            if remark not in self._remarks_said:
                self.workers.say(remark)
                self._remarks_said.append(remark)

    # Looking at its inputs

    @property
    def earlier_results(self) -> EarlierResults | None:
        """What was found of an earlier release's results, for as long as the study holds those."""
        review = self.inputs.earlier_results
        if review is None:
            return None
        if review.model:
            are_there = self.folder.checksums("train").get(MODEL_FILE) == review.model
        else:
            are_there = LastRun.read(self.folder) is None
        return review if are_there else None

    def misreadings(self) -> list[str]:
        """Say what an earlier release misread when it made the stored results, and what to do about it."""
        review = self.earlier_results
        return review.describe_study() if review else []

    def remarks_on_files(self) -> list[str]:
        """Say which files are read from a new place, and for which the study falls back on its own copy."""
        return self._setup.remarks_on_files()

    @property
    def table_path(self) -> Path:
        """The path of the sheet of patients, or of the study's own copy if the original is gone."""
        if self.inputs.table is None:
            raise InputError("The study has no sheet of patients yet. Give it one (--table).")
        return self.inputs.table.path(self.folder)

    @property
    def table_paths(self) -> list[Path]:
        """That path, and those of the sheets that are joined to it."""
        return [self.table_path, *(sheet.path(self.folder) for sheet in self.inputs.further_tables)]

    @property
    def volumes_path(self) -> Path | None:
        """The same for the sheet of serial volumes, if there is one."""
        if self.inputs.volumes is None:
            return None
        return self.inputs.volumes.path(self.folder)

    def cohort(self) -> Cohort:
        """Read the sheet: each row's outcome and predictors. Raise InputError if a question is open."""
        self.catch_up()
        return load_cohort(self.table_paths, self.protocol, bool(self.inputs.scans), self.volumes_path)

    def draft(self) -> Cohort:
        """Read the sheet as far as that can be done, and give it with its open `questions`."""
        self.catch_up()
        return draft_cohort(self.table_paths, self.protocol, bool(self.inputs.scans), self.volumes_path)

    def columns(self) -> pd.DataFrame:
        """Give the dictionary of columns, as columns.csv shows it. Nothing need have been run."""
        return dictionary_table(self.draft().dictionary)

    def exclusions(self) -> UserExclusions:
        """Give the rows that were left out with `exclude`, under their present names."""
        self.catch_up()
        with_scans = bool(self.inputs.scans)
        if self.protocol.scans.lesions == "each":  # The outlines may then add rows to the sheet's.
            return self.patients_of(self.draft()).by_the_user
        finder = self._last_reading.finder(self.table_paths, self.protocol, with_scans, self.volumes_path)
        return UserExclusions(self.inputs, finder)

    def patients(self) -> Patients:
        """Join the sheet to the scans. Only files that are new or changed are looked at."""
        return self.patients_of(self.cohort())

    def patients_of(self, cohort: Cohort) -> Patients:
        """Do the same for a cohort that has been read, such as a `draft`."""
        record = self._setup.scan_record
        joined = join_rows_to_scans(cohort, self.protocol, self.inputs, record, self.folder, self.workers)
        return Patients(self.folder, self.protocol, self.inputs, joined)

    # Running it

    def run(self, until: str = STEPS[-1], redraw_split: bool = False, may_train: bool = True) -> Findings:
        """Do what is not yet done, up to and including a step, and give each step's findings.

        The steps are prepare, extract, train, explain and report. `redraw_split` sets a new test set aside.
        Without `may_train`, a run that would have to train, and so to score the test set, is refused.
        """
        # Opening a study needs none of the heavy libraries that these import.
        from radnest.study.steps.running import run_steps
        from radnest.study.steps.tidying import remove_leftovers

        if until not in STEPS:
            raise InputError(f"There is no step called {until}. The steps are {listing(STEPS)}.")
        steps = STEPS[: STEPS.index(until) + 1]
        with self.folder.lock():
            self._say_what_is_replaced()
            self._setup.mark_earlier_rows()
            self._take_edits_of_columns_file()
            patients = self.patients()
            if not self._are_ids_confirmed:
                refuse_if_ids_have_shifted(self.folder, patients.present)
            remarks = self.remarks_on_files()
            self._record_the_reading(patients)
            choices = self._setup.choices()
            last_run = LastRun.of(self.protocol, patients)

            def save() -> None:
                self.save()
                last_run.write(self.folder)
                note_rows(self.folder, patients.present)
                self._are_ids_confirmed = False

            run = run_steps(patients, steps, redraw_split, self.workers, save, may_train)
            run.findings[until] += remarks
            self._setup.catch_up()
            if self._setup.choices() == choices:
                remove_leftovers(run, self._setup.scan_record)
            else:
                run.findings[until].append(_CHANGED_MEANWHILE)
        self._remarks_said = []  # The next run says them again.
        return run.findings

    def _say_what_is_replaced(self) -> None:
        review = self.earlier_results
        if review:
            self._say_once(review.describe_run())

    def _take_edits_of_columns_file(self) -> None:
        self.catch_up()
        for header, statement in statements_from_edits(self.folder):
            self.set_column(header, statement)
            self.workers.say(f"Taken over from your {COLUMNS_FILE}: {header}: {statement}.")

    def _record_the_reading(self, patients: Patients) -> None:
        """Note how the columns were read, and which rows the exclusions are about, for the next save."""
        self.protocol = self.protocol.changed({"table.proposed": as_proposals(patients.cohort.dictionary)})
        self._setup.change_inputs(*patients.by_the_user.changes_to_refresh_marks())

    # Its results

    def features(self) -> pd.DataFrame:
        """Give features.csv: the column `id`, then a column for each feature."""
        return self._read_result("features.csv", "extract")

    def performance(self) -> pd.DataFrame:
        """Give performance.csv: each model's measures, with their 95% intervals."""
        return self._read_result("results/performance.csv", "train")

    def predictions(self) -> pd.DataFrame:
        """Give predictions.csv: each patient's prediction, from a model that was trained without them."""
        return self._read_result("results/predictions.csv", "train")

    def importance(self) -> pd.DataFrame:
        """Give importance.csv: how often each feature was selected, and how much it matters."""
        return self._read_result("results/importance.csv", "explain")

    def is_out_of_date(self, step: str) -> bool:
        """Tell whether a step's results were made from other settings or data than the present ones."""
        from radnest.study.steps.running import is_out_of_date

        return not self.misreadings() and is_out_of_date(self._patients_for_stored_results(), step)

    def _read_result(self, name: str, step: str) -> pd.DataFrame:
        """Read a step's result, unless there is none, or it was made from other settings or data."""
        advice = f'Run the study as far as the step {step}: study.run("{step}").'
        if name not in self.folder.files_of(step):
            raise InputError(f"{self.folder.path} has no finished {Path(name).name}. {advice}")
        if self.is_out_of_date(step):
            raise InputError(
                f"The settings or the data have changed since {Path(name).name} was made. {advice}"
            )
        return read_table(self.folder, name)

    def _patients_for_stored_results(self) -> Patients:
        """An earlier release's numbers stand, although its verdict lacks the cautions that one now has."""
        cohort = self.cohort()
        if self.earlier_results:
            cohort = replace(cohort, leakage=LeakageFindings())
        return self.patients_of(cohort)

    def _take_sheet(self, sheet: str | Path | pd.DataFrame, file_name_for_a_frame: str) -> KeptSheet:
        refuse_unless_a_table(sheet)
        if isinstance(sheet, pd.DataFrame):
            return self._setup.keep_frame(sheet, file_name_for_a_frame)
        place = self.folder.place_of(sheet)
        if not self.folder.locate(place).is_file():
            raise InputError(f"There is no sheet at {sheet}.")
        if place in _TABLES_OF_THE_STUDY or Path(place).parent == Path("results"):
            raise InputError(
                f"The study writes a file of its own at {sheet}. Give your sheet another name or folder."
            )
        return KeptSheet(place=place)
