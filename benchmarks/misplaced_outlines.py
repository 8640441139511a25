"""How many shifted or mirrored outlines the gallery puts first, and how many right ones.

Run with the folder of public test data: python benchmarks/misplaced_outlines.py ../shared/data

The check was designed on the first, third, fifth... sarcoma, so it is measured on the others. Each outline in
turn is misplaced while the rest stay right. A scan without a cohort of its own is judged among those
sarcomas.
"""

import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import SimpleITK as sitk

from radnest.imaging.case import Case
from radnest.imaging.files.sources import Source
from radnest.imaging.loading import load_case
from radnest.imaging.outlines.edges import edge_agreement, off_the_edges
from radnest.imaging.preparation.steps import prepare_case
from radnest.protocol.measuring import PreparationSettings
from radnest.protocol.scans import ScanSettings

SHIFTS_MM = (-40, -30, -20, 20, 30, 40)
SINGLE_SCANS = {
    "schwannoma, MRI": ("vs_seg_gammaplan", "VS-SEG-001_T1_dicom.zip", "VS-SEG-001_RTSTRUCT.dcm", "TV"),
    "brain tumour, MRI": ("pyradiomics", "brain1_image.nrrd", "brain1_label.nrrd"),
    "breast tumour, MRI": ("pyradiomics", "breast1_image.nrrd", "breast1_label.nrrd"),
    "sarcoma, CT": ("sts_ct_pet", "CT_image.nii.gz", "CT_mask.nii.gz"),
    "sarcoma, PET": ("sts_ct_pet", "PET_image.nii.gz", "PET_mask.nii.gz"),
}


def load(folder: Path, scan: str, mask: str, *structure: str) -> Case:
    case = load_case(Source.at(folder / scan), Source.at(folder / mask), ScanSettings(structure=structure))
    return replace(case, image=sitk.DICOMOrient(case.image), mask=sitk.DICOMOrient(case.mask), padding=None)


def placements(case: Case) -> Iterator[tuple[str, np.ndarray]]:
    """Yield the right outline, its mirror image, and each shift along an axis that stays within the scan."""
    right = sitk.GetArrayFromImage(case.mask)
    yield "right", right
    yield "mirrored", right[:, :, ::-1]
    voxels = np.nonzero(right)
    for axis, shift_mm in product(range(3), SHIFTS_MM):
        steps = round(shift_mm / case.mask.GetSpacing()[::-1][axis])
        if voxels[axis].min() + steps >= 0 and voxels[axis].max() + steps < right.shape[axis]:
            yield "shifted", np.roll(right, steps, axis)


def measure(name: str, case: Case) -> Iterator[dict]:
    is_tumour = sitk.GetArrayFromImage(case.mask) > 0
    for placement, voxels in placements(case):
        mask = sitk.GetImageFromArray(voxels)
        mask.CopyInformation(case.mask)
        picture = prepare_case(replace(case, mask=mask), PreparationSettings(spacing_mm=None)).picture
        start = time.process_time()
        agreement = edge_agreement(picture)
        yield {
            "scan": name,
            "placement": placement,
            "agreement": agreement,
            "seconds": time.process_time() - start,
            "on_tumour": is_tumour[voxels > 0].mean(),
        }


def main(data: Path) -> None:
    sarcomas = sorted((data / "sts_mr_cohort").glob("STS_*"))[1::2]
    rows = []
    for folder in sarcomas:
        rows += measure(folder.name, load(folder, "MR_T1_image.nii.gz", "MR_T1_mask.nii.gz"))
    cohort = {row["scan"]: row["agreement"] for row in rows if row["placement"] == "right"}
    for name, (folder_name, *files) in SINGLE_SCANS.items():
        rows += measure(name, load(data / folder_name, *files))
    for row in rows:
        row["flagged"] = row["scan"] in off_the_edges(cohort | {row["scan"]: row["agreement"]})

    table = pd.DataFrame(rows)
    table["scans"] = table["scan"].mask(table["scan"].isin(list(cohort)), "sarcomas, MRI")
    table["overlap"] = pd.cut(table["on_tumour"], [-1, 0, 0.5, 1], labels=["none", "up to half", "over half"])
    groups = table.groupby(["scans", "placement", "overlap"], observed=True)
    summary = groups.agg(
        flagged=("flagged", "sum"), of=("flagged", "size"), median_agreement=("agreement", "median")
    )
    print(summary.round(2).to_string())
    print(f"Median CPU time of the check: {table['seconds'].median():.3f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
