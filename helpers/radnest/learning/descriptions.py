"""The final model, and what happened on the way to it, in words."""

from collections import Counter

from radnest.classifiers.registry import CLASSIFIERS
from radnest.columns import Origin
from radnest.errors import counted, listing
from radnest.fitted.pipeline import Pipeline
from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.learning.candidate_models import NamedModel
from radnest.learning.validation.results import FoldModel, NestedResults, say_in_a_blend
from radnest.packing import State
from radnest.protocol.models import Extension, Grid, Learner, Stack

_SCALINGS = {"z": "z-scored", "clipped": "clipped, z-scored", "rank": "rank-scaled"}
_SELECTIONS = {
    "consensus": " selected by consensus",
    "weighted": ", penalised less the more selectors voted for them",
    "none": "",
}


def describe_final_model(model: FoldModel, nested: NestedResults) -> str:
    """Say what the final model is made of, and whether it was chosen by the folds."""
    pipelines = model.pipelines()
    members = []
    for learner, pipeline in zip(model.learners, pipelines, strict=True):
        members.append(_describe_member(learner, pipeline))
    first = model.parts[0]
    choices = len(nested.models.final_options)
    if isinstance(first, NamedModel) and isinstance(first.design, Stack):
        text = _describe_stack(first, members[:-1], pipelines[-1])
    elif len(members) > 1:
        text = f"{_describe_average(model)}: {'; '.join(members)}"
    else:
        text = members[0]
        if isinstance(first, NamedModel):
            choices = _count_eligible_learners(first, nested)
    if "steadying" in nested.steps_run:
        text += ". It was trained to ignore the differences between outlines"
    if choices > 1:
        return f"{_capitalised(text)}. This model was chosen by the inner folds from {choices} models."
    return f"{_capitalised(text)}. The software's settings gave this design, and the folds did not choose it."


def describe_small_model(model: FoldModel) -> str:
    """Say what the small model is made of."""
    predictors = counted(len(model.predictor().columns), "predictor")
    title = CLASSIFIERS[model.learners[0].classifier].title
    return f"The study's small model: a {title} on {predictors}, chosen by forward selection."


def _describe_average(model: FoldModel) -> str:
    says = [say_in_a_blend(part) for part in model.parts]
    if len(set(says)) == 1:
        return f"the average of {len(says)} models"
    ratio = " to ".join(f"{say / min(says):g}" for say in says)
    return f"the average of {len(says)} models, weighted {ratio}"


def describe_origin(learner: Learner) -> str:
    """Say where a learner's image features come from, such as "T2 rim"; nothing if from everywhere."""
    sequence = learner.sequence or ""
    if learner.region:
        return str(Origin(sequence, learner.region))
    return sequence


def not_run(classifier: str, obstacle: str) -> str:
    """Say that a classifier was not run, and why."""
    return f"{CLASSIFIERS[classifier].title} was not run, since {obstacle}."


def why_no_predictor(nested: NestedResults) -> str:
    """Say why the final model came out without any column."""
    final = _final_task(nested)
    if len(final["unusable"]) == nested.data.features.shape[1]:
        return (
            "No predictor differs enough between patients to learn from. Check that the right columns are "
            "used and filled in."
        )
    if final["fragile"]:
        min_icc = nested.protocol.selection.min_icc
        return (
            f"No feature is left to learn from: too few reach an ICC of {min_icc:g} "
            "between the outlines. Check that both show the same tumours, or lower selection.min_icc."
        )
    return (
        "No predictor is related enough to the outcome for this protocol to keep it, so there is no model. "
        "Add patients or predictors, or use the preset recommended, which always gives one."
    )


def training_notes(nested: NestedResults) -> list[str]:
    """Give a sentence for everything in training that a user should know of."""
    notes = _notes_on_columns(nested)
    notes += _notes_on_icc(nested)
    notes += _notes_on_combat(nested)
    notes += _notes_on_votes(nested)
    notes += _notes_on_named_models(nested)
    notes += _notes_on_choices(nested)
    return notes


def _final_task(nested: NestedResults) -> State:
    return nested.task(nested.final_fit, nested.models.widest)


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:]


def _describe_member(learner: Learner, pipeline: Pipeline) -> str:
    features = counted(len(pipeline.encoder.columns), f"{_SCALINGS[learner.scaling]} feature")
    source = learner.features.replace("+", ", ")
    if describe_origin(learner):
        source += f"; {describe_origin(learner)}"
    selection = _SELECTIONS.get(learner.selection, f" from the selection “{learner.selection}”")
    if learner.clinical_selection not in (None, "none"):
        selection += f", the clinical ones from “{learner.clinical_selection}”"
    classifier = CLASSIFIERS[learner.classifier]
    if classifier.selects_as_it_fits and not selection:
        return f"{classifier.title} on {features}, which its penalty kept from all candidates ({source})"
    return f"{classifier.title} on {features} ({source}){selection}"


def _describe_stack(stack: NamedModel, sources_in_words: list[str], clinical: Pipeline) -> str:
    terms = []
    if stack.sources:
        terms.append(counted(len(stack.sources), "image score"))
    if clinical.encoder.columns:
        terms.append(counted(len(clinical.encoder.columns), "clinical predictor"))
    sentences = [f"a logistic regression on {listing(terms)}"]
    for source, words in zip(stack.sources, sources_in_words, strict=True):
        sentences.append(f"“{_capitalised(source.name)}” is {words}")
    return ". ".join(sentences)


def _count_eligible_learners(model: NamedModel, nested: NestedResults) -> int:
    if isinstance(model.design, Extension):
        return _count_eligible_learners(model.sources[0], nested)
    return sum(nested.protocol.model.may_be_final(learner.classifier) for learner in model.learners)


def _notes_on_columns(nested: NestedResults) -> list[str]:
    final = _final_task(nested)
    notes = []
    if final["unusable"]:
        notes.append(
            f"No model uses {listing(final['unusable'])}: fewer than {FEWEST_PATIENTS} patients have a value "
            "that differs from the others', or share a category."
        )
    if final["rare"]:
        notes.append(
            f"In {listing(final['rare'])}, a category that fewer than {FEWEST_PATIENTS} patients have counts "
            "as missing. Merge rare categories in the sheet to use them."
        )
    return notes


def _notes_on_icc(nested: NestedResults) -> list[str]:
    min_icc = nested.protocol.selection.min_icc
    if min_icc is None:
        return []
    fragile = _final_task(nested)["fragile"]
    if fragile is None:
        return [
            "The ICC filter was skipped, since too few training patients have features from another outline. "
            "Give a second reader's outlines, or set robustness.perturbations."
        ]
    note = f"The final fit dropped {counted(len(fragile), 'image feature')} with an ICC under {min_icc:g}."
    skipped = sum(nested.task(fold, nested.models.widest)["fragile"] is None for fold in nested.outer_folds)
    if skipped:
        folds = counted(skipped, "outer fold")
        note += f" In {folds}, too few patients had a second outline for this filter."
    return [note]


def _notes_on_combat(nested: NestedResults) -> list[str]:
    if not nested.protocol.model.combat:
        return []
    sites = _final_task(nested)["sites"]
    if not sites or nested.data.sites is None:
        return [
            f"ComBat was skipped: it needs two training sites with {FEWEST_PATIENTS} patients each, and at "
            "least two image features."
        ]
    notes = [f"ComBat evened out the image features of {len(sites)} sites."]
    is_adjusted = nested.data.sites.isin(sites).to_numpy()
    left_alone = len(set(nested.patients[~is_adjusted]))
    if left_alone:
        notes.append(
            f"It left {counted(left_alone, 'training patient')} as measured, whose site is unknown or has "
            f"fewer than {FEWEST_PATIENTS}."
        )
    return notes


def _notes_on_votes(nested: NestedResults) -> list[str]:
    voter_of_set = {}  # All the learners of a feature set share one vote, so any of them will do.
    for part in nested.models.parts:
        is_voting = isinstance(part, Learner) and part.selection == "consensus"
        if is_voting and not nested.obstacle(part):
            voter_of_set[part.features] = part
    notes = []
    for features, learner in voter_of_set.items():
        times = sum(nested.task(fold, learner)["fell_back"] for fold in nested.outer_folds)
        if times:
            notes.append(
                f"With {features}, the selectors agreed on too few features in {times} of "
                f"{len(nested.outer_folds)} outer folds, so the next best were taken."
            )
    table_3_model = nested.models.table_3_model
    if table_3_model and nested.task(nested.final_fit, table_3_model)["fell_back"]:
        notes.append(
            "In the final fit, the selectors agreed on too few features, so the next best were taken."
        )
    return notes


def _notes_on_named_models(nested: NestedResults) -> list[str]:
    named = nested.models.named
    notes = []
    absent = [f"“{name}”" for name in nested.protocol.model.named if name not in named]
    if absent:
        notes.append(f"Skipped, since the study lacks the columns: {listing(absent)}.")
    for model in named.values():
        if isinstance(model.design, Grid):
            notes += _notes_on_grid(model, model.design, nested)
        elif model.design.clinical_selection:
            notes += _notes_on_clinical_terms(model, nested)
        if isinstance(model.design, Stack) and model in nested.models.final_parts:
            notes += _notes_on_negative_weights(model, nested)
    return notes


def _notes_on_clinical_terms(model: NamedModel, nested: NestedResults) -> list[str]:
    if "clinical" not in model.features:
        return [f"The study has no clinical predictors, so “{model.name}” has none."]
    selected = nested.learned(nested.final_fit, model)["selected"]
    if any(nested.data.records[name].is_clinical for name in selected):
        return []
    return [f"No clinical predictor was selected for the final “{model.name}”."]


def _notes_on_negative_weights(stack: NamedModel, nested: NestedResults) -> list[str]:
    *weights, _ = nested.learned(nested.final_fit, stack)["weights"]
    notes = []
    for source, weight in zip(stack.sources, weights, strict=True):
        if weight < 0:
            notes.append(
                f"“{source.name}” has a negative weight in the final model. Take that as a sign that it "
                "adds nothing, not that it protects."
            )
    return notes


def _notes_on_grid(model: NamedModel, grid: Grid, nested: NestedResults) -> list[str]:
    origins = dict.fromkeys(describe_origin(cell) or "all columns" for cell in model.learners)
    notes = [f"The grid had {counted(len(model.learners), 'model')}, on {listing(origins, 12)}."]
    cells = nested.learned(nested.final_fit, model)["grid"]
    if not any(cell["chosen"] and cell["stable"] for cell in cells):
        notes.append(
            f"None that could be the final model had an RSD under {grid.max_rsd:.0%}, so the best "
            f"{nested.data.outcome_kind.measure_name} decided."
        )
    wins = Counter[str]()
    for fold in nested.outer_folds:
        winner = nested.model(fold, [[model]]).learners[0]
        words = [describe_origin(winner), winner.selection, CLASSIFIERS[winner.classifier].title]
        wins[", ".join(word for word in words if word)] += 1
    tally = "; ".join(f"{name} ({times})" for name, times in wins.most_common(8))
    notes.append(f"Each outer fold chose from it anew: {tally}.")
    return notes


def _notes_on_choices(nested: NestedResults) -> list[str]:
    options = nested.models.final_options
    if len(options) == 1:
        return []
    wins = Counter[str]()
    for fold in nested.outer_folds:
        winner = nested.model(fold, options).learners[0]
        wins[f"{CLASSIFIERS[winner.classifier].title} on {winner.features}"] += 1
    tally = [f"{name} ({times})" for name, times in wins.most_common()]
    return [f"The model was chosen anew in each outer fold: {listing(tally)}."]
