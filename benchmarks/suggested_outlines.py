"""How well outlines that are suggested from five boxes agree with published ones, and how long they take.

The boxes are made from the published outline, on its first and last slices and three evenly between. A loose
box has each side moved outwards by a random 5% to 15% of the box's width or height, rounded up to whole
voxels. The baseline is the oval in each of the same interpolated boxes, which does not look at the scan.
"""

import argparse
import subprocess
import sys
import time
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import SimpleITK as sitk

from radnest.imaging.drawing.boxes import Corners, box_on_every_slice, checked_boxes, split_into_lobes
from radnest.imaging.drawing.close_ups import oval_scores, scores_in_box
from radnest.imaging.drawing.sam import load_network
from radnest.imaging.drawing.suggestion import suggest_outline
from radnest.imaging.files.sources import Source
from radnest.imaging.loading import load_case
from radnest.protocol.scans import ScanSettings

DATA = Path(__file__).resolve().parents[2] / "shared/data"
SARCOMAS = sorted(folder.name for folder in DATA.glob("sts_mr_cohort/STS_*"))
DESIGN_SARCOMAS = SARCOMAS[::4]
"""The settings were chosen on these and on synthetic tumours. The rule for lobes was prompted by brain1."""
OTHER_FILES = {
    "brain1": ("pyradiomics/brain1_image.nrrd", "pyradiomics/brain1_label.nrrd"),
    "GammaPlan": ("vs_seg_gammaplan/VS-SEG-001_T1_dicom.zip", "vs_seg_gammaplan/VS-SEG-001_RTSTRUCT.dcm"),
    "breast1": ("pyradiomics/breast1_image.nrrd", "pyradiomics/breast1_label.nrrd"),
    "CT": ("sts_ct_pet/CT_image.nii.gz", "sts_ct_pet/CT_mask.nii.gz"),
    "PET": ("sts_ct_pet/PET_image.nii.gz", "sts_ct_pet/PET_mask.nii.gz"),
}

FIRST_CALL = """
import time
started, cpu_started = time.perf_counter(), time.process_time()
import radnest
radnest.suggest_outline({scan!r}, {boxes!r})
print(f"From cold: {{time.perf_counter() - started:.1f}} s, {{time.process_time() - cpu_started:.1f}} CPU s")
started, cpu_started = time.perf_counter(), time.process_time()
radnest.suggest_outline({scan!r}, {boxes!r})
print(f"Again: {{time.perf_counter() - started:.1f}} s, {{time.process_time() - cpu_started:.1f}} CPU s")
"""


def read_tumour(name: str) -> tuple[sitk.Image, np.ndarray]:
    """Give a scan, and its published outline as an array."""
    scan, mask = OTHER_FILES.get(name) or sarcoma_files(name)
    if name == "GammaPlan":
        case = load_case(Source.at(DATA / scan), Source.at(DATA / mask), ScanSettings(structure=("TV",)))
        return case.image, sitk.GetArrayFromImage(case.mask) > 0
    return sitk.ReadImage(DATA / scan), sitk.GetArrayFromImage(sitk.ReadImage(DATA / mask)) > 0


def sarcoma_files(name: str) -> tuple[str, str]:
    """Give the paths of a sarcoma's scan and mask within the data."""
    return f"sts_mr_cohort/{name}/MR_T1_image.nii.gz", f"sts_mr_cohort/{name}/MR_T1_mask.nii.gz"


def tight_boxes(outline: np.ndarray, count: int = 5) -> dict[int, Corners]:
    """Give the smallest box on each of `count` slices that are spread evenly from end to end."""
    filled_slices = np.flatnonzero(outline.any(axis=(1, 2)))
    chosen = np.linspace(0, len(filled_slices) - 1, count).round().astype(int)
    boxes = {}
    for index in filled_slices[chosen]:
        rows, columns = np.nonzero(outline[index])
        boxes[int(index)] = (int(columns.min()), int(rows.min()), int(columns.max()), int(rows.max()))
    return boxes


def loosened(boxes: dict[int, Corners], seed: int) -> dict[int, Corners]:
    """Move each side of each box outwards."""
    random = np.random.default_rng(seed)
    loose_boxes = {}
    for index, (x0, y0, x1, y1) in boxes.items():
        width, height = x1 - x0 + 1, y1 - y0 + 1
        margins = random.uniform(0.05, 0.15, 4) * [width, height, width, height]
        left, top, right, bottom = np.ceil(margins).astype(int).tolist()
        loose_boxes[index] = (x0 - left, y0 - top, x1 + right, y1 + bottom)
    return loose_boxes


def ovals(boxes: dict[int, Corners], shape: tuple[int, ...], spacing: tuple[float, ...]) -> np.ndarray:
    """Give the baseline's outline."""
    outline = np.zeros(shape, dtype=bool)
    for lobe in split_into_lobes(checked_boxes(boxes, shape), spacing):
        for index, box in box_on_every_slice(lobe, shape).items():
            outline[index][box.voxels] |= scores_in_box(oval_scores(256), box) > 0
    return outline


def dice(one: np.ndarray, other: np.ndarray) -> float:
    """Give twice the common volume of two outlines, divided by the sum of their volumes."""
    return float(2 * np.count_nonzero(one & other) / (np.count_nonzero(one) + np.count_nonzero(other)))


def measure_tumour(name: str, kind_of_box: str) -> dict[str, object]:
    """Give one row of results."""
    image, published = read_tumour(name)
    boxes = tight_boxes(published)
    if kind_of_box == "loose":
        boxes = loosened(boxes, seed=zlib.crc32(name.encode()))
    started, cpu_started = time.perf_counter(), time.process_time()
    suggested = sitk.GetArrayFromImage(suggest_outline(image, boxes)) > 0
    seconds, cpu_seconds = time.perf_counter() - started, time.process_time() - cpu_started

    group = name
    if name in DESIGN_SARCOMAS:
        group = "sarcomas, design"
    elif name in SARCOMAS:
        group = "sarcomas, held out"
    return {
        "tumour": name,
        "group": group,
        "boxes": kind_of_box,
        "dice": dice(suggested, published),
        "dice_of_ovals": dice(ovals(boxes, published.shape, image.GetSpacing()), published),
        "volume_ratio": suggested.sum() / published.sum(),
        "seconds": seconds,
        "cpu_seconds": cpu_seconds,
    }


def time_from_cold() -> None:
    """Time a new process from its first import to the outline of a sarcoma, with the weights on disk."""
    _, published = read_tumour(SARCOMAS[1])
    scan, _ = sarcoma_files(SARCOMAS[1])
    code = FIRST_CALL.format(scan=str(DATA / scan), boxes=tight_boxes(published))
    subprocess.run([sys.executable, "-c", code], check=True)


def main() -> None:
    """Print a line for each tumour, and then the medians of each group."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tumours", nargs="*", default=[*OTHER_FILES, *SARCOMAS])
    parser.add_argument("--boxes", nargs="+", choices=["tight", "loose"], default=["tight", "loose"])
    parser.add_argument("--cold", action="store_true", help="Only time a first and a second call.")
    arguments = parser.parse_args()
    if arguments.cold:
        time_from_cold()
        return

    load_network()
    rows = []
    for kind_of_box in arguments.boxes:
        for name in arguments.tumours:
            rows.append(measure_tumour(name, kind_of_box))
            print(*rows[-1].values(), sep="\t", flush=True)
    results = pd.DataFrame(rows)
    all_sarcomas = results[results["tumour"].isin(SARCOMAS)].assign(group="sarcomas, all")
    groups = pd.concat([results, all_sarcomas]).groupby(["boxes", "group"])
    summary = groups.median(numeric_only=True)
    summary["lowest_dice"] = groups["dice"].min()
    summary["tumours"] = groups.size()
    print(summary.round(3).to_string())


if __name__ == "__main__":
    main()
