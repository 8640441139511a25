"""Checks of the study of meningioma grade and Ki-67, of which only the methods are at hand."""

from radnest.lessons.published.checks import Cell, CheckSection, Row, number, numbers, single, whole
from radnest.lessons.published.common import auc_interval, text_section
from radnest.lessons.published.papers import Paper

_AN_AUC = 0.8


def check(paper: Paper) -> list[CheckSection]:
    lists = [
        single(name, number(count), len(items), ", ".join(items))
        for name, (count, *items) in paper.text["lists"].items()
    ]
    return [text_section(paper, lists), _implied(paper)]


def _implied(paper: Paper) -> CheckSection:
    collected, included = whole(paper.text["collected"]), whole(paper.text["included"])
    training, test = (part.value for part in numbers(paper.text["split"]))
    tested = round(included * test / (training + test))
    _, low, high = auc_interval(_AN_AUC, tested // 2, tested - tested // 2)
    found = {
        "Patients excluded": (f"{collected - included}", f"{collected} collected, {included} included."),
        "Training and test sets": (f"{included - tested} and {tested}", f"At {paper.text['split']}."),
        f"95% interval of a test AUC of {_AN_AUC:.2f}": (
            f"{low:.2f} to {high:.2f}",
            "With classes of equal size. The paper's are unequal, which widens it.",
        ),
    }
    rows = [Row(name, {"Value": Cell("", value)}, note) for name, (value, note) in found.items()]
    return CheckSection(
        "What the methods imply", "These follow from the text, which does not print them.", rows
    )
