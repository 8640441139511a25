"""This module makes cohort.csv: a row for each patient, with their files, their status and any doubts."""

from collections import Counter, defaultdict

import numpy as np
import pandas as pd

from radnest.cohort.columns.mask_volumes import with_mask_volumes
from radnest.imaging.case import VOXEL_COLUMNS
from radnest.imaging.files.filenames import kinds_of_sequence
from radnest.measuring.scan import count_grey_levels, grey_level_flags
from radnest.measuring.sequences import join_remarks, labelled_remark, sequence_prefixes
from radnest.packing import State
from radnest.region import WORDS
from radnest.study.records.patients import Patients

# A patient is unlike the cohort if a size lies this many robust standard deviations from the median, on a
# log scale, and also differs from the median by at least the factor for that kind of size.
_UNUSUAL_SDS = 3.5
_UNUSUAL_VOXEL_FACTOR = 1.5
_UNUSUAL_VOLUME_FACTOR = 10
_SDS_IN_A_MEDIAN_DEVIATION = 1.4826
_FEWEST_TO_COMPARE = 5

_NEARLY_ALL = 0.8
_POOR_DICE = 0.5


def cohort_table(patients: Patients) -> pd.DataFrame:
    """Give the table, indexed by ID: first the sheet's rows, then the scans that have no row."""
    rows = patients.cohort.rows
    joined = patients.joined
    without_a_row = [name for name in joined.only_in_scans if name not in rows.index]
    ids = pd.Index([*rows.index, *without_a_row], name="id")

    excluded = patients.exclusions()
    statuses = []
    for name in ids:
        if name in excluded:
            statuses.append(("excluded", str(excluded[name].stage), excluded[name].reason))
        else:
            statuses.append(("included", "", ""))
    table = pd.DataFrame(statuses, ids, ["status", "stage", "reason"])
    table["outcome"] = rows["outcome"].reindex(ids).convert_dtypes()  # Whole numbers stay whole beside gaps.
    table = table.join(
        rows[[*patients.cohort.outcome_kind.columns[1:], "follow_up_months", "volume_change"]].dropna(
            axis=1, how="all"
        )
    )
    if not patients.with_scans:
        return table

    files = joined.only_in_scans | joined.files
    file_names = pd.DataFrame([entry.labels for entry in files.values()], list(files), ["scan", "mask"])
    return file_names.reindex(ids).join(table).join(_scan_columns(patients))


def mask_volumes(patients: Patients) -> pd.Series:
    """Give, by ID, the volume in cm³ of each outline that is prepared."""
    names = patients.first_reader.preparation_keys
    volumes = {name: patients.summary(name).get("volume_cm3") for name in names}
    return pd.Series(volumes, dtype=float).dropna()


def outline_origins(patients: Patients) -> pd.DataFrame:
    """Give the columns of cohort.csv about outlines that were made in radnest, for the IDs that have one."""
    late = [entry for entry in patients.inputs.drawn.values() if entry.after_training]
    rows = {}
    for name, files in patients.joined.files.items():
        for sequence in patients.summary(name).get("sequences", {}).values():
            if sequence.get("outline_origin") and name not in rows:
                is_late = any(entry.patient == name or entry.was_made_on(files) for entry in late)
                is_instead = any(drawing.purpose.replaces for drawing in files.drawings)
                rows[name] = (sequence["outline_origin"], int(is_late), int(is_instead))
    return pd.DataFrame(
        list(rows.values()), list(rows), ["outline", "outline_after_training", "outline_replaces_given"]
    )


def _scan_columns(patients: Patients) -> pd.DataFrame:
    """Give what is known of each prepared scan, ending with its `flags` and its `notes`."""
    volumes = mask_volumes(patients)
    table = pd.DataFrame([_scan_facts(patients, name) for name in volumes.index], volumes.index)
    if table.empty:
        return table
    origins = outline_origins(patients)
    if len(origins):
        for place, column in enumerate(origins, start=1):
            as_given = "given" if column == "outline" else 0
            table.insert(place, column, origins[column].reindex(table.index, fill_value=as_given))
    prefixes = sequence_prefixes(patients.protocol)
    _, volume_contradictions = with_mask_volumes(patients.cohort.predictors, volumes, patients.cohort.recipe)
    unusual_sizes = _flag_unusual_sizes(table, prefixes)
    odd_sequences = _flag_odd_sequences(table, prefixes)

    all_flags = []
    all_notes = []
    for name in table.index:
        remarks = patients.measurement(name)  # It repeats the summary's remarks, and adds to them.
        if "flags" not in remarks:
            remarks = patients.summary(name)
        level_flags = {}
        for label, prefix in prefixes.items():
            levels = table.at[name, f"{prefix}grey_levels"]
            level_flags[label] = grey_level_flags(WORDS["tumour"], levels)

        flags = odd_sequences[name] + remarks["flags"] + join_remarks(level_flags) + unusual_sizes[name]
        flags.append(volume_contradictions.get(name, ""))
        flags.append(_flag_second_outline(patients, name))
        flags.append(_flag_unused_drawing(patients, name))
        all_flags.append(" ".join(dict.fromkeys(flags)).strip())
        all_notes.append(" ".join(remarks["notes"]))
    return table.assign(flags=all_flags, notes=all_notes)


def _scan_facts(patients: Patients, name: str) -> State:
    protocol = patients.protocol
    summary = patients.summary(name)
    facts = {"structure": summary["structure"], "volume_cm3": summary["volume_cm3"]}
    if patients.joined.second_outlines:
        facts["dice"] = patients.second_reader.summary(name).get("dice", np.nan)
    if protocol.scans.brain:
        facts["brain_mask"] = int(summary["brain_mask"])
    if protocol.scans.rim:
        facts["edited_rim"] = int(summary["edited_rim"])

    for label, prefix in sequence_prefixes(protocol).items():
        sequence = summary["sequences"][label]
        facts[f"{prefix}grey_levels"] = count_grey_levels(
            sequence["intensities"], patients.sequence_protocols[label]
        )
        for setting, value in sequence["acquisition"].items():
            facts[prefix + setting] = value
    return facts


def _flag_second_outline(patients: Patients, name: str) -> str:
    """Give a flag if the second outline is unusable or far from the first, and "" if not."""
    problem = patients.second_reader.problem(name)
    if problem:
        return f"The second outline is not used. {problem}"
    dice = patients.second_reader.summary(name).get("dice", 1)
    if dice < _POOR_DICE:
        return (
            f"The readers' outlines overlap poorly (Dice {dice:.2f}). Check that both show the same tumour."
        )
    return ""


def _flag_unused_drawing(patients: Patients, name: str) -> str:
    """Give a flag if an outline was accepted for these files, but none is measured."""
    files = patients.joined.files[name]
    sequences = patients.summary(name)["sequences"].values()
    if not files.drawings or any(sequence.get("outline_origin") for sequence in sequences):
        return ""
    if files.lesion and not files.lesion.is_alone:  # It is likely to be another lesion's.
        return ""
    return "An outline that was made in radnest is not used, since another structure is measured now."


def _flag_odd_sequences(table: pd.DataFrame, prefixes: dict[str, str]) -> dict[str, list[str]]:
    """Give, by ID, flags for series that are named as another kind of sequence than nearly all the others."""
    flags: dict[str, list[str]] = defaultdict(list)
    for label, prefix in prefixes.items():
        if f"{prefix}sequence" not in table:
            continue
        kinds = table[f"{prefix}sequence"].dropna().map(kinds_of_sequence)
        counts = Counter(kind for own in kinds for kind in sorted(own))
        for usual, count in counts.most_common(1):
            if count < max(_FEWEST_TO_COMPARE, _NEARLY_ALL * len(table)):
                continue
            for name, own in kinds.items():
                if own and usual not in own:
                    series = table.at[name, f"{prefix}sequence"]
                    sentence = (
                        f"The series is called {series}, while nearly all the others are {usual.upper()}. "
                        "Check that the right one was exported."
                    )
                    flags[str(name)].append(labelled_remark(label, sentence))
    return flags


def _flag_unusual_sizes(table: pd.DataFrame, prefixes: dict[str, str]) -> dict[str, list[str]]:
    """Give, by ID, flags for pixels, slice spacings and volumes that are unlike the rest of the cohort's."""
    flags: dict[str, list[str]] = defaultdict(list)
    if len(table) < _FEWEST_TO_COMPARE:
        return flags

    def flag_outliers(sizes: pd.Series, least_factor: float, sentence: str) -> None:
        median = sizes.median()
        distances = np.log(sizes / median).abs()
        limit = max(np.log(least_factor), _UNUSUAL_SDS * _SDS_IN_A_MEDIAN_DEVIATION * distances.median())
        for name in sizes.index[distances > limit]:
            flags[name].append(sentence.format(sizes[name], median))

    voxel_sides = {}
    for label, prefix in prefixes.items():
        voxel_sides[label] = table[[prefix + column for column in VOXEL_COLUMNS]]
    for label, sides in voxel_sides.items():
        sentence = "The pixels measure {:.2g} mm; the cohort's median is {:.2g} mm."
        flag_outliers(sides.min(axis=1), _UNUSUAL_VOXEL_FACTOR, labelled_remark(label, sentence))
    for label, sides in voxel_sides.items():
        sentence = "The slices lie {:.2g} mm apart; the cohort's median is {:.2g} mm."
        flag_outliers(sides.max(axis=1), _UNUSUAL_VOXEL_FACTOR, labelled_remark(label, sentence))
    sentence = "The outline holds {:,.1f} cm³; the cohort's median is {:,.1f} cm³."
    flag_outliers(table["volume_cm3"], _UNUSUAL_VOLUME_FACTOR, sentence)
    return flags
