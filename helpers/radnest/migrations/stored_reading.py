"""This module gathers what a study of format 1 shows of how release 0.2.0 read its sheet."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

import numpy as np
import pandas as pd

from radnest.cohort.columns.derived import SIZE_CLASS, VOLUME
from radnest.cohort.loading import Cohort, draft_cohort
from radnest.cohort.writing import read_csv_text
from radnest.packing import State, checksum, unpack
from radnest.protocol import Protocol, from_yaml

ReadFile = Callable[[str], bytes | None]
"""A function that gives a file of the study by its name, or None if it is not there."""

_ROUNDING = 1e-9


@dataclass(frozen=True)
class StoredReading:
    """These are a study's own copy of its sheet, the settings of its last run, and what that run read."""

    sheet: Path
    volumes: Path | None
    with_scans: bool
    protocol: Protocol
    model: str
    """The checksum of the model's file, or "" if there is none."""
    rows: pd.DataFrame
    """cohort.csv by ID. This and the next two are empty if they are not there."""
    features: pd.DataFrame
    split: pd.DataFrame
    edited: set[str]
    """The files that no longer hold what release 0.2.0 wrote."""

    @classmethod
    def of(cls, folder: Path, inputs: State, read: ReadFile) -> "StoredReading":
        """Gather them. `inputs` are the contents of study.json."""
        checksums = {}
        for step in ("prepare", "extract", "train"):
            manifest = json.loads(read(f"work/{step}.json") or b"{}")
            checksums.update(manifest.get("files", {}))
        names = ("cohort.csv", "features.csv", "model.radnest", "split.csv")
        files = {name: read(name) or b"" for name in names}
        edited = {name for name in names if checksum(files[name]) != checksums.get(name)}

        if "model.radnest" in edited:
            protocol = from_yaml(read("protocol.yaml") or b"", "protocol.yaml")
        else:
            protocol = Protocol.model_validate(unpack(files["model.radnest"])["protocol"])
        return cls(
            sheet=_copy_of(inputs["table"], folder),
            volumes=_copy_of(inputs["volumes"], folder) if inputs["volumes"] else None,
            with_scans=bool(inputs["scans"]),
            protocol=protocol,
            model=checksums.get("model.radnest", ""),
            rows=_table_by_id(files["cohort.csv"]),
            features=_table_by_id(files["features.csv"]),
            split=_table_by_id(files["split.csv"]),
            edited=edited,
        )

    def read_anew(self, **table_settings: object) -> Cohort:
        """Read the same sheet as this release does, with some settings of the section `table` changed."""
        protocol = self.protocol.changed({f"table.{name}": value for name, value in table_settings.items()})
        return draft_cohort(self.sheet, protocol, self.with_scans, self.volumes)

    def changed_predictors(self, cohort: Cohort) -> dict[str, pd.Index]:
        """Give the rows in which each predictor now has another value than in features.csv."""
        rows = self.features.index.intersection(cohort.rows.index)
        changed = {}
        for name in self.features.columns.intersection(cohort.predictors.columns):
            present = cohort.predictors.loc[rows, name]
            if cohort.recipe.from_mask and name in (VOLUME, SIZE_CLASS):
                present = present.dropna()  # The outlines filled the gaps.
            differing = differing_rows(self.features.loc[present.index, name], present)
            if len(differing):
                changed[name] = differing
        return changed


def differing_rows(stored: pd.Series, present: pd.Series) -> pd.Index:
    """Give the rows in which a column that was read back from a CSV file differs from the present one."""
    stored_numbers = pd.to_numeric(stored, errors="coerce").to_numpy(float)
    present_numbers = pd.to_numeric(present, errors="coerce").to_numpy(float)
    are_equal = np.isclose(stored_numbers, present_numbers, rtol=_ROUNDING, atol=0)
    if not are_equal.all():
        are_equal |= _as_texts(stored) == _as_texts(present)
    return present.index[~are_equal]


def _as_texts(column: pd.Series) -> np.ndarray:
    return np.array(["" if pd.isna(cell) else str(cell) for cell in column], dtype=object)


def _copy_of(sheet: State, folder: Path) -> Path:
    """Give the study's own copy of a sheet or, if that is lost, the original."""
    copy = folder / "work/sheets" / sheet["checksum"] / PureWindowsPath(sheet["place"]).name
    for path in (copy, folder / sheet["place"]):
        if path.is_file() and checksum(path.read_bytes()) == sheet["checksum"]:
            return Path(path)
    raise FileNotFoundError(copy)


def _table_by_id(content: bytes) -> pd.DataFrame:
    text = content.decode("utf-8-sig", errors="replace")
    separator = ";" if text.startswith("id;") else ","
    try:
        table = read_csv_text(text, separator=separator)
        return table.drop_duplicates("id").set_index("id")
    except (ValueError, KeyError):
        return pd.DataFrame()
