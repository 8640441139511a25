"""The first step: read each patient's files once, and keep a small prepared image of the tumour."""

from collections.abc import Callable, Iterable
from functools import partial

import pandas as pd

from radnest.errors import InputError, counted, listing
from radnest.imaging.files.sources import Source
from radnest.imaging.preparation.prepared import Prepared
from radnest.measuring.scan import prepare_files, prepare_second_outline
from radnest.measuring.sequences import protocol_for_sequence
from radnest.packing import State, pack
from radnest.protocol import Protocol
from radnest.report.pages.gallery import GalleryCard, by_sequence, gallery_page, three_planes
from radnest.study.parallel import Job, Workers
from radnest.study.records.patients import ExclusionStage, Patients
from radnest.study.records.scan_files import Files
from radnest.study.steps.cohort_table import register
from radnest.study.store.measurements import Reading, images_key
from radnest.study.store.tables import table_file

GALLERY = "prepared/check.html"
_SECONDS_A_SCAN, _SECONDS_FOR_N4 = 0.8, 3


def refuse_if_files_are_gone(patients: Patients) -> None:
    """Going on without these patients would quietly change the cohort."""
    included = patients.included()
    if gone := [name for name in _waiting(patients.first, included) if not _can_read(patients, name)]:
        raise InputError(
            f"The scans of {listing(gone)} must be read again, because the image settings changed or their "
            "prepared images were lost, but the files are no longer there. Add those scans again, go back to "
            "the earlier settings, or leave these patients out."
        )
    if gone := [name for name in _waiting(patients.second, included) if not _can_read_twice(patients, name)]:
        raise InputError(
            f"The second reader's outlines of {listing(gone)} are still to be prepared, but they or their "
            "scans are no longer there. Add those files again, or go on without a second reader "
            "(--no-second-masks)."
        )


def prepare_scans(patients: Patients, workers: Workers) -> None:
    """Patients who are left out for now are prepared too, so that they can return without their files."""
    files, second = patients.enrolment.files, patients.enrolment.second
    _prepare(
        patients,
        patients.first,
        [name for name in _waiting(patients.first, files) if _can_read(patients, name)],
        lambda name: partial(_prepare_one, files[name]),
        workers,
    )
    usable = [name for name in second if "sequences" in patients.summary(name)]
    _prepare(
        patients,
        patients.second,
        [name for name in _waiting(patients.second, usable) if _can_read_twice(patients, name)],
        lambda name: partial(_prepare_second, files[name], second[name].source),
        workers,
    )


def _prepare(
    patients: Patients,
    reading: Reading,
    names: list[str],
    work_for: Callable[[str], Callable[[Protocol], State]],
    workers: Workers,
) -> None:
    if not names:
        return
    protocol = patients.protocol

    def jobs_for(name: str) -> dict[str, Job]:
        waiting = reading.unprepared(name).items()
        return {
            key: partial(work_for(name), protocol_for_sequence(protocol, label)) for label, key in waiting
        }

    seconds = _SECONDS_A_SCAN + _SECONDS_FOR_N4 * protocol.preparation.bias_correction
    noun = "scan" if reading is patients.first else "second outline"
    workers.announce("Preparing", sum(len(reading.unprepared(name)) for name in names), noun, seconds)
    with patients.prepared.filling():
        for key, result in reading.work("Preparing", names, jobs_for, workers):
            images = {images_key(key): result.pop("images")} if "images" in result else {}
            patients.prepared.add({key: result} | images)


def refuse_if_nobody_is_left(patients: Patients) -> None:
    if patients.included():
        return
    excluded = patients.exclusions()
    first = max(excluded, key=lambda name: excluded[name].stage is ExclusionStage.UNUSABLE)
    raise InputError(f"None of the patients can be used. For instance {first}: {excluded[first].reason}")


def publish(patients: Patients) -> list[str]:
    """Quick enough to do on every run, so it needs no key."""
    table = register(patients)
    files = {"cohort.csv": table_file(table.reset_index(), patients.synthetic)}
    shown = cards(patients, table)
    if shown:
        files[GALLERY] = gallery_page(shown, table, patients.synthetic).encode()
    return patients.folder.publish("prepare", "", files, _findings(patients, shown))


def cards(patients: Patients, register: pd.DataFrame) -> list[GalleryCard]:
    """For the check gallery: those who failed first, then the doubtful."""
    table = register.reindex(list(patients.enrolment.files))
    flags = table["flags"].fillna("") if "flags" in table else {}
    shown = [
        GalleryCard(
            id=name,
            picture=by_sequence(
                {label: own["picture"] for label, own in patients.summary(name).get("sequences", {}).items()}
            ),
            volume_cm3=patients.summary(name).get("volume_cm3"),
            problem=patients.scan_problem(name),
            doubts=flags.get(name, ""),
            left_out=table.at[name, "reason"],
        )
        for name in table.index
    ]
    return sorted(shown, key=lambda card: (not card.problem, not card.doubts))


def _findings(patients: Patients, shown: list[GalleryCard]) -> list[str]:
    included, excluded = patients.included(), patients.exclusions()
    events = int(patients.cohort.rows["outcome"][included].sum())
    without, event = patients.cohort.outcome_kind.labels
    outcomes = f"{events} “{event}” and {len(included) - events} “{without}”"
    sentences = [f"{counted(len(included), 'patient')} can be used: {outcomes}."]
    for stage in ExclusionStage:
        names = [name for name, exclusion in excluded.items() if exclusion.stage is stage]
        if stage is ExclusionStage.UNUSABLE:
            sentences += [f"Left out, {name}: {excluded[name].reason}" for name in names]
        elif names:
            sentences.append(f"Left out, {stage}: {listing(names)}.")
    if len(labels := patients.protocol.scans.labels) > 1:
        sentences.append(f"Each is measured on {len(labels)} sequences: {listing(labels, 20)}.")
    sentences += _about_the_second_reader(patients)
    if doubtful := [card.id for card in shown if card.doubts and card.id in included]:
        sentences.append(f"Worth a second look in the check gallery ({GALLERY}): {listing(doubtful)}.")
    if named := sum(files.identified for files in patients.enrolment.files.values()):
        sentences.append(
            f"The DICOM headers of {counted(named, 'patient')} still identify them. Nothing from those "
            "headers reaches the results, but the original files are not fit to share."
        )
    return sentences


def _about_the_second_reader(patients: Patients) -> list[str]:
    second = patients.second
    problems = {name: second.problem(name) for name in second.preparation_keys}
    sentences = [f"Second outline not used, {name}: {why}" for name, why in problems.items() if why]
    dice = pd.Series({name: second.summary(name).get("dice") for name in problems}, dtype=float).dropna()
    if len(dice):
        sentences.append(
            f"The two readers' outlines overlap with a median Dice of {dice.median():.2f}; the lowest is "
            f"{dice.min():.2f} ({dice.idxmin()}). Each patient's is in cohort.csv."
        )
    return sentences


def _waiting(reading: Reading, names: Iterable[str]) -> list[str]:
    return [name for name in names if reading.unprepared(name)]


def _can_read(patients: Patients, name: str) -> bool:
    return patients.enrolment.files[name].are_there()


def _can_read_twice(patients: Patients, name: str) -> bool:
    return _can_read(patients, name) and patients.enrolment.second[name].source.exists()


def _prepare_second(files: Files, outline: Source, protocol: Protocol) -> State:
    prepared, dice = prepare_second_outline(*files.sources, outline, protocol)
    return _facts(prepared) | {"dice": dice}


def _facts(prepared: Prepared) -> State:
    return {
        "images": pack(prepared.to_state()),
        "volume_cm3": prepared.volume_cm3,
        "structure": prepared.structure,
        "acquisition": prepared.acquisition,
        "notes": list(prepared.notes),
        "flags": list(prepared.flags),
    }


def _prepare_one(files: Files, protocol: Protocol) -> State:
    prepared = prepare_files(*files.sources, protocol)
    region = next(iter(prepared.regions.values()))
    measured = region.image[region.mask]
    return _facts(prepared) | {
        "brain_mask": prepared.patch.brain is not None,
        "edited_rim": prepared.patch.rim is not None,
        "picture": three_planes(*prepared.view()),
        "intensities": [float(measured.min()), float(measured.max())],
    }
