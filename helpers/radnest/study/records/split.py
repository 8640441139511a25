"""The study's two records: who is in the test set, and each time that it was scored."""

from dataclasses import dataclass
from datetime import UTC, datetime

import pandas as pd

from radnest.cohort.writing import csv_text, read_csv_text
from radnest.errors import InputError, listing
from radnest.learning.dataset import number_patients
from radnest.learning.validation.split import draw_split, extend_split, split_by_site
from radnest.protocol import Protocol
from radnest.study.records.patients import Patients
from radnest.study.store.folder import Folder
from radnest.study.store.keys import key_of

SPLIT, LOG = "split.csv", "test_log.csv"
_RULE = "work/split-rule.txt"


@dataclass(frozen=True)
class StudySplit:
    assignment: pd.Series
    """Also holds those who were once placed and are now left out, so that they return to their side."""
    notes: list[str]
    rule: str

    def side(self, name: str, among: list[str]) -> list[str]:
        return [row for row in among if self.assignment[row] == name]

    def save(self, folder: Folder) -> None:
        table = self.assignment.rename_axis("id").rename("split").reset_index()
        folder.write_record(SPLIT, csv_text(table).encode())
        folder.write_record(_RULE, self.rule.encode())


def split_for(patients: Patients, redraw: bool = False) -> StudySplit:
    """The stored split with any newcomers placed, or a first one. Nothing is saved."""
    folder, protocol = patients.folder, patients.protocol
    if protocol.needs_sites and not protocol.table.site:
        raise InputError(
            f"{protocol.needs_sites[0]} needs to know each patient's site. Name the column that holds it in "
            "table.site (--site)."
        )
    rows = patients.cohort.rows.loc[patients.included()]
    kind = patients.cohort.outcome_kind
    facts = (kind, rows["outcome"], rows["date"], rows["group"], protocol)
    stored, rule = None if redraw else _stored(folder), _rule(protocol, rows["date"].notna().any())
    if stored is not None and rows.index.isin(stored.index).any():
        earlier = (folder.read_record(_RULE) or rule.encode()).decode()
        has_test = (stored == "test").any()
        if earlier != rule and has_test and len(scorings(folder)):
            raise InputError(
                f"This study's test set ({earlier}) has already been scored, and the settings now ask for "
                f"another ({rule}). Trying test sets until one looks good flatters a model. If you mean "
                "it, ask for the split to be drawn again (--redraw-split); the report will say so."
            )
        is_settled = has_test or (protocol.split.test_share is None and rows.index.isin(stored.index).all())
        if earlier == rule and is_settled and not protocol.split.test_sites:
            extended = extend_split(stored, *facts)
            fresh = draw_split(*facts)
            is_as_drawn = fresh.assignment.to_dict() == extended.assignment.to_dict()
            notes = fresh.notes if is_as_drawn else ["The split is the one stored in split.csv."]
            outgrown = _if_outgrown(extended.assignment[rows.index], rows["group"], protocol.split.share)
            return StudySplit(extended.assignment, notes + ([] if is_as_drawn else outgrown), rule)
    if protocol.split.test_sites:
        drawn = split_by_site(kind, rows["outcome"], rows["site"], rows["group"], protocol)
    else:
        drawn = draw_split(*facts)
    return StudySplit(drawn.assignment, drawn.notes, rule)


def scorings(folder: Folder) -> pd.DataFrame:
    columns = ["time", "preset", "protocol", "test_set", "data", "n", "auc"]
    content = folder.read_record(LOG)
    return (
        read_csv_text(content.decode("utf-8-sig"), columns[:5]) if content else pd.DataFrame(columns=columns)
    )


def log_scoring(folder: Folder, protocol: Protocol, test_ids: list[str], data_key: str, auc: float) -> None:
    """Doing the very same thing again teaches nothing new about the test set, and is not counted."""
    log = scorings(folder)
    entry = {
        "protocol": key_of(protocol)[:12],
        "test_set": key_of(sorted(test_ids))[:12],
        "data": data_key[:12],
    }
    if not (log[list(entry)] == pd.Series(entry)).all(axis=1).any():
        time = datetime.now(UTC).isoformat(timespec="seconds")
        entry_in_full = {"time": time, "preset": protocol.preset, **entry, "n": len(test_ids), "auc": auc}
        log = pd.DataFrame([*log.to_dict("records"), entry_in_full])
    folder.write_record(LOG, csv_text(log).encode())


def _if_outgrown(sides: pd.Series, groups: pd.Series, share: float) -> list[str]:
    """Under a split by date, everyone who was treated later joins the test set."""
    held = (sides == "test").groupby(number_patients(sides.index, groups)).any().mean()
    if held <= 2 * share:
        return []
    return [
        f"Its test set now holds {held:.0%} of the patients, where {share:.0%} was meant. To train on more "
        "of them, draw the split again (--redraw-split)."
    ]


def _rule(protocol: Protocol, dated: bool) -> str:
    if protocol.split.test_sites:
        return f"everyone from {listing(sorted(name.casefold() for name in protocol.split.test_sites), 100)}"
    share = protocol.split.share
    return f"{'the latest' if dated else 'a random'} {share * 100:g}%" if share else "none"


def _stored(folder: Folder) -> pd.Series | None:
    content = folder.read_record(SPLIT)
    if content is None:
        return None
    try:
        text = content.decode("utf-8-sig")
        separator = ";" if ";" in text.partition("\n")[0] else ","  # As Excel saves it in much of Europe.
        table = read_csv_text(text, ("id", "split"), separator)
        stored = table.set_index("id")["split"].str.strip().str.lower()
        if stored.index.is_unique and stored.isin(["development", "test"]).all():
            return stored
    except (ValueError, KeyError, StopIteration):
        pass
    raise InputError(
        f"{folder.path / SPLIT} should have the columns id and split, with development or test once for each "
        "patient. Mend it, or delete it to get the study's own copy back."
    )
