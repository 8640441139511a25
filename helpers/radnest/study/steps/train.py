"""The third step: nested validation, the test set's one scoring, and the frozen model."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

import pandas as pd

from radnest.columns import record_columns
from radnest.errors import InputError
from radnest.learning.dataset import Dataset
from radnest.learning.validation.cost import advice_if_long, seconds_by_method
from radnest.learning.validation.evaluation import Evaluation, evaluate
from radnest.learning.validation.limits import refuse_unworkable
from radnest.learning.validation.nested import ALGORITHM, plan_tasks, run_task
from radnest.learning.validation.reruns import plan_reruns
from radnest.packing import State
from radnest.protocol import Protocol
from radnest.report.verdict import against_shuffles, verdict
from radnest.study.parallel import Crashed, Job, Workers
from radnest.study.records.patients import Patients
from radnest.study.records.split import StudySplit, log_scoring, split_for
from radnest.study.steps import extract
from radnest.study.steps.freezing import freeze
from radnest.study.steps.robustness import Outlines, other_outlines, robustness_tables
from radnest.study.store.batches import Store
from radnest.study.store.keys import key_of
from radnest.study.store.tables import table_file

_ALGORITHM, _ALGORITHM_WITH_GROUPS = 1, 2
"""The second is for studies in which a patient has several rows."""
_NOT_FOR_LEARNING = {
    "preset",
    "table",
    "endpoint",
    "scans",
    "preparation",
    "extraction",
    "robustness",
    "report",
    "split",
}
_AFTER_THE_FOLDS = [
    ("validation", "random_splits"),
    ("validation", "permutations"),
    ("model", "min_sensitivity"),
    ("model", "min_specificity"),
]


@dataclass(frozen=True)
class StudyTraining:
    """The two sides of the split, and the work done on the development side."""

    patients: Patients
    redraw: bool = False

    @cached_property
    def split(self) -> StudySplit:
        return split_for(self.patients, self.redraw)

    @cached_property
    def everyone(self) -> Dataset:
        return extract.dataset(self.patients)

    @cached_property
    def development(self) -> Dataset:
        replicates = self.outlines.features if self.patients.protocol.selection.min_icc is not None else ()
        return replace(self.everyone.subset(self.development_ids), replicates=replicates)

    @cached_property
    def development_ids(self) -> list[str]:
        return self.split.side("development", self.patients.included())

    @cached_property
    def outlines(self) -> Outlines:
        return other_outlines(self.patients, self.development_ids)

    @cached_property
    def test(self) -> Dataset | None:
        ids = self.split.side("test", self.patients.included())
        return self.everyone.subset(ids) if ids else None

    @cached_property
    def key(self) -> str:
        patients = self.patients
        rows = patients.cohort.rows.loc[patients.included()].drop(columns=["scan", "mask"])
        sides = self.split.assignment[rows.index]
        words = [patients.cohort.outcome_kind.labels, patients.cohort.recipe]
        measured = [extract.key(patients), vars(self.outlines)]
        algorithm = _ALGORITHM_WITH_GROUPS if (rows["group"] != "").any() else _ALGORITHM
        return key_of(algorithm, ALGORITHM, measured, rows, sides, words, patients.protocol)

    def refuse_too_few(self) -> None:
        """By the outcomes alone, so that it can be said before any scan is measured."""
        rows = self.patients.cohort.rows.loc[self.development_ids]
        stand_in = Dataset(
            pd.DataFrame({"x": 0.0}, rows.index),
            rows["outcome"],
            record_columns({"x": "clinical"}),
            rows["group"],
            outcome_kind=self.patients.cohort.outcome_kind,
        )
        refuse_unworkable(stand_in, self.patients.protocol)

    def results(self, workers: Workers, everything: bool = False) -> Mapping[str, State]:
        """Every fold's result, computing those not yet stored. No test patient has a part in their keys.

        `everything` adds what only this step's own tables need: models that may not run, and the reruns.
        """
        data, protocol = self.development, self.patients.protocol
        tasks = [task for task in plan_tasks(data, protocol) if everything or not task.is_optional]
        folds: dict[str, Job] = {task.name: partial(run_task, task, data, protocol) for task in tasks}
        by_method = seconds_by_method(tasks, data, protocol)
        seconds = float(by_method.total())
        if not self.patients.folder.published("train", self.key):
            for sentence in advice_if_long(by_method, workers.cores):
                workers.say(sentence)
        results = self._stored(folds, workers, "Training", "fold", seconds / len(tasks))
        if everything and (reruns := plan_reruns(data, protocol)):
            seconds = seconds / (protocol.validation.repeats * (protocol.validation.outer_folds + 1))
            seconds *= protocol.validation.outer_folds if protocol.validation.permutations else 1
            results |= self._stored(reruns, workers, "Training again", "rerun", seconds)
        return results

    def _stored(
        self, jobs: Mapping[str, Job], workers: Workers, doing: str, noun: str, seconds_each: float
    ) -> dict[str, State]:
        """A model that could not run is not stored, and so is tried again."""
        basis = key_of(ALGORITHM, _content(self.development), _learning_settings(self.patients.protocol))
        keys = {name: key_of(basis, name) for name in jobs}
        store, unrun = Store(self.patients.folder.path / "work/folds"), {}
        if to_do := [name for name in jobs if keys[name] not in store]:
            workers.announce(f"{doing} in", len(to_do), noun, seconds_each)
        with store.filling():
            for name, result in workers.run(doing, to_do, jobs.__getitem__):
                if isinstance(result, Crashed):
                    raise InputError(
                        "Training stopped, most likely for lack of memory. Finished folds are kept: close "
                        "other programs and run it again, on one core if need be (--jobs 1)."
                    )
                if "obstacle" in result:
                    unrun[name] = result
                else:
                    store.add({keys[name]: result})
        return {name: unrun.get(name) or store[key] for name, key in keys.items()}


def publish(training: StudyTraining, workers: Workers) -> list[str]:
    patients, protocol = training.patients, training.patients.protocol
    results = training.results(workers, everything=True)
    evaluation = evaluate(results, training.development, training.test, protocol)
    if training.test is not None:
        performance = evaluation.performance
        auc = performance.loc[(performance.classifier == "delivered") & (performance.split == "test"), "auc"]
        ids = list(training.test.features.index)
        log_scoring(patients.folder, protocol, ids, key_of(_content(training.everyone)), auc.item())
    model = freeze(evaluation, training.development, patients)
    files = {
        f"results/{name}.csv": table_file(table, patients.synthetic) for name, table in _tables(evaluation)
    }
    for name, table in robustness_tables(
        training.outlines, training.development.with_sites(), model.predictor
    ):
        files[f"results/{name}.csv"] = table_file(table, patients.synthetic)
    findings = [
        *verdict(model.card.validation, evaluation.comparisons, patients.synthetic),
        *against_shuffles(evaluation.further_tables.get("permutations")),
        *training.split.notes,
        *evaluation.notes,
    ]
    return patients.folder.publish(
        "train", training.key, files | {"model.radnest": model.to_bytes()}, findings
    )


def _tables(evaluation: Evaluation) -> Iterator[tuple[str, pd.DataFrame]]:
    for name in ("performance", "predictions", "fold_predictions", "comparisons"):
        yield name, getattr(evaluation, name)
    yield from evaluation.further_tables.items()


def _content(data: Dataset) -> list[object]:
    ids = sorted(data.features.index)
    ordered = data.subset(ids)
    facts = [ordered.outcome, ordered.groups, ordered.volume, ordered.sites]
    return [
        ordered.features,
        facts,
        {name: record.group for name, record in data.records.items()},
        ordered.replicates,
    ]


def _learning_settings(protocol: Protocol) -> State:
    settings = protocol.model_dump(mode="json", exclude=_NOT_FOR_LEARNING)
    for section, name in _AFTER_THE_FOLDS:
        del settings[section][name]
    return settings
