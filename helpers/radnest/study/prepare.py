"""The first step: read each patient's files once, and keep a small prepared image of the tumour."""

from functools import partial

import pandas as pd

from radnest.errors import InputError, counted, listing
from radnest.measure import prepare_files
from radnest.packing import State
from radnest.protocol import Protocol
from radnest.report.gallery import Card, gallery_page, three_planes
from radnest.study.parallel import Crashed, Workers, guarded
from radnest.study.patients import Patients, Stage
from radnest.study.register import register
from radnest.study.roster import Files
from radnest.study.tables import table_file

GALLERY = "prepared/check.html"
_SECONDS_A_PATIENT = 0.8


def refuse_if_files_are_gone(patients: Patients) -> None:
    """Going on without these patients would quietly change the cohort."""
    gone = [name for name in patients.included() if _is_to_do(patients, name)]
    if gone := [name for name in gone if not patients.enrolment.files[name].are_there()]:
        raise InputError(
            f"The scans of {listing(gone)} must be read again, because the image settings changed or their "
            "prepared images were lost, but the files are no longer there. Add those scans again, go back to "
            "the earlier settings, or leave these patients out."
        )


def prepare_scans(patients: Patients, workers: Workers) -> None:
    """Patients who are left out for now are prepared too, so that they can return without their files."""
    files = patients.enrolment.files
    to_do = [name for name in files if _is_to_do(patients, name) and files[name].are_there()]
    if not to_do:
        return
    workers.announce("Preparing", len(to_do), "scan", _SECONDS_A_PATIENT)
    jobs = workers.run(
        "Preparing", to_do, lambda name: partial(guarded, _prepare_one, files[name], patients.protocol)
    )
    with patients.prepared.filling():
        for name, result in jobs:
            if isinstance(result, Crashed):
                patients.failures[name] = result.reason
                continue
            images = {patients.images_key(name): result.pop("images")} if "images" in result else {}
            patients.prepared.add({patients.preparation_keys[name]: result} | images)


def refuse_if_nobody_is_left(patients: Patients) -> None:
    if patients.included():
        return
    excluded = patients.exclusions()
    first = max(excluded, key=lambda name: excluded[name].stage is Stage.UNUSABLE)
    raise InputError(f"None of the patients can be used. For instance {first}: {excluded[first].reason}")


def publish(patients: Patients) -> list[str]:
    """Quick enough to do on every run, so it needs no key."""
    table = register(patients)
    files = {"cohort.csv": table_file(table.reset_index(), patients.synthetic)}
    shown = cards(patients, table)
    if shown:
        files[GALLERY] = gallery_page(shown, table, patients.synthetic).encode()
    return patients.folder.publish("prepare", "", files, _findings(patients, shown))


def cards(patients: Patients, register: pd.DataFrame) -> list[Card]:
    """For the check gallery: those who failed first, then the doubtful."""
    table = register.reindex(list(patients.enrolment.files))
    flags = table["flags"].fillna("") if "flags" in table else {}
    shown = [
        Card(
            id=name,
            picture=patients.summary(name).get("picture", ""),
            volume_cm3=patients.summary(name).get("volume_cm3"),
            problem=patients.scan_problem(name),
            doubts=flags.get(name, ""),
            left_out=table.at[name, "reason"],
        )
        for name in table.index
    ]
    return sorted(shown, key=lambda card: (not card.problem, not card.doubts))


def _findings(patients: Patients, shown: list[Card]) -> list[str]:
    included, excluded = patients.included(), patients.exclusions()
    events = int(patients.cohort.rows["outcome"][included].sum())
    without, event = patients.cohort.labels
    outcomes = f"{events} “{event}” and {len(included) - events} “{without}”"
    sentences = [f"{counted(len(included), 'patient')} can be used: {outcomes}."]
    for stage in Stage:
        names = [name for name, exclusion in excluded.items() if exclusion.stage is stage]
        if stage is Stage.UNUSABLE:
            sentences += [f"Left out, {name}: {excluded[name].reason}" for name in names]
        elif names:
            sentences.append(f"Left out, {stage}: {listing(names)}.")
    if doubtful := [card.id for card in shown if card.doubts and card.id in included]:
        sentences.append(f"Worth a second look in the check gallery ({GALLERY}): {listing(doubtful)}.")
    if named := sum(files.identified for files in patients.enrolment.files.values()):
        sentences.append(
            f"The DICOM headers of {counted(named, 'patient')} still identify them. Nothing from those "
            "headers reaches the results, but the original files are not fit to share."
        )
    return sentences


def _is_to_do(patients: Patients, name: str) -> bool:
    return name in patients.preparation_keys and not patients.summary(name)


def _prepare_one(files: Files, protocol: Protocol) -> State:
    prepared = prepare_files(*files.sources, protocol)
    region = next(iter(prepared.regions.values()))
    measured = region.image[region.mask]
    return {
        "images": prepared.to_state(),
        "picture": three_planes(*prepared.view()),
        "volume_cm3": prepared.volume_cm3,
        "intensities": [float(measured.min()), float(measured.max())],
        "structure": prepared.structure,
        "acquisition": prepared.acquisition,
        "notes": list(prepared.notes),
        "flags": list(prepared.flags),
    }
