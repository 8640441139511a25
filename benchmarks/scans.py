"""How long scans take to read, and how faithfully contours become voxels.

Run with the folder of public test data: python benchmarks/scans.py ../shared/data
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pydicom
import SimpleITK as sitk

from radnest.imaging.case import Case
from radnest.imaging.files.pairing import find_patients
from radnest.imaging.files.sources import Source
from radnest.imaging.loading import load_case
from radnest.protocol.scans import ScanSettings

sys.path.append(str(Path(__file__).parents[1]))
from tests.imaging.dicom_files import polygon_measures
from tests.imaging.scan_files import array, centroid, dice, volume


def cpu_seconds(work: Callable[[], object]) -> str:
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return f"{min(times):.2f} s"


def load(scan: Path, mask: Path, *structure: str) -> Case:
    return load_case(Source.at(scan), Source.at(mask), ScanSettings(structure=structure))


def gammaplan(folder: Path, scratch: Path) -> dict[str, str]:
    series, outline = folder / "VS-SEG-001_T1_dicom.zip", folder / "VS-SEG-001_RTSTRUCT.dcm"
    contours = pydicom.dcmread(outline).ROIContourSequence[0].ContourSequence
    drawn, centre = polygon_measures([np.reshape(item.ContourData, (-1, 3)) for item in contours], 1.5)
    case = load(series, outline, "TV")
    scan, mask = scratch / "T1.nii.gz", scratch / "mask.nii.gz"
    sitk.WriteImage(case.image, scan)
    sitk.WriteImage(case.mask, mask)
    return {
        "GammaPlan: volume of the mask, of the polygons": f"{volume(case.mask):.0f}, {drawn:.0f} mm³",
        "GammaPlan: distance between centroids": f"{np.linalg.norm(centroid(case.mask) - centre):.3f} mm",
        "GammaPlan: pairing": cpu_seconds(lambda: find_patients(folder)),
        "GammaPlan: loading ZIP and RTSTRUCT": cpu_seconds(lambda: load(series, outline, "TV")),
        "The same as .nii.gz: loading": cpu_seconds(lambda: load(scan, mask)),
        "The same as .nii.gz: ITK's read alone": cpu_seconds(lambda: list(map(sitk.ReadImage, (scan, mask)))),
    }


def sarcoma(data: Path) -> dict[str, str]:
    folder = data / "sts_mr_dicom_rtstruct/STS_002"
    mask = load(folder / "image", folder / "mask").mask
    reference = sitk.ReadImage(data / "sts_mr_cohort/STS_002/MR_T1_mask.nii.gz")
    reference = sitk.Resample(reference, mask, interpolator=sitk.sitkNearestNeighbor)
    return {"STS_002: Dice with its reference mask": f"{dice(array(mask), array(reference)):.4f}"}


def main() -> None:
    data = Path(sys.argv[1])
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(1)
    with tempfile.TemporaryDirectory() as scratch:
        rows = gammaplan(data / "vs_seg_gammaplan", Path(scratch)) | sarcoma(data)
    for name, value in rows.items():
        print(f"{name:50}{value}")


if __name__ == "__main__":
    main()
