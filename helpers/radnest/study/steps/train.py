"""The third step runs nested validation, scores the test set once, and freezes the final model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

import pandas as pd

from radnest.columns import FINAL_MODEL, record_columns
from radnest.errors import InputError
from radnest.learning.dataset import Dataset, number_patients
from radnest.learning.validation.cost import advice_if_long, seconds_by_method
from radnest.learning.validation.evaluation import Evaluation, evaluate
from radnest.learning.validation.limits import refuse_unworkable
from radnest.learning.validation.nested import ALGORITHM as FOLD_ALGORITHM
from radnest.learning.validation.nested import Task, plan_tasks, run_task
from radnest.learning.validation.reruns import plan_reruns
from radnest.migrations.study import training_key_in_use
from radnest.model.frozen import MODEL_FILE, SMALL_MODEL_FILE
from radnest.outcomes.kind import OutcomeKind
from radnest.packing import State
from radnest.protocol import Protocol
from radnest.protocol.keyed import keyed_settings
from radnest.report.verdict import describe_permutation_test, verdict
from radnest.study.parallel import Crashed, Job, Workers
from radnest.study.records.patients import Patients
from radnest.study.records.scorings import log_scoring
from radnest.study.records.split import StudySplit, split_for
from radnest.study.steps import extract
from radnest.study.steps.freezing import freeze_model
from radnest.study.steps.robustness import (
    OtherOutlines,
    other_outlines,
    perturbed_outlines,
    robustness_tables,
    steadiness_of,
)
from radnest.study.store.batches import Store
from radnest.study.store.keys import key_of
from radnest.study.store.tables import table_file

_ALGORITHM = 2
"""Raise this whenever a change here changes the step's results."""

_SECTIONS_OUTSIDE_THE_FOLDS = (
    "preset",
    "table",
    "endpoint",
    "scans",
    "preparation",
    "extraction",
    "robustness",
    "report",
    "split",
)
"""These reach a fold only through its data, if at all. So they have no part in its key."""
_SETTINGS_USED_AFTER_THE_FOLDS = (
    ("validation", "random_splits"),
    ("validation", "permutations"),
    ("model", "min_sensitivity"),
    ("model", "min_specificity"),
)


@dataclass(frozen=True)
class StudyTraining:
    """This holds the two sides of a study's split, and the folds that are fitted on the development side.

    Each part is worked out when it is first asked for, and then kept.
    """

    patients: Patients
    redraw: bool = False
    """Whether to draw a new split in place of the stored one."""

    # The data

    @cached_property
    def split(self) -> StudySplit:
        """Who is on which side."""
        return split_for(self.patients, self.redraw)

    @cached_property
    def development_ids(self) -> list[str]:
        """The IDs of the development set, in the sheet's order."""
        return self.split.side("development", self.patients.included())

    @cached_property
    def outcome_kind(self) -> OutcomeKind:
        """The kind of outcome, with any open choice made from the development set alone."""
        kind = self.patients.cohort.outcome_kind
        rows = self.patients.cohort.rows.loc[self.development_ids]
        return kind.settled_on(kind.y_of(rows), number_patients(rows.index, rows["group"]))

    @cached_property
    def everyone(self) -> Dataset:
        """The data of both sides."""
        return replace(extract.build_dataset(self.patients), outcome_kind=self.outcome_kind)

    @cached_property
    def development(self) -> Dataset:
        """The development set, with the features of its other outlines as far as training needs them."""
        protocol = self.patients.protocol
        data = self.everyone.subset(self.development_ids)
        if protocol.selection.min_icc is not None:
            data = replace(data, replicates=self.outlines.features)
        if protocol.model.steadiness:
            data = replace(data, perturbed=perturbed_outlines(self.patients, self.development_ids).features)
        return data

    @cached_property
    def test(self) -> Dataset | None:
        """The test set, or None if nobody is held out."""
        ids = self.split.side("test", self.patients.included())
        if not ids:
            return None
        return self.everyone.subset(ids)

    @cached_property
    def outlines(self) -> OtherOutlines:
        """The development patients' second or perturbed outlines."""
        return other_outlines(self.patients, self.development_ids)

    def refuse_too_few(self) -> None:
        """Raise InputError if the development set is too small. No scan need be measured to know that."""
        rows = self.patients.cohort.rows.loc[self.development_ids]
        outcomes_alone = Dataset(
            features=pd.DataFrame({"x": 0.0}, rows.index),
            outcome=self.outcome_kind.outcomes_in(rows),
            records=record_columns({"x": "clinical"}),
            groups=rows["group"],
            outcome_kind=self.outcome_kind,
        )
        refuse_unworkable(outcomes_alone, self.patients.protocol)

    @cached_property
    def key(self) -> str:
        """The key of this step's results: the tables and the final model."""
        patients = self.patients
        cohort = patients.cohort
        rows = cohort.rows.loc[patients.included()].drop(columns=["scan", "mask"])
        sides = self.split.assignment[rows.index]
        outlines = self.outlines
        other_features = {"source": outlines.source, "features": outlines.features, "dice": outlines.dice}
        measured = [extract.key(patients), other_features]

        def key_for(algorithm: int, reading: object) -> str:
            meanings = [cohort.outcome_kind.labels, reading]
            return key_of(algorithm, FOLD_ALGORITHM, measured, rows, sides, meanings, patients.protocol)

        key = key_for(_ALGORITHM, [cohort.recipe.model_dump(mode="json"), cohort.leakage.warnings])
        if patients.inputs.earlier_results and patients.inputs.earlier_results.faults:
            return key
        return training_key_in_use(
            key, key_for, cohort, patients.protocol, patients.folder.published_key("train")
        )

    # The folds

    @cached_property
    def folds(self) -> Store:
        """The store of fitted folds."""
        return Store(self.patients.folder.path / "work/folds")

    def results(self, workers: Workers, everything: bool = False) -> Mapping[str, State]:
        """Give every fold's result by its name, and first compute those that are not yet stored.

        `everything` adds what only this step's own tables need: the models that may be unable to run, and
        the reruns on random splits and shuffled outcomes.
        """
        data = self.development
        protocol = self.patients.protocol
        tasks = [task for task in self._tasks if everything or not task.is_optional]
        jobs: dict[str, Job] = {task.name: partial(run_task, task, data, protocol) for task in tasks}
        by_method = seconds_by_method(tasks, data, protocol)
        seconds = float(by_method.total())
        if not self.patients.folder.published("train", self.key):
            for sentence in advice_if_long(by_method, workers.cores):
                workers.say(sentence)
        results = self._compute_or_read(jobs, workers, "Training", "fold", seconds / len(tasks))

        if everything:
            reruns = plan_reruns(data, protocol)
            seconds_each = seconds_a_rerun(seconds, protocol)
            results.update(self._compute_or_read(reruns, workers, "Training again", "rerun", seconds_each))
        return results

    def every_fold_key(self) -> set[str]:
        """Give the keys of all the folds and reruns that the present data and settings call for."""
        names = [task.name for task in self._tasks]
        names += plan_reruns(self.development, self.patients.protocol)
        return {key_of(self._key_of_the_folds, name) for name in names}

    @cached_property
    def _tasks(self) -> list[Task]:
        return plan_tasks(self.development, self.patients.protocol)

    @cached_property
    def _key_of_the_folds(self) -> str:
        """The key of all that the folds depend on. No test patient has a part in it."""
        return key_of(FOLD_ALGORITHM, _contents_of(self.development), _fold_settings(self.patients.protocol))

    def _compute_or_read(
        self, jobs: Mapping[str, Job], workers: Workers, doing: str, noun: str, seconds_each: float
    ) -> dict[str, State]:
        """Give each job's result. That of a model which could not run is not stored, so it is tried again."""
        keys = {name: key_of(self._key_of_the_folds, name) for name in jobs}
        waiting = [name for name in jobs if keys[name] not in self.folds]
        if waiting:
            workers.announce(f"{doing} in", len(waiting), noun, seconds_each)

        could_not_run = {}
        with self.folds.filling():
            for name, result in workers.run(doing, waiting, jobs.__getitem__):
                if isinstance(result, Crashed):
                    raise InputError(
                        "Training stopped, most likely for lack of memory. Finished folds are kept: close "
                        "other programs and run it again, on one core if need be (--jobs 1)."
                    )
                if "obstacle" in result:
                    could_not_run[name] = result
                else:
                    self.folds.add({keys[name]: result})
        return {name: could_not_run.get(name) or self.folds[key] for name, key in keys.items()}


def publish(training: StudyTraining, workers: Workers) -> list[str]:
    """Train and score the models, write their tables and the final model, and give the findings."""
    patients = training.patients
    results = training.results(workers, everything=True)
    evaluation = evaluate(results, training.development, training.test, patients.protocol)
    _log_test_score(training, evaluation)
    nested = evaluation.nested
    by_outline, steadiness = steadiness_of(nested, nested.models.final_options, training.outlines)
    model = freeze_model(evaluation, steadiness, training.development, training.everyone, patients)

    tables = {
        "performance": evaluation.performance,
        "predictions": evaluation.predictions,
        "fold_predictions": evaluation.fold_predictions,
        "comparisons": evaluation.comparisons,
    }
    tables.update(evaluation.further_tables)
    tables.update(robustness_tables(training.outlines, training.development, model.predictor))
    if by_outline is not None:
        tables["steadiness"] = by_outline
    files = {f"results/{name}.csv": table_file(table, patients.synthetic) for name, table in tables.items()}
    files[MODEL_FILE] = model.to_bytes()
    if evaluation.small and nested.models.small:
        _, its_steadiness = steadiness_of(nested, [[nested.models.small]], training.outlines)
        small = freeze_model(
            evaluation.small, its_steadiness, training.development, training.everyone, patients
        )
        files[SMALL_MODEL_FILE] = small.to_bytes()

    kind = model.card.outcome_kind
    small_model = tables.get("small_model")
    findings = verdict(model.card.validation, evaluation.comparisons, patients.synthetic, kind, small_model)
    findings += describe_permutation_test(evaluation.further_tables.get("permutations"), kind)
    findings += training.split.notes
    findings += evaluation.notes
    return patients.folder.publish("train", training.key, files, findings)


def _log_test_score(training: StudyTraining, evaluation: Evaluation) -> None:
    if training.test is None:
        return
    performance = evaluation.performance
    is_final_on_test_set = (performance["classifier"] == FINAL_MODEL) & (performance["split"] == "test")
    score = performance.loc[is_final_on_test_set, training.test.outcome_kind.measure].item()
    # Saving the sheet with other IDs makes neither another test set nor other data.
    first_name = training.split.first_name
    data_key = key_of(_contents_of(training.split.as_first_named(training.everyone)))
    log_scoring(training.patients, list(map(first_name, training.test.features.index)), data_key, score)


def _contents_of(data: Dataset) -> list[object]:
    """Give all that a dataset holds, for a key. The rows are sorted, so the sheet's order has no say."""
    ordered = data.subset(sorted(data.features.index))
    row_facts = [ordered.outcome, ordered.groups, ordered.volume, ordered.sites]
    groups_of_columns = {name: record.group for name, record in data.records.items()}
    return [ordered.features, row_facts, groups_of_columns, ordered.replicates, *ordered.perturbed]


def _fold_settings(protocol: Protocol) -> State:
    """Give the settings on which a fitted fold depends, for a key."""
    settings = keyed_settings(protocol)
    for section in _SECTIONS_OUTSIDE_THE_FOLDS:
        del settings[section]
    for section, name in _SETTINGS_USED_AFTER_THE_FOLDS:
        del settings[section][name]
    return settings


def seconds_a_rerun(seconds_for_all_folds: float, protocol: Protocol) -> float:
    """Give a rough time. A random split costs one fit, and a shuffle costs one for each outer fold."""
    validation = protocol.validation
    seconds_a_fit = seconds_for_all_folds / (validation.repeats * (validation.outer_folds + 1))
    if validation.permutations:
        return seconds_a_fit * validation.outer_folds
    return seconds_a_fit
