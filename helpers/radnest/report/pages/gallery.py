"""The check gallery: every outline over its scan, and a summary of the cohort's scans."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape

import numpy as np
import pandas as pd

from radnest.measuring.sequences import labelled_remark
from radnest.report.figures.slices import PLANES, picture, to_grey
from radnest.report.pages.rendering import render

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
_SUMMARISED = ACQUISITION | {
    "volume_cm3": "Outlined volume (cm³)",
    "grey_levels": "Grey levels in the tumour",
    "dice": "Overlap with the second reader (Dice)",
    "voxel_x_mm": "Voxel size, x (mm)",
    "voxel_y_mm": "Voxel size, y (mm)",
    "voxel_z_mm": "Voxel size, z (mm)",
}
_LARGEST_SIDE = 128


@dataclass(frozen=True)
class GalleryCard:
    id: str
    picture: str
    """Our own SVG markup, from `three_planes`."""
    volume_cm3: float | None
    problem: str
    doubts: str
    left_out: str


def three_planes(image: np.ndarray, mask: np.ndarray, spacing: Sequence[float]) -> str:
    """The slices with most of the tumour. Large ones are thinned, so that hundreds fit on a page."""
    steps = [-(-size // _LARGEST_SIDE) for size in image.shape]
    thinned = tuple(slice(None, None, step) for step in steps)
    inside, sides = mask[thinned] > 0, tuple(np.multiply(spacing, steps))
    grey = to_grey(image[thinned], inside)
    fullest = [int(inside.sum(axis=tuple({0, 1, 2} - {plane.axis})).argmax()) for plane in PLANES]
    return "".join(picture(grey, inside, sides, plane, at) for plane, at in zip(PLANES, fullest, strict=True))


def by_sequence(pictures: Mapping[str, str]) -> str:
    """Each sequence's three planes, under its label if it has one."""
    return "".join(
        f'<div class="sequence"><b>{escape(label)}</b><div class="planes">{planes}</div></div>'
        if label
        else planes
        for label, planes in pictures.items()
    )


def scan_summary(register: pd.DataFrame) -> pd.DataFrame:
    """Sizes, grey levels and acquisition settings of the patients who take part."""
    columns = list(register.columns)
    if "structure" not in columns:
        return pd.DataFrame(columns=["Measure", "Patients", "Median (range), or counts"])
    facts = register.loc[
        register["status"] == "included", columns[columns.index("structure") : columns.index("flags")]
    ]
    rows = []
    for name, values in facts.items():
        known = values.dropna()
        if known.empty:
            continue
        if pd.api.types.is_numeric_dtype(known):
            text = "{} ({} to {})".format(*(f"{float(f'{x:.3g}'):,g}" for x in known.quantile([0.5, 0, 1])))
        else:
            counts = known.value_counts()
            text = ", ".join(f"“{value}” for {count}" for value, count in counts.head(6).items()) + ", …" * (
                len(counts) > 6
            )
        label, _, fact = str(name).rpartition(": ")
        words = _SUMMARISED.get(fact, fact.replace("_", " ").capitalize())
        rows.append((labelled_remark(label, words), len(known), text))
    return pd.DataFrame(rows, columns=["Measure", "Patients", "Median (range), or counts"])


def gallery_page(cards: Sequence[GalleryCard], register: pd.DataFrame, synthetic: bool) -> str:
    return render("gallery.html", cards=cards, summary=scan_summary(register), synthetic=synthetic)
