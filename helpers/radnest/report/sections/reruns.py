"""The whole procedure run again: on random splits, and on shuffled outcomes."""

import pandas as pd

from radnest.columns import FINAL_MODEL
from radnest.learning.validation.reruns import permutation_p
from radnest.report.document.parts import Block, Paragraph, Picture, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.figures.reruns import permutation_figure, splits_figure
from radnest.report.prose import Prose
from radnest.report.verdict import describe_permutation_test
from radnest.report.words import model_name, rounded

_PROSE = Prose(__name__)
_QUANTILES = {"Lowest": 0, "Lower quartile": 0.25, "Median": 0.5, "Upper quartile": 0.75, "Highest": 1}
_SIGNIFICANCE_LEVEL = 0.05


def random_splits(evidence: Evidence) -> Section | None:
    """Show how much each model's result varies over random splits, if the protocol asked for any."""
    splits = evidence.read("splits")
    if splits is None:
        return None
    kind = evidence.outcome_kind
    by_model = splits.pivot(index="split", columns="model", values=kind.measure)
    by_model = by_model[splits["model"].unique()]  # Pivoting has put the models in alphabetical order.
    finding = _PROSE.write("splits_finding", kind=kind, values=by_model[FINAL_MODEL])

    by_model = by_model.rename(columns=model_name)
    quantiles = {}
    for heading, level in _QUANTILES.items():
        quantiles[heading] = by_model.quantile(level).map(rounded)
    table = pd.DataFrame(quantiles).rename_axis("Model").reset_index()

    title = f"{kind.measure_name} over random splits"
    caption = _PROSE.write("splits_caption")
    blocks: list[Block] = [
        Paragraph(finding),
        ReportTable("table_splits", title, table),
        Picture.of("splits", title, caption, splits_figure(by_model, kind), evidence.synthetic),
    ]
    methods = Paragraph(_PROSE.write("splits_methods", count=len(by_model)), lead="Random splits.")
    return Section("Random splits", blocks, methods=[methods])


def permutation_test(evidence: Evidence) -> Section | None:
    """Set the real outcomes' result against those of shuffled outcomes, if the protocol asked for any."""
    permutations = evidence.read("permutations")
    if permutations is None:
        return None
    kind = evidence.outcome_kind
    values = permutations[kind.measure]
    observed = values.iloc[0]
    shuffled = values.to_numpy()[1:]
    p = permutation_p(values)

    (finding,) = describe_permutation_test(permutations, kind)
    context = _PROSE.write("what_to_expect", kind=kind, mean=shuffled.mean(), smallest_p=1 / len(values))
    title = f"Nested {kind.measure_name} with shuffled outcomes"
    caption = _PROSE.write("permutation_caption")
    figure = permutation_figure(shuffled, observed, kind)
    blocks: list[Block] = [
        Paragraph(f"{finding} {context}"),
        Picture.of("permutations", title, caption, figure, evidence.synthetic),
    ]

    cautions = []
    if p > _SIGNIFICANCE_LEVEL:
        cautions.append(finding)
    test = pd.DataFrame([{kind.measure: observed, "permutations": len(shuffled), "p": p}])
    methods = Paragraph(_PROSE.write("permutation_methods", count=len(shuffled)), lead="Permutation test.")
    return Section(
        "Permutation test", blocks, numbers={"permutation_test": test}, cautions=cautions, methods=[methods]
    )
