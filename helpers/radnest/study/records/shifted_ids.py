"""This module notices when a sheet's IDs have slipped against its other columns, while the scans have not.

Deleting a row and filling the IDs down again gives nearly everyone a neighbour's scan, and nothing else
would show it. So each run of a study of scans notes its rows, and the next one compares.
"""

from pydantic import TypeAdapter, ValidationError

from radnest.cohort.recognition import PresentRows
from radnest.cohort.row_marks import RowMarks
from radnest.errors import InputError, counted
from radnest.study.store.disk import read_if_there
from radnest.study.store.folder import Folder

_FILE = "work/last-rows.json"
_AS_JSON = TypeAdapter(list[RowMarks])


def note_rows(folder: Folder, present: PresentRows) -> None:
    """Note which values go with which ID and scan, for the next run."""
    if present.with_scans:
        folder.write(_FILE, _AS_JSON.dump_json(present.marks, exclude_defaults=True))


def refuse_if_ids_have_shifted(folder: Folder, present: PresentRows) -> None:
    """Raise InputError if many rows hold the values that another ID had at the last run."""
    try:
        known = _AS_JSON.validate_json(read_if_there(folder.path / _FILE) or b"")
    except ValidationError:
        return
    earlier_names = present.with_anothers_values(known)
    if not earlier_names:
        return
    name, earlier_name = next(iter(earlier_names.items()))
    raise InputError(
        f"In the sheet, {counted(len(earlier_names), 'row')} now hold the values that another ID had, while "
        f"the scans have kept their names. For instance, {name} has the values that {earlier_name} had. If "
        "the IDs were filled in again, these patients would get somebody else's scan: put the earlier IDs "
        "back, or rename the scans too. If it was the earlier sheet that was wrong, confirm this one "
        "(--confirm-ids)."
    )
