"""How long preparing and measuring take on one core, with PyRadiomics run beside us on the same files.

Run with the folder of public test data: python benchmarks/extraction.py ../shared/data
"""

import logging
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import pandas as pd
import SimpleITK as sitk
from threadpoolctl import threadpool_limits

from radnest.imaging.case import Case
from radnest.imaging.files.sources import Source
from radnest.imaging.loading import load_case
from radnest.measuring.perturbed_outlines import measure_perturbed_outlines
from radnest.measuring.scan import measure, prepare
from radnest.protocol.pyradiomics import from_parameter_file, from_parameters
from radnest.protocol.scans import ScanSettings
from radnest.protocol.whole import Protocol

Files = tuple[Path, Path]

ORIGINALS = {
    "setting": {"normalize": True, "normalizeScale": 600, "resampledPixelSpacing": [1, 1, 1], "binWidth": 25}
}
FILTERED = ORIGINALS | {"imageType": {"Original": {}, "LoG": {"sigma": [1, 2, 3, 4, 5]}, "Wavelet": {}}}
MESH = ("_MeshVolume", "_SurfaceArea", "_SurfaceVolumeRatio", "_Sphericity")


def fastest(*works: Callable[[], object], rounds: int = 3) -> list[float]:
    """CPU seconds of each. They take turns, so that a busy machine slows them alike."""
    times = [float("inf")] * len(works)
    for _ in range(rounds):
        for number, work in enumerate(works):
            start = time.process_time()
            work()
            times[number] = min(times[number], time.process_time() - start)
    return times


def load(files: Files, settings: ScanSettings) -> Case:
    return load_case(Source.at(files[0]), Source.at(files[1]), settings)


def beside_pyradiomics(name: str, files: Files, parameters: dict) -> dict[str, str]:
    if not find_spec("radiomics"):
        return {name: "needs PyRadiomics: pip install pyradiomics-bhklab"}
    from radiomics.featureextractor import RadiomicsFeatureExtractor

    logging.getLogger("radiomics").setLevel(logging.CRITICAL)
    protocol, ours = from_parameters(parameters), {}
    extractor, theirs = RadiomicsFeatureExtractor(parameters, additionalInfo=False), {}
    by_default = RadiomicsFeatureExtractor(parameters)
    peer, lean_peer, seconds, reading = fastest(
        lambda: by_default.execute(*map(str, files)),
        lambda: theirs.update(extractor.execute(*map(str, files))),
        lambda: ours.update(measure(load(files, protocol.scans), protocol).features),
        lambda: [sitk.ReadImage(file) for file in files],
        rounds=4,
    )
    return {
        f"{name}: radnest, from the files": f"{seconds:.2f} s",
        f"{name}: just reading them": f"{reading:.2f} s (radnest takes {seconds / reading:.2f} times that)",
        f"{name}: PyRadiomics": f"{peer:.2f} s ({peer / seconds:.1f} times radnest)",
        f"{name}: the same without its diagnostics": f"{lean_peer:.2f} s ({lean_peer / seconds:.1f} times)",
        f"{name}: largest relative difference": largest_gaps(ours, theirs),
    }


def largest_gaps(ours: dict[str, float], theirs: dict[str, float]) -> str:
    gaps = {column: abs(ours[column] - value) / max(abs(value), 1e-4) for column, value in theirs.items()}
    mesh, rest = (
        max([0, *(gap for c, gap in gaps.items() if c.endswith(MESH) is of)]) for of in (True, False)
    )
    return f"{rest:.0e} over {len(gaps):,} features; mesh {mesh:.0e}"


def stored_references(files: Files, folder: Path) -> dict[str, str]:
    rows = {}
    for path in sorted(folder.glob("brain1_*.csv")):
        name = path.stem.removeprefix("brain1_")
        theirs = pd.read_csv(path, index_col="feature", float_precision="round_trip")["value"].to_dict()
        protocol = from_parameter_file(folder / f"{name}.yaml")
        ours = measure(load(files, protocol.scans), protocol).features
        rows[f"brain1, {name}.yaml: largest relative difference"] = largest_gaps(ours, theirs)
    return rows


def full_size(folder: Path, scratch: Path) -> dict[str, str]:
    export = (folder / "VS-SEG-001_T1_dicom.zip", folder / "VS-SEG-001_RTSTRUCT.dcm")
    case, files = (
        load(export, ScanSettings(structure=("TV",))),
        (scratch / "t1.nii.gz", scratch / "tv.nii.gz"),
    )
    sitk.WriteImage(case.image, files[0])
    sitk.WriteImage(case.mask, files[1])
    with_n4 = Protocol().changed({"preparation.bias_correction": True})
    patches = {"": prepare(case, Protocol()).patch}
    plain, corrected, perturbed = fastest(
        lambda: measure(case, Protocol()),
        lambda: prepare(case, with_n4),
        lambda: measure_perturbed_outlines(patches, Protocol(), 3),
        rounds=2,
    )
    return beside_pyradiomics("Full-size T1, 107 features", files, ORIGINALS) | {
        "Full-size T1, recommended, once read": f"{plain:.2f} s",
        "Full-size T1, preparing with N4": f"{corrected:.2f} s",
        "Full-size T1, three perturbed outlines": f"{perturbed:.2f} s",
    }


def largest_tumour(folder: Path) -> dict[str, str]:
    case = load((folder / "MR_T1_image.nii.gz", folder / "MR_T1_mask.nii.gz"), ScanSettings())
    [seconds] = fastest(lambda: measure(case, Protocol()), rounds=1)
    tracemalloc.start()
    volume = measure(case, Protocol()).volume_cm3
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    patches = {"": prepare(case, Protocol()).patch}
    [perturbed] = fastest(lambda: measure_perturbed_outlines(patches, Protocol(), 3), rounds=1)
    return {
        f"Sarcoma of {volume:,.0f} cm³, recommended": f"{seconds:.2f} s, {peak / 1e6:.0f} MB of arrays",
        "The same, three perturbed outlines": f"{perturbed:.2f} s",
    }


def measured(data: Path) -> dict[str, str]:
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(1)
    brain1 = (data / "pyradiomics" / "brain1_image.nrrd", data / "pyradiomics" / "brain1_label.nrrd")
    with threadpool_limits(1), tempfile.TemporaryDirectory() as scratch:
        rows = full_size(data / "vs_seg_gammaplan", Path(scratch))
        rows |= beside_pyradiomics("brain1, LoG and wavelets", brain1, FILTERED)
        rows |= stored_references(brain1, data.parent / "reference" / "pyradiomics")
        rows |= largest_tumour(data / "sts_mr_cohort" / "STS_013")
    return rows


def main() -> None:
    rows = measured(Path(sys.argv[1] if len(sys.argv) > 1 else "../shared/data"))
    for name, result in rows.items():
        print(f"{name:<{max(map(len, rows))}}  {result}")


if __name__ == "__main__":
    main()
