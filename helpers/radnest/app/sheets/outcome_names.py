"""This module lets the user give the outcomes of a ready column names that read well in a sentence."""

from functools import partial

from radnest.app.sheets.editor import SheetEditor
from radnest.app.widgets.parts import Part, button, heading, row, said, text
from radnest.cohort.loading import Cohort
from radnest.errors import InputError

_TYPED = "typed names of the outcomes"


def name_fields(editor: SheetEditor, cohort: Cohort) -> list[Part]:
    """Give a field for each outcome. One that is derived from the follow-up has its names already."""
    if not cohort.outcome_labels_in_the_sheet:
        return []
    names = _names_in_the_fields(editor)

    def field(label: str) -> Part:
        def type_name(name: str) -> None:
            editor.memory.setdefault(_TYPED, {})[label] = name

        return text(f"Call “{label}”", names.get(label, ""), type_name, "a word or two")

    use = button("Use these names", partial(use_typed_names, editor, cohort))
    return [
        heading("Short names, if you like"),
        said(
            "The results, the report and each prediction then use your words, such as “Progression”.", "quiet"
        ),
        row(*map(field, reversed(cohort.outcome_labels_in_the_sheet)), use, classes="rn-fields"),
    ]


def use_typed_names(editor: SheetEditor, cohort: Cohort) -> None:
    """Save the names that stand in the fields, if any was typed. An empty field means the sheet's words."""
    if _TYPED not in editor.memory or not cohort.outcome_labels_in_the_sheet:
        return
    in_the_fields = _names_in_the_fields(editor)
    names = {}
    for label in cohort.outcome_labels_in_the_sheet:
        if in_the_fields.get(label, "").strip():
            names[label] = in_the_fields[label].strip()
    different = {names.get(label, label).casefold() for label in cohort.outcome_labels_in_the_sheet}
    if len(different) < len(cohort.outcome_labels_in_the_sheet):
        raise InputError("Give the two outcomes different names.")
    editor.change_settings(outcome_names=names)
    del editor.memory[_TYPED]


def _names_in_the_fields(editor: SheetEditor) -> dict[str, str]:
    return editor.settings.outcome_names | editor.memory.get(_TYPED, {})
