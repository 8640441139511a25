"""Matching the user's own headers to the template's: suggested, then confirmed."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import ipywidgets as widgets

from radnest.cohort.columns.template import COLUMNS, VOLUME_COLUMNS, TemplateColumn
from radnest.cohort.inspection import (
    ColumnSummary,
    Suggestion,
    suggest_columns,
    suggest_volumes_columns,
    volumes_headers,
)
from radnest.cohort.reading.headers import stated_unit
from radnest.cohort.reading.units import units_of
from radnest.columns import CLINICAL, image_group
from radnest.errors import InputError
from radnest.notebook.controls import button, choice, heading, row, said, tick
from radnest.notebook.session import Session
from radnest.notebook.stages import Stage
from radnest.study.study import Study

_CHOSEN_ELSEWHERE = ("id", "treatment_date")
WORDS = CLINICAL | {
    "id": "Patient ID",
    "treatment_date": "Treatment date",
    "last_volume_cm3": "Last volume",
    "last_follow_up_date": "Date of the last scan",
    "follow_up_months": "Months of follow-up",
    "sfed_gy": "SFED (Gy)",
    "volume_cm3": "Volume",
    "total_max_dose_gy": "Total maximum dose (Gy)",
    "scan": "Path of the scan",
    "mask": "Path of the outline",
}


@dataclass(frozen=True)
class _Matching:
    setting: str
    confirmed: Mapping[str, str]
    units: Mapping[str, str]
    headers: Sequence[str]
    suggested: Sequence[Suggestion]
    choose: Callable[[dict[str, Any]], None]

    def suggestions(self, name: str) -> list[str]:
        return [one.header for one in self.suggested if name in one.names]

    def line(self, name: str, column: TemplateColumn, found: str | None) -> widgets.Widget:
        likely, header = self.suggestions(name), self.confirmed.get(name)
        unset = (
            f"(found: {found})"
            if found and not header
            else f"(none; perhaps {likely[0]}?)"
            if likely
            else "(none)"
        )
        options = {None: unset} | {other: other for other in [*likely, *self.headers]}
        others = {key: value for key, value in self.confirmed.items() if key != name}

        def confirm(chosen: str | None) -> None:
            kept = {key: value for key, value in others.items() if value != chosen}
            self.choose({self.setting: kept | ({name: chosen} if chosen else {})})

        controls = [choice(WORDS.get(name, name.replace("_", " ").capitalize()), options, header, confirm)]
        if header and units_of(column.holds) and not stated_unit(header, column.holds):
            usual = next(iter(units_of(column.holds)))
            units = {unit: f"in {unit.replace('3', '³')}" for unit in units_of(column.holds)}
            controls.append(
                choice(
                    "",
                    units,
                    self.units.get(name, usual),
                    lambda unit: self.choose({"units": {**self.units, name: unit}}),
                )
            )
        return row(*controls)

    def plain_suggestions(self) -> dict[str, str]:
        """Those that leave no question of meaning or unit open."""
        return {
            one.names[0]: one.header
            for one in self.suggested
            if len(one.names) == 1 and not one.units and len(self.suggestions(one.names[0])) == 1
            if one.names[0] not in _CHOSEN_ELSEWHERE and "dose" not in one.names[0]
        }


def header_matching(
    session: Session,
    stage: Stage,
    columns: Sequence[ColumnSummary],
    choose: Callable[[dict[str, Any]], None],
    problem: str,
) -> list[widgets.Widget]:
    """A column is offered if it is matched, may be among the headers, or is named by the `problem`."""
    study = session.study
    path, settings = study.table_paths, study.protocol.table
    headers = [column.header for column in columns if not image_group(column.header)]
    found = {column.read_as: column.header for column in columns if column.read_as}
    matching = _Matching(
        "columns", settings.columns, settings.units, headers, suggest_columns(path, settings), choose
    )
    show_all, asked = stage.memory.get("all headers", False), re.findall(r"\w+_\w+", problem)

    def show(on: bool) -> None:
        stage.memory["all headers"] = on
        stage.redraw()

    parts = [heading("Your headers")] + [
        matching.line(name, column, found.get(name))
        for name, column in COLUMNS.items()
        if name not in _CHOSEN_ELSEWHERE
        and (show_all or name in settings.columns or matching.suggestions(name) or name in asked)
    ]
    if len(parts) == 1:
        parts.append(said(f"{len(found)} of them are understood as the template's columns.", "quiet"))
    last = [tick("Show every column that radnest understands", show_all, show)]
    if plain := matching.plain_suggestions():
        last.append(
            button("Accept the clear suggestions", lambda: choose({"columns": settings.columns | plain}))
        )
    parts.append(row(*last))
    return parts + _serial_volumes(study, choose)


def _serial_volumes(study: Study, choose: Callable[[dict[str, Any]], None]) -> list[widgets.Widget]:
    settings = study.protocol.table
    try:
        headers = volumes_headers(study.table_paths, settings, study.volumes_path)
        suggested = suggest_volumes_columns(study.table_paths, settings, study.volumes_path)
    except InputError:  # Reading the whole sheet says why, further down.
        return []
    serial = _Matching(
        "volumes_columns", settings.volumes_columns, settings.units, list(headers), suggested, choose
    )
    found = {name: header for header, name in headers.items() if name}
    lines = [serial.line(name, column, found.get(name)) for name, column in VOLUME_COLUMNS.items()]
    return [heading("Headers of the serial volumes"), *lines] if headers else []
