"""This module says which of the values in `table.keep_rows` may leave a study.

Elsewhere they serve only to pick one of a patient's several rows, such as a structure. A value that picked
whole patients is of no use there, and a rare one may name somebody.
"""

from collections import defaultdict

from radnest.cohort.log import ReadingLog
from radnest.cohort.patients.matching import loose_id
from radnest.cohort.patients.several_files import join_tables
from radnest.cohort.sheets import OpenedFiles
from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.protocol.cohort import TableSettings
from radnest.study.records.patients import Patients


def shareable_choice_of_rows(settings: TableSettings, patients: Patients) -> dict[str, list[str]]:
    """Give `keep_rows` with only the values that picked among the rows of enough patients."""
    if not settings.keep_rows:
        return {}
    sheets = filter(None, [patients.inputs.table, *patients.inputs.further_tables])
    files = OpenedFiles.of([sheet.path(patients.folder) for sheet in sheets])
    id_header = settings.id or patients.cohort.recipe.meaning("id").header
    patient_of = dict(zip(patients.cohort.names.ids, patients.cohort.patients, strict=True))

    shareable = {}
    for table in files.tables(settings, ReadingLog()):
        rows = join_tables([table], TableSettings(id=table.find(id_header)), True, ReadingLog())
        for name, wanted in settings.keep_rows.items():
            header = rows.table.find(name)
            if header and rows.id_header:
                owners = [patient_of.get(own_id, own_id) for own_id in rows.ids]
                common = _common_picks(wanted, list(rows.ids), owners, list(rows.table[header].typed))
                if common:
                    shareable[name] = common
    return shareable


def _common_picks(wanted: tuple[str, ...], ids: list[str], owners: list[str], cells: list[str]) -> list[str]:
    """Give the wanted values that enough patients have, if an ID had both a row to keep and one to drop."""
    wanted_keys = set(map(loose_id, wanted))
    keys_of_id = defaultdict(set)
    patients_with = defaultdict(set)
    for own_id, owner, cell in zip(ids, owners, cells, strict=True):
        keys_of_id[own_id].add(loose_id(cell))
        patients_with[loose_id(cell)].add(owner)
    if not any(keys & wanted_keys and keys - wanted_keys for keys in keys_of_id.values()):
        return []
    return [value for value in wanted if len(patients_with[loose_id(value)]) >= FEWEST_PATIENTS]
