"""cohort.csv: a row a patient, with their files, their status and anything doubtful."""

import numpy as np
import pandas as pd

from radnest.cohort.volumes import with_mask_volumes
from radnest.imaging.case import VOXEL_COLUMNS
from radnest.measuring.scan import count_grey_levels, grey_level_flags
from radnest.measuring.sequences import join_remarks, labelled_remark, sequence_prefixes
from radnest.packing import State
from radnest.protocol import Protocol
from radnest.study.records.patients import Patients

_UNUSUAL_SDS = 3.5
_FEWEST_TO_COMPARE = 5
_POOR_DICE = 0.5


def register(patients: Patients) -> pd.DataFrame:
    """Indexed by ID: the sheet's rows, then the scans that have none."""
    rows, enrolment, excluded = patients.cohort.rows, patients.enrolment, patients.exclusions()
    files = enrolment.strays | enrolment.files
    ids = pd.Index([*rows.index, *(name for name in enrolment.strays if name not in rows.index)], name="id")
    table = pd.DataFrame(
        {
            "status": ["excluded" if name in excluded else "included" for name in ids],
            "stage": [str(excluded[name].stage) if name in excluded else "" for name in ids],
            "reason": [excluded[name].reason if name in excluded else "" for name in ids],
            "outcome": rows["outcome"].reindex(ids).astype("Int64"),
        },
        ids,
    ).join(rows[["follow_up_months", "volume_change"]].dropna(axis=1, how="all"))
    if not enrolment.with_scans:
        return table
    labels = pd.DataFrame([entry.labels for entry in files.values()], list(files), ["scan", "mask"])
    return labels.reindex(ids).join(table).join(_about_scans(patients))


def mask_volumes(patients: Patients) -> pd.Series:
    volumes = {name: patients.summary(name).get("volume_cm3") for name in patients.first.preparation_keys}
    return pd.Series(volumes, dtype=float).dropna()


def _about_scans(patients: Patients) -> pd.DataFrame:
    volumes = mask_volumes(patients)
    summaries = {name: patients.summary(name) for name in volumes.index}
    beside = {"brain_mask": patients.protocol.scans.brain, "edited_rim": patients.protocol.scans.rim}
    table = pd.DataFrame(
        [
            {"structure": found["structure"], "volume_cm3": found["volume_cm3"]}
            | (
                {"dice": patients.second.summary(name).get("dice", np.nan)}
                if patients.enrolment.second
                else {}
            )
            | {mask: int(found[mask]) for mask, names in beside.items() if names}
            | _about_sequences(found["sequences"], patients.protocol)
            for name, found in summaries.items()
        ],
        volumes.index,
    )
    if table.empty:
        return table
    _, contradictions = with_mask_volumes(patients.cohort.predictors, volumes, patients.cohort.recipe)
    unlike = _unlike_the_cohort(table, sequence_prefixes(patients.protocol))
    flags, notes = [], []
    for name, summary in summaries.items():
        latest = patients.measurement(name) if "flags" in patients.measurement(name) else summary
        levels = join_remarks(
            {
                label: grey_level_flags("the tumour", table.at[name, f"{prefix}grey_levels"])
                for label, prefix in sequence_prefixes(patients.protocol).items()
            }
        )
        doubts = dict.fromkeys(
            [*latest["flags"], *levels, *unlike[name], contradictions.get(name, ""), _readers(patients, name)]
        )
        flags.append(" ".join(doubts).strip())
        notes.append(" ".join(latest["notes"]))
    return table.assign(flags=flags, notes=notes)


def _about_sequences(summaries: dict[str, State], protocol: Protocol) -> State:
    facts = {
        label: {"grey_levels": count_grey_levels(found["intensities"], protocol), **found["acquisition"]}
        for label, found in summaries.items()
    }
    prefixes = sequence_prefixes(protocol)
    return {prefixes[label] + name: value for label, own in facts.items() for name, value in own.items()}


def _readers(patients: Patients, name: str) -> str:
    if problem := patients.second.problem(name):
        return f"The second outline is not used. {problem}"
    dice = patients.second.summary(name).get("dice", 1)
    poor = f"The readers' outlines overlap poorly (Dice {dice:.2f}). Check that both show the same tumour."
    return poor if dice < _POOR_DICE else ""


def _unlike_the_cohort(table: pd.DataFrame, prefixes: dict[str, str]) -> dict[str, list[str]]:
    sides = {label: table[[prefix + side for side in VOXEL_COLUMNS]] for label, prefix in prefixes.items()}
    pixels = "The pixels measure {:.2g} mm; the cohort's median is {:.2g} mm."
    slices = "The slices lie {:.2g} mm apart; the cohort's median is {:.2g} mm."
    measures = [
        *((own.min(axis=1), 1.5, labelled_remark(label, pixels)) for label, own in sides.items()),
        *((own.max(axis=1), 1.5, labelled_remark(label, slices)) for label, own in sides.items()),
        (table["volume_cm3"], 10, "The outline holds {:,.1f} cm³; the cohort's median is {:,.1f} cm³."),
    ]
    flags: dict[str, list[str]] = {name: [] for name in table.index}
    for values, factor, sentence in measures if len(table) >= _FEWEST_TO_COMPARE else []:
        distance = np.log(values / values.median()).abs()
        for name in table.index[distance > max(np.log(factor), _UNUSUAL_SDS * 1.4826 * distance.median())]:
            flags[name].append(sentence.format(values[name], values.median()))
    return flags
