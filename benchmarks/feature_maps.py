"""How long feature maps take beside PyRadiomics' voxel-based extraction, and how closely they agree.

Run with the folder of public test data: python benchmarks/feature_maps.py ../shared/data [PART ...]
The parts are classes, features and memory. All times are CPU seconds on one core.
"""

import logging
import os
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
import processes
import SimpleITK as sitk
import yaml
from radiomics.featureextractor import RadiomicsFeatureExtractor
from threadpoolctl import threadpool_limits

import radnest
from radnest.features.maps.mapping import FEATURES_WITH_MAPS
from radnest.imaging.case import Case
from radnest.measuring.local_features import LocalFeature
from radnest.measuring.maps import map_region
from radnest.measuring.scan import prepare
from radnest.protocol.maps import MapSettings
from radnest.protocol.pyradiomics import from_parameters

Files = tuple[Path, Path]
Result = TypeVar("Result")

ONE_OF_EACH_CLASS = {
    "firstorder": "Entropy",
    "glcm": "Contrast",
    "glrlm": "RunEntropy",
    "glszm": "ZoneEntropy",
    "gldm": "DependenceEntropy",
    "ngtdm": "Coarseness",
}
# Without batches PyRadiomics needs gigabytes, and is slower.
VOXEL_SETTING = {"kernelRadius": 1, "voxelBatch": 1000}
PYRADIOMICS_COMMAND = "import sys; from radiomics.scripts import parse_args; sys.exit(parse_args())"


def timed(work: Callable[[], Result], for_seconds: float = 1.0) -> tuple[float, Result]:
    """Give the fastest of as many rounds as fit into about that time, with the result."""
    times: list[float] = []
    while sum(times) < for_seconds:
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return min(times), result


def gaps(ours: np.ndarray, theirs: sitk.Image) -> np.ndarray:
    """Give each voxel's absolute difference, which is infinite if only one of the two is NaN."""
    expected = sitk.GetArrayFromImage(theirs)
    both_missing = np.isnan(ours) & np.isnan(expected)
    return np.where(both_missing, 0, np.nan_to_num(np.abs(ours - expected), nan=np.inf))


def by_class(title: str, files: Files, spacing_mm: int, scratch: Path) -> None:
    """Time one feature of each class from the files: within Python, and as a command from a cold start."""
    setting = {"resampledPixelSpacing": [spacing_mm] * 3, "binCount": 32}
    print(f"\n{title}, in {spacing_mm} mm voxels with 32 grey levels")
    print("class       Python: radnest, PyRadiomics, ratio   command: the same   largest difference")
    for feature_class, feature in ONE_OF_EACH_CLASS.items():
        name = f"original_{feature_class}_{feature}"
        params = scratch / "params.yaml"
        parameters = {
            "setting": setting | {"additionalInfo": False},
            "featureClass": {feature_class: [feature]},
            "voxelSetting": VOXEL_SETTING,
        }
        params.write_text(yaml.safe_dump(parameters))
        extractor = RadiomicsFeatureExtractor(str(params))
        peer, theirs = timed(partial(extractor.execute, *map(str, files), voxelBased=True))
        own, ours = timed(partial(radnest.feature_map, *files, feature=name, params=params))

        options = ["--feature", name, "--params", params, "--out", scratch / "map.nii.gz"]
        own_cold = processes.radnest("map", *files, *options).cpu_seconds
        options = ["--mode", "voxel", "--param", params, "--out-dir", scratch]
        peer_cold = processes.python("-c", PYRADIOMICS_COMMAND, *files, *options).cpu_seconds
        gap = gaps(sitk.GetArrayFromImage(ours), theirs[name]).max()
        print(
            f"{feature_class:<11} {own:6.2f} {peer:7.2f} {peer / own:6.1f}    "
            f"{own_cold:6.2f} {peer_cold:7.2f} {peer_cold / own_cold:6.1f}    {gap:.0e}",
            flush=True,
        )


def every_feature(files: Files, level_count: int) -> None:
    """Time and compare each of the features alone, on an image that has been read and cut to the tumour."""
    image, mask = sitk.ReadImage(files[0]), sitk.ReadImage(files[1]) == 1
    x, y, z, width, height, depth = _bounding_box(mask)
    box = (slice(x - 1, x + width + 1), slice(y - 1, y + height + 1), slice(z - 1, z + depth + 1))
    case = Case(image[box], mask[box])
    parameters = {
        "setting": {"binCount": level_count, "additionalInfo": False},
        "voxelSetting": VOXEL_SETTING,
    }
    protocol = from_parameters(parameters)
    region = prepare(case, protocol).regions["tumour"]
    print(f"\nEvery feature of brain1's {region.mask.sum():,} voxels, with {level_count} grey levels")

    for feature_class, features in FEATURES_WITH_MAPS.items():
        ratios = {}
        differing = []
        largest_gap = 0.0
        for feature in features:
            name = f"original_{feature_class}_{feature}"
            extractor = RadiomicsFeatureExtractor(parameters | {"featureClass": {feature_class: [feature]}})
            peer, theirs = timed(partial(extractor.execute, case.image, case.mask, voxelBased=True), 0.1)
            work = partial(
                map_region, LocalFeature.named(name), region, protocol, MapSettings(outside_value=0.0)
            )
            own, ours = timed(work, 0.1)
            ratios[feature] = peer / own
            gap = gaps(ours.values, theirs[name])
            if gap.max() > 1e-4:
                differing.append(f"{feature} at {(gap > 1e-4).sum():,} voxels")
            else:
                largest_gap = max(largest_gap, gap.max())
        least = ", ".join(
            f"{ratios[name]:.1f} ({name})" for name in sorted(ratios, key=ratios.__getitem__)[:2]
        )
        print(
            f"{feature_class:<11} median ratio {np.median(list(ratios.values())):5.1f}, least "
            f"{least}. Differing: {differing}; others within {largest_gap:.0e}",
            flush=True,
        )


def _bounding_box(mask: sitk.Image) -> tuple[int, ...]:
    shapes = sitk.LabelShapeStatisticsImageFilter()
    shapes.Execute(mask)
    return shapes.GetBoundingBox(1)


def memory(files: Files, scratch: Path) -> None:
    """Run the command with the default protocol, and give the whole process's peak memory."""
    print("\nThe sarcoma of 1,529 cm³ in 1 mm voxels, by the command")
    print(f"{'radnest measure':<34} {processes.radnest('measure', *files)}")
    for feature_class, feature in ONE_OF_EACH_CLASS.items():
        name = f"original_{feature_class}_{feature}"
        cost = processes.radnest("map", *files, "--feature", name, "--out", scratch / "map.nrrd")
        print(f"{name:<34} {cost}", flush=True)


def main() -> None:
    data = Path(sys.argv[1] if len(sys.argv) > 1 else "../shared/data")
    parts = sys.argv[2:] or ["classes", "features", "memory"]
    brain1 = (data / "pyradiomics" / "brain1_image.nrrd", data / "pyradiomics" / "brain1_label.nrrd")
    folder = data / "sts_mr_cohort" / "STS_013"
    sarcoma = (folder / "MR_T1_image.nii.gz", folder / "MR_T1_mask.nii.gz")

    logging.getLogger("radiomics").setLevel(logging.CRITICAL)
    warnings.simplefilter("ignore")
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(1)
    os.environ.update(OPENBLAS_NUM_THREADS="1", ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS="1")
    with threadpool_limits(1), tempfile.TemporaryDirectory() as scratch:
        if "classes" in parts:
            by_class("brain1, 16 cm³", brain1, 1, Path(scratch))
            by_class("A sarcoma of 1,529 cm³", sarcoma, 2, Path(scratch))
        if "features" in parts:
            every_feature(brain1, level_count=32)
            every_feature(brain1, level_count=8)
        if "memory" in parts:
            memory(sarcoma, Path(scratch))


if __name__ == "__main__":
    main()
