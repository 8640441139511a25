"""One phantom, and writers for it that share no code with the readers.

Each writer takes a random generator, and adds what it chose to `phantom.choices` for a failure to show.
"""

import shutil
from dataclasses import dataclass, field

import highdicom
import nibabel
import numpy as np
import SimpleITK as sitk
from pydicom import dcmread, uid
from pydicom.sr.coding import Code
from scipy.spatial.transform import Rotation

from tests.imaging.dicom_files import item, text, write, write_rtstruct

SHAPE = (14, 22, 26)
LPS_TO_RAS = np.diag([-1.0, -1, 1, 1])
PADDING = -2000


def tumour():
    """It has a hole and an arm, so that no flip, shift or swap of axes leaves it the same."""
    voxels = np.zeros(SHAPE, np.uint8)
    voxels[4:9, 5:13, 7:18] = 1
    voxels[5:8, 7:10, 10:13] = 0
    voxels[8:10, 13:17, 7:11] = 1
    voxels[8, 12, 7:11] = 1
    return voxels


@dataclass
class Phantom:
    values: np.ndarray
    affine: np.ndarray
    """From a column, a row and a step along the stack to an LPS position."""
    steps: np.ndarray
    """Where each slice lies along the stack. In a regular one, that is its number."""
    mask: np.ndarray = field(default_factory=tumour)
    choices: list = field(default_factory=list)
    slice_files: list = field(default_factory=list)
    is_regular: bool = True

    @property
    def voxel_volumes(self):
        slab = np.gradient(self.steps)[:, None, None] * abs(np.linalg.det(self.affine))
        return slab * self.mask

    def position(self, column, row, number):
        return (self.affine @ [column, row, self.steps[number], 1])[:3]

    def choose(self, random, *options):
        choice = options[random.integers(len(options))]
        self.choices.append(getattr(choice, "__name__", choice))
        return choice


def make_phantom(random):
    noise = np.random.default_rng(0).integers(0, 200, SHAPE)
    phantom = Phantom(2 * (noise + 300 * tumour().astype(int)), np.eye(4), np.arange(SHAPE[0], dtype=float))
    axes = np.eye(3)[:, random.permutation(3)] * random.choice([-1, 1], 3)
    if phantom.choose(random, "straight", "oblique") == "oblique":
        axes = Rotation.from_rotvec(random.uniform(-0.5, 0.5, 3)).as_matrix() @ axes
    phantom.affine[:3, :3] = axes * [*random.uniform(0.4, 1.6, 2), random.uniform(0.6, 4)]
    phantom.affine[:3, 3] = random.uniform(-250, 250, 3)
    return phantom


# Volume files


def reordered(voxels, affine, random):
    """The same voxels in space, with their axes flipped and in another order. They come as x, y, z."""
    turn = np.column_stack([random.permutation(3), random.choice([-1, 1], 3)])
    turned_affine = affine @ nibabel.orientations.inv_ornt_aff(turn, voxels.T.shape)
    return nibabel.orientations.apply_orientation(voxels.T, turn), turned_affine


def with_nibabel(stem, voxels, affine, phantom, random):
    voxels, affine = reordered(voxels, affine, random)
    suffix = phantom.choose(random, ".nii", ".nii.gz", ".hdr", ".mgz")
    if suffix == ".mgz":
        nibabel.save(nibabel.MGHImage(voxels.astype(np.float32), LPS_TO_RAS @ affine), f"{stem}.mgz")
        return stem.with_name(stem.name + suffix)
    kind = nibabel.Nifti1Pair
    if suffix != ".hdr":
        kind = phantom.choose(random, nibabel.Nifti1Image, nibabel.Nifti2Image)
    if phantom.choose(random, "3D", "3D", "4D") == "4D":
        voxels = voxels[..., None]
    header = kind.header_class(endianness=phantom.choose(random, "<", ">"))
    image = kind(voxels.astype(float), None, header)
    # To store floats as whole numbers, nibabel finds a slope and an intercept of its own.
    image.set_data_dtype(phantom.choose(random, "float32", "float64", "int16", "uint16"))
    forms = phantom.choose(random, "qform", "sform", "qform and sform")
    image.set_qform(LPS_TO_RAS @ affine, code=int("qform" in forms))
    image.set_sform(LPS_TO_RAS @ affine, code=int("sform" in forms))
    nibabel.save(image, f"{stem}{suffix}")
    return stem.with_name(stem.name + suffix)


def with_simpleitk(stem, voxels, affine, phantom, random):
    voxels, affine = reordered(voxels, affine, random)
    image = sitk.GetImageFromArray(voxels.T.astype(phantom.choose(random, "int16", "uint32", "float32")))
    spacing = np.linalg.norm(affine[:3, :3], axis=0)
    image.SetSpacing(spacing.tolist())
    image.SetDirection((affine[:3, :3] / spacing).ravel().tolist())
    image.SetOrigin(affine[:3, 3].tolist())
    path = stem.with_name(stem.name + phantom.choose(random, ".nii.gz", ".nrrd", ".nhdr", ".mha", ".mhd"))
    sitk.WriteImage(image, path, useCompression=phantom.choose(random, True, False))
    return path


def scan_file(folder, phantom, random):
    writer = phantom.choose(random, with_nibabel, with_simpleitk)
    return writer(folder / "scan", phantom.values, phantom.affine, phantom, random)


def mask_file(folder, phantom, random):
    mask = phantom.mask.astype(int) * phantom.choose(random, 1, 2, 255)
    affine = phantom.affine.copy()
    if phantom.choose(random, "whole", "cropped") == "cropped":
        mask = mask[3:11, 4:18, 5:19]
        affine[:3, 3] = phantom.position(5, 4, 3)
    writer = phantom.choose(random, with_nibabel, with_simpleitk)
    return writer(folder / "mask", mask, affine, phantom, random)


def evened_out_mask_file(folder, phantom, random):
    """A viewer that knows only regular grids has shown the slices upright and evenly spaced."""
    affine = phantom.affine.copy()
    normal = np.cross(affine[:3, 0], affine[:3, 1])
    step = affine[:3, 2] * phantom.choose(random, phantom.steps[1], np.diff(phantom.steps).mean())
    affine[:3, 2] = normal * (normal @ step) / (normal @ normal)
    writer = phantom.choose(random, with_nibabel, with_simpleitk)
    return writer(folder / "mask", phantom.mask, affine, phantom, random)


# DICOM series


def stored_plainly(values, random):
    return values, {}


def rescaled(values, random):
    slope, intercept = random.choice([0.25, 0.5, 2]), random.choice([-1024, 0, 100])
    return (values - intercept) / slope, {"RescaleSlope": slope, "RescaleIntercept": intercept}


def through_a_lut(values, random):
    lut = item(ModalityLUTType="US")
    lut.add_new("LUTDescriptor", "SS", [512, 10, 16])
    lut.add_new("LUTData", "OW", (2 * np.arange(512)).astype("<u2").tobytes())
    return values / 2 + 10, {"ModalityLUTSequence": [lut]}


def through_a_value_map(values, random):
    unit = Code("1", "UCUM", "no units")
    mapping = highdicom.pm.RealWorldValueMapping("map", "map", unit, (0, 4095), slope=0.5, intercept=-8.0)
    return (values + 8) * 2, {"RealWorldValueMappingSequence": [mapping]}


def make_irregular(phantom, random):
    layout = phantom.choose(random, "regular", "regular", "tilted", "two spacings")
    phantom.is_regular = layout == "regular"
    if layout == "tilted":
        down_column = phantom.affine[:3, 1] / np.linalg.norm(phantom.affine[:3, 1])
        phantom.affine[:3, 2] += (
            down_column * np.linalg.norm(phantom.affine[:3, 2]) * random.uniform(-0.5, 0.5)
        )
    if layout == "two spacings":
        # With a ratio of three, the slabs of the coarse slices end where those of the fine ones do.
        is_coarse = np.arange(SHAPE[0] - 1) < random.integers(3, 10)
        phantom.steps = np.cumsum([0.0, *np.where(is_coarse, 3, 1)])


def series_attributes(phantom, random):
    spacing = np.linalg.norm(phantom.affine[:3, :3], axis=0)
    unknown = ["PatientBirthDate", "PatientSex", "StudyDate", "StudyTime", "StudyID", "AccessionNumber"]
    return dict.fromkeys(unknown, "") | {
        "Modality": "MR",
        "SeriesDescription": "phantom",
        "SeriesInstanceUID": uid.generate_uid(),
        "ImageType": ["ORIGINAL", "PRIMARY"],
        "ImageOrientationPatient": text((phantom.affine[:3, :2] / spacing[:2]).T),
        "PixelSpacing": text(spacing[1::-1]),
        "SliceThickness": text(abs(np.linalg.det(phantom.affine)) / spacing[:2].prod())[0],
        "Rows": SHAPE[1],
        "Columns": SHAPE[2],
        "SamplesPerPixel": 1,
        "PhotometricInterpretation": phantom.choose(random, "MONOCHROME2", "MONOCHROME1"),
        "BitsAllocated": 16,
        "BitsStored": 16,
        "HighBit": 15,
        "PixelRepresentation": 1,
    }


def dicom_slices(folder, phantom, random):
    shared = series_attributes(phantom, random)
    encode = phantom.choose(random, stored_plainly, rescaled, through_a_lut, through_a_value_map)
    is_padded = phantom.choose(random, "unpadded", "padded") == "padded"
    syntax = phantom.choose(random, None, None, uid.RLELossless, uid.JPEGLSLossless)
    for number, file_number in enumerate(random.permutation(SHAPE[0])):
        stored, attributes = encode(phantom.values[number], random)
        stored = stored.astype("<i2")
        if is_padded:
            stored[:, :6] = PADDING
            attributes["PixelPaddingValue"] = PADDING
        attributes |= {
            "ImagePositionPatient": text(phantom.position(0, 0, number)),
            "PixelData": stored.tobytes(),
        }
        path = write(folder / f"scan/IM{file_number}", uid.MRImageStorage, **shared, **attributes)
        if syntax:
            dataset = dcmread(path)
            dataset.compress(syntax, generate_instance_uid=False)
            dataset.save_as(path)
        phantom.slice_files.append(path)
    if phantom.choose(random, "once", "once", "duplicated") == "duplicated":
        shutil.copy(phantom.slice_files[2], folder / "scan/copy.dcm")
    return folder / "scan"


def dicom_multiframe(folder, phantom, random):
    attributes = series_attributes(phantom, random)
    orientation = item(ImageOrientationPatient=attributes.pop("ImageOrientationPatient"))
    measures = item(
        PixelSpacing=attributes.pop("PixelSpacing"), SliceThickness=attributes.pop("SliceThickness")
    )
    shared = item(PlaneOrientationSequence=[orientation], PixelMeasuresSequence=[measures])
    encode = phantom.choose(random, rescaled, through_a_value_map)
    planes, groups = [], []
    for number in random.permutation(SHAPE[0]):
        stored, encoding = encode(phantom.values[number], random)
        if encode is rescaled:
            encoding = {"PixelValueTransformationSequence": [item(**encoding)]}
        position = item(ImagePositionPatient=text(phantom.position(0, 0, number)))
        groups.append(item(PlanePositionSequence=[position], **encoding))
        planes.append(stored)
    attributes |= {
        "NumberOfFrames": len(planes),
        "SharedFunctionalGroupsSequence": [shared],
        "PerFrameFunctionalGroupsSequence": groups,
        "PixelData": np.array(planes, "<i2").tobytes(),
    }
    return write(folder / "scan/volume.dcm", uid.EnhancedMRImageStorage, **attributes).parent


# DICOM outlines


def rtstruct(folder, phantom, random):
    """The contours run around the voxels. The hole is a contour of its own, or is reached by a keyhole."""
    body = [(7, 5), (18, 5), (18, 13), (7, 13)]
    hole = [(10, 7), (10, 10), (13, 10), (13, 7)]
    with_hole = [body, hole]
    if phantom.choose(random, "inner contour", "keyhole") == "keyhole":
        with_hole = [[*body, (7, 7), *hole, (10, 7), (7, 7)]]
    with_arm = [(7, 5), (18, 5), (18, 13), (11, 13), (11, 17), (7, 17)]
    arm = [(7, 13), (11, 13), (11, 17), (7, 17)]
    polygons = []
    for number, shapes in enumerate([[body], with_hole, with_hole, with_hole, [with_arm], [arm]], start=4):
        for corners in shapes:
            points = np.array([phantom.position(column - 0.5, row - 0.5, number) for column, row in corners])
            polygons.append(points[:: random.choice([-1, 1])])
    shuffled = [polygons[number] for number in random.permutation(len(polygons))]
    kind = phantom.choose(random, "CLOSED_PLANAR", "CLOSEDPLANAR_XOR")
    return write_rtstruct(folder / "outline.dcm", {"GTV": shuffled}, kind=kind)


def dicom_seg(folder, phantom, random):
    kind = phantom.choose(random, "BINARY", "FRACTIONAL", "LABELMAP")
    syntax = uid.ExplicitVRLittleEndian
    if kind != "BINARY":
        syntax = phantom.choose(random, syntax, uid.RLELossless)
    mass = Code("4147007", "SCT", "Mass")
    highdicom.seg.Segmentation(
        source_images=[dcmread(path) for path in phantom.slice_files],
        pixel_array=phantom.mask.copy(),
        segmentation_type=kind,
        segment_descriptions=[highdicom.seg.SegmentDescription(1, "GTV", mass, mass, "MANUAL")],
        series_instance_uid=uid.generate_uid(),
        series_number=2,
        sop_instance_uid=uid.generate_uid(),
        instance_number=1,
        manufacturer="none",
        manufacturer_model_name="none",
        software_versions="1",
        device_serial_number="1",
        transfer_syntax_uid=syntax,
        omit_empty_frames=phantom.choose(random, True, False),
    ).save_as(folder / "outline.dcm")
    return folder / "outline.dcm"
