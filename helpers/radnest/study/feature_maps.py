"""This module maps a study's leading features in its patients, from the prepared images that it stores."""

from dataclasses import dataclass

import numpy as np
import SimpleITK as sitk

from radnest.columns import readable_name
from radnest.errors import InputError
from radnest.imaging.volumes.grids import transform_points
from radnest.measuring.local_features import LocalFeature, leading_local_features
from radnest.measuring.maps import MappableScan
from radnest.model.frozen import MODEL_FILE, load_quietly
from radnest.packing import DamagedError
from radnest.protocol.modalities import intensity_units
from radnest.study.store.tables import read_table
from radnest.study.study import Study

_MOST_FEATURES = 6
_IMPORTANCE_FILE = "results/delivered_importance.csv"


@dataclass(frozen=True)
class PatientMap:
    """This is the map of one feature in one patient, or in one of their lesions."""

    label: str
    """The label of the sequence that the feature is measured on."""
    image: sitk.Image
    """The map, in floats. It is NaN outside the feature's region."""
    is_placed: bool
    """Whether it lies in the physical space of that sequence's scan.

    Images that an earlier release prepared have no position. Their map has axes that run to the patient's
    left, back and head, and can be laid over the scan by `outline_centre_mm`.
    """
    outline_centre_mm: np.ndarray
    """The mean position of the voxels of the tumour's outline, as x, y and z in the space of `image`."""
    kernel_mm: tuple[float, ...]
    """The sides of the kernel along the x, y and z axes of `image`."""


def mappable_features(study: Study) -> dict[str, str]:
    """Give the final model's leading features that have a map, best first, with their readable names.

    There are none until the study is trained and explained, and none in a study of ready-made features.
    """
    folder = study.folder
    if MODEL_FILE not in folder.files_of("train") or folder.read_result(_IMPORTANCE_FILE) is None:
        return {}
    model = load_quietly(folder.path)
    leading = leading_local_features(read_table(folder, _IMPORTANCE_FILE), model.card.image_columns)
    units = intensity_units(model.protocol)
    return {name: readable_name(name, units) for name in leading[:_MOST_FEATURES]}


def map_of(study: Study, row_id: str, feature: str) -> PatientMap:
    """Map a feature in one patient, under the study's protocol. The scans need not be there any more."""
    local = LocalFeature.named(feature)
    patients = study.patients()
    if local.label not in patients.protocol.scans.labels:
        raise InputError(f"{feature} is not measured on any of this study's sequences.")
    if not patients.with_scans or not patients.first_reader.has_images(row_id):
        raise InputError(f"The study has no prepared scan of {row_id}, so there is nothing to map.")
    try:
        prepared = patients.images(row_id, local.label)
    except (DamagedError, FileNotFoundError):
        raise InputError(f"The prepared scan of {row_id} is damaged or gone. Prepare it again.") from None

    protocol = patients.sequence_protocols[local.label]
    is_placed = prepared.patch.affine is not None
    if not is_placed and protocol.preparation.orientation != "lps":
        raise InputError(
            "An earlier release prepared this scan, and did not note which way its axes run. "
            "Use the command radnest map on the scan itself."
        )
    scan = MappableScan.of(local, prepared, protocol)
    centre = transform_points(np.argwhere(scan.patch.tumour).mean(axis=0)[::-1], scan.patch_affine)
    return PatientMap(local.label, scan.whole_map(), is_placed, centre, scan.kernel_mm)
