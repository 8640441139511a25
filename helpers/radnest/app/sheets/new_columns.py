"""This module matches a colleague's own headers, units and codes to those that a model was trained on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from radnest.app.widgets.parts import Part, choice, column, folded, paged, piece, button, card, heading, row, said
from radnest.app.sheets.editor import SheetEditor
from radnest.app.sheets.headers import header_lines
from radnest.app.sheets.picking_rows import row_controls
from radnest.app.sheets.questions import question_cards
from radnest.app.sheets.settings import outcome_header, setting_controls
from radnest.app.sheets.values import (
    factor_control,
    outcome_value_controls,
    unit_control,
    value_controls,
)
from radnest.report.plain_words import label_of, plain
from radnest.cohort.columns.form_fields import Field, fields_for
from radnest.cohort.columns.template import COLUMNS
from radnest.cohort.endpoints.outcomes import read_outcomes
from radnest.cohort.inspection import Inspection, inspect_files
from radnest.cohort.new_patients import NewPatients, NewSheets
from radnest.cohort.patients.identity import ask_about_rows_for_structures
from radnest.columns import image_group
from radnest.model.frozen import FrozenModel
from radnest.model.misfits import ask_about_absent_columns, misfitting_columns
from radnest.model.new_values import read_for_model
from radnest.protocol.cohort import TableSettings

_MOST_COLUMNS_LISTED = 40


class NewColumns(widgets.VBox):
    """This box holds what the user says of one sheet of new patients, and draws itself again on a change.

    With `with_outcomes`, the sheet is a cohort for a validation. `on_change` is called after each change.
    """

    def __init__(self, model: FrozenModel, with_outcomes: bool, on_change: Callable[[], None]) -> None:
        super().__init__()
        self.children: Sequence[Part] = ()
        self._model = model
        self._with_outcomes = with_outcomes
        self._on_change = on_change
        self._memory: dict[str, Any] = {}
        self.sheets: NewSheets | None = None
        """The sheet with the user's statements, as a prediction takes it."""
        self.has_questions = False

    def show(self, path: Path | None) -> None:
        """Read a sheet, or none. What was said of another sheet is forgotten."""
        if path is None:
            self.sheets = None
        elif self.sheets is None or list(self.sheets.paths) != [path]:
            settings = TableSettings()
            if self._with_outcomes:
                study = self._model.protocol.table
                settings = TableSettings(
                    outcome=study.outcome, positive=study.positive, volumes_columns=study.volumes_columns
                )
            self.sheets = NewSheets([path], settings, self._with_outcomes)
            self._memory = {}
        self._draw()

    def _save(self, settings: TableSettings) -> None:
        if self.sheets is not None:
            self.sheets = NewSheets(self.sheets.paths, settings, self._with_outcomes)
        self._on_change()
        self._draw()

    def _draw(self) -> None:
        if self.sheets is None:
            self.children = ()
            return
        reading = _read(self._model, self.sheets)
        self.has_questions = bool(reading.inspection.questions)
        editor = SheetEditor(reading.inspection, self._save, self._draw, self._memory)
        self.children = _ModelColumnLines(editor, self._model, reading).parts(self._with_outcomes)


@dataclass
class _Reading:
    inspection: Inspection
    fields: list[Field]
    """What the model needs from the sheet."""
    patients: NewPatients | None = None
    outcome_counts_as: dict[str, str] = field(default_factory=dict)


def _read(model: FrozenModel, sheets: NewSheets) -> _Reading:
    """Read the sheet as a prediction or a validation will, and gather the questions that either may ask."""
    with_scans = model.card.from_scans
    names = model.sheet_columns if with_scans else model.table_columns
    found = inspect_files(sheets.paths, sheets.settings, names)
    reading = _Reading(found, fields_for(model.recipe, names))
    if found.questions:
        return reading
    with found.as_far_as_possible():
        patients = reading.patients = read_for_model(model, sheets, with_scans)
        sheet = found.sheet = patients.sheet
        ask_about_rows_for_structures(sheet, patients.names)
        if sheets.with_outcomes:
            outcomes = read_outcomes(sheet, patients.serial_volumes, model.protocol.endpoint)
            reading.outcome_counts_as = outcomes.counts_as
        else:  # A prediction would go on without these answers, but its results would be unreliable.
            ask_about_absent_columns(patients, model, sheets.settings)
            sheet.log.questions += misfitting_columns(patients, model, sheets.settings, False).values()
    if found.sheet is not None:
        found.questions += found.sheet.log.questions
    return reading


@dataclass(frozen=True)
class _ModelColumnLines:
    editor: SheetEditor
    model: FrozenModel
    reading: _Reading

    def parts(self, with_outcomes: bool) -> list[Part]:
        editor = self.editor
        parts = question_cards(editor, self._controls_for_a_question)
        sheet = editor.inspection.sheet
        if sheet is not None and sheet.log.notes:
            parts.append(said(map(plain, sheet.log.notes), "note"))
        if with_outcomes and editor.inspection.tables:
            parts += self._outcome()

        buttons = []
        if editor.can_undo:
            buttons.append(button("Undo my last change", editor.undo))
        if not editor.memory.get("matching", False):
            buttons.append(
                button("Match my headers, units and codes", partial(editor.remember, "matching", True))
            )
            return [*parts, row(*buttons)]

        parts.append(heading("What the model needs, and your column for it"))
        parts += setting_controls(editor, "id")
        for needed in self._fields_to_list():
            parts += self._line(needed)
        parts += row_controls(editor)
        if with_outcomes:
            parts += setting_controls(editor, "group")
            parts += header_lines(editor, [name for name in editor.settings.columns if name in COLUMNS])
        parts += setting_controls(editor, "sheet", "header_row", "date_order", "decimal")
        return [*parts, row(*buttons)]

    def _outcome(self) -> list[Part]:
        parts = [said(f"The model predicts “{self.model.card.outcome_kind.labels[1]}”.")]
        parts += setting_controls(self.editor, "outcome", "positive")
        header = outcome_header(self.editor)
        if header:
            parts += outcome_value_controls(self.editor, header, self.reading.outcome_counts_as)
        return parts

    @property
    def _headers(self) -> dict[str, str]:
        """The sheet's header for each needed column that was found."""
        if self.reading.patients is None:
            return {}
        return self.reading.patients.headers

    def _fields_to_list(self) -> list[Field]:
        """Give the needed columns, without the image features that were found as they are."""
        listed = []
        for needed in self.reading.fields:
            is_settled = self._headers.get(needed.name) == needed.name and image_group(needed.name)
            if not is_settled or needed.name in self.editor.settings.dictionary:
                listed.append(needed)
        return listed[:_MOST_COLUMNS_LISTED]

    def _controls_for_a_question(self, column: str) -> list[Part]:
        """Give the controls for a column that is named as the model has it, or by the sheet's header."""
        for needed in self.reading.fields:
            header = self._headers.get(needed.name)
            if header == column:
                return self._details(needed, header)
            if header is None and needed.name == column:
                return self._line(needed)
        return []

    def _line(self, needed: Field) -> list[Part]:
        editor = self.editor
        name = needed.name
        if not editor.place(f"header for {name}"):
            return []
        stated = editor.settings.columns
        header = self._headers.get(name)
        options: dict[str | None, str] = {None: "(choose)", "": "My sheet does not have it"}
        if header and name not in stated:
            options[None] = f"(found: {header})"
        elif needed.optional:
            options[None] = "(from the outline)"
        for other in editor.inspection.columns:
            if image_group(name) or other not in editor.image_features:
                options[other] = other

        def choose(chosen: str | None) -> None:
            kept = {key: own for key, own in stated.items() if key != name and (own != chosen or not own)}
            if chosen is not None:
                kept[name] = chosen
            editor.change_settings(columns=kept)

        line = choice(label_of(name), options, stated.get(name), choose)
        if header is None:
            return [line]
        if editor.memory.get("unfolded") != name:
            words = "Codes" if needed.choices else "Unit"
            line.children += (button(words, partial(editor.remember, "unfolded", name)),)
            return [line]
        line.children += (button("Done", partial(editor.remember, "unfolded", None)),)
        return [line, card(*self._details(needed, header))]

    def _details(self, needed: Field, header: str) -> list[Part]:
        learnt = self.model.recipe.meaning(needed.name)
        meaning = learnt.model_copy(update={"header": header, "values": {}})
        controls = []
        if not needed.choices:
            controls += unit_control(self.editor, header, needed.name, None)
            controls.append(factor_control(self.editor, header))
        return controls + value_controls(self.editor, meaning, needed.choices)
