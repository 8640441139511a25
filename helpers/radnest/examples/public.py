"""Real public data to try radnest on, downloaded from pinned addresses and checked against known hashes."""

import hashlib
import io
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from radnest.errors import InputError, listing

HOST = "https://raw.githubusercontent.com"

_SARCOMA_SCANS = "theibsi/data_sets/6da96021bc91faf4c0cb7fd7fa56a4225d2064a8/ibsi_validation/nifti"
_SARCOMA_OUTCOMES = (
    "mvallieres/radiomics/d3a61737730e1b2b46d04c9e22a3fcc390912f1a/STUDIES/STS_study/WORKSPACE/outcome.mat"
)
_SARCOMA_SHEET_SHA256 = "4a10689b74447036fff46385b3baf68f538e868476bf5f36077bc9042c59a2a8"
_MENINGIOMA_TABLE = (
    "aydindemircioglu/radMLBench/f757f7b2f2659800a5c0951ec91ff9b37abab130/datasets/Meningioma-SEG-CLASS.gz"
)
_MENINGIOMA_SHA256 = "a714615c739b5322795804b0e08291d42891f608e9f936bdc2d313cde52b4fac"

Progress = Callable[[Iterable], Iterable]
"""A function that hands on the items which it is given, and may show a progress bar meanwhile."""


@dataclass(frozen=True)
class PublicExample:
    """A public cohort that has been downloaded."""

    credit: str
    """Whose data these are, and under which licence. The report prints it."""
    scans: Path | None
    """None where the table holds ready-made features."""
    table: Path
    changes: dict[str, object]
    """The settings that this example needs."""


def _fetch_sarcoma(folder: Path, progress: Progress) -> PublicExample:
    """Download T1 MRI of 49 soft-tissue sarcomas. The outcome is whether lung metastases followed."""
    hashes = _sarcoma_hashes()
    table = folder / "labels.csv"
    if not (table.is_file() and _is_sarcoma_sheet(table.read_bytes())):
        scanned_patients = {name.partition("/")[0] for name in hashes}
        _write_sarcoma_sheet(table, scanned_patients)
    for name in progress(list(hashes)):
        _download(f"{_SARCOMA_SCANS}/{name}", hashes[name], folder / "scans" / name)
    return PublicExample(
        credit=(
            "Scans, outlines and outcomes: Vallières et al. 2015, The Cancer Imaging Archive, "
            "doi:10.7937/K9/TCIA.2015.7GO2GSKS (CC BY 3.0). Cropped, bias-corrected and normalised by the "
            "Image Biomarker Standardisation Initiative. Outcomes are read from the authors' repository, "
            "github.com/mvallieres/radiomics (GPL-3.0). The sheet lists 51 patients. The scans of two, "
            "STS_009 and STS_020, are not part of this example, so 49 are used."
        ),
        scans=folder / "scans",
        table=table,
        changes={"table.id": "PatientID", "table.outcome": "LungMets"},
    )


def _fetch_meningioma(folder: Path, progress: Progress) -> PublicExample:
    """Download ready-made MRI features of 88 meningiomas. The outcome is the grade."""
    table = folder / "Meningioma-SEG-CLASS.csv.gz"
    for address in progress([_MENINGIOMA_TABLE]):
        _download(address, _MENINGIOMA_SHA256, table)
    return PublicExample(
        credit=(
            "Data: Vassantachart et al. 2022, doi:10.1038/s41598-022-07859-0, under that study's own terms. "
            "Features: radMLBench, Demircioğlu 2024, doi:10.1016/j.compbiomed.2024.109140 (MIT)."
        ),
        scans=None,
        table=table,
        changes={"table.id": "ID", "table.outcome": "Target"},
    )


_FETCHERS = {"sarcoma": _fetch_sarcoma, "meningioma": _fetch_meningioma}
NAMES = tuple(_FETCHERS)


def fetch(name: str, folder: Path, progress: Progress = iter) -> PublicExample:
    """Download into ``folder/name`` those files of an example that are missing or damaged."""
    if name not in _FETCHERS:
        raise InputError(f"There is no public example called {name}. There are {listing(NAMES)}.")
    return _FETCHERS[name](folder / name, progress)


def _sarcoma_hashes() -> dict[str, str]:
    """Give the SHA-256 of each scan and outline by its path, which begins with the patient's folder."""
    listed = (files("radnest.examples") / "sarcoma.sha256").read_text(encoding="ascii")
    hashes = {}
    for line in listed.splitlines():
        sha256, name = line.split()
        hashes[name] = sha256
    return hashes


def _write_sarcoma_sheet(table: Path, scanned_patients: set[str]) -> None:
    """Make the sheet from the outcomes, which are published as a MATLAB vector in the order of the patients.

    The hash that is checked is that of the finished sheet, and not that of the MATLAB file.
    """
    from scipy.io import loadmat

    source = table.with_name("outcome.mat")
    _download(_SARCOMA_OUTCOMES, None, source)
    content = io.BytesIO(source.read_bytes())
    source.unlink()
    try:
        outcomes = [int(value) for value in loadmat(content)["outcome"].flat]
    except Exception:  # SciPy has no one error for a file that is not what it should be.
        raise _not_as_published(source.name) from None

    lines = ["PatientID,LungMets,has_image\n"]
    for number, outcome in enumerate(outcomes, start=1):
        patient = f"STS_{number:03}"
        has_image = int(patient in scanned_patients)
        lines.append(f"{patient},{outcome},{has_image}\n")
    sheet = "".join(lines).encode()
    if not _is_sarcoma_sheet(sheet):
        raise _not_as_published(source.name)
    table.write_bytes(sheet)


def _is_sarcoma_sheet(content: bytes) -> bool:
    return hashlib.sha256(content).hexdigest() == _SARCOMA_SHEET_SHA256


def _download(address: str, sha256: str | None, path: Path) -> None:
    """Download a file from `HOST`, unless it is already there with that hash. Another file is not kept."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    try:
        pooch.retrieve(f"{HOST}/{address}", sha256, path.name, path.parent)
    except OSError as error:
        reason = error.strerror or f"{HOST} did not deliver it"
        raise InputError(
            f"{path.name} could not be downloaded ({reason}). Check the internet connection and run this "
            "again: what has arrived is kept. The synthetic cohort needs no download."
        ) from None
    except ValueError:  # The hash differs.
        raise _not_as_published(path.name) from None


def _not_as_published(name: str) -> InputError:
    return InputError(
        f"The downloaded {name} is not the published file, so it was discarded. A hospital's web filter can "
        "cause this. Try again, or on another network."
    )
