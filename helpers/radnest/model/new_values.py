"""This module reads new patients' values for a model, and adds the doubts that only the model can raise."""

from dataclasses import replace

from radnest.cohort.columns.derived import SIZE_CLASS, VOLUME
from radnest.cohort.new_patients import Needs, NewPatients, NewSheets, NewValues, read_new_patients
from radnest.errors import InputError, listing
from radnest.model.frozen import FrozenModel
from radnest.model.misfits import ask_about_absent_columns, misfitting_columns
from radnest.protocol.cohort import TableSettings


def read_for_model(model: FrozenModel, values: NewValues | NewPatients, with_scans: bool) -> NewPatients:
    """Read the columns that the model needs beside a scan, or all of them if there is no scan."""
    if with_scans and not model.card.from_scans:
        raise InputError(
            "This model was trained on a table of ready-made features, so it cannot measure a scan. "
            "Give a table with the same columns (--table)."
        )
    if isinstance(values, NewPatients):
        return values
    names = model.sheet_columns if with_scans else model.table_columns
    needs = Needs(names, model.recipe, model.card.applicability.usual, model.protocol.table, with_scans)
    patients = read_new_patients(values, needs)
    _remark_on_gaps(patients, model, with_scans)
    if isinstance(values, NewSheets) and values.with_outcomes:
        ask_about_absent_columns(patients, model, values.settings)
        patients.sheet.log.questions += misfitting_columns(patients, model, values.settings, True).values()
    elif isinstance(values, NewSheets):
        _doubt_whole_columns(patients, model, values.settings)
    else:
        _doubt_whole_columns(patients, model, TableSettings())
    return patients


def only_row(patients: NewPatients, row: str, name: str) -> NewPatients:
    """Give the patients with this row alone, under the ID `name`."""
    return replace(
        patients,
        predictors=patients.predictors.loc[[row]].set_axis([name]),
        doubts={name: patients.doubts[row]},
        notes={name: patients.notes[row]},
    )


def _remark_on_gaps(patients: NewPatients, model: FrozenModel, with_scans: bool) -> None:
    """Name the gaps that the study's patients often had too. The model's applicability reports the others.

    Such a gap is only worth a note, unless the sheet seems to have the column under another header.
    """
    usual_gaps = set(model.card.applicability.often_missing)
    if with_scans and model.recipe.from_mask:
        usual_gaps -= {VOLUME, SIZE_CLASS} - model.recipe.on_their_own_scale
    is_missing = patients.predictors[[name for name in patients.predictors if name in usual_gaps]].isna()
    for name, gaps in zip(is_missing.index, is_missing.to_numpy(bool), strict=True):
        if gaps.any():
            patients.notes[name].append(f"No value for {listing(is_missing.columns[gaps])}.")

    for column, similar in patients.absent.items():
        if similar and patients.sheet.settings.columns.get(column) != "":
            for doubts in patients.doubts.values():
                doubts.append(
                    f"The sheet has no column {column}. If '{similar[0]}' is meant, say "
                    f'--column "{similar[0]}: {column}".'
                )


def _doubt_whole_columns(patients: NewPatients, model: FrozenModel, stated: TableSettings) -> None:
    """Doubt every value of a column that does not fit, also those that happen to look usual."""
    for name, question in misfitting_columns(patients, model, stated, is_a_cohort=False).items():
        for row in patients.predictors.index[patients.predictors[name].notna()]:
            patients.doubts[row].append(question.text)
