"""How the models were built and judged, in words."""

from collections.abc import Sequence
from importlib.metadata import packages_distributions, version

import pandas as pd

from radnest.classifiers.declaration import Candidate
from radnest.classifiers.registry import CLASSIFIERS
from radnest.errors import counted, listing
from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.learning.candidate_models import NamedModel, learners_in
from radnest.learning.descriptions import describe_origin
from radnest.model.validation import ENOUGH_FOR_A_VERDICT
from radnest.outcomes.kind import NESTED_INFLATION
from radnest.protocol.learning import ModelSettings
from radnest.protocol.models import Extension, Grid, Learner, Stack
from radnest.report.document.parts import Block, Paragraph, ReportTable
from radnest.report.evidence import Evidence
from radnest.report.methods.selection import selected, selection_methods
from radnest.report.words import capital, classifier_name, feature_set_name


def learning_methods(evidence: Evidence) -> list[Block]:
    learners = _learners_run(evidence)
    return [
        Paragraph(_validation(evidence), lead="Validation."),
        Paragraph(selection_methods(evidence, learners), lead="Feature selection."),
        Paragraph(_models(evidence, learners), lead="Models."),
        *([_candidates(evidence, learners)] if learners else []),
        Paragraph(_statistics(evidence), lead="Statistics."),
    ]


def _learners_run(evidence: Evidence) -> list[Learner]:
    """Without the baselines and a stack's own regression, which are described apart."""
    lineup, ran = evidence.models, set(_compared(evidence)["classifier"])
    named = [
        one
        for model in lineup.named.values()
        if not isinstance(model.design, Stack)
        for one in model.learners
    ]
    own = [part for part in lineup.explained_parts if isinstance(part, Learner)]
    return [*(one for one in lineup.table_2 if one.classifier in ran), *own, *named]


def _validation(evidence: Evidence) -> str:
    folds = evidence.protocol.validation
    sentences = [
        *["A test set was put aside before any learning."] * evidence.has_test_set,
        *(evidence.split_notes or ["No test set was held out."] * (not evidence.has_test_set)),
        f"Performance was estimated by nested cross-validation (Varma 2006) with {folds.outer_folds} outer "
        f"and {folds.inner_folds} inner stratified folds, in {counted(folds.repeats, 'repeat')}.",
        *[f"The inner folds were drawn {folds.inner_repeats} times."] * (folds.inner_repeats > 1),
        *["All cases of one patient stayed together in every split."] * evidence.has_repeated_patients,
        "Every step that learns from patients was fitted anew in each training fold, inner ones included.",
        "There, missing numbers were replaced by the median and missing categories by the average of their "
        f"indicators; categories with fewer than {FEWEST_PATIENTS} patients counted as missing.",
    ]
    return " ".join(sentences)


def _compared(evidence: Evidence) -> pd.DataFrame:
    table = evidence.table("performance").dropna(subset="auc")
    return table[table["classifier"].isin(CLASSIFIERS)]


def _models(evidence: Evidence, learners: Sequence[Learner]) -> str:
    settings, description = evidence.protocol.model, evidence.model.card.description
    used = list(dict.fromkeys(learner.classifier for learner in learners))
    sentences = [
        *_table_2(evidence),
        *(_named(model, settings) for model in evidence.models.named.values()),
        f"The delivered model, refitted on the whole development set, was as follows. {description}",
        *["Its members' scores were scaled to the same spread before averaging."]
        * (len(evidence.models.final_options[0]) > 1),
        *(one.methods_sentence for one in CLASSIFIERS.values() if one.name in used and one.methods_sentence),
        *_libraries([name for name in used if CLASSIFIERS[name].package]),
        *[f"A tree's split was removed if it set fewer than {FEWEST_PATIENTS} real patients apart."]
        * any(CLASSIFIERS[name].is_pruned for name in used),
        *_balancing(learners),
        *["Settings were chosen by the mean AUC of the inner folds."]
        * any(one.candidates[1:] for one in learners),
        "Since balancing distorts probabilities, "
        "each model's scores were calibrated on its inner out-of-fold predictions, by a logistic curve whose "
        f"slope was kept positive and shrunk towards zero. {_threshold(settings)}",
        *evidence.unrun,
        *evidence.training_notes,
    ]
    return " ".join(sentences)


def _table_2(evidence: Evidence) -> list[str]:
    compared, selection = _compared(evidence), evidence.protocol.model.selection
    if not len(compared):
        return []
    classifiers = [CLASSIFIERS[name].title for name in compared["classifier"].unique()]
    sets = [feature_set_name(name) for name in compared["feature_set"].unique()]
    features = "consensus features" if selection == "consensus" else f"features{selected(selection)}"
    return [
        f"For comparison, {listing(classifiers, 20)} {'were' if len(classifiers) > 1 else 'was'} fitted "
        f"to the z-scored {features} of {counted(len(sets), 'feature set')} ({'; '.join(sets)})."
    ]


def _named(model: NamedModel, settings: ModelSettings) -> str:
    design, name = model.design, f"“{capital(model.name)}”"
    sources = listing(f"“{source.name}”" for source in model.sources)
    selection = getattr(design, "clinical_selection", None) if "clinical" in model.features else None
    clinical = f"the clinical predictors{selected(selection)}" if selection else ""
    if isinstance(design, Stack):
        scores = f"the inner out-of-fold log-odds of {sources}" * bool(sources)
        terms = ", and on ".join(filter(None, [scores, clinical]))
        return f"{name} was an unweighted logistic regression with a ridge penalty of 1 on {terms}."
    if isinstance(design, Extension):
        is_wider = model.features != model.sources[0].features
        return f"{name} was {sources}{f', its classifier refitted with {clinical} added' * is_wider}."
    if isinstance(design, Grid):
        return _grid(name, model, design, settings)
    (one,) = model.learners
    where = f"; {describe_origin(one)}" if describe_origin(one) else ""
    search = f", the best of {len(one.candidates)} random combinations of settings" if one.search else ""
    stop = "; it kept as many trees as gave the lowest log loss in the inner folds" * one.early_stopping
    return (
        f"{name} was {CLASSIFIERS[one.classifier].title} on the features ({feature_set_name(one.features)}"
        f"{where}){selected(one.selection)}{f', with {clinical}' * bool(clinical)}{search}{stop}."
    )


def _grid(name: str, model: NamedModel, grid: Grid, settings: ModelSettings) -> str:
    barred = [CLASSIFIERS[one].title for one in grid.classifiers if not settings.may_be_final(one)]
    places = len({describe_origin(one) for one in model.learners})
    classifiers = listing((CLASSIFIERS[one].title for one in grid.classifiers), 20)
    return (
        f"{name} was chosen from a grid of {counted(places, 'source')} of features, "
        f"{counted(len(grid.selections), 'selection')} and {counted(len(grid.classifiers), 'classifier')} "
        f"({classifiers}): the best mean AUC in the inner folds among those whose relative standard "
        f"deviation (RSD) was under {grid.max_rsd:.0%}."
        + f" Models that hold patients' rows ({listing(barred)}) were scored but could not be chosen."
        * bool(barred)
    )


def _libraries(names: Sequence[str]) -> list[str]:
    owners = packages_distributions() if names else {}
    versions = []
    for name in names:
        classifier = CLASSIFIERS[name]
        if classifier.package and classifier.package.module in owners:
            versions.append(f"{classifier.title} {version(owners[classifier.package.module][0])}")
    return [f"The installation that wrote this report had {listing(versions)}."] * bool(versions)


def _balancing(learners: Sequence[Learner]) -> list[str]:
    weighted = [one.classifier for one in learners if one.balance == "weights"]
    unweighted = [one for one in CLASSIFIERS.values() if one.name in weighted and not one.weighs_classes]
    exceptions = listing(f"the {one.title}" for one in unweighted)
    weights = f"two outcomes were given equal weight{f', except in {exceptions}' * bool(exceptions)}."
    if len(weighted) == len(learners):
        return [f"The {weights}"] * bool(weighted)
    smote = (
        "After selection, each training fold's rarer outcome was filled up with synthetic rows from five "
        "nearest neighbours (SMOTE; Chawla 2002). No synthetic row was ever scored."
    )
    return [smote, *[f"In the other models the {weights}"] * bool(weighted)]


def _threshold(settings: ModelSettings) -> str:
    limits = {"sensitivity": settings.min_sensitivity, "specificity": settings.min_specificity}
    among = [f", among those with a {name} above {least:.0%}" for name, least in limits.items() if least]
    return f"The threshold maximised the Youden index on the same predictions{''.join(among)}."


def _tried(evidence: Evidence, learners: Sequence[Learner]) -> dict[str, tuple[Candidate, ...]]:
    lineup = evidence.models
    blend = learners_in(lineup.final_parts) if evidence.protocol.model.delivered == "blend" else []
    own = {
        f"Delivered model, part {number}: {CLASSIFIERS[part.classifier].title}": part
        for number, part in enumerate(blend, 1)
    } | {
        f"{capital(name)}: {CLASSIFIERS[model.design.classifier].title}": model.learners[0]
        for name, model in lineup.named.items()
        if isinstance(model.design, Learner)
    }
    shared = {classifier_name(one.classifier): one for one in learners if one not in own.values()}
    return {name: learner.candidates for name, learner in (own | shared).items()}


def _candidates(evidence: Evidence, learners: Sequence[Learner]) -> ReportTable:
    def values(candidates: tuple[Candidate, ...]) -> str:
        seen = {name: map("{:g}".format, sorted({one[name] for one in candidates})) for name in candidates[0]}
        return "; ".join(f"{name} {', '.join(found)}" for name, found in seen.items())

    rows = [(name, str(len(tried)), values(tried)) for name, tried in _tried(evidence, learners).items()]
    frame = pd.DataFrame(rows, columns=["Model", "Candidates", "Values tried"])
    return ReportTable(
        "table_candidates", "Settings among which the inner folds chose", frame, "Named as in protocol.yaml."
    )


def interval_methods(has_repeated_patients: bool) -> str:
    others = (
        "All intervals treat the patient as the unit, the others by a Bayesian bootstrap or a sandwich "
        "variance."
        if has_repeated_patients
        else "Proportions have exact (Clopper-Pearson) intervals, the calibration slope and intercept Wald "
        "intervals, and other measures intervals from a Bayesian bootstrap of patients."
    )
    return f"Intervals are 95%. An AUC has Wilson's interval with DeLong's variance (DeLong 1988). {others}"


def _statistics(evidence: Evidence) -> str:
    deciding = (
        f" The verdict rests on the test set if it has {ENOUGH_FOR_A_VERDICT} patients of each outcome, and "
        "otherwise on the nested estimate."
    )
    return (
        "The main measure was the AUC, which needs no threshold and does not depend on the event rate. A "
        "nested AUC is the mean over the outer folds; other nested measures pool each repeat's folds and are "
        f"averaged over repeats. {interval_methods(evidence.has_repeated_patients)} "
        f"Nested intervals were widened by a factor of {NESTED_INFLATION:g}, "
        "since folds share training patients, and those of measures that need a threshold also by its "
        "spread over the folds. A model counted as better than chance if the interval of its "
        f"AUC lay above 0.5.{deciding * evidence.has_test_set} Usefulness was shown by decision curves "
        "(Vickers 2006), and each feature's part in a prediction by SHAP values (Lundberg 2017)."
    )
