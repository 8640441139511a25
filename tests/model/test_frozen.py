import zipfile

import numpy as np
import pandas as pd
import pytest

from radnest.errors import InputError
from radnest.model.frozen import load_model
from radnest.model.predict import predict_one
from radnest.packing import pack, unpack
from tests.studies import opened, result


def altered(trained_folder, tmp_path, change):
    state = unpack((trained_folder / "model.radnest").read_bytes())
    change(state)
    (tmp_path / "model.radnest").write_bytes(pack(state))
    return tmp_path / "model.radnest"


def leaves(value):
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        return [leaf for part in value for leaf in leaves(part)]
    return value.ravel().tolist() if isinstance(value, np.ndarray) else [value]


def test_the_file_holds_no_id_no_path_and_no_patients_value(trained_folder):
    stored = leaves(unpack((trained_folder / "model.radnest").read_bytes()))
    assert not [leaf for leaf in stored if isinstance(leaf, str) and ("SYNTHETIC-" in leaf or "/tmp" in leaf)]
    features = result(opened(trained_folder)[0], "features.csv").filter(like="original_")
    measured = pd.Series(features.to_numpy().ravel())
    squares = (measured**2).round(6)  # A diameter on the grid is the root of a whole number, in any tumour.
    telling = measured[
        (measured != measured.round(4)) & (squares % 1 != 0) & ~measured.duplicated(keep=False)
    ]
    assert len(telling) > 4000
    assert not set(telling) & {leaf for leaf in stored if isinstance(leaf, float)}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda state: state.update(format_version=99), "newer radnest"),
        (lambda state: state.update(format="other"), "not a radnest model"),
        (lambda state: state["protocol"]["model"]["candidates"].update(lda=[]), r"lacks \(lda\)"),
        (lambda state: state.pop("predictor"), "damaged"),
        (lambda state: state["row_check"]["prediction"].__iadd__(1e-6), "fails its own check cases"),
    ],
)
def test_a_bad_file_is_refused(trained_folder, tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        load_model(altered(trained_folder, tmp_path, change))


@pytest.mark.parametrize(
    "addition",
    [
        lambda state: state["protocol"]["scans"].update(a_later_setting=1),
        lambda state: state["predictor"]["members"][0]["scorer"].update(kind="a later scorer"),
        lambda state: state["predictor"]["link"].update(kind="a later link"),
        lambda state: state["card"]["outcome_kind"].update(kind="a later outcome"),
    ],
)
@pytest.mark.parametrize(("release", "message"), [("0.10.0", "newer radnest"), ("0.1.0", "is damaged")])
def test_what_a_later_release_added_is_called_newer(trained_folder, tmp_path, addition, release, message):
    def change(state):
        addition(state)
        state["card"]["made_with"] = release

    path = altered(trained_folder, tmp_path, change)
    before = path.read_bytes()
    with pytest.raises(InputError, match=message):
        load_model(path)
    assert path.read_bytes() == before


def test_a_truncated_or_absent_file_is_refused(trained_folder, tmp_path):
    with pytest.raises(InputError, match="no model at"):
        load_model(tmp_path)
    (tmp_path / "model.radnest").write_bytes((trained_folder / "model.radnest").read_bytes()[:-50])
    with pytest.raises(InputError, match="damaged"):
        load_model(tmp_path)


def test_an_installation_that_measures_differently_is_not_trusted(trained_folder, small_cohort, tmp_path):
    assert load_model(trained_folder).installation_doubts == []
    path = altered(
        trained_folder, tmp_path, lambda state: state["protocol"]["extraction"].update(bin_width=50)
    )
    files = small_cohort.new_scans / "SYNTHETIC-NEW-1"
    prediction = predict_one(
        load_model(path), files / "T1C.nii.gz", files / "mask.nii.gz", small_cohort.new_table
    )
    assert not prediction.reliable and "check image" in " ".join(prediction.doubts)


@pytest.mark.parametrize("name", ["report.docx", "scans.zip", "report.html"])
def test_another_kind_of_file_is_called_no_model(tmp_path, name):
    (tmp_path / name).write_text("<html>")
    if name != "report.html":
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            archive.writestr("word/document.xml", "<document/>")
    with pytest.raises(InputError) as refusal:
        load_model(tmp_path / name)
    assert str(refusal.value) == (
        f"{name} is not a radnest model. Give the file model.radnest, or the bundle.zip that holds it."
    )


def test_a_bundle_that_was_cut_short_is_called_damaged(tmp_path):
    (tmp_path / "bundle.zip").write_bytes(b"PK\x03\x04 cut short")
    with pytest.raises(InputError, match=r"is damaged, or is not a radnest model\. Get a new copy"):
        load_model(tmp_path / "bundle.zip")
