"""A study packed for a colleague: its protocol, model and aggregate tables, and nothing about any patient."""

import io
import zipfile
from pathlib import Path

from radnest.errors import InputError
from radnest.model.bundled import member_of
from radnest.model.frozen import load_model
from radnest.protocol import Protocol, from_yaml, to_yaml
from radnest.report.pages.bundle_readme import how_to
from radnest.study.store.disk import write_whole
from radnest.study.study import Study

_PROTOCOL, _MODEL = "protocol.yaml", "model.radnest"
_AGGREGATES = {
    "train": ("performance.csv", "comparisons.csv", "robustness.csv"),
    "explain": ("importance.csv", "delivered_importance.csv"),
    "report": ("table*.csv", "tables.xlsx"),
}
"""Only what is named here is shared, and only if that step wrote it."""
_OF_ONE_FILE = ("sheet", "header_row", "header_rows", "volumes_sheet", "date_order", "day_zero", "decimal")
"""These settings describe the author's own file, and could make another be misread without a word."""


def write_bundle(study: Study, path: Path | None = None) -> Path:
    folder = study.folder
    if folder.published("train") is None:
        raise InputError(f"{folder.path} holds no finished model to share. Run the study first.")
    path = path or folder.path / "bundle.zip"
    path = path / "bundle.zip" if path.is_dir() else path
    if path.suffix.lower() != ".zip":
        raise InputError(f"A bundle is a ZIP file. Give it a name that ends in .zip, not {path.name}.")
    if path.exists() and member_of(path, _MODEL) is None:
        raise InputError(f"{path} is already there, and is not a bundle. Choose another name.")
    model = load_model(folder.path)
    if model.predictor.holds_patient_rows:
        raise InputError(
            "This model is made of its patients' rows (model.may_hold_patient_rows), so sharing it would "
            "share their data. Train again without that setting, or share protocol.yaml alone."
        )
    files = {
        "README.txt": how_to(model, study.inputs.credit).encode(),
        _PROTOCOL: to_yaml(for_another_sheet(model.protocol)).encode(),
        _MODEL: (folder.path / _MODEL).read_bytes(),
    }
    for step, patterns in _AGGREGATES.items():
        for name in folder.files_of(step):
            if any(Path(name).match(f"results/{pattern}") for pattern in patterns):
                files[name] = (folder.path / name).read_bytes()
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    write_whole(path, stream.getvalue())
    return path


def for_another_sheet(protocol: Protocol) -> Protocol:
    return protocol.changed({f"table.{name}": getattr(Protocol().table, name) for name in _OF_ONE_FILE})


def shared_protocol(path: Path) -> Protocol:
    """From a YAML file, a bundle (zipped or not), a study's folder or a model."""
    path = path / _PROTOCOL if path.is_dir() else path
    if not path.is_file():
        raise InputError(f"There is no protocol at {path}. Give a protocol.yaml, or a bundle's ZIP.")
    if not zipfile.is_zipfile(path):
        return from_yaml(path.read_bytes(), path.name)
    content = member_of(path, _PROTOCOL)
    return from_yaml(content, path.name) if content else for_another_sheet(load_model(path).protocol)
