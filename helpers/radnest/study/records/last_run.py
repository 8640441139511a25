"""This module notes what the last run may show of its settings and its sheet to anyone outside the study.

The settings and the sheet may have changed since. The ZIP of results describes the results, and so goes by
this record.
"""

from contextlib import suppress

from pydantic import BaseModel, ValidationError

from radnest.cohort.writing import csv_text
from radnest.protocol import Protocol, to_yaml
from radnest.study.records.patients import Patients
from radnest.study.sharing.private_names import shareable_columns, without_private_names
from radnest.study.store.folder import Folder

_RECORD = "work/last-run.json"


class LastRun(BaseModel, frozen=True):
    """These are a run's protocol.yaml and columns.csv, without anything that could identify someone."""

    protocol: str
    columns: str
    ids_identify: bool

    @classmethod
    def of(cls, protocol: Protocol, patients: Patients) -> "LastRun":
        """Describe a run with this protocol."""
        return cls(
            protocol=to_yaml(without_private_names(protocol, patients)),
            columns=csv_text(shareable_columns(patients.cohort)),
            ids_identify=patients.cohort.ids_identify,
        )

    @classmethod
    def read(cls, folder: Folder) -> "LastRun | None":
        """Give the stored record, or None if there is none."""
        with suppress(ValidationError):
            return cls.model_validate_json(folder.read_record(_RECORD) or b"")
        return None

    def write(self, folder: Folder) -> None:
        """Store the record."""
        folder.write_record(_RECORD, self.model_dump_json().encode())
