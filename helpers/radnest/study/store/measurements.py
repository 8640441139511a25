"""What is stored for one reader's outlines: a prepared image and a measurement for each sequence."""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial

import numpy as np
import pandas as pd

from radnest.imaging.preparation.prepared import Prepared
from radnest.measuring.sequences import (
    join_remarks,
    labelled_remark,
    repeated_series_problem,
    sequence_column,
)
from radnest.packing import State, unpack
from radnest.study.parallel import Crashed, Job, Workers, guarded
from radnest.study.store.batches import Store
from radnest.study.store.keys import key_of

Keys = dict[str, dict[str, str]]
"""By patient, then by the sequence's label."""


class Reading:
    def __init__(self, keys: Keys, extraction: str, prepared: Store, measured: Store) -> None:
        """`extraction` stands for all that decides how a prepared image is measured."""
        self.preparation_keys, self.prepared, self.measured = keys, prepared, measured
        self.extraction_keys = {
            name: {label: key_of(key, extraction) for label, key in own.items()} for name, own in keys.items()
        }
        self.failures: dict[str, str] = {}
        """What went wrong in this run for reasons that may pass, and so is tried again in the next."""
        self._summaries: dict[str, State] = {}
        self._measurements: dict[str, State] = {}

    def unprepared(self, name: str) -> dict[str, str]:
        return _absent(self.preparation_keys.get(name, {}), self.prepared)

    def unmeasured(self, name: str) -> dict[str, str]:
        """Nothing while the patient is not prepared, or if they were refused."""
        is_ready = "sequences" in self.summary(name)
        return _absent(self.extraction_keys[name], self.measured) if is_ready else {}

    def summary(self, name: str) -> State:
        """What preparing found, or its `refusal`. Empty while it is not done.

        Facts are the first sequence's; `sequences` has each one's own.
        """
        if name not in self._summaries and (parts := _whole(self.preparation_keys.get(name), self.prepared)):
            self._summaries[name] = _refusal(parts) or _one_summary(parts)
        return self._summaries.get(name, {})

    def measurement(self, name: str) -> State:
        if name not in self._measurements and (
            parts := _whole(self.extraction_keys.get(name), self.measured)
        ):
            self._measurements[name] = _refusal(parts) or _one_measurement(parts)
        return self._measurements.get(name, {})

    def images(self, name: str, label: str) -> Prepared:
        return unpacked_images(self.packed_images(name, label))

    def packed_images(self, name: str, label: str) -> bytes:
        """For a worker to unpack: done by the main process, that would hold up every other core."""
        return self.prepared.packed(images_key(self.preparation_keys[name][label]))

    def problem(self, name: str) -> str:
        refusal = self.summary(name).get("refusal") or self.measurement(name).get("refusal")
        return refusal or self.failures.get(name, "")

    def work(
        self, doing: str, names: Iterable[str], jobs_for: Callable[[str], Mapping[str, Job]], workers: Workers
    ) -> Iterator[tuple[str, State]]:
        """Run each patient's jobs, which are given by key, and yield each key with its result."""
        for name, results in workers.run(doing, names, lambda name: partial(_each, jobs_for(name))):
            for key, result in {"": results}.items() if isinstance(results, Crashed) else results.items():
                if isinstance(result, Crashed):
                    self.failures[name] = result.reason
                else:
                    yield key, result


def images_key(preparation_key: str) -> str:
    return f"{preparation_key}-images"


def unpacked_images(packed: bytes) -> Prepared:
    return Prepared.from_state(unpack(packed))


def as_row(features: Mapping[str, float]) -> State:
    return {"columns": list(features), "values": np.array(list(features.values()), float)}


def as_frame(rows: Mapping[str, State]) -> pd.DataFrame:
    """From what `as_row` gave for each ID."""
    columns = list(dict.fromkeys(name for row in rows.values() for name in row["columns"]))
    values = [
        row["values"]
        if row["columns"] == columns
        else pd.Series(row["values"], row["columns"]).reindex(columns)
        for row in rows.values()
    ]
    return pd.DataFrame(np.array(values), list(rows), columns)


def _each(jobs: Mapping[str, Job]) -> dict[str, State | Crashed]:
    return {key: guarded(job) for key, job in jobs.items()}


def _absent(keys: Mapping[str, str], store: Store) -> dict[str, str]:
    return {label: key for label, key in keys.items() if key not in store}


def _whole(keys: Mapping[str, str] | None, store: Store) -> dict[str, State]:
    return {label: store[key] for label, key in keys.items()} if keys and not _absent(keys, store) else {}


def _refusal(parts: Mapping[str, State]) -> State:
    reasons = (labelled_remark(label, part["refusal"]) for label, part in parts.items() if "refusal" in part)
    return {"refusal": reason} if (reason := next(reasons, "")) else {}


def _remarks(parts: Mapping[str, State]) -> State:
    return {
        kind: join_remarks({label: part[kind] for label, part in parts.items()})
        for kind in ("notes", "flags")
    }


def _one_summary(parts: Mapping[str, State]) -> State:
    if problem := repeated_series_problem({label: part["acquisition"] for label, part in parts.items()}):
        return {"refusal": problem}
    return next(iter(parts.values())) | _remarks(parts) | {"sequences": parts}


def _one_measurement(parts: Mapping[str, State]) -> State:
    # One copy of the names serves thousands of patients.
    columns = [
        sys.intern(sequence_column(label, name)) for label, part in parts.items() for name in part["columns"]
    ]
    values = np.concatenate([part["values"] for part in parts.values()])
    return {"columns": columns, "values": values} | _remarks(parts)
