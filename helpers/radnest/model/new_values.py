"""Reading new patients' values for a model, and checking that a whole cohort's fit it."""

from dataclasses import replace

import numpy as np

from radnest.cohort.columns.derived import SIZE_CLASS, VOLUME
from radnest.cohort.new_patients import Needs, NewPatients, NewValues, read_new_patients
from radnest.errors import InputError, listing
from radnest.model.frozen import FrozenModel
from radnest.protocol.cohort import TableSettings

_MOST = 0.5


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
    needs = Needs(names, model.recipe, model.card.applicability.usual, model.protocol.table)
    patients = read_new_patients(values, needs)
    _remark_on_gaps(patients, model, with_scans)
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


# A whole cohort


def ask_where_the_cohort_does_not_fit(
    patients: NewPatients, model: FrozenModel, stated: TableSettings
) -> None:
    """Ask about each column that is absent, on another scale, or in other codes. The sheet's log gets those.

    Any of them would give a wrong measure of the model. `stated` is what the user has said of this sheet.
    """
    log = patients.sheet.log
    image_columns = set(model.card.image_columns)
    lacks_the_scans = bool(image_columns) and image_columns <= set(patients.absent)  # Predicting says so.
    for name, similar in patients.absent.items():
        if stated.columns.get(name) != "" and not lacks_the_scans:
            guess = (
                f" Perhaps it is {listing(map(repr, similar), 3).replace(' and ', ' or ')}."
                if similar
                else ""
            )
            log.ask(
                name,
                f"The model needs {name}, which {patients.sheet.table.label} does not seem to have.{guess} "
                f'Say which column it is, as in --column "{next(iter(similar), "YOUR HEADER")}: {name}". If '
                f'there is none, say --column "{name}: absent", and the verdict will name it.',
                ["absent"],
            )

    for name, header in patients.headers.items():
        if name not in patients.predictors or name == model.card.site_column:
            continue
        values = patients.predictors[name].dropna().to_numpy()
        if not len(values):
            continue
        if values.dtype == object:
            _ask_about_categories(patients, model, name, header, values)
        elif not _has_a_stated_scale(patients, stated, name, header):
            _ask_about_scale(patients, model, name, header, values)


def _has_a_stated_scale(patients: NewPatients, stated: TableSettings, name: str, header: str) -> bool:
    if name in stated.units:
        return True
    for key, statement in stated.dictionary.items():
        is_about_it = key == name or patients.sheet.table.find(key) == header
        if "*" in key:
            is_about_it = patients.sheet.statement(header).factor is not None
        if is_about_it and (statement.unit or statement.factor):
            return True
    return False


def _ask_about_scale(
    patients: NewPatients, model: FrozenModel, name: str, header: str, values: np.ndarray
) -> None:
    usual = model.card.applicability.ranges.get(name)
    if usual is None or usual.is_far(values).mean() <= _MOST:
        return
    median = float(np.median(values))
    scale = usual.other_scale(median)
    answers = ["x1"]
    advice = f'Give its unit or a factor, as in --column "{header}: mm3" or "{header}: x100".'
    if scale:
        factor, example = scale
        answers.insert(0, f"x{factor:g}")
        advice = f'If it is on another scale, {example}, say --column "{header}: {answers[0]}".'
    patients.sheet.log.ask(
        header,
        f"Most values under '{header}' (median {median:.3g}) are far from those that the model learnt from "
        f'({usual.in_words(3)}). {advice} If they are right as they are, say --column "{header}: x1".',
        answers,
    )


def _ask_about_categories(
    patients: NewPatients, model: FrozenModel, name: str, header: str, values: np.ndarray
) -> None:
    known = model.card.applicability.categories.get(name, [])
    confirmed = set(map(str.casefold, patients.sheet.statement(header).values.values()))
    unseen = [value for value in values if value not in known and value not in confirmed]
    if known and len(unseen) > _MOST / 2 * len(values):
        first = min(unseen)
        patients.sheet.log.ask(
            header,
            f"Under '{header}', the model does not know {listing(sorted(set(unseen)))}. It knows "
            f'{listing(known)}. Say what each stands for, as in --column "{header}: {first}={known[0]}", or '
            f'"{header}: {first}={first}" if it truly is another category.',
            [f"{first}={category}" for category in [*known, first]],
        )
