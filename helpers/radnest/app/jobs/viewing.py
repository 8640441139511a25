"""This job reads a patient's scans and outlines for the viewer.

It shows the whole scans. Where those have been deleted, it shows the small images that the study prepared.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from radnest.app.viewer.scene import Crop, DrawingGround, Scene, ViewedSequence
from radnest.errors import InputError
from radnest.imaging.drawing.opening import OpenedScan, open_scan
from radnest.imaging.files.sources import Source
from radnest.imaging.modality import modality_taken_for
from radnest.imaging.preparation.orientation import Orientation
from radnest.imaging.volumes import grids
from radnest.lesion import Lesion
from radnest.measuring.sequences import labelled_remark
from radnest.packing import DamagedError
from radnest.protocol.modalities import UNITS
from radnest.protocol.scans import ScanSettings
from radnest.report.figures.slices import PLANES, grey_window
from radnest.study.parallel import Workers
from radnest.study.store.batches import PiecePlace
from radnest.study.store.measurements import unpack_images

_ONLY_PREPARED = (
    "The scans are no longer there, so this is the small image that was prepared from them. To edit the "
    "outline, add the scans again in the step Files."
)
_GONE = (
    "This patient's prepared scan is damaged or gone. In the step Files, under “More options”, press "
    "“Read the files again”. Then prepare the scans once more."
)
_ZYX = [2, 1, 0, 3]
"""This order of an affine's rows and columns makes it one for indices in z, y, x order."""


@dataclass(frozen=True)
class FilesToView:
    """These are the files of one patient, or of one of their lesions."""

    scan: Source
    mask: Source
    digest: str = ""
    """What a study knows the files by."""
    lesion: Lesion | None = None
    second_mask: Source | None = None
    are_gone: bool = False
    prepared: Mapping[str, PiecePlace] = field(default_factory=dict)
    """Where each sequence lies that a study has prepared, by its label."""

    @property
    def lacks_an_outline(self) -> bool:
        """Whether the scan came without a usable outline, and none has been drawn."""
        return self.mask.may_be_empty and not self.mask.drawings

    @property
    def stamp(self) -> object:
        """What changes whenever the viewer would show something else."""
        drawings = [drawing.checksum for drawing in self.mask.drawings]
        return self.scan, self.mask, self.digest, self.lesion, self.second_mask, self.are_gone, drawings


def load_scene(
    workers: Workers, files: FilesToView, settings: ScanSettings, first_label: str, lesion_name: str = ""
) -> Scene:
    """Give the patient's scene, on the grid of the sequence with this label.

    Where each structure is a lesion, the files' own lesion is shown, or else the one with this name.
    """
    if files.lesion:
        lesion_name = files.lesion.name
    labels = [first_label, *(label for label in settings.labels if label != first_label)]
    if files.are_gone or not (files.scan.exists() and files.mask.exists()):
        return _scene_of_prepared_images(files, settings, labels)

    first = open_scan(files.scan, files.mask, settings.of_sequence(first_label), lesion_name)
    image = first.scan.image
    lps = Orientation.to_lps(image)
    affine = lps.affine(image)
    sequences = [_whole_sequence(first_label, first, settings)]
    shape = sequences[0].voxels.shape
    remarks = [first.problem]
    for label in labels[1:]:
        try:
            opened = open_scan(files.scan, files.mask, settings.of_sequence(label), lesion_name)
            to_own_frame = opened.scan.matrix_from(first.purpose.frame_of_reference, "of the first sequence")
        except InputError as error:
            remarks.append(labelled_remark(label, str(error)))
            continue
        own_affine = Orientation.to_lps(opened.scan.image).affine(opened.scan.image)
        to_own_index = np.linalg.inv(own_affine) @ to_own_frame @ affine
        sequences.append(_on_grid(_whole_sequence(label, opened, settings), to_own_index, shape))

    second_outline = None
    if files.second_mask and files.second_mask.exists():
        second = open_scan(files.scan, files.second_mask, settings.of_sequence(first_label), lesion_name)
        second_outline = Crop.of(lps.turned(second.mask))
        remarks.append(second.problem and f"The second reader's outline is not shown. {second.problem}")

    start = _place_to_start(sequences[0].outline, shape)
    if files.lesion and not files.lesion.is_alone:
        centre = grids.transform_points(np.array(files.lesion.centre_mm), np.linalg.inv(affine))
        start = tuple(np.rint(centre[::-1]).clip(0, np.subtract(shape, 1)).astype(int).tolist())
    ground = DrawingGround(first.mask.shape, grids.affine_of(image), affine, first.purpose, first.drawings)
    spacing = tuple(lps.spacing(image).tolist())
    return Scene(
        sequences,
        spacing,
        start,
        second_outline,
        first.origin,
        ground,
        tuple(filter(None, remarks)),
        first.lesion_names,
    )


def _whole_sequence(label: str, opened: OpenedScan, settings: ScanSettings) -> ViewedSequence:
    image = opened.scan.image
    lps = Orientation.to_lps(image)
    modality = settings.modality_of(label) or modality_taken_for(opened.scan.found_modality)
    return _sequence(label, np.array(lps.voxels(image), order="C"), lps.turned(opened.mask), modality)


def _sequence(label: str, voxels: np.ndarray, mask: np.ndarray, modality: str) -> ViewedSequence:
    """Give a sequence on its own grid."""
    known = voxels
    if voxels.dtype.kind == "f":
        known = np.nan_to_num(voxels, posinf=0, neginf=0)
    limits = (float(known.min()), float(known.max()))
    window = grey_window(voxels, mask > 0, modality)
    return ViewedSequence(label, voxels, None, limits, window, UNITS.get(modality, ""), Crop.of(mask))


def _on_grid(sequence: ViewedSequence, to_own_index: np.ndarray, shape: tuple[int, ...]) -> ViewedSequence:
    """Put a sequence on the scene's grid. `to_own_index` is for indices in x, y, z order."""
    own = sequence.outline
    outline = np.zeros(shape, np.uint8)
    if own.voxels.size:
        grids.resample_into(outline, own.voxels, grids.affine_of_box(np.linalg.inv(to_own_index), own.box))
    return replace(sequence, to_own_index=to_own_index[np.ix_(_ZYX, _ZYX)], outline=Crop.of(outline))


def _place_to_start(outline: Crop, shape: tuple[int, ...]) -> tuple[int, ...]:
    """Give the centre of the axial slice that holds most of the outline, or else the middle of the scan."""
    if not outline.voxels.size:
        return tuple(length // 2 for length in shape)
    fullest = PLANES[0].fullest_slice(outline.voxels)
    inside = np.argwhere(outline.voxels[fullest])
    nearest_to_centre = inside[np.linalg.norm(inside - inside.mean(axis=0), axis=1).argmin()]
    return tuple(np.add([fullest, *nearest_to_centre], outline.corner).tolist())


def _scene_of_prepared_images(files: FilesToView, settings: ScanSettings, labels: list[str]) -> Scene:
    """Show the prepared images. They have no positions, so they are aligned by their outlines' centres."""
    try:
        pictures = [unpack_images(files.prepared[label].read()).picture for label in labels]
    except KeyError:
        raise InputError("This patient's scan is no longer there. Add it again in the step Files.") from None
    except (DamagedError, FileNotFoundError):
        raise InputError(_GONE) from None

    first = pictures[0]
    sequences: list[ViewedSequence] = []
    for label, picture in zip(labels, pictures, strict=True):
        sequence = _sequence(label, picture.image, picture.mask, settings.modality_of(label))
        if sequences:
            scale = np.divide(first.spacing, picture.spacing)
            to_own_index = np.diag([*scale[::-1], 1])
            to_own_index[:3, 3] = (sequence.outline.centre - scale * sequences[0].outline.centre)[::-1]
            sequence = _on_grid(sequence, to_own_index, first.image.shape)
        sequences.append(sequence)
    start = _place_to_start(sequences[0].outline, first.image.shape)
    return Scene(sequences, first.spacing, start, remarks=(_ONLY_PREPARED,))
