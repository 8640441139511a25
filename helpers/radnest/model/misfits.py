"""This module finds the columns of a new sheet that do not fit a model as a whole.

Such a column is absent, in another unit, on another scale or in other codes. Any of those gives wrong
predictions, and so a wrong measure of the model. `stated` is always what the user has said of the new sheet.
"""

import numpy as np

from radnest.cohort.log import Question
from radnest.cohort.new_patients import NewPatients
from radnest.cohort.reading.headers import bracketed_unit, closing_unit
from radnest.cohort.reading.units import are_convertible
from radnest.columns import image_group
from radnest.errors import listing
from radnest.model.applicability import Range
from radnest.model.frozen import FrozenModel
from radnest.protocol.cohort import TableSettings

_MOST_VALUES_FAR = 0.5
_MOST_VALUES_UNSEEN = 0.25
_FEWEST_ODD_VALUES = 3
_FEWEST_FOR_A_MEDIAN = 15
_TIMES_OFF = 6


def ask_about_absent_columns(patients: NewPatients, model: FrozenModel, stated: TableSettings) -> None:
    """Put a question into the sheet's log for each column that the model needs and has not found."""
    image_columns = set(model.card.image_columns)
    if image_columns and image_columns <= set(patients.absent):
        return  # It is the scans that are missing, and predicting says so.
    for name, similar in patients.absent.items():
        if stated.columns.get(name) == "":
            continue
        guess = ""
        if similar:
            guess = f" Perhaps it is {' or '.join(map(repr, similar[:3]))}."
        example = next(iter(similar), "YOUR HEADER")
        patients.sheet.log.ask(
            name,
            f"The model needs {name}, which {patients.sheet.table.label} does not seem to have.{guess} "
            f'Say which column it is, as in --column "{example}: {name}". If there is none, say '
            f'--column "{name}: absent", and the verdict will name it.',
            ["absent"],
        )


def misfitting_columns(
    patients: NewPatients, model: FrozenModel, stated: TableSettings, is_a_cohort: bool
) -> dict[str, Question]:
    """Give a question for each predictor whose unit, scale or codes are not the model's.

    A batch of predictions may well be of unusual patients. So unless it `is_a_cohort`, only what looks like
    another scale or another coding counts.
    """
    applicability = model.card.applicability
    questions = {}
    for name, header in patients.headers.items():
        if name not in patients.predictors or name == model.card.site_column:
            continue
        values = patients.predictors[name].to_numpy()
        question = None
        if values.dtype == object:
            known = applicability.categories.get(name, [])
            confirmed = patients.sheet.statement(header).values.values()
            question = _about_categories(
                header, list(filter(None, values)), known, list(confirmed), is_a_cohort
            )
        elif not _has_a_stated_scale(patients, stated, name, header):
            question = _about_units(header, model.recipe.meaning(name).header)
            if question is None and name in applicability.ranges:
                question = _about_scale(
                    header, values[~np.isnan(values)], applicability.ranges[name], is_a_cohort
                )
        if question:
            questions[name] = question
    return questions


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


def _about_units(header: str, study_header: str) -> Question | None:
    """Ask where both headers state a unit, and we cannot convert the one into the other."""
    if header == study_header:
        return None
    ours = closing_unit(study_header)
    theirs = closing_unit(header)
    if ours and theirs and are_convertible(ours, theirs):
        return None
    ours = bracketed_unit(study_header) or ours
    theirs = bracketed_unit(header) or theirs
    if not ours or not theirs or ours == theirs:
        return None
    return Question(
        header,
        f"The column '{header}' is in another unit than the model's '{study_header}'. Give the factor that "
        f'converts it, as in --column "{header}: x10".',
        ("x10", "x0.1", "x1"),
    )


def _about_scale(header: str, values: np.ndarray, usual: Range, is_a_cohort: bool) -> Question | None:
    if len(values) < _FEWEST_ODD_VALUES:
        return None
    median = float(np.median(values))
    far_values = usual.is_far(values).sum()
    most_are_far = far_values >= _FEWEST_ODD_VALUES and far_values > _MOST_VALUES_FAR * len(values)
    if not most_are_far and not _is_many_times_off(header, values, usual):
        return None
    scale = usual.other_scale(median)
    if scale is None and not is_a_cohort:
        return None

    answers = ["x1"]
    advice = f'Give its unit or a factor, as in --column "{header}: mm3" or "{header}: x100".'
    if scale:
        factor, example = scale
        answers.insert(0, f"x{factor:g}")
        advice = f'If it is on another scale, {example}, say --column "{header}: {answers[0]}".'
    return Question(
        header,
        f"Most values under '{header}' (median {median:.3g}) are far from those that the model learnt from "
        f'({usual.in_words(3)}). {advice} If they are right as they are, say --column "{header}: x1".',
        tuple(answers),
    )


def _is_many_times_off(header: str, values: np.ndarray, usual: Range) -> bool:
    """Tell whether the median of a clinical column is far off, though its long tail covers each value."""
    if image_group(header) or len(values) < _FEWEST_FOR_A_MEDIAN or usual.low <= 0:
        return False
    ratio = np.median(values) / np.sqrt(usual.lower_third * usual.upper_third)
    return bool(ratio > _TIMES_OFF or 0 < ratio < 1 / _TIMES_OFF)


def _about_categories(
    header: str, values: list[str], known: list[str], confirmed: list[str], is_a_cohort: bool
) -> Question | None:
    """Ask where many values are new. In another coding, some of the known ones are also never used."""
    accepted = {*known, *map(str.casefold, confirmed)}
    unseen = [value for value in values if value not in accepted]
    if not known or len(unseen) < _FEWEST_ODD_VALUES or len(unseen) <= _MOST_VALUES_UNSEEN * len(values):
        return None
    if set(known) <= set(values) and not is_a_cohort:
        return None
    first = min(unseen)
    return Question(
        header,
        f"Under '{header}', the model does not know {listing(sorted(set(unseen)))}. It knows "
        f'{listing(known)}. Say what each stands for, as in --column "{header}: {first}={known[0]}", or '
        f'"{header}: {first}={first}" if it truly is another category.',
        tuple(f"{first}={category}" for category in [*known, first]),
    )
