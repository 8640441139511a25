"""How features were filtered, harmonised and selected, in words."""

from collections.abc import Mapping, Sequence

from radnest.outcomes.kind import OutcomeKind
from radnest.protocol.models import VOTING_SELECTIONS, Learner
from radnest.protocol.selection import (
    ForwardStep,
    PruningStep,
    RankingStep,
    ScreeningStep,
    SelectionStep,
    SmoteStep,
    StepwiseStep,
)
from radnest.report.evidence import Evidence
from radnest.report.methods.models import clinical_selection_of
from radnest.report.prose import Prose

_PROSE = Prose(__name__)
_PASSAGE_OF_STEP = {
    ScreeningStep: "screening",
    PruningStep: "pruning",
    RankingStep: "ranking",
    ForwardStep: "forward",
    StepwiseStep: "stepwise",
    SmoteStep: "smote",
}


def selection_methods(evidence: Evidence, learners: Sequence[Learner]) -> str:
    """Write the paragraph on feature selection. It describes only what some model that ran made use of."""
    protocol = evidence.protocol
    selections_used: set[str | None] = {learner.selection for learner in learners}
    for model in evidence.models.named.values():
        selections_used.add(clinical_selection_of(model))
    chains_used = {name: chain for name, chain in protocol.model.chains.items() if name in selections_used}

    sentences = []
    if "icc" in evidence.steps_run:
        sentences.append(_PROSE.write("icc_filter", settings=protocol.selection))
    if "combat" in evidence.steps_run:
        sentences.append(_PROSE.write("combat"))
    if selections_used.intersection(VOTING_SELECTIONS):
        sentences.append(_PROSE.write("vote", settings=protocol.selection, kind=evidence.outcome_kind))
    sentences += _describe_chains(chains_used, evidence.outcome_kind)
    if not sentences:
        return "No feature was dropped before the models were fitted."
    return " ".join(sentences)


def _describe_chains(chains: Mapping[str, tuple[SelectionStep, ...]], kind: OutcomeKind) -> list[str]:
    """Give a sentence for each chain. One that differs from an earlier one in its last step alone says so."""
    sentences = []
    name_by_beginning: dict[tuple[SelectionStep, ...], str] = {}
    for name, chain in chains.items():
        steps = [_PROSE.write(_PASSAGE_OF_STEP[type(step)], step=step, kind=kind) for step in chain]
        beginning = chain[:-1]
        if len(beginning) > 1 and beginning in name_by_beginning:
            sentences.append(f"“{name}” began like “{name_by_beginning[beginning]}”, and then {steps[-1]}.")
        elif steps:
            name_by_beginning[beginning] = name
            sentences.append(f"The selection “{name}” {'; then '.join(steps)}.")
        else:
            sentences.append(f"The selection “{name}” kept all.")
    return sentences
