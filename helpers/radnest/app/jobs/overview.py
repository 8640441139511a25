"""This job sees where a study stands: who has which files, what is prepared, and which results hold.

It trains nothing and scores nothing. The screens draw from its `Overview`, and so never wait for the disk.
"""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

import pandas as pd

from radnest.app.jobs.lesion_pictures import LesionFiles
from radnest.app.jobs.standing import BatchCount, Outlines, Overview, TrainingPlan
from radnest.app.jobs.viewing import FilesToView
from radnest.columns import readable_name
from radnest.errors import InputError
from radnest.imaging.files.pairing import find_patients
from radnest.imaging.inventory.catalogue import choose_from
from radnest.protocol.scans import ScanSettings
from radnest.report.pages.gallery import scan_summary
from radnest.study.parallel import Workers
from radnest.study.records.drawn_outlines import has_a_drawing
from radnest.study.records.joining import JoinedCohort
from radnest.study.records.patient_files import PatientFiles
from radnest.study.records.patients import Patients
from radnest.study.records.scan_files import ScanRecord
from radnest.study.records.scorings import read_scorings
from radnest.study.records.shifted_ids import refuse_if_ids_have_shifted
from radnest.study.steps import extract, prepare, report
from radnest.study.steps.cohort_table import cohort_table
from radnest.study.steps.estimates import seconds_to_the_report
from radnest.study.steps.train import StudyTraining
from radnest.study.store.keys import key_of
from radnest.study.study import Study

_FINGERPRINT_LENGTH = 12


def look_at_study(workers: Workers, folder: Path) -> Overview:
    """Give the overview. Whatever stops a part of it is noted there, and nothing is raised."""
    study = Study(folder, workers)
    overview = Overview()
    patients = None
    try:
        patients = study.patients_of(study.draft())
        _look_at_patients(overview, patients)
    except InputError as error:
        overview.problem = str(error)
    study.remember_scans()
    overview.batches = _count_batches(study)

    overview.had_results = study.folder.has_run("train")
    if patients and not overview.problem and not patients.cohort.questions:
        overview.plan = _plan_training(patients, workers.cores)
        with suppress(InputError):
            _look_at_results(overview, study, patients)
    return overview


def _count_batches(study: Study) -> dict[str, BatchCount]:
    known = ScanRecord.read(study.folder).batches
    is_drawn_on = partial(has_a_drawing, study.inputs.drawn.values())
    counts = {}
    latest_digests: dict[str, str] = {}
    for place in reversed(study.inputs.scans):
        if place in known:
            replaced = []
            for name, files in known[place].patients.items():
                if files.digest and latest_digests.setdefault(name, files.digest) != files.digest:
                    replaced.append(name)
            problems = [files.problem for files in known[place].with_lone_scans(is_drawn_on).values()]
            counts[place] = BatchCount(
                problems.count(""), len(problems) - problems.count(""), tuple(replaced)
            )
            continue
        with suppress(InputError):
            found = find_patients(study.folder.locate(place))
            counts[place] = BatchCount(len(found.pairs), len(found.problems))
    return counts


def _look_at_patients(overview: Overview, patients: Patients) -> None:
    joined = patients.joined
    overview.pairing = joined.describe()
    overview.row_count = len(joined.cohort.rows)
    overview.synthetic = patients.synthetic
    if patients.with_scans:
        overview.paired_count = sum(not files.problem for files in joined.files.values())
        overview.pairs = _pairs(joined)
        # The rows of a patient's lesions have the same files, which count once.
        files = {own.digest or name: own.lone_scan or own for name, own in joined.files.items()}.values()
        names = [own.names_to_offer for own in files if own.structures or not own.problem]
        overview.outlines = Outlines(
            structures=[own.structures for own in names if own.structures],
            sequences=[own.sequences for own in names],
            lesion_question=joined.lesion_question,
            lesion_matches=joined.lesion_matches,
        )
        _look_at_outlines(overview.outlines, patients)
    overview.left_out = Counter(str(exclusion.stage) for exclusion in patients.exclusions().values())
    included = patients.included()
    overview.taking_part = patients.count(included)
    overview.unit = patients.unit_of(included)
    overview.included_count = len(included)
    try:
        refuse_if_ids_have_shifted(patients.folder, patients.present)
    except InputError as error:
        overview.shifted_ids = str(error)


def _pairs(joined: JoinedCohort) -> pd.DataFrame:
    """Give a line for each row and each scan, those with a problem first."""
    as_in_the_sheet = joined.cohort.names.as_in_the_sheet
    lines: list[tuple[str, ...]] = [
        (name, "", "", "No scan") for name in as_in_the_sheet(joined.only_in_sheet)
    ]
    lines += [(name, *files.labels, "Not in the sheet") for name, files in joined.only_in_scans.items()]
    for name, files in zip(as_in_the_sheet(joined.files), joined.files.values(), strict=True):
        lines.append((name, *files.labels, files.problem))
    lines.sort(key=lambda line: not line[-1])
    return pd.DataFrame(lines, columns=["ID", "Scan", "Outline", "Problem"])


def _look_at_outlines(outlines: Outlines, patients: Patients) -> None:
    protocol = patients.protocol
    outlines.settings = protocol.scans
    outlines.modalities = patients.modalities.by_label
    outlines.guessed = patients.modalities.guessed
    outlines.bin_widths = {own.extraction.bin_width for own in patients.sequence_protocols.values()}
    for match in outlines.lesion_matches:
        scan, mask = patients.joined.files[match.key].sources
        outlines.lesion_files[match.key] = LesionFiles(scan, mask, protocol.scans)

    reader = patients.first_reader
    included = patients.included()
    outlines.unprepared = sum(bool(reader.unprepared(name)) for name in included)
    table = cohort_table(patients)
    outlines.cards = prepare.gallery_cards(patients, table)
    outlines.summary = scan_summary(table)
    outlines.second_reader = prepare.describe_second_reader(patients.second_reader)
    outlines.left_out_by_user = dict(patients.by_the_user.reasons)
    for name, files in patients.joined.files.items():
        if files.digest or files.lone_scan:
            outlines.files[name] = files.lone_scan or files
            outlines.to_view[name] = _files_to_view(patients, name)
    for name in included:
        outlines.fingerprints.add(_fingerprint(patients.joined.files[name], protocol.scans))
    outlines.identified = patients.joined.identified_count
    outlines.unusable = len(patients.joined.only_in_scans) + sum(
        bool(card.problem) for card in outlines.cards
    )


def _files_to_view(patients: Patients, name: str) -> FilesToView:
    files = patients.joined.files[name]
    files = files.lone_scan or files
    reader = patients.first_reader
    prepared = {}
    if reader.has_images(name):
        prepared = {label: reader.place_of_images(name, label) for label in patients.protocol.scans.labels}
    second = patients.joined.second_outlines.get(name)
    second_mask = second.source if second else None
    are_gone = files.are_gone or files.is_half_replaced
    return FilesToView(*files.sources, files.digest, files.lesion, second_mask, are_gone, prepared)


def _fingerprint(files: PatientFiles, settings: ScanSettings) -> str:
    """Give a hash of which outline lies on which series. How they are prepared has no part in it."""
    first = settings.of_sequence(settings.labels[0])
    chosen: object = [first.structure, first.sequence]
    if files.catalogue:
        names = choose_from(files.catalogue, first, *files.sources).names or {}
        chosen = [names.get("structure"), names.get("sequence")]
    return key_of(files.row_digest, chosen, settings.lesions)[:_FINGERPRINT_LENGTH]


def _plan_training(patients: Patients, cores: int) -> TrainingPlan:
    cohort = patients.cohort
    clinical = [name for name in cohort.predictors if cohort.kinds[name] == "clinical"]
    plan = TrainingPlan(
        sheet_predictors=list(map(readable_name, clinical)),
        sheet_features=len(cohort.predictors.columns) - len(clinical),
    )
    try:
        plan.scorings = len(read_scorings(patients))
        prepare.refuse_if_nobody_is_left(patients)
        prepare.refuse_if_files_are_gone(patients)
        training = _with_a_split(plan, patients)
        included = patients.included()
        plan.development = _describe(patients, training.development_ids)
        plan.test = _describe(patients, training.split.side("test", included))
        plan.predicts = training.outcome_kind.what_is_predicted
        plan.split_notes = training.split.notes
        plan.seconds = seconds_to_the_report(training, cores)
        training.refuse_too_few()
    except InputError as error:
        plan.refusal = str(error)
    return plan


def _with_a_split(plan: TrainingPlan, patients: Patients) -> StudyTraining:
    """Give the training with the stored split or, if the settings rule that out, with the one to come."""
    training = StudyTraining(patients)
    try:
        _ = training.split
    except InputError as error:
        if "--redraw-split" not in str(error):
            raise
        plan.needs_new_split = str(error)
        return StudyTraining(patients, redraw=True)
    return training


def _describe(patients: Patients, ids: Iterable[str]) -> str:
    """Say how many these patients are, and with which outcomes. Give "" if there are none."""
    names = list(ids)
    if not names:
        return ""
    kind = patients.cohort.outcome_kind
    outcomes = kind.describe_outcomes(kind.y_of(patients.cohort.rows.loc[names]))
    return f"{patients.count(names)}: {outcomes}"


def _look_at_results(overview: Overview, study: Study, patients: Patients) -> None:
    folder = study.folder
    if patients.with_scans and any(map(patients.first_reader.unmeasured, patients.included())):
        return
    overview.is_measured = folder.published_key("extract") == extract.key(patients)
    if not folder.published("train"):
        return
    if study.earlier_results:
        overview.is_trained = not study.is_out_of_date("train")
        overview.is_reported = overview.is_trained and bool(folder.published("report"))
        return
    training = StudyTraining(patients)
    overview.is_trained = folder.published_key("train") == training.key
    overview.is_reported = overview.is_trained and bool(folder.published("report", report.key(training)))
