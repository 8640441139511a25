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


@dataclass(frozen=True)
class PublicExample:
    title: str
    credit: str
    scans: Path | None
    """None where the table holds ready-made features."""
    table: Path
    changes: dict[str, object]
    """Changes to the protocol that this example needs."""


def _sarcoma(folder: Path, progress: Progress) -> PublicExample:
    listed = (files("radnest.examples") / "sarcoma.sha256").read_text(encoding="ascii").splitlines()
    hashes = {name: sha256 for sha256, name in map(str.split, listed)}
    table = folder / "labels.csv"
    if not (table.is_file() and _is_sarcoma_sheet(table.read_bytes())):
        _write_sarcoma_sheet(table, scanned={name.partition("/")[0] for name in hashes})
    for name in progress(list(hashes)):
        _download(f"{_SARCOMA_SCANS}/{name}", hashes[name], folder / "scans" / name)
    return PublicExample(
        title="Soft-tissue sarcoma: lung metastases from T1 MRI (49 patients)",
        credit=(
            "Scans, outlines and outcomes: Vallières et al. 2015, The Cancer Imaging Archive, "
            "doi:10.7937/K9/TCIA.2015.7GO2GSKS (CC BY 3.0). Cropped, bias-corrected and normalised by the "
            "Image Biomarker Standardisation Initiative. Outcomes are read from the authors' repository, "
            "github.com/mvallieres/radiomics (GPL-3.0)."
        ),
        scans=folder / "scans",
        table=table,
        changes={"table.id": "PatientID", "table.outcome": "LungMets"},
    )


def _meningioma(folder: Path, progress: Progress) -> PublicExample:
    table = folder / "Meningioma-SEG-CLASS.csv.gz"
    for address in progress([_MENINGIOMA_TABLE]):
        _download(address, _MENINGIOMA_SHA256, table)
    return PublicExample(
        title="Meningioma: grade from ready-made MRI features (88 patients)",
        credit=(
            "Data: Vassantachart et al. 2022, doi:10.1038/s41598-022-07859-0, under that study's own terms. "
            "Features: radMLBench, Demircioğlu 2024, doi:10.1016/j.compbiomed.2024.109140 (MIT)."
        ),
        scans=None,
        table=table,
        changes={"table.id": "ID", "table.outcome": "Target"},
    )


_EXAMPLES = {"sarcoma": _sarcoma, "meningioma": _meningioma}
NAMES = tuple(_EXAMPLES)


def fetch(name: str, folder: Path, progress: Progress = iter) -> PublicExample:
    """Download what is missing or damaged into ``folder/name``."""
    if name not in _EXAMPLES:
        raise InputError(f"There is no public example called {name}. There are {listing(NAMES)}.")
    return _EXAMPLES[name](folder / name, progress)


def _write_sarcoma_sheet(table: Path, scanned: set[str]) -> None:
    """The outcomes are published as a MATLAB vector in patient order. The hash is that of our sheet."""
    from scipy.io import loadmat

    source = table.with_name("outcome.mat")
    _download(_SARCOMA_OUTCOMES, None, source)
    content = io.BytesIO(source.read_bytes())
    source.unlink()
    try:
        outcomes = {f"STS_{n:03}": int(value) for n, value in enumerate(loadmat(content)["outcome"].flat, 1)}
    except Exception:  # SciPy has no one error for a file that is not what it should be
        raise _not_as_published(source.name) from None
    rows = [f"{patient},{outcome},{int(patient in scanned)}\n" for patient, outcome in outcomes.items()]
    sheet = "".join(["PatientID,LungMets,has_image\n", *rows]).encode()
    if not _is_sarcoma_sheet(sheet):
        raise _not_as_published(source.name)
    table.write_bytes(sheet)


def _is_sarcoma_sheet(content: bytes) -> bool:
    return hashlib.sha256(content).hexdigest() == _SARCOMA_SHEET_SHA256


def _download(address: str, sha256: str | None, path: Path) -> None:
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
    except ValueError:
        raise _not_as_published(path.name) from None


def _not_as_published(name: str) -> InputError:
    return InputError(
        f"The downloaded {name} is not the published file, so it was discarded. A hospital's web filter can "
        "cause this. Try again, or on another network."
    )
