"""The last step gathers what the other steps found, and has the report written from it."""

from collections import Counter
from dataclasses import replace
from functools import cache, partial

import pandas as pd

from radnest.imaging.case import VOXEL_COLUMNS
from radnest.imaging.preparation.patch import Patch
from radnest.learning.descriptions import training_notes
from radnest.learning.validation.results import NestedResults
from radnest.measuring.local_features import LocalFeature
from radnest.measuring.maps import MappableScan, image_of, region_of
from radnest.measuring.sequences import sequence_prefixes
from radnest.model.frozen import SMALL_MODEL_FILE, load_model
from radnest.region import whole
from radnest.report.evidence import Evidence
from radnest.report.figures.feature_images import ImageWithMask
from radnest.study.parallel import Workers
from radnest.study.records.patients import ExclusionStage, Patients
from radnest.study.records.scorings import read_scorings
from radnest.study.sharing.exclusion_reasons import shareable_reason
from radnest.study.steps import explain
from radnest.study.steps.cohort_table import cohort_table, outline_origins
from radnest.study.steps.robustness import steadiness_of
from radnest.study.steps.train import StudyTraining
from radnest.study.store.keys import key_of
from radnest.study.store.tables import read_table

_ALGORITHM = 9
"""Raise this whenever a change alters the report's wording, tables or figures."""


def key(training: StudyTraining) -> str:
    """Give the key of the report. Any other step's table may find its way into the report, so each counts."""
    patients = training.patients
    tables = {}
    for step in ("train", "explain"):
        for name, file_checksum in patients.folder.checksums(step).items():
            if name.endswith(".csv"):
                tables[name.removeprefix("results/")] = file_checksum
    records = [
        _count_exclusions(patients),
        read_scorings(patients),
        training.split.notes,
        patients.inputs.credit,
        _volumes_of_those_included(patients),
    ]
    origins = outline_origins(patients)
    if len(origins):
        records.append(origins)
    return key_of(_ALGORITHM, explain.key(training), tables, records)


def publish(training: StudyTraining, workers: Workers) -> list[str]:
    """Write the report with its tables and figures, and give its cautions as the findings."""
    # A run that stops before this step does without the libraries for Word files and for statistics.
    from radnest.report.contents import study_report
    from radnest.study.sharing.documents import report_files

    workers.say("Writing the report.")
    report = study_report(gather_evidence(training, workers))
    findings = [
        *report.cautions,
        "The report is report.html, and for editing report.docx (the manuscript) and supplement.docx. "
        "Its tables are in results/tables.xlsx.",
    ]
    return training.patients.folder.publish("report", key(training), report_files(report), findings)


def gather_evidence(training: StudyTraining, workers: Workers) -> Evidence:
    """Gather all that the report is written from. The steps before this one must have run."""
    patients = training.patients
    folder = patients.folder

    @cache
    def read_result(name: str) -> pd.DataFrame | None:
        place = f"results/{name}.csv"
        if folder.read_result(place) is None:
            return None
        return read_table(folder, place)

    def read_figure(name: str) -> bytes | None:
        return folder.read_result(f"results/{name}.png")

    images = None
    if patients.with_scans:
        images = partial(_images_of_feature, patients)

    nested = NestedResults(training.results(workers), training.development, patients.protocol)
    by_outline, steadiness = steadiness_of(nested, nested.models.final_options, training.outlines)
    small_model = None
    if SMALL_MODEL_FILE in folder.files_of("train"):
        small_model = load_model(folder.path / SMALL_MODEL_FILE)
    return Evidence(
        model=load_model(folder.path).with_steadiness(steadiness),
        small_model=small_model,
        other_outlines=by_outline,
        patch=partial(_patch_if_kept, patients),
        mappable_scan=partial(_mappable_scan_if_kept, patients),
        data=replace(training.everyone, perturbed=training.development.perturbed),
        rows=_facts_by_row(training),
        exclusions=_count_exclusions(patients),
        scorings=read_scorings(patients),
        split_notes=training.split.notes,
        training_notes=training_notes(nested),
        credit=patients.inputs.credit,
        read=read_result,
        figure=read_figure,
        images=images,
        steps_run=nested.steps_run,
        volumes=_volumes_of_those_included(patients),
    )


def _volumes_of_those_included(patients: Patients) -> pd.DataFrame:
    volumes = patients.cohort.volumes
    return volumes[volumes.index.isin(patients.included())]


def _facts_by_row(training: StudyTraining) -> pd.DataFrame:
    """Give, for those who take part, the sheet's facts, the side of the split, and cohort.csv's columns."""
    patients = training.patients
    rows = patients.cohort.rows.loc[patients.included()].assign(split=training.split.assignment)
    if not patients.with_scans:
        return rows
    scans = cohort_table(patients).loc[rows.index]
    rows = rows.join(scans.drop(columns=list(rows), errors="ignore"))
    for prefix in sequence_prefixes(patients.protocol).values():
        voxel_sides = scans[[prefix + column for column in VOXEL_COLUMNS]]
        rows[f"{prefix}pixel_mm"] = voxel_sides.min(axis=1)
        rows[f"{prefix}slice_spacing_mm"] = voxel_sides.max(axis=1)
    return rows


def _patch_if_kept(patients: Patients, name: str) -> Patch | None:
    if not patients.first_reader.has_images(name):
        return None
    return patients.images(name).patch


def _mappable_scan_if_kept(patients: Patients, name: str, column: str) -> MappableScan | None:
    if not patients.first_reader.has_images(name):
        return None
    feature = LocalFeature.named(column)
    prepared = patients.images(name, feature.label)
    return MappableScan.of(feature, prepared, patients.sequence_protocols[feature.label])


def _images_of_feature(patients: Patients, name: str, column: str) -> tuple[ImageWithMask, ImageWithMask]:
    """Give the unfiltered image of a feature's region in one patient, and the one it was taken from."""
    feature = LocalFeature.named(column)
    prepared = patients.images(name, feature.label)
    region = region_of(feature, prepared)
    filtered = image_of(feature, region, patients.sequence_protocols[feature.label], whole(region.image))
    return (region.image, region.mask, region.spacing), (filtered, region.mask, region.spacing)


def _count_exclusions(patients: Patients) -> pd.DataFrame:
    """Count those who were left out by `stage` and `reason`, in the order of the flow diagram.

    The reasons for lacking an outcome are set phrases, and the user's are given as far as they can name
    nobody. The other reasons are not given, because they may name patients or their files.
    """
    reasons_by_stage: dict[ExclusionStage, Counter[str]] = {stage: Counter() for stage in ExclusionStage}
    for exclusion in patients.exclusions().values():
        reason = ""
        if exclusion.stage is ExclusionStage.NO_OUTCOME and exclusion.reason != "no outcome":
            reason = exclusion.reason
        elif exclusion.stage is ExclusionStage.BY_USER:
            reason = shareable_reason(exclusion.reason, patients.cohort.rows.index)
        reasons_by_stage[exclusion.stage][reason] += 1

    rows = []
    for stage, counts in reasons_by_stage.items():
        for reason in sorted(counts):
            rows.append((str(stage), reason, counts[reason]))
    return pd.DataFrame(rows, columns=["stage", "reason", "n"]).astype({"stage": object, "n": int})
