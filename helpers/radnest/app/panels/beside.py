"""Running a paper's workflow on other patients, and showing its tables beside the paper's."""

from pathlib import Path

import ipywidgets as widgets

from radnest.app.controls import choice, part, said
from radnest.app.form import Form
from radnest.app.hosts import colab
from radnest.app.stages import Stage, Waiting
from radnest.app.widgets.download import DownloadButton
from radnest.columns import DOSE_CAVEAT, is_dose
from radnest.errors import InputError, counted
from radnest.examples.studies import EXAMPLES, use_example
from radnest.lessons.published.layouts import LAYOUTS
from radnest.lessons.published.papers import papers
from radnest.lessons.published.rerun import copy_under_preset, ids_in_test_set, open_workflow_study
from radnest.lessons.published.results import WorkflowResults
from radnest.report.pages.rendering import render
from radnest.study.records.inputs import Inputs
from radnest.study.sharing.results_zip import write_results_zip
from radnest.study.study import Study

_EXAMPLES = {f"{name}_example": name for name in EXAMPLES}


class Beside:
    def __init__(self, form: Form, root: Path) -> None:
        """`root` holds the user's studies."""
        self._form, self._root = form, root
        self._chosen = {
            "study": form.study_folder or next(iter(_EXAMPLES)),
            "preset": form.preset or next(iter(LAYOUTS)),
        }

    def choices_panel(self, stage: Stage) -> list[widgets.Widget]:
        def chooser(label: str, key: str, names: list[str]) -> widgets.Widget:
            def choose(name: str) -> None:
                self._chosen[key] = name
                stage.changed(itself=False)

            return choice(label, {name: name for name in names}, self._chosen[key], choose)

        studies = sorted(path.parent.name for path in self._root.glob("*/protocol.yaml"))
        return [
            chooser("Patients", "study", [*studies, *_EXAMPLES]),
            chooser("Workflow", "preset", list(LAYOUTS)),
        ]

    def tables_panel(self, stage: Stage) -> list[widgets.Widget]:
        preset = self._chosen["preset"]
        if preset not in LAYOUTS:
            raise InputError(f"{preset} follows no paper. Choose one of {', '.join(LAYOUTS)}.")
        paper = papers()[preset]
        if not stage.stages.may_work:
            raise Waiting(f"This workflow follows: {paper.title}.", "Run it on these patients")
        study, remark = self._study(stage, preset)
        colab.equip_for_training(study.protocol)
        findings = study.run()
        comparisons = LAYOUTS[preset](paper, WorkflowResults(study.folder))
        has_dose = any(is_dose(cells[0]) for one in comparisons for cells in one.own.to_numpy())
        remarks = [DOSE_CAVEAT * has_dose, remark, f"The report is in the ZIP, and in {study.folder.path}."]
        patients = study.patients()
        tables = render(
            "beside.html",
            title=paper.title,
            event=patients.cohort.outcome_kind.labels[1],
            synthetic=patients.synthetic,
            comparisons=comparisons,
        )
        return [
            widgets.HTML(tables),
            part("heading", "What your run found"),
            said(findings["train"]),
            said(filter(None, remarks), "quiet"),
            DownloadButton(write_results_zip(study)),
        ]

    def _study(self, stage: Stage, preset: str) -> tuple[Study, str]:
        """Ready to run, with a remark on its patients. An example is fitted to the preset's needs."""
        name, form = self._chosen["study"], self._form.model_copy(update={"preset": ""})
        source = Study(self._root / Path(name).expanduser(), stage.stages.workers(form.cores))
        if example := source.inputs.example or ("" if source.inputs.table else _EXAMPLES.get(name)):
            study = open_workflow_study(source, preset)
            study.inputs = Inputs()
            form.apply_to(study)
            use_example(study, example)
            return study, study.inputs.credit
        if source.inputs.table is None:
            raise InputError(f"The study “{name}” has no sheet yet. Give it its files in 01_preprocess.")
        study, left_out = copy_under_preset(source, preset), len(ids_in_test_set(source))
        form.apply_to(study)
        return study, f"The test set of “{name}” ({counted(left_out, 'patient')}) was left out." * bool(
            left_out
        )
