from types import SimpleNamespace

import pandas as pd
import pytest

from radnest.protocol import Protocol
from radnest.study.records.patient_files import PatientFiles
from radnest.study.sharing.private_names import without_private_names


@pytest.fixture
def patients():
    """Five patients have the same names in their files, and one has five lesions with names of her own."""
    usual = PatientFiles(structures=["Meningeom links"], sequences=["Ax mpr post", "tse"])
    own = PatientFiles(structures=["GTV Smith"], sequences=["Smith mpr", "Smith tse"])
    files = {f"P{number}": usual for number in range(5)} | {f"S_{number}": own for number in range(5)}
    rows = pd.DataFrame({"group": [""] * 5 + ["S"] * 5}, list(files))
    return SimpleNamespace(
        cohort=SimpleNamespace(rows=rows, dictionary=[], harmless_values=set()),
        joined=SimpleNamespace(files=files),
    )


@pytest.mark.parametrize(
    ("setting", "given", "kept"),
    [
        ("structure", ["mening*", "GTV Smith", "GTV*", "2", "TV_2"], ["mening*", "GTV*", "2", "TV_2"]),
        ("structure", ["GTV Li", "GTV 王", "GTV 7734101", "GTV 12.3.57", "GTV"], ["GTV"]),
        ("sequence", ["ax_mpr_post|Smith mpr|T1+C"], ["ax_mpr_post|T1+C"]),
        ("sequence", ["T1C=Ax mpr post|Smith mpr", "T2=Smith tse"], ["T1C=Ax mpr post", "T2=T2"]),
        ("sequence", ["all"], ["all"]),
    ],
)
def test_only_common_or_usual_spellings_stay(patients, setting, given, kept):
    protocol = without_private_names(Protocol().changed({f"scans.{setting}": given}), patients)
    assert list(getattr(protocol.scans, setting)) == kept
