"""The procedure run again: on random splits, and on shuffled outcomes."""

import pandas as pd

from radnest.learning.validation.reruns import permutation_p
from radnest.report.document.parts import Paragraph, Picture, ReportTable, Section
from radnest.report.evidence import Evidence
from radnest.report.figures.models import permutation_figure, splits_figure
from radnest.report.verdict import against_shuffles
from radnest.report.words import model_name, rounded

_QUANTILES = {"Lowest": 0, "Lower quartile": 0.25, "Median": 0.5, "Upper quartile": 0.75, "Highest": 1}


def random_splits(evidence: Evidence) -> Section | None:
    if (table := evidence.read("splits")) is None:
        return None
    aucs = table.pivot(index="split", columns="model", values="auc")[table["model"].unique()]
    own, aucs = aucs["delivered"], aucs.rename(columns=model_name)
    shown = pd.DataFrame({name: aucs.quantile(level).map(rounded) for name, level in _QUANTILES.items()})
    finding = (
        f"Over {len(aucs):,} random splits of the development set, the delivered procedure's AUC ran from "
        f"{rounded(own.min())} to {rounded(own.max())}, with a median of {rounded(own.median())}. That is "
        "how much one split's result is luck. No split was picked: the highest AUC is not the model's."
    )
    methods = (
        f"The development set was also split 7:3 at random {len(aucs):,} times, by outcome and patient. "
        "Every model was built anew on each larger part, selection included, and scored on the smaller. "
        "These splits had no part in any choice."
    )
    title, caption = "AUC over random splits", "Each dot is one split, and the bar their median."
    return Section(
        "Random splits",
        [
            Paragraph(finding),
            ReportTable("table_splits", title, shown.rename_axis("Model").reset_index()),
            Picture.of("splits", title, caption, splits_figure(aucs), evidence.synthetic),
        ],
        methods=[Paragraph(methods, lead="Random splits.")],
    )


def permutation_test(evidence: Evidence) -> Section | None:
    if (table := evidence.read("permutations")) is None:
        return None
    (finding,), p = against_shuffles(table), permutation_p(table["auc"])
    observed, shuffled = table["auc"].iloc[0], table["auc"].to_numpy()[1:]
    usual = (
        f"Shuffled outcomes gave a mean AUC of {rounded(shuffled.mean())}; an honest procedure gives about "
        f"0.5. With this many runs, p cannot be under {1 / len(table):.2g}."
    )
    methods = (
        f"The development patients' outcomes were shuffled between patients {len(shuffled):,} times. Each "
        "time the delivered procedure went through one repeat of nested cross-validation, and was compared "
        "with the real outcomes' first repeat. The real outcomes counted as one of the shuffles."
    )
    caption = "A model has learnt something if the line lies to the right of nearly all the shuffled runs."
    figure = permutation_figure(shuffled, observed)
    return Section(
        "Permutation test",
        [
            Paragraph(f"{finding} {usual}"),
            Picture.of(
                "permutations", "Nested AUC with shuffled outcomes", caption, figure, evidence.synthetic
            ),
        ],
        {"permutation_test": pd.DataFrame({"auc": [observed], "permutations": len(shuffled), "p": p})},
        cautions=[finding] * (p > 0.05),
        methods=[Paragraph(methods, lead="Permutation test.")],
    )
