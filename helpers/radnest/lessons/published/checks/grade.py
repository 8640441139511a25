"""Checks of the study of meningioma grade and Ki-67, of which only the methods are at hand."""

from radnest.lessons.published.checks.common import check_claim, check_text, describe_auc_interval
from radnest.lessons.published.papers import Paper
from radnest.lessons.published.printed_numbers import first_count, read_numbers
from radnest.lessons.published.verdicts import CheckedCell, CheckSection, row_of_one

_TYPICAL_AUC = 0.8


def check(paper: Paper) -> list[CheckSection]:
    """Count the items of each list in the text, and work out what the text implies."""
    lists = []
    for name, (printed_count, *items) in paper.text["lists"].items():
        lists.append(check_claim(name, printed_count, len(items), ", ".join(items)))
    return [check_text(paper, lists), _what_is_implied(paper)]


def _what_is_implied(paper: Paper) -> CheckSection:
    """Give the numbers excluded and tested, and how uncertain an AUC on that test set would be."""
    collected = first_count(paper.text["collected"])
    included = first_count(paper.text["included"])
    training_part, test_part = read_numbers(paper.text["split"])
    tested = round(included * test_part.value / (training_part.value + test_part.value))
    events = tested // 2
    rows = [
        row_of_one(
            "Patients excluded",
            CheckedCell("", f"{collected - included}"),
            f"{collected} collected, {included} included.",
        ),
        row_of_one(
            "Training and test sets",
            CheckedCell("", f"{included - tested} and {tested}"),
            f"At {paper.text['split']}.",
        ),
        row_of_one(
            f"95% interval of a test AUC of {_TYPICAL_AUC:.2f}",
            CheckedCell("", describe_auc_interval(_TYPICAL_AUC, events, tested - events)),
            "With classes of equal size. The paper's are unequal, which widens it.",
        ),
    ]
    method = "These follow from the text, which does not print them."
    return CheckSection("What the methods imply", method, rows)
