"""This job reads the sheets of new patients as a model will, and gathers the questions about them."""

from dataclasses import dataclass, field

from radnest.cohort.columns.form_fields import Field, fields_for
from radnest.cohort.endpoints.outcomes import read_outcomes
from radnest.cohort.inspection import Inspection, inspect_files
from radnest.cohort.new_patients import NewPatients, NewSheets
from radnest.cohort.patients.identity import ask_about_rows_for_structures
from radnest.model.event import refuse_a_reversed_event
from radnest.model.frozen import FrozenModel
from radnest.model.misfits import ask_about_absent_columns, misfitting_columns
from radnest.model.new_values import read_for_model
from radnest.study.parallel import Workers


@dataclass
class NewReading:
    """This is how far the sheets of new patients could be read."""

    inspection: Inspection
    fields: list[Field]
    """What the model needs from the sheet."""
    patients: NewPatients | None = None
    outcome_counts_as: dict[str, str] = field(default_factory=dict)
    odd_values: list[str] = field(default_factory=list)
    """A sentence for each patient whose values would make their prediction unreliable."""


def read_new_sheets(workers: Workers, model: FrozenModel, sheets: NewSheets) -> NewReading:
    """Read the sheet as a prediction or a validation will, and gather the questions that either may ask."""
    with_scans = model.card.from_scans
    names = model.sheet_columns if with_scans else model.table_columns
    found = inspect_files(sheets.paths, sheets.settings, names)
    reading = NewReading(found, fields_for(model.recipe, names))
    if found.questions:
        return reading
    with found.as_far_as_possible():
        patients = reading.patients = read_for_model(model, sheets, with_scans)
        sheet = found.sheet = patients.sheet
        found.serial_volumes = patients.serial_volumes
        ask_about_rows_for_structures(sheet, patients.names)
        reading.odd_values = _odd_values(patients, model, reading.fields)
        if sheets.with_outcomes:
            outcomes = read_outcomes(
                sheet, patients.serial_volumes, model.protocol.endpoint, model.card.outcome_kind
            )
            reading.outcome_counts_as = outcomes.counts_as
            refuse_a_reversed_event(model, outcomes.counts_as)
        else:  # A prediction would go on without these answers, but its results would be unreliable.
            ask_about_absent_columns(patients, model, sheets.settings)
            sheet.log.questions += misfitting_columns(patients, model, sheets.settings, False).values()
    if found.sheet is not None:
        found.questions += found.sheet.log.questions
    return reading


def _odd_values(patients: NewPatients, model: FrozenModel, fields: list[Field]) -> list[str]:
    """Give the doubts about each patient's values, but for those that an outline may supply."""
    from_the_outline = {needed.name for needed in fields if needed.optional}
    typed = [
        name for name in model.predictor.columns if from_the_outline.isdisjoint(model.recipe.sources(name))
    ]
    rows = patients.predictors.filter(items=typed).dropna(axis=1, how="all")
    if rows.empty:
        return []
    sentences = []
    for name, doubts in zip(rows.index, model.card.applicability.doubts_about_columns(rows), strict=True):
        if doubts or patients.doubts[name]:
            sentences.append(f"{name}: {' '.join(patients.doubts[name] + doubts)}")
    return sentences
