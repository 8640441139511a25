"""This module looks up what is stored for one reader's outlines, patient by patient.

Each of a patient's sequences has three pieces. Its *summary* says what preparing found, and its *images* are
the prepared scan; both lie in `prepared/`. Its *measurement* is the row of features, in `work/features/`. A
summary or a measurement holds only a `refusal` if the files could not be used.
"""

import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from radnest.imaging.preparation.prepared import Prepared
from radnest.measuring.scan import Measurement
from radnest.measuring.sequences import (
    join_remarks,
    join_sequences,
    labelled_remark,
    repeated_series_problem,
)
from radnest.packing import State, unpack
from radnest.study.parallel import Crashed, Job, Workers, guarded
from radnest.study.store.batches import PiecePlace, Store
from radnest.study.store.keys import key_of

_IMAGES_SUFFIX = "-images"
_KINDS_OF_REMARK = ("notes", "flags")


@dataclass(frozen=True)
class ScanKey:
    """This says under which key one sequence of one patient is prepared."""

    key: str
    digests: tuple[str, ...]
    """The hashes of the files that it is prepared from."""
    choice_remarks: State | None
    """The `notes`, `flags` and `refusal` on how the series and the structures were chosen, if that is known.

    They quote the user's spellings, which the key does not depend on.
    """


class ReaderResults:
    """The prepared scans and the measurements for one reader's outlines.

    `keys` is by patient, and then by the sequence's label. `extraction_keys` stand, by label, for all that
    decides how a prepared scan is measured.
    """

    def __init__(
        self,
        keys: dict[str, dict[str, ScanKey]],
        extraction_keys: Mapping[str, str],
        prepared: Store,
        measured: Store,
    ) -> None:
        self.scan_keys = keys
        self.preparation_keys: dict[str, dict[str, str]] = {}
        self.extraction_keys: dict[str, dict[str, str]] = {}
        for name, by_label in keys.items():
            self.preparation_keys[name] = {label: scan.key for label, scan in by_label.items()}
            self.extraction_keys[name] = {
                label: key_of(scan.key, extraction_keys[label]) for label, scan in by_label.items()
            }
        self._prepared = prepared
        self._measured = measured
        self._failures: dict[str, str] = {}  # These may pass, so the next run tries again.
        self._summaries: dict[str, State] = {}
        self._measurements: dict[str, State] = {}
        self._remarks_when_prepared: dict[str, State | None] = {}

    # What is still to do

    def unprepared(self, name: str) -> dict[str, str]:
        """Give the keys, by label, of the patient's sequences that are still to be prepared."""
        return _missing_keys(self.preparation_keys.get(name, {}), self._prepared)

    def unmeasured(self, name: str) -> dict[str, str]:
        """Give the keys, by label, of the patient's prepared sequences that are still to be measured."""
        if not self.has_images(name):
            return {}
        return _missing_keys(self.extraction_keys[name], self._measured)

    def run_jobs(
        self, doing: str, names: Iterable[str], jobs_for: Callable[[str], Mapping[str, Job]], workers: Workers
    ) -> Iterator[tuple[str, str, State]]:
        """Run each patient's jobs, which are given by label. Yield the patient, the label and the result.

        A job that crashes yields nothing, and becomes the patient's `problem` for this run.
        """
        for name, results in workers.run(doing, names, lambda name: partial(_run_each, jobs_for(name))):
            if isinstance(results, Crashed):
                self._failures[name] = results.reason
                continue
            for label, result in results.items():
                if isinstance(result, Crashed):
                    self._failures[name] = result.reason
                else:
                    yield name, label, result

    def add_prepared(self, name: str, label: str, result: State) -> None:
        """Store what preparing gave: the summary, with the packed `images` unless it is a refusal."""
        scan = self.scan_keys[name][label]
        summary = dict(result)
        pieces: dict[str, State | bytes] = {scan.key: summary}
        if "images" in summary:
            pieces[images_key(scan.key)] = summary.pop("images")
        summary["choice_remarks"] = scan.choice_remarks
        summary["owner"] = {"patient": name, "digests": scan.digests}
        self._prepared.add(pieces)

    def add_measurement(self, name: str, label: str, result: State) -> None:
        """Store what measuring gave."""
        self._measured.add({self.extraction_keys[name][label]: result})

    # What is done

    def has_images(self, name: str) -> bool:
        """Tell whether every sequence of the patient is prepared, and none was refused."""
        return "sequences" in self.summary(name)

    def summary(self, name: str) -> State:
        """Give what preparing found, or its `refusal`. It is empty until every sequence is prepared.

        The facts are the first sequence's. Each sequence's own summary is under `sequences`.
        """
        if name in self._summaries:
            return self._summaries[name]
        if name not in self.scan_keys or self.unprepared(name):
            return {}
        parts = {}
        for label, scan in self.scan_keys[name].items():
            stored = self._prepared[scan.key]
            self._remarks_when_prepared[scan.key] = stored.get("choice_remarks")
            parts[label] = self._with_present_remarks(stored, scan)
        self._summaries[name] = _first_refusal(parts) or _join_summaries(parts)
        return self._summaries[name]

    def measurement(self, name: str) -> State:
        """Give the patient's `columns`, `values`, `notes` and `flags`, or a `refusal`.

        It is empty until every sequence is measured.
        """
        if name in self._measurements:
            return self._measurements[name]
        if name not in self.scan_keys or _missing_keys(self.extraction_keys[name], self._measured):
            return {}
        self.summary(name)  # A measurement repeats the remarks of its summary.
        parts = {}
        for label, scan in self.scan_keys[name].items():
            stored = self._measured[self.extraction_keys[name][label]]
            parts[label] = self._with_present_remarks(stored, scan)
        self._measurements[name] = _first_refusal(parts) or _join_measurements(parts)
        return self._measurements[name]

    def images(self, name: str, label: str) -> Prepared:
        """Give one prepared sequence."""
        return unpack_images(self.packed_images(name, label))

    def packed_images(self, name: str, label: str) -> bytes:
        """Give it for a worker to unpack. If the main process did that, every other core would wait."""
        return self._prepared.packed(images_key(self.preparation_keys[name][label]))

    def place_of_images(self, name: str, label: str) -> PiecePlace:
        """Give where those bytes lie."""
        return self._prepared.place_of(images_key(self.preparation_keys[name][label]))

    def problem(self, name: str) -> str:
        """Give the reason why the patient could not be prepared or measured, or "" if there is none."""
        refusal = self.summary(name).get("refusal") or self.measurement(name).get("refusal")
        return refusal or self._failures.get(name, "")

    def _with_present_remarks(self, piece: State, scan: ScanKey) -> State:
        """Replace the remarks that quote the spellings of the day on which the scan was prepared."""
        earlier = self._remarks_when_prepared.get(scan.key)
        present = scan.choice_remarks
        if earlier is None or present is None or earlier == present:
            return piece
        if "refusal" in piece:
            return piece | {"refusal": present["refusal"] or piece["refusal"]}

        updated = dict(piece)
        for kind in _KINDS_OF_REMARK:
            outdated = set(earlier[kind]) - set(present[kind])
            kept = [remark for remark in piece[kind] if remark not in outdated]
            added = [remark for remark in present[kind] if remark not in kept]
            updated[kind] = added + kept
        return updated


def images_key(preparation_key: str) -> str:
    """Give the key of the images that belong to the summary with this key."""
    return preparation_key + _IMAGES_SUFFIX


def summary_keys(prepared: Store) -> list[str]:
    """Give the key of every summary in the store of prepared scans."""
    return [key for key in prepared if not key.endswith(_IMAGES_SUFFIX)]


def unpack_images(packed: bytes) -> Prepared:
    """Rebuild a prepared sequence from its stored bytes."""
    return Prepared.from_state(unpack(packed))


def as_row(features: Mapping[str, float]) -> State:
    """Give a row of features in the form in which it is stored: `columns` and an array of `values`."""
    return {"columns": list(features), "values": np.array(list(features.values()), float)}


def as_frame(rows: Mapping[str, State]) -> pd.DataFrame:
    """Give a table of the rows, which are given by ID. A feature that a row lacks is NaN."""
    every_column: dict[str, None] = {}
    for row in rows.values():
        every_column.update(dict.fromkeys(row["columns"]))
    columns = list(every_column)

    values = []
    for row in rows.values():
        if row["columns"] == columns:
            values.append(row["values"])
        else:
            values.append(pd.Series(row["values"], row["columns"]).reindex(columns))
    return pd.DataFrame(np.array(values), list(rows), columns)


def _run_each(jobs: Mapping[str, Job]) -> dict[str, State | Crashed]:
    return {label: guarded(job) for label, job in jobs.items()}


def _missing_keys(keys: Mapping[str, str], store: Store) -> dict[str, str]:
    return {label: key for label, key in keys.items() if key not in store}


def _first_refusal(parts: Mapping[str, State]) -> State:
    """Give the first sequence's refusal that there is, or nothing."""
    for label, part in parts.items():
        if "refusal" in part:
            return {"refusal": labelled_remark(label, part["refusal"])}
    return {}


def _join_summaries(parts: Mapping[str, State]) -> State:
    problem = repeated_series_problem({label: part["acquisition"] for label, part in parts.items()})
    if problem:
        return {"refusal": problem}
    summary = dict(next(iter(parts.values())))
    for kind in _KINDS_OF_REMARK:
        summary[kind] = join_remarks({label: part[kind] for label, part in parts.items()})
    summary["sequences"] = parts
    return summary


def _join_measurements(parts: Mapping[str, State]) -> State:
    measurements = {}
    for label, part in parts.items():
        features = dict(zip(part["columns"], part["values"].tolist(), strict=True))
        # A study takes the volume and the grey levels from the summary, and does not store them here.
        measurements[label] = Measurement(features, part["notes"], part["flags"], np.nan, grey_levels=0)
    joined = join_sequences(measurements)

    row = as_row(joined.features)
    row["columns"] = [sys.intern(name) for name in row["columns"]]  # One copy serves thousands of patients.
    return row | {"notes": joined.notes, "flags": joined.flags}
