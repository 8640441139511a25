"""Which models were fitted, and among which settings the inner folds chose, in words."""

from collections.abc import Sequence
from importlib.metadata import packages_distributions, version

import pandas as pd

from radnest.classifiers.declaration import Candidate, Classifier
from radnest.classifiers.registry import CLASSIFIERS
from radnest.learning.candidate_models import NamedModel, learners_in
from radnest.learning.descriptions import describe_origin
from radnest.protocol.models import Extension, Grid, Learner, Stack
from radnest.report.document.parts import ReportTable
from radnest.report.evidence import Evidence
from radnest.report.prose import Prose
from radnest.report.sections.registry import REPORT_PARTS
from radnest.report.words import capital, classifier_name, feature_set_name

_PROSE = Prose(__name__)


def learners_run(evidence: Evidence) -> list[Learner]:
    """Give the learners that ran. The baselines and a stack's regression are described apart."""
    models = evidence.models
    classifiers_run = set(_table_2_rows(evidence)["classifier"])
    learners = [learner for learner in models.table_2 if learner.classifier in classifiers_run]
    for part in models.explained_parts:
        if isinstance(part, Learner):
            learners.append(part)
    for model in models.named.values():
        if not isinstance(model.design, Stack):
            learners += model.learners
    return learners


def clinical_selection_of(model: NamedModel) -> str | None:
    """Give the selection of a named model's clinical predictors, or None if it does not select them apart."""
    if isinstance(model.design, Grid) or "clinical" not in model.features:
        return None
    return model.design.clinical_selection


def final_model_methods(evidence: Evidence, citation_of_settings: str) -> str:
    """Write the manuscript's paragraph on what the final model is, and how its scores become predictions."""
    learners = [learner for learner in learners_in(evidence.models.final_parts) if learner.features]
    return _PROSE.write(
        "final_model",
        evidence=evidence,
        parts=REPORT_PARTS[evidence.outcome_kind.name],
        is_blend=len(evidence.models.final_options[0]) > 1,
        uses_votes=any(learner.votes for learner in learners),
        balancing=_describe_balancing(evidence, learners),
        was_tuned=any(len(learner.candidates) > 1 for learner in learners),
        citation_of_settings=citation_of_settings,
    )


def model_methods(evidence: Evidence, learners: Sequence[Learner]) -> str:
    """Write the supplement's paragraph on the models: those compared, the named ones, and their fitting."""
    classifiers = _classifiers_of(learners)
    return _PROSE.write(
        "models",
        evidence=evidence,
        compared=_describe_table_2(evidence),
        named=[_describe_named_model(evidence, model) for model in evidence.models.named.values()],
        classifiers=[classifier for classifier in CLASSIFIERS.values() if classifier in classifiers],
        libraries=_library_versions(classifiers),
        balancing=_describe_balancing(evidence, evidence.models.table_2) if evidence.models.table_2 else "",
        has_pruned_trees=any(classifier.is_pruned for classifier in classifiers),
        was_tuned=any(len(learner.candidates) > 1 for learner in learners),
    )


def _classifiers_of(learners: Sequence[Learner]) -> list[Classifier]:
    """Give each classifier once, in the order of first appearance."""
    names = dict.fromkeys(learner.classifier for learner in learners)
    return [CLASSIFIERS[name] for name in names]


def _table_2_rows(evidence: Evidence) -> pd.DataFrame:
    """Give the rows of performance.csv for the classifiers that were compared and could be run."""
    with_result = evidence.table("performance").dropna(subset=evidence.outcome_kind.measure)
    return with_result[with_result["classifier"].isin(CLASSIFIERS)]


def _describe_table_2(evidence: Evidence) -> str:
    rows = _table_2_rows(evidence)
    if rows.empty:
        return ""
    return _PROSE.write(
        "compared",
        classifiers=[CLASSIFIERS[name].title for name in rows["classifier"].unique()],
        feature_sets=[feature_set_name(name) for name in rows["feature_set"].unique()],
        selection=evidence.protocol.model.selection,
    )


def _describe_named_model(evidence: Evidence, model: NamedModel) -> str:
    if isinstance(model.design, Grid):
        return _describe_grid(evidence, model, model.design)
    clinical_selection = clinical_selection_of(model)
    if isinstance(model.design, Stack):
        return _PROSE.write(
            "stack",
            name=model.name,
            sources=[f"“{source.name}”" for source in model.sources],
            scale=evidence.link.scale,
            clinical_selection=clinical_selection,
        )
    if isinstance(model.design, Extension):
        return _PROSE.write("extension", model=model, clinical_selection=clinical_selection)
    (learner,) = model.learners
    return _PROSE.write(
        "single_model",
        name=model.name,
        learner=learner,
        classifier=CLASSIFIERS[learner.classifier].title,
        feature_set=feature_set_name(learner.features),
        origin=describe_origin(learner),
        clinical_selection=clinical_selection,
    )


def _describe_grid(evidence: Evidence, model: NamedModel, grid: Grid) -> str:
    titles = []
    barred = []
    for name in grid.classifiers:
        titles.append(CLASSIFIERS[name].title)
        if not evidence.protocol.model.may_be_final(name):
            barred.append(CLASSIFIERS[name].title)
    origins = {describe_origin(learner) for learner in model.learners}
    return _PROSE.write(
        "grid",
        name=model.name,
        design=grid,
        origin_count=len(origins),
        classifiers=titles,
        barred=barred,
        kind=evidence.outcome_kind,
    )


def _library_versions(classifiers: Sequence[Classifier]) -> list[str]:
    """Give the title and version of each classifier that comes from an optional package, if installed."""
    modules = {}
    for classifier in classifiers:
        if classifier.package:
            modules[classifier.title] = classifier.package.module
    if not modules:  # Finding out what is installed is slow.
        return []
    distributions = packages_distributions()
    versions = []
    for title, module in modules.items():
        if module in distributions:
            versions.append(f"{title} {version(distributions[module][0])}")
    return versions


def _describe_balancing(evidence: Evidence, learners: Sequence[Learner]) -> str:
    """Say how unequal classes were dealt with, and name the classifiers that cannot take weights."""
    weighted = [learner.classifier for learner in learners if learner.balance == "weights"]
    exceptions = []
    for classifier in CLASSIFIERS.values():
        if classifier.name in weighted and not classifier.weighs_classes:
            exceptions.append(f"the {classifier.title}")
    return REPORT_PARTS[evidence.outcome_kind.name].prose.write(
        "balancing",
        with_smote=len(weighted) < len(learners),
        with_weights=len(weighted) > 0,
        exceptions=exceptions,
        kind=evidence.outcome_kind,
    )


def candidates_table(evidence: Evidence, learners: Sequence[Learner]) -> ReportTable:
    """List the values of each setting among which the inner folds chose."""
    lines = []
    for heading, learner in _learners_by_heading(evidence, learners).items():
        lines.append((heading, str(len(learner.candidates)), _describe_values(learner.candidates)))
    table = pd.DataFrame(lines, columns=["Model", "Candidates", "Values tried"])
    title = "Settings among which the inner folds chose"
    return ReportTable("table_candidates", title, table, "Named as in protocol.yaml.")


def _learners_by_heading(evidence: Evidence, learners: Sequence[Learner]) -> dict[str, Learner]:
    """Give the parts of a blend and the named single models, and then one learner for each classifier."""
    listed = {}
    if evidence.protocol.model.delivered == "blend":
        parts = list(learners_in(evidence.models.final_parts))
        for number, part in enumerate(parts, start=1):
            heading = f"Final model, part {number}" if len(parts) > 1 else "Final model"
            listed[f"{heading}: {CLASSIFIERS[part.classifier].title}"] = part
    for name, model in evidence.models.named.items():
        if isinstance(model.design, Learner):
            listed[f"{capital(name)}: {CLASSIFIERS[model.design.classifier].title}"] = model.learners[0]

    with_own_line = list(listed.values())
    for learner in learners:
        if learner not in with_own_line:
            listed[classifier_name(learner.classifier)] = learner
    return listed


def _describe_values(candidates: Sequence[Candidate]) -> str:
    """Give the values that each setting takes, as in "depth 2, 3; trees 100"."""
    phrases = []
    for setting in candidates[0]:
        values = sorted({candidate[setting] for candidate in candidates})
        shown = ", ".join(f"{value:g}" for value in values)
        phrases.append(f"{setting} {shown}")
    return "; ".join(phrases)
