"""The last step: the report, its tables and its figures."""

from functools import cache, partial

import pandas as pd

from radnest.imaging.case import VOXEL_COLUMNS
from radnest.learning.descriptions import training_notes
from radnest.learning.validation.results import NestedResults
from radnest.measuring.scan import feature_image
from radnest.measuring.sequences import sequence_prefixes
from radnest.model.frozen import load_model
from radnest.report.evidence import Evidence
from radnest.report.figures.outlines import View
from radnest.study.parallel import Workers
from radnest.study.records.patients import ExclusionStage, Patients
from radnest.study.records.split import scorings
from radnest.study.steps import explain
from radnest.study.steps.cohort_table import register
from radnest.study.steps.train import StudyTraining
from radnest.study.store.disk import read_if_there
from radnest.study.store.keys import key_of
from radnest.study.store.tables import read_table

_ALGORITHM = 3


def key(training: StudyTraining) -> str:
    """Any other step's table may find its way into the report, so each counts."""
    patients, folder = training.patients, training.patients.folder
    tables = {path.name: path.read_bytes() for path in (folder.path / "results").glob("*.csv")}
    given = {name: content for name, content in tables.items() if not name.startswith("table")}
    records = [_exclusions(patients), scorings(folder), training.split.notes, patients.inputs.credit]
    return key_of(_ALGORITHM, explain.key(training), given, records)


def publish(training: StudyTraining, workers: Workers) -> list[str]:
    from radnest.report.contents import study_report
    from radnest.study.sharing.documents import document_files

    workers.say("Writing the report.")
    document = study_report(gather(training, workers))
    findings = [
        *(caution for section in document.sections for caution in section.cautions),
        "The report is report.html, and report.docx for editing. Its tables are in results/tables.xlsx.",
    ]
    return training.patients.folder.publish("report", key(training), document_files(document), findings)


def gather(training: StudyTraining, workers: Workers) -> Evidence:
    patients, folder = training.patients, training.patients.folder

    @cache
    def read(name: str) -> pd.DataFrame | None:
        place = f"results/{name}.csv"
        return read_table(folder, place) if (folder.path / place).is_file() else None

    done = NestedResults(training.results(workers), training.development, patients.protocol)
    return Evidence(
        model=load_model(folder.path),
        data=training.everyone,
        rows=_rows(training),
        exclusions=_exclusions(patients),
        scorings=scorings(folder),
        split_notes=training.split.notes,
        training_notes=training_notes(done),
        credit=patients.inputs.credit,
        read=read,
        figure=lambda name: read_if_there(folder.path / f"results/{name}.png"),
        images=partial(_images, patients) if patients.enrolment.with_scans else None,
        steps_run=done.steps_run,
    )


def _rows(training: StudyTraining) -> pd.DataFrame:
    patients = training.patients
    rows = patients.cohort.rows.loc[patients.included()].assign(split=training.split.assignment)
    if not patients.enrolment.with_scans:
        return rows
    scans = register(patients).loc[rows.index]
    rows = rows.join(scans.drop(columns=list(rows), errors="ignore"))
    for prefix in sequence_prefixes(patients.protocol).values():
        sides = scans[[prefix + side for side in VOXEL_COLUMNS]]
        rows[f"{prefix}pixel_mm"], rows[f"{prefix}slice_spacing_mm"] = sides.min(axis=1), sides.max(axis=1)
    return rows


def _images(patients: Patients, name: str, column: str) -> tuple[View, View]:
    protocol = patients.protocol
    label, _, rest = column.partition("_") if protocol.scans.labels[0] else ("", "", column)
    prepared = patients.images(name, label)
    image, mask, spacing = feature_image(prepared, protocol, rest)
    plain = next(region.image for region in prepared.regions.values() if region.mask is mask)
    return (plain, mask, spacing), (image, mask, spacing)


def _exclusions(patients: Patients) -> pd.DataFrame:
    """Only the reasons for lacking an outcome are set phrases. Others may name patients or their files."""
    found = [
        (
            one.stage,
            one.reason if one.stage is ExclusionStage.NO_OUTCOME and one.reason != "no outcome" else "",
        )
        for one in patients.exclusions().values()
    ]
    distinct = sorted(set(found), key=lambda entry: (list(ExclusionStage).index(entry[0]), entry[1]))
    rows = [(str(stage), reason, found.count((stage, reason))) for stage, reason in distinct]
    return pd.DataFrame(rows, columns=["stage", "reason", "n"]).astype({"stage": object, "n": int})
