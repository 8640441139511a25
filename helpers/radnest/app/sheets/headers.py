"""This module matches the user's own headers to the template's: they are suggested, and then confirmed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial

from radnest.app.sheets.editor import SheetEditor
from radnest.app.sheets.settings import setting_controls
from radnest.app.sheets.values import unit_in_words
from radnest.app.widgets.parts import (
    Part,
    button,
    choice,
    heading,
    row,
    said,
)
from radnest.cohort.columns.derived import DOSE, TOTAL_DOSE
from radnest.cohort.columns.template import BEFORE_TREATMENT, COLUMNS, VOLUME_COLUMNS, TemplateColumn
from radnest.cohort.inspection import Suggestion, suggest_columns
from radnest.cohort.reading.headers import stated_unit
from radnest.cohort.reading.units import units_of
from radnest.cohort.sheets import Sheet
from radnest.errors import listing
from radnest.report.plain_words import label_of

_SETTING_FOR = {"id": "id", "treatment_date": "date"}
"""These of the template's columns have a setting, and so a control, of their own."""


def header_lines(editor: SheetEditor, names: Iterable[str]) -> list[Part]:
    """Give a list of headers for each of these columns of the template, unless it is shown already."""
    if editor.inspection.sheet is None:
        return []
    matching = _HeaderLines(editor, editor.inspection.sheet, "columns", COLUMNS)
    lines = []
    for name in names:
        if name in _SETTING_FOR:
            lines += setting_controls(editor, _SETTING_FOR[name])
        elif editor.place(f"header for {name}"):
            lines.append(matching.line(name))
    return lines


def header_matching(editor: SheetEditor) -> list[Part]:
    """Give a list for each of the template's columns that is matched, or may be among the headers."""
    if editor.inspection.sheet is None:
        return []
    matching = _HeaderLines(editor, editor.inspection.sheet, "columns", COLUMNS)
    offered = [name for name in COLUMNS if name in editor.settings.columns or matching.likely_headers(name)]
    lines = header_lines(editor, offered)
    if not lines:
        return []
    why = (
        "Say which of your columns is the age, a dose or a volume, and radnest checks, converts and uses it."
    )
    if DOSE in offered and TOTAL_DOSE in offered:
        why += " If everyone had a single session, choose your dose as the total."
    parts = [
        heading("Which columns hold the age, doses and volumes?"),
        said(why, "quiet"),
        row(*lines, classes="rn-fields"),
    ]
    clear = matching.clear_suggestions()
    if clear:
        accept = partial(editor.change_settings, columns=editor.settings.columns | clear)
        named = listing(f"{header} as {label_of(name)}" for name, header in clear.items())
        parts.append(row(button("Accept the clear suggestions", accept), said(f"{named}.", "quiet")))
    return parts


def other_header_lines(editor: SheetEditor) -> list[Part]:
    """Give a list for each of the template's columns that has none on the screen yet."""
    return [row(*header_lines(editor, COLUMNS), classes="rn-fields")]


def serial_volume_lines(editor: SheetEditor) -> list[Part]:
    """Give the section on the headers of the serial volumes, if there are any."""
    serial = editor.inspection.serial_volumes
    if serial is None or not editor.place("volumes_columns"):
        return []
    matching = _HeaderLines(editor, serial, "volumes_columns", VOLUME_COLUMNS)
    return [
        heading("Headers of the serial volumes"),
        row(*map(matching.line, VOLUME_COLUMNS), classes="rn-fields"),
    ]


@dataclass(frozen=True)
class _HeaderLines:
    editor: SheetEditor
    sheet: Sheet
    setting: str
    template: Mapping[str, TemplateColumn]

    @cached_property
    def _suggested(self) -> list[Suggestion]:
        """The suggestions, without those that the values show to be from after treatment."""
        later = {one.header for one in self.editor.inspection.dictionary if one.role == "after-treatment"}
        kept = []
        for suggestion in suggest_columns(self.sheet, self.template):
            if suggestion.header not in later or suggestion.names[0] not in BEFORE_TREATMENT:
                kept.append(suggestion)
        return kept

    def likely_headers(self, name: str) -> list[str]:
        return [suggestion.header for suggestion in self._suggested if name in suggestion.names]

    def clear_suggestions(self) -> dict[str, str]:
        """Give the suggestions that leave no question of meaning or unit open."""
        clear = {}
        for suggestion in self._suggested:
            name = suggestion.names[0]
            is_the_only_reading = len(suggestion.names) == 1 and len(self.likely_headers(name)) == 1
            needs_thought = suggestion.lacks_a_unit or name in _SETTING_FOR or "dose" in name
            if is_the_only_reading and not needs_thought:
                clear[name] = suggestion.header
        return clear

    def line(self, name: str) -> Part:
        confirmed: dict[str, str] = getattr(self.editor.settings, self.setting)
        header = confirmed.get(name)
        likely = self.likely_headers(name)
        options: dict[str | None, str] = {None: "(none)"}
        if name in self.sheet.headers and not header:
            options = {None: f"(found: {self.sheet.headers[name]})", "": "(none)"}
        elif likely:
            options = {None: f"(none; perhaps {likely[0]}?)"}
        if header == "":
            options |= {None: "(find it)", "": "(none)"}
        for other in [*likely, *self.sheet.table.headers]:
            if other not in self.editor.image_features:
                options[other] = other

        def confirm(chosen: str | None) -> None:
            kept = {key: own for key, own in confirmed.items() if key != name and (own != chosen or not own)}
            if chosen is not None:
                kept[name] = chosen
            self.editor.change_settings(**{self.setting: kept})

        controls = [choice(label_of(name), options, header, confirm, key=self.setting)]
        holds = self.template[name].holds
        if header and units_of(holds) and not stated_unit(header, holds):
            controls.append(self._unit(name, header, units_of(holds)))
        return row(*controls, classes="rn-fields rn-with-unit", key=name)

    def _unit(self, name: str, header: str, units: list[str]) -> Part:
        editor = self.editor
        options = {unit: unit_in_words(unit) for unit in units}
        stated = self.sheet.statement(header).unit

        def choose(unit: str) -> None:
            if stated:
                editor.restate(header, unit=unit)
            else:
                editor.change_settings(units=editor.settings.units | {name: unit})

        return choice("Unit", options, stated or editor.settings.units.get(name, units[0]), choose, key=name)
