"""This module gives the button that takes changes to a sheet's reading back, and says which those are."""

from radnest.app.sheets.editor import SheetEditor, UndoableChange
from radnest.app.widgets.parts import Part, button, row, said
from radnest.errors import listing
from radnest.report.plain_words import label_of

_SETTINGS_IN_WORDS = {
    "id": "the patient ID",
    "outcome": "the outcome's column",
    "positive": "the event",
    "time": "the column of times",
    "time_unit": "the unit of the times",
    "competing": "the competing event",
    "outcome_names": "the outcome's names",
    "date": "the treatment date",
    "group": "the column for the patient",
    "site": "the column for the hospital",
    "predictors": "which columns are predictors",
    "keep_rows": "which rows are read",
    "find_patients": "which rows are one patient's",
}
_SETTINGS_BY_COLUMN = ("dictionary", "columns", "volumes_columns", "units", "leave_out")


def undo_line(editor: SheetEditor) -> Part:
    """Give the line. It is always there, so that the first change does not move the controls below it."""
    history = editor.history
    can_undo = history.ends_with(editor.settings)

    def undo() -> None:
        change = history.changes[-1]
        if change.take_back:
            change.take_back()
        else:
            editor.save(change.before)
        history.undone = history.changes.pop()

    sentences = []
    if history.undone and history.undone.before == editor.settings:
        sentences.append(f"Undone: your change to {_what_differs(history.undone)}.")
    if can_undo:
        sentences.append(f"This takes back your change to {_what_differs(history.changes[-1])}.")
    undo_button = button("Undo my last change", undo, "link", enabled=can_undo)
    return row(undo_button, said(" ".join(sentences), "quiet"), key="undo")


def _what_differs(change: UndoableChange) -> str:
    """Name the settings that were changed or, if it was none of those, the columns."""
    if change.take_back:
        return "the outcome's rule"
    before, after = change.before, change.after
    settings = []
    for name, words in _SETTINGS_IN_WORDS.items():
        if getattr(before, name) != getattr(after, name):
            settings.append(words)

    columns = []
    for name in _SETTINGS_BY_COLUMN:
        earlier = getattr(before, name)
        later = getattr(after, name)
        if name == "leave_out":
            earlier = dict.fromkeys(earlier, True)
            later = dict.fromkeys(later, True)
        for key in earlier | later:
            if earlier.get(key) != later.get(key):
                columns.append(f"“{key if name == 'dictionary' else label_of(key)}”")
    return listing(settings or dict.fromkeys(columns), 3) or "how the sheet is read"
