"""The parts that every manuscript has, whether it develops a model or validates one."""

from collections.abc import Mapping, Sequence

import pandas as pd

from radnest.model.validation import Validation
from radnest.report.document.parts import Block, Document, Paragraph, Section, for_the_author
from radnest.report.prose import Prose
from radnest.report.sections.references import references

ABSTRACT_HEADINGS = ("Objective", "Methods", "Results", "Conclusion")

_PROSE = Prose(__name__)
_DECLARATIONS = ("ethics", "funding", "conflicts", "registration", "availability", "involvement")
_NOT_MODELS = ["threshold", "patients", "Act for everyone"]
_FEWEST_USEFUL_THRESHOLDS = 5
_CLEAR_BENEFIT = 0.01
"""One more rightly predicted event in a hundred patients."""


def manuscript(title: str, sections: Sequence[Section]) -> Document:
    """Give the document, with the declarations and the references after these sections."""
    declarations: list[Block] = []
    for name in _DECLARATIONS:
        lead, _, text = _PROSE.write(name).partition(". ")
        declarations.append(Paragraph(text, lead=f"{lead}."))
    body = [*sections, Section("Declarations", declarations)]
    return Document(
        title,
        "[Author: the authors and their institutions]",
        [*body, references(body)],
        displays_go_last=True,
    )


def supplement(title: str, sections: Sequence[Section]) -> Document:
    """Give the supplement of the report with this title, with its own references."""
    return Document("Supplement", title, [*sections, references(sections)], prefix="S")


def abstract(parts: Mapping[str, str], key_points: Sequence[str], keywords: Sequence[str]) -> list[Section]:
    """Give the structured abstract from its parts by heading, and the key points."""
    blocks: list[Block] = [for_the_author(_PROSE.write("how_to_finish"))]
    blocks += [Paragraph(text, lead=f"{heading}.") for heading, text in parts.items()]
    blocks.append(Paragraph("; ".join(["[Author: the disease]", *keywords]), lead="Keywords."))
    points: list[Block] = [Paragraph(f"• {point}") for point in key_points if point]
    return [Section("Abstract", blocks), Section("Key points", points)]


def introduction(aim: str) -> Section:
    """Give the prompts for what no record can say, and then the aim."""
    prompts = [Paragraph(_PROSE.write(name)) for name in ("clinical_problem", "earlier_models")]
    return Section("Introduction", [*prompts, Paragraph(aim)])


def discussion(
    findings: str, limitations: Sequence[Block], conclusion: str, validation: Validation
) -> Section:
    """Give the discussion, of which the author writes all but the findings and the limitations."""
    blocks: list[Block] = [
        Paragraph(findings),
        Paragraph(_PROSE.write("interpretation")),
        *limitations,
        Paragraph(
            _PROSE.write("use_in_practice", is_never_reliable=bool(validation.doubts)),
            lead="Use of the model.",
        ),
        Paragraph(conclusion, lead="Conclusion."),
    ]
    return Section("Discussion", blocks)


def describe_net_benefit(curves: pd.DataFrame | None) -> str:
    """Say where the first model of numbers/decision_curve.csv beat both plain policies, in the first set.

    That is the longest unbroken range of thresholds. Other models that did about as well there are named.
    """
    if curves is None:
        return ""
    patients = curves["patients"].iloc[0]
    rows = curves[curves["patients"] == patients]
    models = rows.drop(columns=_NOT_MODELS)
    own = models.iloc[:, 0]
    helps = own >= rows["Act for everyone"].clip(lower=0) + _CLEAR_BENEFIT
    range_of_row = (~helps).cumsum()[helps]  # Thresholds that follow one another share a number.
    ranges = [list(own_rows.index) for _, own_rows in range_of_row.groupby(range_of_row)]
    longest: list[int] = max(ranges, key=len, default=[])
    thresholds = []
    rivals = []
    if len(longest) >= _FEWEST_USEFUL_THRESHOLDS:
        thresholds = list(rows.loc[longest, "threshold"])
        means = models.loc[longest].mean()
        rivals = [name for name in means.index[1:] if means[name] > means.iloc[0] - _CLEAR_BENEFIT]
    return _PROSE.write(
        "net_benefit", patients=patients, thresholds=thresholds, margin=_CLEAR_BENEFIT, rivals=rivals
    )
