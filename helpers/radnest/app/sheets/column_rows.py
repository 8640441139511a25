"""This module shows the dictionary: a row for each column, which unfolds into the controls that change it."""

from dataclasses import dataclass
from functools import partial

import pandas as pd

from radnest.app.sheets.editor import SheetEditor
from radnest.app.sheets.settings import outcome_header
from radnest.app.sheets.values import (
    KINDS,
    kind_control,
    unit_control,
    unit_in_words,
    value_controls,
)
from radnest.app.widgets.parts import (
    Part,
    button,
    card,
    choice,
    column,
    heading,
    paged,
    piece,
    row,
    said,
    tick,
)
from radnest.cohort.columns.dictionary import ColumnMeaning
from radnest.cohort.columns.statements import with_statement
from radnest.cohort.columns.template import COLUMNS
from radnest.cohort.reading.tables import SheetColumn
from radnest.errors import counted, listing
from radnest.protocol.cohort import ColumnStatement
from radnest.report.plain_words import label_of, plain_reason

_ROWS_A_PAGE = 30
_VALUES_SHOWN = 3
_ROLES = {
    "id": "Patient ID",
    "patient": "Names the patient",
    "lesion": "Lesion's name or number",
    "outcome": "Outcome",
    "date": "Treatment date",
    "site": "Hospital",
    "path": "Names a file",
    "predictor": "Predictor",
    "after-treatment": "Not a predictor",
    "identifier": "Not used",
    "row-number": "Not used",
    "unused": "Not used",
}
_STATED_ROLES = {
    None: "(as radnest proposes)",
    "predictor": "A predictor",
    "before-treatment": "A predictor, though it looks like a leak",
    "unused": "Not used",
    "after-treatment": "Not used: it is from after treatment",
    "identifier": "Not used: it identifies the patient",
}
_REASONS_THAT_ONLY_REPEAT_THE_ROLE = (
    "the ID",
    "the outcome",
    "a date",
    "names the site",
    "names the patient",
)


@dataclass(frozen=True)
class ColumnFacts:
    """This is what a row of the table says of a column."""

    header: str
    values: str
    used_as: str
    reason: str
    kind: str
    missing: str


def dictionary_rows(editor: SheetEditor) -> list[Part]:
    """Give the table of columns, with the image features in one line, and then the derived predictors."""
    dictionary = editor.inspection.dictionary
    if not dictionary:
        return []
    features = [meaning for meaning in dictionary if meaning.header in editor.image_features]
    listed = [
        meaning for meaning in dictionary if meaning.header and meaning.header not in editor.image_features
    ]
    if editor.memory.get("features", False):
        listed += features

    shown, pages = paged(listed, _ROWS_A_PAGE, editor.memory, "columns")
    lines = [piece("column_headings")]
    for meaning in shown:
        lines += _column_row(editor, meaning)
    if features:
        lines.append(_features_row(editor, features))
    table = column(*lines, classes="rn-table")
    return [
        heading("Your columns"),
        _not_yet_used(listed),
        table,
        pages,
        *_all_columns(editor),
        *_patterns(editor),
        *_derived(editor),
    ]


def _not_yet_used(meanings: list[ColumnMeaning]) -> Part:
    """Name the columns that could be predictors, but of which the user has said nothing."""
    waiting = [meaning.header for meaning in meanings if meaning.reason.startswith("not chosen")]
    if not waiting:
        return said("")
    return said(f"These are not used unless you tick them: {listing(waiting)}.", "note")


def dictionary_frame(editor: SheetEditor) -> pd.DataFrame:
    """Give the same as a table without controls, and without the image features."""
    facts = []
    for meaning in editor.inspection.dictionary:
        if meaning.header not in editor.image_features:
            facts.append(vars(_facts(editor, meaning)).values())
    return pd.DataFrame(facts, columns=["Column", "Values", "Used as", "Why", "Kind", "Missing"])


def column_controls(editor: SheetEditor, header: str) -> list[Part]:
    """Give the controls that change one column's role, kind, unit and values."""
    meaning = next((entry for entry in editor.inspection.dictionary if entry.header == header), None)
    if meaning is None:
        return []
    stated = editor.statement(header)
    controls = []
    if meaning.entry != "never" or stated.role:
        controls.append(
            choice("It is", _STATED_ROLES, stated.role, lambda to: editor.restate(header, role=to))
        )
    if meaning.role != "outcome":
        controls += kind_control(editor, meaning)
    if meaning.kind == "number":
        controls += unit_control(editor, header, meaning.name, meaning.unit)
    if meaning.kind not in ("text", "date") and not _is_private(editor, meaning):
        controls += value_controls(editor, meaning)
    if stated != ColumnStatement():
        controls.append(button("Forget what I said of this column", lambda: _forget(editor, header)))
    return controls


def _forget(editor: SheetEditor, header: str) -> None:
    editor.restate(header, **dict(ColumnStatement()))


def _column_row(editor: SheetEditor, meaning: ColumnMeaning) -> list[Part]:
    header = meaning.header
    name = tick(header, meaning.role == "predictor", partial(_use, editor, header), key="column")
    # What seems to identify a patient is not to enter by one stray click.
    if meaning.entry == "never" or meaning.role in ("identifier", "row-number"):
        name = piece("column_name", header)
    facts = piece("column_facts", _facts(editor, meaning))

    is_set_elsewhere = meaning.role in ("id", "date", "path") or header == outcome_header(editor)
    if is_set_elsewhere or (meaning.kind == "date" and meaning.name in COLUMNS):
        return [row(name, facts, classes="rn-table-row", key=header)]
    is_unfolded = editor.memory.get("unfolded") == header
    if is_unfolded:
        fold = button("Done", partial(editor.remember, "unfolded", None), "link", key=header)
    else:
        fold = button("Change", partial(editor.remember, "unfolded", header), "link", key=header)
    fold.hint = f"Change the column {header}"
    line = row(name, facts, fold, classes="rn-table-row", key=header)
    if is_unfolded:
        return [line, card(row(*column_controls(editor, header), classes="rn-fields"), key=header)]
    return [line]


def _use(editor: SheetEditor, header: str, on: bool) -> None:
    editor.change(with_statement(editor.settings, header, "predictor" if on else "unused"))


def _facts(editor: SheetEditor, meaning: ColumnMeaning) -> ColumnFacts:
    kind = KINDS[meaning.kind]
    if meaning.kind == "number" and meaning.unit:
        kind += f", in {unit_in_words(meaning.unit)}"
    if meaning.factor:
        kind += f", times {meaning.factor:g}"
    reason = plain_reason(meaning.reason)
    if reason in _REASONS_THAT_ONLY_REPEAT_THE_ROLE:
        reason = ""
    if not meaning.header:
        return ColumnFacts(label_of(meaning.name), "", _ROLES[meaning.role], reason, kind, "")

    cells = editor.inspection.columns[meaning.header]
    distinct = list(dict.fromkeys(cells.filled))
    values = ", ".join(distinct[:_VALUES_SHOWN])
    if len(distinct) > _VALUES_SHOWN:
        values += "…"
    if _is_private(editor, meaning):
        values = "(not shown)"
    missing = _count_missing(editor, cells, meaning)
    in_words = "none"
    if missing:
        in_words = f"{missing:,} of {len(cells.typed):,}"
    return ColumnFacts(meaning.header, values, _ROLES[meaning.role], reason, kind, in_words)


def _is_private(editor: SheetEditor, meaning: ColumnMeaning) -> bool:
    """Tell whether the values may identify patients. A notebook is passed on with what it shows."""
    cohort = editor.inspection.cohort
    if meaning.role == "id":
        return cohort is not None and cohort.ids_identify
    return meaning.role in ("identifier", "patient", "path")


def _count_missing(editor: SheetEditor, column: SheetColumn, meaning: ColumnMeaning) -> int:
    """Count the cells that are empty, or that count as unknown."""
    unknown_values = {value for value, counts_as in meaning.values.items() if counts_as == "unknown"}
    unknown_rows = set()
    for position, (typed, text) in enumerate(zip(column.typed, column.texts, strict=True)):
        if not text or typed in unknown_values:
            unknown_rows.add(position)
    if editor.inspection.sheet is not None:
        for cell in editor.inspection.sheet.log.odd_cells():
            if cell.column is column and cell.fate != "read":
                unknown_rows.add(cell.row)
    return len(unknown_rows)


def _features_row(editor: SheetEditor, features: list[ColumnMeaning]) -> Part:
    used = [meaning.name for meaning in features if meaning.role == "predictor"]
    used_as = "Predictors"
    reason = "they enter by themselves"
    if len(used) < len(features):
        used_as = counted(len(used), "predictor")
        unused = [meaning.header for meaning in features if meaning.role != "predictor"]
        reason = f"not used: {listing(unused, 2)}"
    missing = ""
    if editor.inspection.cohort is not None:
        cells = int(editor.inspection.cohort.predictors[used].isna().to_numpy().sum())
        missing = counted(cells, "cell") if cells else "none"

    is_unfolded = editor.memory.get("features", False)
    turn = partial(editor.remember, "features", not is_unfolded)
    fold = button("Fold" if is_unfolded else "List", turn, "link")
    title = counted(len(features), "image feature")
    facts = ColumnFacts(title, f"{features[0].header}, …", used_as, reason, "Numbers", missing)
    return row(piece("column_name", title), piece("column_facts", facts), fold, classes="rn-table-row")


def _all_columns(editor: SheetEditor) -> list[Part]:
    """Give the tick that spares ticking many columns one by one."""
    optional = [meaning for meaning in editor.inspection.dictionary if meaning.entry == "optional"]
    uses_all = editor.settings.predictors == "all"
    if len(optional) < 2 and not uses_all:
        return []

    def use_all(on: bool) -> None:
        editor.change_settings(predictors="all" if on else ())

    return [tick("Use all other columns, except those that look unfit or that I unticked", uses_all, use_all)]


def _patterns(editor: SheetEditor) -> list[Part]:
    """Give a line for each answer about a whole family of columns, which has no row of its own."""
    lines = []
    for pattern, statement in editor.settings.dictionary.items():
        if "*" in pattern and pattern not in editor.inspection.columns and statement.role:
            words = f"Columns named like “{pattern.replace('*', '…')}”: {_STATED_ROLES[statement.role]}."
            lines.append(
                row(said(words), button("Take that back", partial(_forget, editor, pattern), key=pattern))
            )
    return lines


def _derived(editor: SheetEditor) -> list[Part]:
    def use(name: str, on: bool) -> None:
        left_out = [other for other in editor.settings.leave_out if other != name]
        dictionary = dict(editor.settings.dictionary)
        if on:
            dictionary.pop(name, None)
        else:
            left_out.append(name)
        editor.change(
            editor.settings.model_copy(update={"leave_out": tuple(left_out), "dictionary": dictionary})
        )

    lines = []
    for meaning in editor.inspection.dictionary:
        if not meaning.header:
            box = tick(label_of(meaning.name), meaning.role == "predictor", partial(use, meaning.name))
            lines.append(row(box, said(plain_reason(meaning.reason), "quiet"), classes="rn-derived"))
    if not lines:
        return []
    return [heading("Predictors that radnest works out"), column(*lines, classes="rn-table")]
