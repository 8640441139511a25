"""The delivered model, and what happened on the way to it, in words."""

from collections import Counter

from radnest.errors import counted, listing
from radnest.learning.results import FoldModel, Results
from radnest.predictors.pipeline import Pipeline
from radnest.protocol.learning import FEWEST_PATIENTS, Learner

CLASSIFIER_NAMES = {
    "naive_bayes": "Gaussian naive Bayes",
    "gaussian_process": "Gaussian process",
    "extra_trees": "ExtraTrees",
    "logistic": "logistic regression",
    "sgd": "logistic regression by SGD",
    "ridge": "ridge logistic regression",
}
_SCALINGS = {"z": "z-scored", "clipped": "clipped, z-scored", "rank": "rank-scaled"}
_SELECTIONS = {
    "consensus": " selected by consensus",
    "weighted": ", penalised less the more selectors voted for them",
    "none": "",
}


def describe(model: FoldModel, options: int) -> str:
    parts = [_member(*member) for member in zip(model.learners, model.pipelines(), strict=True)]
    text = f"the average of {len(parts)} models: {'; '.join(parts)}" if len(parts) > 1 else parts[0]
    origin = f"chosen by the inner folds from {options} models" if options > 1 else "fixed in advance"
    return f"{text[0].upper()}{text[1:]}. This {'design' if options == 1 else 'model'} was {origin}."


def _member(learner: Learner, pipeline: Pipeline) -> str:
    used = counted(len(pipeline.encoder.columns), f"{_SCALINGS[learner.scaling]} feature")
    kinds = learner.features.replace("+", ", ")
    return f"{CLASSIFIER_NAMES[learner.classifier]} on {used} ({kinds}){_SELECTIONS[learner.selection]}"


def training_notes(results: Results) -> list[str]:
    notes, lineup = [], results.lineup
    if unusable := results.task(results.final, lineup.explained)["unusable"]:
        notes.append(
            f"No model uses {listing(unusable)}: fewer than {FEWEST_PATIENTS} patients have a value that "
            "differs from the others', or share a category."
        )
    if rare := results.task(results.final, lineup.explained)["rare"]:
        notes.append(
            f"In {listing(rare)}, a category that fewer than {FEWEST_PATIENTS} patients have counts as "
            "missing. Merge rare categories in the sheet to use them."
        )
    selecting = {one.features: one for one in lineup.learners if one.selection == "consensus"}
    for features, learner in selecting.items():
        if times := sum(results.task(fold, learner)["fell_back"] for fold in results.outer):
            notes.append(
                f"With {features}, the selectors agreed on too few features in {times} of "
                f"{len(results.outer)} outer folds, so the next best were taken."
            )
    if results.task(results.final, lineup.explained)["fell_back"]:
        notes.append(
            "In the final fit, the selectors agreed on too few features, so the next best were taken."
        )
    if len(lineup.options) > 1:
        chosen = (results.model(fold, lineup.options).learners[0] for fold in results.outer)
        counts = Counter(f"{CLASSIFIER_NAMES[one.classifier]} on {one.features}" for one in chosen)
        tally = [f"{name} ({times})" for name, times in counts.most_common()]
        notes.append(f"The delivered model was chosen anew in each outer fold: {listing(tally)}.")
    return notes
