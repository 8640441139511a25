"""This module packs a study for a colleague.

A bundle holds the protocol, the final model and the summary tables, and nothing about any one patient.
"""

import io
import zipfile
from pathlib import Path

from radnest.errors import InputError
from radnest.model.bundled import member_of
from radnest.model.frozen import MODEL_FILE, SMALL_MODEL_FILE, load_quietly
from radnest.protocol import Protocol, from_yaml, to_yaml
from radnest.report.pages.bundle_readme import bundle_readme
from radnest.study.records.setup import PROTOCOL_FILE
from radnest.study.sharing.readiness import (
    make_ready_to_share,
    model_to_share,
    refuse_if_model_is_out_of_date,
)
from radnest.study.store.disk import read_if_there, write_whole
from radnest.study.store.folder import Folder
from radnest.study.study import Study

_USUAL_NAME = "bundle.zip"
_SUMMARY_TABLES = {
    "train": ("performance.csv", "comparisons.csv", "small_model.csv", "robustness.csv"),
    "explain": ("importance.csv", "delivered_importance.csv"),
    "report": ("table*.csv", "tables.xlsx"),
}
"""Only what is named here is shared, and only as that step wrote it: an edit may name a patient."""
_SETTINGS_OF_ONE_FILE = (
    "sheet",
    "header_row",
    "header_rows",
    "volumes_sheet",
    "date_order",
    "day_zero",
    "decimal",
    "proposed",
    "kept_readings",
)
"""These describe the author's own sheet, and could make another be misread without a word."""


def write_bundle(study: Study, path: str | Path | None = None) -> Path:
    """Write the bundle and give its path. `path` is a ZIP's or a folder's; by default it is the study's."""
    folder = study.folder
    make_ready_to_share(study)
    model_file = folder.read_result(MODEL_FILE)
    if folder.published("train") is None or model_file != read_if_there(folder.path / MODEL_FILE):
        raise InputError(f"{folder.path} holds no finished model to share. Run the study first.")
    refuse_if_model_is_out_of_date(study)
    target = _check_target(Path(path or folder.path))
    model = model_to_share(study)
    if model.predictor.holds_patient_rows:
        raise InputError(
            "This model is made of its patients' rows (model.may_hold_patient_rows), so sharing it would "
            "share their data. Train a model that holds no rows, or share protocol.yaml alone."
        )

    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("README.txt", bundle_readme(model, study.inputs.credit))
        archive.writestr(PROTOCOL_FILE, to_yaml(for_another_sheet(model.protocol)))
        archive.writestr(MODEL_FILE, model.to_bytes())
        if SMALL_MODEL_FILE in folder.files_of("train"):
            archive.writestr(SMALL_MODEL_FILE, folder.read_result(SMALL_MODEL_FILE) or b"")
        for name in _summary_tables(folder):
            archive.writestr(name, folder.read_result(name) or b"")
    write_whole(target, stream.getvalue())
    return target


def for_another_sheet(protocol: Protocol) -> Protocol:
    """Give the protocol without the settings that describe the layout of its own study's sheet."""
    defaults = Protocol().table
    return protocol.changed({f"table.{name}": getattr(defaults, name) for name in _SETTINGS_OF_ONE_FILE})


def read_shared_protocol(path: str | Path) -> Protocol:
    """Read the protocol from a YAML file, a bundle (zipped or not), a study's folder or a model."""
    path = Path(path)
    if path.is_dir():
        path = path / PROTOCOL_FILE
    if not path.is_file():
        raise InputError(f"There is no protocol at {path}. Give a protocol.yaml, or a bundle's ZIP.")
    if not zipfile.is_zipfile(path):
        return from_yaml(path.read_bytes(), path.name)
    in_bundle = member_of(path, PROTOCOL_FILE)
    if in_bundle:
        return from_yaml(in_bundle, path.name)
    return for_another_sheet(load_quietly(path).protocol)


def _check_target(path: Path) -> Path:
    """Give the path of the bundle's file. Refuse to overwrite anything but an earlier bundle."""
    if path.is_dir():
        path = path / _USUAL_NAME
    if path.suffix.lower() != ".zip":
        raise InputError(f"A bundle is a ZIP file. Give it a name that ends in .zip, not {path.name}.")
    if path.exists() and member_of(path, MODEL_FILE) is None:
        raise InputError(f"{path} is already there, and is not a bundle. Choose another name.")
    return path


def _summary_tables(folder: Folder) -> list[str]:
    names = []
    for step, patterns in _SUMMARY_TABLES.items():
        for name in folder.files_of(step):
            if any(Path(name).match(f"results/{pattern}") for pattern in patterns):
                names.append(name)
    return names
