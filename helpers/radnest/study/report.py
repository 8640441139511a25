"""The last step: the report, its tables and its figures."""

from functools import cache, partial

import pandas as pd

from radnest.imaging.case import VOXEL_COLUMNS
from radnest.learning.results import Results
from radnest.learning.wording import training_notes
from radnest.measure import feature_image
from radnest.model.frozen import load_model
from radnest.report.evidence import Evidence
from radnest.report.outline_figures import View
from radnest.sequences import sequence_prefixes
from radnest.study import explain
from radnest.study.disk import read_if_there
from radnest.study.keys import key_of
from radnest.study.parallel import Workers
from radnest.study.patients import Patients, Stage
from radnest.study.register import register
from radnest.study.split import scorings
from radnest.study.tables import read_table
from radnest.study.train import Training

_ALGORITHM = 3


def key(training: Training) -> str:
    """Any other step's table may find its way into the report, so each counts."""
    patients, folder = training.patients, training.patients.folder
    tables = {path.name: path.read_bytes() for path in (folder.path / "results").glob("*.csv")}
    given = {name: content for name, content in tables.items() if not name.startswith("table")}
    records = [_exclusions(patients), scorings(folder), training.split.notes, patients.inputs.credit]
    return key_of(_ALGORITHM, explain.key(training), given, records)


def publish(training: Training, workers: Workers) -> list[str]:
    from radnest.report.contents import study_report
    from radnest.study.documents import document_files

    workers.say("Writing the report.")
    document = study_report(gather(training, workers))
    findings = [
        *(caution for section in document.sections for caution in section.cautions),
        "The report is report.html, and report.docx for editing. Its tables are in results/tables.xlsx.",
    ]
    return training.patients.folder.publish("report", key(training), document_files(document), findings)


def gather(training: Training, workers: Workers) -> Evidence:
    patients, folder = training.patients, training.patients.folder

    @cache
    def read(name: str) -> pd.DataFrame | None:
        place = f"results/{name}.csv"
        return read_table(folder, place) if (folder.path / place).is_file() else None

    done = Results(training.results(workers), training.development, patients.protocol)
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


def _rows(training: Training) -> pd.DataFrame:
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
        (one.stage, one.reason if one.stage is Stage.NO_OUTCOME and one.reason != "no outcome" else "")
        for one in patients.exclusions().values()
    ]
    distinct = sorted(set(found), key=lambda entry: (list(Stage).index(entry[0]), entry[1]))
    rows = [(str(stage), reason, found.count((stage, reason))) for stage, reason in distinct]
    return pd.DataFrame(rows, columns=["stage", "reason", "n"]).astype({"stage": object, "n": int})
