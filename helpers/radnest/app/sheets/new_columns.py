"""This module matches a colleague's own headers, units and codes to those that a model was trained on."""

from dataclasses import dataclass
from functools import partial

from radnest.app.jobs.new_sheets import NewReading
from radnest.app.sheets.editor import SheetEditor
from radnest.app.sheets.headers import header_lines
from radnest.app.sheets.outcome_source import OutcomeSource
from radnest.app.sheets.picking_rows import row_controls
from radnest.app.sheets.questions import question_cards
from radnest.app.sheets.settings import outcome_header, ready_outcome_controls, setting_controls
from radnest.app.sheets.undoing import undo_line
from radnest.app.sheets.values import (
    factor_control,
    outcome_value_controls,
    unit_control,
    value_controls,
)
from radnest.app.widgets.parts import Part, button, card, choice, column, folded, heading, row, said
from radnest.cohort.columns.form_fields import Field
from radnest.cohort.columns.template import COLUMNS
from radnest.columns import image_group
from radnest.errors import counted
from radnest.model.frozen import FrozenModel
from radnest.outcomes.measurement.kind import MeasuredOutcome
from radnest.outcomes.time_to_event.kind import TimeToEvent
from radnest.report.plain_words import label_of, plain_sentences

_MOST_COLUMNS_LISTED = 40
_MOST_PATIENTS_LISTED = 8


def new_columns(
    editor: SheetEditor, model: FrozenModel, reading: NewReading, with_outcomes: bool
) -> list[Part]:
    """Give the questions, and a line for each column that the model needs. `with_outcomes` is for a test."""
    return _ModelColumnLines(editor, model, reading).parts(with_outcomes)


@dataclass(frozen=True)
class _ModelColumnLines:
    editor: SheetEditor
    model: FrozenModel
    reading: NewReading

    def parts(self, with_outcomes: bool) -> list[Part]:
        editor = self.editor
        editor.outcome_source = self._outcome_source
        news = question_cards(editor, editor.inspection.questions, self._controls_for_a_question)
        sheet = editor.inspection.sheet
        if sheet is not None:
            news.append(said(plain_sentences(sheet.log.notes), "note"))
        news.append(undo_line(editor))

        lines = setting_controls(editor, "id")
        if self.model.protocol.scans.lesions == "each":
            lines += header_lines(editor, ["lesion"])
        for needed in self._fields_to_list():
            lines += self._line(needed)
        outcome = self._outcome() if with_outcomes and editor.inspection.tables else []
        return [
            column(*news),
            column(heading("What the model needs, and your column for it"), row(*lines, classes="rn-fields")),
            column(*self._odd_values()),
            column(*outcome),
            folded("More options: rows, headers and dates", editor.memory, self._more_options),
        ]

    def _odd_values(self) -> list[Part]:
        odd = plain_sentences(self.reading.odd_values)
        if not odd or self.editor.inspection.questions:
            return []
        advice = (
            "You can go on, and these predictions are then marked. To mend a slip, correct your sheet and "
            "give it again. If a value is only another word or unit, say so under “Codes” or “Unit” above."
        )
        title = f"Unusual values: {counted(len(odd), 'patient')}"
        return [heading(title), said(odd[:_MOST_PATIENTS_LISTED], "doubt"), said(advice, "quiet")]

    def _more_options(self) -> list[Part]:
        layout = setting_controls(self.editor, "sheet", "header_row", "date_order", "decimal")
        return [*row_controls(self.editor), row(*layout, classes="rn-fields")]

    @property
    def _outcome_source(self) -> OutcomeSource:
        kind = self.model.card.outcome_kind
        if isinstance(kind, TimeToEvent) or self.model.protocol.endpoint.event_by_months:
            return "time"
        return "measurement" if isinstance(kind, MeasuredOutcome) else "yes/no"

    def _outcome(self) -> list[Part]:
        editor = self.editor
        kind = self.model.card.outcome_kind
        source = self._outcome_source
        controls = ready_outcome_controls(editor, source)
        header = outcome_header(editor)
        if header and source != "measurement" and (source == "yes/no" or self.reading.outcome_counts_as):
            controls += outcome_value_controls(editor, header, self.reading.outcome_counts_as)
        controls += header_lines(editor, [name for name in editor.settings.columns if name in COLUMNS])
        controls += setting_controls(editor, "group")
        words = f"The model predicts the {kind.what_is_predicted}."
        if not self.model.protocol.table.outcome:
            words += (
                " If you choose no column, that is worked out from the follow-up, as in the model's study."
            )
        return [heading("What happened to these patients"), said(words), row(*controls, classes="rn-fields")]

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
        if needed.optional:
            options = {None: "(from the outline)"}
            if header or name in stated:
                options[""] = "Take it from the outline"
        if header and name not in stated:
            options[None] = f"(found: {header})"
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
            return [row(line, classes="rn-fields rn-with-unit", key=name)]
        is_unfolded = editor.memory.get("unfolded") == name
        words = "Codes" if needed.choices else "Unit"
        turn = partial(editor.remember, "unfolded", None if is_unfolded else name)
        fold = button("Done" if is_unfolded else words, turn, "link", key=name)
        lines = [row(line, fold, classes="rn-fields rn-with-unit", key=name)]
        if is_unfolded:
            lines.append(card(row(*self._details(needed, header), classes="rn-fields")))
        return lines

    def _details(self, needed: Field, header: str) -> list[Part]:
        learnt = self.model.recipe.meaning(needed.name)
        meaning = learnt.model_copy(update={"header": header, "values": {}})
        controls = []
        if not needed.choices:
            controls += unit_control(self.editor, header, needed.name, None)
            controls.append(factor_control(self.editor, header))
        return controls + value_controls(self.editor, meaning, needed.choices)
