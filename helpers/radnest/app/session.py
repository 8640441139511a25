"""Which study a notebook works on, and handing it over to the next notebook."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from radnest.app.form import Form
from radnest.app.hosts import colab
from radnest.app.stages import Stage, Stages, Waiting, unattended
from radnest.cohort.inspection import Inspection, inspect_study
from radnest.errors import InputError
from radnest.examples.studies import use_example
from radnest.protocol import Protocol
from radnest.protocol.cohort import TableSettings
from radnest.study.records.inputs import Inputs
from radnest.study.records.patients import Patients
from radnest.study.store.disk import read_if_there, write_whole
from radnest.study.store.folder import STEPS, Findings
from radnest.study.store.keys import checksum
from radnest.study.study import Study

OWN_STUDY = "my_study"
NOTEBOOKS = dict(
    zip(STEPS, ["01_preprocess", "02_extract", "03_train", "04_explain", "06_report"], strict=True)
)


class Session:
    def __init__(self, form: Form, starts_studies: bool) -> None:
        self.form, self.starts_studies = form, starts_studies
        self.stages = Stages(self._protocol)
        self.root = colab.study_root(form.use_drive)
        self.workers = self.stages.workers(form.cores)
        self.redraw_split = form.redraw_split
        self.findings: Findings = {}
        """Of the steps that have run on the present choices."""
        self._study: Study | None = None
        self._patients: Patients | None = None
        self._setup_of_patients: tuple[Protocol, Inputs] | None = None
        self._inspection: Inspection | None = None
        self._inspected: object = None
        self.refresh_files: Callable[[], None] = lambda: None
        """Brings the panel of files up to date. Drawing it again would end an upload that is under way."""
        self._wanted = self._from_form()
        self._form_is_due = True

    @property
    def study(self) -> Study:
        if self._study is None:
            raise Waiting("Waiting for a study to be opened above.")
        return self._study

    @property
    def name(self) -> str:
        return self._wanted[0]

    def studies(self) -> list[str]:
        return sorted(path.parent.name for path in self.root.glob("*/protocol.yaml"))

    def switch(self, name: str, example: str = "") -> None:
        """The form's values were meant for the study that was opened first."""
        self._wanted, self._study, self._form_is_due = (name, example), None, False

    def open(self, apply_form: bool = True) -> Study:
        name, example = self._wanted
        self._study = self._patients = None
        self.refresh_files = lambda: None
        study = Study(self.root / Path(name).expanduser(), self.workers)
        example = study.inputs.example or ("" if study.inputs.table else example)
        applies = self._form_is_due and apply_form
        if example and self.starts_studies and not (applies and self.form.table):
            study.set({}, self.form.preset if applies else None)
            use_example(study, example)
        if applies:
            before = study.protocol
            self.form.apply_to(study)
            if study.protocol != before and not self.form.table:
                self._supply_example(study)
        if self.starts_studies or (applies and study.inputs.table):
            study.save()
            if study.folder.path.parent == self.root:
                write_whole(self.root / colab.LAST_STUDY, name.encode())
        self._study = study
        self.stages.may_work = unattended() or not self.starts_studies or bool(example)
        return study

    def choose(self, stage: Stage, changes: Mapping[str, Any], preset: str | None = None) -> None:
        """Save a panel's choice in the protocol, and bring the notebook up to date."""
        try:
            self.study.set(changes, preset, stage.shown)
            if preset:
                self._supply_example(self.study)
            self.changed(stage)
        except InputError as error:
            stage.add(stage.refuse(error))

    def changed(self, stage: Stage, itself: bool = True) -> None:
        self._patients = None
        self.study.save()
        self.refresh_files()
        stage.changed(itself)

    def choose_table(
        self, stage: Stage, shown: TableSettings, changed: TableSettings, itself: bool = True
    ) -> None:
        """Save those settings of the sheet in which `changed` differs from what a panel showed."""
        changes = {}
        for name, value in changed.model_dump(mode="json").items():
            if getattr(changed, name) != getattr(shown, name):
                changes[f"table.{name}"] = value
        try:
            self.study.set(changes, shown=self.study.protocol.model_copy(update={"table": shown}))
            self.changed(stage, itself)
        except InputError as error:
            stage.add(stage.refuse(error))

    def inspection(self) -> Inspection:
        """Give the reading of the study's sheets. All panels share one, until a setting or a file changes."""
        self.needs_sheet()
        study = self.study
        paths = study.table_paths
        with_scans = bool(study.inputs.scans)
        contents = [
            (path, checksum(path.read_bytes())) for path in filter(None, [*paths, study.volumes_path])
        ]
        wanted = (study.protocol, with_scans, len(paths), contents)
        if self._inspection is None or wanted != self._inspected:
            self._inspection = inspect_study(paths, study.protocol, with_scans, study.volumes_path)
            self._inspected = wanted
        return self._inspection

    def patients(self, afresh: bool = False) -> Patients:
        """Give the study's patients. They are worked out again if any notebook has changed the study."""
        self.study.catch_up()
        setup = (self.study.protocol, self.study.inputs)
        if self._patients is None or afresh or setup != self._setup_of_patients:
            self._patients = self.study.patients()
            self._setup_of_patients = setup
        return self._patients

    def needs_sheet(self) -> None:
        self.study.catch_up()
        if self.study.inputs.table is None:
            raise Waiting("Waiting for your sheet of patients. Add it above, and this part fills itself in.")

    def needs(self, step: str) -> None:
        """Name the first notebook that has not been run, up to this step's."""
        if self.form.table:
            return
        for earlier in STEPS[: STEPS.index(step) + 1]:
            if not self.study.folder.has_run(earlier):
                raise Waiting(
                    f"The study “{self.name}” is not ready for this. Run {NOTEBOOKS[earlier]} first."
                )

    def needs_findings(self, step: str) -> None:
        if step not in self.findings:
            raise Waiting("This appears once the step above has run.")

    def run(self, until: str) -> Findings:
        if STEPS.index(until) >= STEPS.index("train"):
            colab.equip_for_training(self.study.protocol)
        self.findings = self.study.run(until, self.redraw_split)
        self.redraw_split, self._patients = False, None
        return self.findings

    def _protocol(self) -> Protocol | None:
        if self._study is None:
            return None
        return self._study.protocol

    def _supply_example(self, study: Study) -> None:
        """Other settings may call for another outcome, more sequences or a second reader."""
        if study.inputs.example == "synthetic" and self.starts_studies:
            use_example(study, "synthetic")

    def _from_form(self) -> tuple[str, str]:
        """The study's name, and the example that fills it if it is new."""
        form = self.form
        if form.data == "my own files" or (self.starts_studies and (form.table or form.scans)):
            return form.study_folder or OWN_STUDY, ""
        example = "synthetic" if form.data == "as last time" else form.data.removesuffix(" example")
        if form.study_folder:
            is_begun = (self.root / Path(form.study_folder).expanduser() / "protocol.yaml").is_file()
            return form.study_folder, "" if is_begun and form.data == "as last time" else example
        last = read_if_there(self.root / colab.LAST_STUDY) if form.data == "as last time" else None
        if last and last.decode() in self.studies():
            return last.decode(), ""
        return f"{example}_example", example
