"""Measuring a new patient's scan as the model's own patients were measured."""

import re
from dataclasses import dataclass
from pathlib import Path

from radnest.cohort.patients.matching import loose_id
from radnest.errors import InputError, listing
from radnest.imaging.case import VOXEL_COLUMNS
from radnest.imaging.files import filenames
from radnest.imaging.files.sources import Source
from radnest.imaging.inventory.catalogue import take_catalogue
from radnest.imaging.inventory.visits import A_LATER_VISIT
from radnest.imaging.loading import place_lesions
from radnest.imaging.modality import map_level, modality_misfit, modality_taken_for, scale_misfit
from radnest.imaging.preparation.patch import Patch
from radnest.imaging.preparation.prepared import Prepared
from radnest.lesion import Lesion
from radnest.measuring.scan import Measurement, brain_mask_flags
from radnest.measuring.sequences import extract_sequences, join_remarks, labelled_remark, prepare_sequences
from radnest.migrations.scan_review import doubts_about_modality
from radnest.model.frozen import FrozenModel
from radnest.protocol.scans import ScanSettings
from radnest.protocol.whole import Protocol
from radnest.region import Region

_PLAIN_NAME = re.compile(
    r"(new|my)?[ _-]?(patients?|case|scans?|images?|series|dicom|nifti|data|desktop|documents|downloads)",
    re.IGNORECASE,
)
_PATIENT_CODE = re.compile(r"([^\W\d_]{0,4}|[A-Z _-]+|(?i:patient|subject))[ _.-]?\d+[A-Z\d]*([ _.-]\w+)*")
_YEAR_OR_DAY = re.compile(r"20\d\d([_.-]\d\d){0,2}")


@dataclass(frozen=True)
class MeasuredScan:
    """A new patient's features, with the images that a picture and other outlines need."""

    measurement: Measurement
    pictures: dict[str, Region]
    patches: dict[str, Patch]
    modalities: dict[str, str]
    """`pictures`, `patches` and `modalities` are by the sequence's label."""
    doubts: list[str]
    """The reasons why this scan is unlike those that the model learnt from."""
    acquisitions: dict[str, dict[str, str | float]]
    """For each sequence's label, the series' name and its voxel sizes."""
    structure: str
    """What was outlined, in the file's own words."""
    outline_origin: str
    """How the outline came about, if it was made in radnest."""


def measure_scan(
    model: FrozenModel, scan: Source, mask: Source, lesion: Lesion | None = None
) -> MeasuredScan:
    """Read, prepare and measure a scan under the model's own protocol."""
    protocol = _with_series_named(model.measuring_protocol, scan, mask)
    sequences = prepare_sequences(scan, mask, protocol, lesion)
    for label, prepared in sequences.items():
        misfit = _misfit(model, label, prepared)
        if misfit:
            raise InputError(labelled_remark(label, misfit))
    doubts = {label: _doubts(model, label, prepared) for label, prepared in sequences.items()}
    first = next(iter(sequences.values()))
    return MeasuredScan(
        measurement=extract_sequences(sequences, model.measuring_protocol),
        pictures={label: prepared.picture for label, prepared in sequences.items()},
        patches={label: prepared.patch for label, prepared in sequences.items()},
        modalities={label: model.protocol.scans.modality_of(label) for label in sequences},
        doubts=model.installation_doubts + join_remarks(doubts),
        acquisitions={label: prepared.acquisition for label, prepared in sequences.items()},
        structure=first.structure,
        outline_origin=first.outline_origin,
    )


def lesions_in(model: FrozenModel, scan: Source, mask: Source) -> dict[Lesion, str]:
    """Give the outline's lesions, each with where it lies on the model's first sequence."""
    settings = settings_for_files(model, scan, mask)
    return place_lesions(scan, mask, settings.of_sequence(settings.labels[0]))


def settings_for_files(model: FrozenModel, scan: Source, mask: Source) -> ScanSettings:
    """Give the settings by which the model reads these files."""
    return _with_series_named(model.measuring_protocol, scan, mask).scans


def possible_ids(scan: Path) -> list[str]:
    """Give what the patient may be called, going by the scan's path, the likeliest first."""
    path = scan.absolute()
    stem = filenames.stem(path.name)
    names = [filenames.patient_in_scan_name(stem), path.parent.name, stem, path.parent.parent.name]
    return [name for name in dict.fromkeys(names) if name]


def names_another_patient(scan: Path, patient: str) -> bool:
    """Tell whether a scan's file or folder is named after someone, and so not after this patient.

    The file's name counts first. If it is a plain one, so does the nearest folder that is not named after a
    kind of series. A folder needs more to count, since it may be the user's own, such as ``project2025``.
    """
    path = scan.absolute()
    name = filenames.patient_in_scan_name(filenames.stem(path.name))
    if _begins_with_id(name, patient):
        return False
    if not _is_a_plain_name(name) and (re.search(r"\d", name) or _has_the_form_of(name, patient)):
        return True
    for folder in path.parents:
        if _begins_with_id(folder.name, patient):
            return False
        if not _is_a_plain_name(folder.name):
            is_a_code = _PATIENT_CODE.fullmatch(folder.name) and not _YEAR_OR_DAY.fullmatch(folder.name)
            return bool(is_a_code) or _has_the_form_of(folder.name, patient)
    return False


def _is_a_plain_name(name: str) -> bool:
    """Tell whether a name says only what kind of file it is, as ``T1`` and ``new_patient`` do."""
    if re.search(r"\d", filenames.without_sequence_words(name)):
        return False
    return filenames.has_only_usual_words(name) or bool(_PLAIN_NAME.fullmatch(name))


def _begins_with_id(name: str, patient: str) -> bool:
    """Tell whether a name is this ID and mere words, as ``P7_baseline`` is. ``P7_2`` is not."""
    return bool(re.fullmatch(rf"{re.escape(loose_id(patient))}( [^\W\d]{{3,}})*", loose_id(name)))


def _has_the_form_of(name: str, patient: str) -> bool:
    """Tell whether a name looks like this ID: the same but for its numbers, or a word written as it is."""
    if re.search(r"\d", name + patient):
        return re.sub(r"\d+", "0", loose_id(name)) == re.sub(r"\d+", "0", loose_id(patient))
    return (name.istitle() and patient.istitle()) or (name.isupper() and patient.isupper())


def _with_series_named(protocol: Protocol, scan: Source, mask: Source) -> Protocol:
    """Name the files' only CT or PET, for a model that learnt from that modality and names no series."""
    if protocol.scans.sequence or protocol.scans.modality not in (("ct",), ("pet",)):
        return protocol
    series = take_catalogue(scan, mask, salt="").series
    fitting = [one for one in series if modality_taken_for(one.modality or "") in protocol.scans.modality]
    if len(series) > 1 and len(fitting) == 1:
        return protocol.changed({"scans.sequence": fitting[0].name})
    return protocol


def _misfit(model: FrozenModel, label: str, prepared: Prepared) -> str:
    """Give the reason why a scan is of another modality or scale than the model's, or "" if it is not."""
    trained = model.measuring_protocol.scans.modality_of(label)
    is_stated = label in model.stated_modalities
    misfit = modality_misfit(prepared.found_modality, trained, is_stated, "the model learnt from", label)
    if misfit or label not in model.card.map_levels:
        return misfit
    region = next(iter(prepared.regions.values()))
    return scale_misfit(map_level(region.image[region.mask]), model.card.map_levels[label])


def _doubts(model: FrozenModel, label: str, prepared: Prepared) -> list[str]:
    voxel_mm = [float(prepared.acquisition[side]) for side in VOXEL_COLUMNS]
    series_name = str(prepared.acquisition.get("sequence", ""))
    doubts = model.card.applicability.voxel_doubts(voxel_mm, label)
    doubts += doubts_about_sequence(series_name, model.card.sequences[label])
    if not model.is_under_test:
        doubts += [flag for flag in prepared.flags if flag.startswith(A_LATER_VISIT)]
    doubts += brain_mask_flags(prepared, model.protocol)
    if not model.protocol.scans.modality and not model.card.validation.misreadings:
        doubts += doubts_about_modality(modality_taken_for(prepared.found_modality), model.protocol)
    return doubts


def doubts_about_sequence(name: str, usual_names: list[str]) -> list[str]:
    """Give a sentence if the series is named as another kind of sequence than the training scans were."""
    kinds = filenames.kinds_of_sequence(name)
    usual_kinds = set()
    for usual_name in usual_names:
        usual_kinds |= filenames.kinds_of_sequence(usual_name)
    if kinds and usual_kinds and kinds.isdisjoint(usual_kinds):
        return [f"The scan is called {name}, but the model learnt from {listing(usual_names, 3)}."]
    return []
