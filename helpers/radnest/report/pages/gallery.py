"""The check gallery: every outline over its scan, and a summary of the cohort's scans."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape

import numpy as np
import pandas as pd

from radnest.lesion import without_piece_number
from radnest.measuring.sequences import labelled_remark
from radnest.report.figures import slices
from radnest.report.pages.rendering import render
from radnest.report.words import approximately

ACQUISITION = {
    "manufacturer": "Manufacturer",
    "scanner": "Scanner",
    "field_strength_t": "Field strength (T)",
    "tr_ms": "Repetition time (ms)",
    "te_ms": "Echo time (ms)",
    "ti_ms": "Inversion time (ms)",
    "flip_angle_deg": "Flip angle (°)",
    "slice_thickness_mm": "Slice thickness (mm)",
    "pixel_mm": "Voxel, shortest side (mm)",
    "slice_spacing_mm": "Voxel, longest side (mm)",
    "grey_levels": "Grey levels in the tumour, after binning",
}
"""The words for each fact about how a scan was acquired."""
_SUMMARISED = ACQUISITION | {
    "outline": "Outline: given, or made in radnest",
    "volume_cm3": "Outlined volume (cm³)",
    "grey_levels": "Grey levels in the tumour",
    "dice": "Overlap with the second reader (Dice)",
    "voxel_x_mm": "Voxel size, x (mm)",
    "voxel_y_mm": "Voxel size, y (mm)",
    "voxel_z_mm": "Voxel size, z (mm)",
}
_SUMMARY_HEADINGS = ["Measure", "Outlines", "Median (range), or counts"]
_MOST_VALUES_LISTED = 6
_MOST_VOXELS_A_SIDE = 128


@dataclass(frozen=True)
class GalleryCard:
    """What the gallery shows of one patient."""

    id: str
    picture: str
    """Our own SVG markup, from `three_planes`. It is put into the page as it is."""
    volume_cm3: float | None
    problem: str
    """Why the patient's files cannot be used, if they cannot."""
    doubts: str
    """What looks odd about files that can be used."""
    left_out: str
    """Why the patient takes no part for some other reason, if that is so."""
    origin: str = ""
    """How the outline came about, if it was made in radnest."""


def gallery_page(cards: Sequence[GalleryCard], register: pd.DataFrame, synthetic: bool) -> str:
    """Give the gallery as HTML. `register` is the table of cohort.csv."""
    return render("gallery.html", cards=cards, summary=scan_summary(register), synthetic=synthetic)


def three_planes(image: np.ndarray, mask: np.ndarray, spacing: Sequence[float], modality: str = "mr") -> str:
    """Give as SVG the axial, coronal and sagittal slices that hold most of the tumour.

    The arrays and `spacing` are in z, y, x order. Of a large volume only every few voxels are shown, so that
    hundreds of patients fit on a page.
    """
    steps = [math.ceil(size / _MOST_VOXELS_A_SIDE) for size in image.shape]
    shown_voxels = tuple(slice(None, None, step) for step in steps)
    shown_spacing = tuple(np.multiply(spacing, steps))
    inside = mask[shown_voxels] > 0
    grey = slices.to_grey(image[shown_voxels], inside, modality)

    pictures = []
    for plane in slices.PLANES:
        fullest_slice = plane.fullest_slice(inside)
        pictures.append(slices.slice_svg(grey, inside, shown_spacing, plane, fullest_slice))
    return "".join(pictures)


def by_sequence(pictures: Mapping[str, str]) -> str:
    """Join the `three_planes` of each sequence into one piece of HTML, each under its label if it has one."""
    pieces = []
    for label, planes in pictures.items():
        if label:
            pieces.append(
                f'<div class="sequence"><b>{escape(label)}</b><div class="planes">{planes}</div></div>'
            )
        else:
            pieces.append(planes)
    return "".join(pieces)


def scan_summary(register: pd.DataFrame) -> pd.DataFrame:
    """Summarise the sizes, grey levels and acquisition settings of the patients who take part.

    In `register`, which is the table of cohort.csv, these are the columns from `structure` up to `flags`.
    """
    columns = list(register.columns)
    if "structure" not in columns:
        return pd.DataFrame(columns=_SUMMARY_HEADINGS)
    fact_columns = columns[columns.index("structure") : columns.index("flags")]
    included = register[register["status"] == "included"]

    rows = []
    for column in fact_columns:
        known = included[column].dropna()
        if known.empty or column.startswith("outline_"):
            continue
        if column == "structure":
            known = known.astype(str).map(without_piece_number)
        sequence, _, fact = column.rpartition(": ")
        words = _SUMMARISED.get(fact, fact.replace("_", " ").capitalize())
        rows.append((labelled_remark(sequence, words), len(known), _summarise(known)))
    return pd.DataFrame(rows, columns=_SUMMARY_HEADINGS)


def _summarise(values: pd.Series) -> str:
    """Give the median and range of numbers, or else the commonest values with their counts."""
    if pd.api.types.is_numeric_dtype(values):
        lowest, median, highest = values.quantile([0, 0.5, 1])
        return f"{approximately(median)} ({approximately(lowest)} to {approximately(highest)})"
    counts = values.value_counts()
    listed = [f"“{value}” for {count}" for value, count in counts.head(_MOST_VALUES_LISTED).items()]
    if len(counts) > _MOST_VALUES_LISTED:
        listed.append("…")
    return ", ".join(listed)
