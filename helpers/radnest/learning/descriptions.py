"""The delivered model, and what happened on the way to it, in words."""

from collections import Counter

from radnest.classifiers.registry import CLASSIFIERS
from radnest.columns import Origin
from radnest.errors import counted, listing
from radnest.fitted.pipeline import Pipeline
from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.learning.named_models import NamedModel
from radnest.learning.validation.results import FoldModel, NestedResults
from radnest.protocol.models import Extension, Grid, Learner, Stack

_SCALINGS = {"z": "z-scored", "clipped": "clipped, z-scored", "rank": "rank-scaled"}
_SELECTIONS = {
    "consensus": " selected by consensus",
    "weighted": ", penalised less the more selectors voted for them",
    "none": "",
}


def describe(model: FoldModel, results: NestedResults) -> str:
    members, first = list(zip(model.learners, model.pipelines(), strict=True)), model.parts[0]
    parts = [_member(*member) for member in members]
    choices = len(results.lineup.options)
    if isinstance(first, NamedModel) and isinstance(first.design, Stack):
        text = _stack(first, parts, members[-1][1])
    else:
        text = f"the average of {len(parts)} models: {'; '.join(parts)}" if len(parts) > 1 else parts[0]
        choices = _cells(first, results) if isinstance(first, NamedModel) else choices
    origin = f"chosen by the inner folds from {choices} models" if choices > 1 else "fixed in advance"
    return f"{text[0].upper()}{text[1:]}. This {'design' if choices == 1 else 'model'} was {origin}."


def place(learner: Learner) -> str:
    """Where its image features come from, such as ``T2 rim``; empty if from everywhere."""
    return str(Origin(learner.sequence or "", learner.region)) if learner.region else learner.sequence or ""


def _member(learner: Learner, pipeline: Pipeline) -> str:
    used = counted(len(pipeline.encoder.columns), f"{_SCALINGS[learner.scaling]} feature")
    kinds = "; ".join(filter(None, [learner.features.replace("+", ", "), place(learner)]))
    selection = _SELECTIONS.get(learner.selection, f" from the selection “{learner.selection}”")
    if learner.clinical_selection not in (None, "none"):
        selection += f", the clinical ones from “{learner.clinical_selection}”"
    return f"{CLASSIFIERS[learner.classifier].title} on {used} ({kinds}){selection}"


def _stack(stack: NamedModel, members: list[str], clinical: Pipeline) -> str:
    counts = {"image score": len(stack.sources), "clinical predictor": len(clinical.encoder.columns)}
    terms = listing(counted(count, noun) for noun, count in counts.items() if count)
    scores = [
        f". “{one.name[0].upper()}{one.name[1:]}” is {words}"
        for one, words in zip(stack.sources, members, strict=False)
    ]
    return f"a logistic regression on {terms}{''.join(scores)}"


def _cells(model: NamedModel, results: NestedResults) -> int:
    if isinstance(model.design, Extension):
        return _cells(model.sources[0], results)
    return sum(results.protocol.model.may_deliver(one.classifier) for one in model.learners)


def not_run(classifier: str, obstacle: str) -> str:
    return f"{CLASSIFIERS[classifier].title} was not run, since {obstacle}."


def why_no_predictor(results: NestedResults) -> str:
    least, final = results.protocol.selection.min_icc, results.task(results.final, results.lineup.widest)
    if len(final["unusable"]) == results.data.features.shape[1]:
        return (
            "No predictor differs enough between patients to learn from. Check that the right columns are "
            "used and filled in."
        )
    if final["fragile"]:
        return (
            f"No feature is left to learn from: too few reach an ICC of {least:g} between the outlines. "
            "Check that both show the same tumours, or lower selection.min_icc."
        )
    return (
        "No predictor is related enough to the outcome for this protocol to keep it, so there is no model. "
        "Add patients or predictors, or use the preset recommended, which always gives one."
    )


def training_notes(results: NestedResults) -> list[str]:
    makers = _about_columns, _about_icc, _about_combat, _about_votes, _about_named, _about_choices
    return [note for make in makers for note in make(results)]


def _about_columns(results: NestedResults) -> list[str]:
    notes, final = [], results.task(results.final, results.lineup.widest)
    if unusable := final["unusable"]:
        notes.append(
            f"No model uses {listing(unusable)}: fewer than {FEWEST_PATIENTS} patients have a value that "
            "differs from the others', or share a category."
        )
    if rare := final["rare"]:
        notes.append(
            f"In {listing(rare)}, a category that fewer than {FEWEST_PATIENTS} patients have counts as "
            "missing. Merge rare categories in the sheet to use them."
        )
    return notes


def _about_icc(results: NestedResults) -> list[str]:
    least, widest = results.protocol.selection.min_icc, results.lineup.widest
    fragile = results.task(results.final, widest)["fragile"]
    if least is None:
        return []
    if fragile is None:
        return [
            "The ICC filter was skipped, since too few training patients have features from another outline. "
            "Give a second reader's outlines, or set robustness.perturbations."
        ]
    note = f"The final fit dropped {counted(len(fragile), 'image feature')} with an ICC under {least:g}."
    if skipped := sum(results.task(fold, widest)["fragile"] is None for fold in results.outer):
        note += (
            f" In {counted(skipped, 'outer fold')}, too few patients had a second outline for this filter."
        )
    return [note]


def _about_combat(results: NestedResults) -> list[str]:
    if not results.protocol.model.combat:
        return []
    sites = results.task(results.final, results.lineup.widest)["sites"]
    if not sites or results.data.sites is None:
        return [
            f"ComBat was skipped: it needs two training sites with {FEWEST_PATIENTS} patients each, and at "
            "least two image features."
        ]
    notes = [f"ComBat evened out the image features of {len(sites)} sites."]
    if others := len(set(results.patients[~results.data.sites.isin(sites).to_numpy()])):
        notes.append(
            f"It left {counted(others, 'training patient')} as measured, whose site is unknown or has fewer "
            f"than {FEWEST_PATIENTS}."
        )
    return notes


def _about_votes(results: NestedResults) -> list[str]:
    notes, lineup = [], results.lineup
    voting = [one for one in lineup.parts if isinstance(one, Learner) and one.selection == "consensus"]
    for features, learner in {
        one.features: one for one in voting if CLASSIFIERS[one.classifier].can_be_final
    }.items():
        if times := sum(results.task(fold, learner)["fell_back"] for fold in results.outer):
            notes.append(
                f"With {features}, the selectors agreed on too few features in {times} of "
                f"{len(results.outer)} outer folds, so the next best were taken."
            )
    if lineup.explained and results.task(results.final, lineup.explained)["fell_back"]:
        notes.append(
            "In the final fit, the selectors agreed on too few features, so the next best were taken."
        )
    return notes


def _about_named(results: NestedResults) -> list[str]:
    notes, named = [], results.lineup.named
    if absent := [f"“{name}”" for name in results.protocol.model.named if name not in named]:
        notes.append(f"Skipped, since the study lacks the columns: {listing(absent)}.")
    for model in named.values():
        if getattr(model.design, "clinical_selection", None):
            notes += _about_clinical(model, results)
        if isinstance(model.design, Grid):
            notes += _about_grid(model, model.design, results)
        if isinstance(model.design, Stack) and model in results.lineup.deliverable:
            weights = zip(model.sources, results.learned(results.final, model)["weights"], strict=False)
            notes += [
                f"“{source.name}” has a negative weight in the delivered model. Take that as a sign that it "
                "adds nothing, not that it protects."
                for source, weight in weights
                if weight < 0
            ]
    return notes


def _about_clinical(model: NamedModel, results: NestedResults) -> list[str]:
    if "clinical" not in model.features:
        return [f"The study has no clinical predictors, so “{model.name}” has none."]
    kinds = {results.data.kinds[name] for name in results.learned(results.final, model)["selected"]}
    return [f"No clinical predictor was selected for the final “{model.name}”."] * ("clinical" not in kinds)


def _about_grid(model: NamedModel, grid: Grid, results: NestedResults) -> list[str]:
    places = [place(one) or "all columns" for one in model.learners]
    notes = [
        f"The grid had {counted(len(model.learners), 'model')}, on {listing(dict.fromkeys(places), 12)}."
    ]
    if not any(row["chosen"] and row["stable"] for row in results.learned(results.final, model)["grid"]):
        notes.append(
            f"None that may be delivered had an RSD under {grid.max_rsd:.0%}, so the best AUC decided."
        )
    winners = [results.model(fold, [[model]]).learners[0] for fold in results.outer]
    counts = Counter(
        ", ".join(filter(None, [place(one), one.selection, CLASSIFIERS[one.classifier].title]))
        for one in winners
    )
    tally = "; ".join(f"{name} ({times})" for name, times in counts.most_common(8))
    return [*notes, f"Each outer fold chose from it anew: {tally}."]


def _about_choices(results: NestedResults) -> list[str]:
    if len(results.lineup.options) == 1:
        return []
    chosen = (results.model(fold, results.lineup.options).learners[0] for fold in results.outer)
    counts = Counter(f"{CLASSIFIERS[one.classifier].title} on {one.features}" for one in chosen)
    tally = [f"{name} ({times})" for name, times in counts.most_common()]
    return [f"The delivered model was chosen anew in each outer fold: {listing(tally)}."]
