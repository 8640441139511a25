"""This module chooses among a patient's visits, where one sequence was scanned and outlined on several days.

The numbers in `t1 #1` and `t1 #2` follow no order and differ from patient to patient. So a user chooses the
sequence and the structure by their plain names, and the visit is found for each patient by its date.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import date

from radnest.errors import InputError, counted
from radnest.imaging.inventory.candidates import Inventory, Series, Structure

A_LATER_VISIT = "The files hold a later visit too"
"""This opens a flag. For a new patient it is a doubt, since the latest scan is usually the one meant."""
_HOW_IT_IS_CHOSEN = (
    "The sheet's treatment date picks among outlined visits. Without it, a treated patient's first is "
    "measured, and a new patient's latest."
)
_DAYS_OF_ONE_VISIT = 30
_DAYS_OF_PLANNING = 90
_DAYS_TO_A_FOLLOW_UP = 90
_NUMBER_OF_A_REPEAT = re.compile(r" #\d+$")


def choose_visit(
    repeats: Sequence[Series],
    outlined_uids: Collection[str],
    treated: date | None = None,
    latest: bool = False,
) -> Series | None:
    """Give the outlined repeat of one sequence that is to be measured, or None if the files do not tell.

    Of several visits it is the one for planning the treatment on the day `treated`. If none is dated so, it
    is the `latest`, or else the earliest, which is the least likely to show the outcome.
    """
    outlined = [repeat for repeat in repeats if repeat.uid in outlined_uids]
    if len(outlined) == 1:
        return outlined[0]
    by_day = {repeat.day: repeat for repeat in outlined if repeat.day}
    if not outlined or len(by_day) < len(outlined):
        return None
    if treated:
        before = [day for day in by_day if 0 <= (treated - day).days <= _DAYS_OF_PLANNING]
        just_after = [day for day in by_day if 0 < (day - treated).days <= _DAYS_OF_ONE_VISIT]
        if before or just_after:
            return by_day[max(before) if before else min(just_after)]
    return by_day[max(by_day) if latest else min(by_day)]


def structures_of_the_visit(inventory: Inventory, chosen: Series) -> list[Structure]:
    """Give the structures without those of other visits, which a registration would lay on this scan.

    If this visit has none of its own, an outline from some weeks apart will do, as from a planning CT. One
    from months later would show the outcome, and is refused.
    """
    days_later = {}
    other_visits = set()
    for series in inventory.series:
        if series.day and chosen.day:
            days = days_later[series.uid] = (series.day - chosen.day).days
            if abs(days) > _DAYS_OF_ONE_VISIT or (days and series.aliases == chosen.aliases):
                other_visits.add(series.uid)
    own = [one for one in inventory.structures if not (one.drawn_on and one.drawn_on <= other_visits)]
    if own or not inventory.structures:
        return own
    soonest = min(days_later[uid] for uid in inventory.outlined_uids)
    if soonest > _DAYS_TO_A_FOLLOW_UP:
        raise InputError(
            f"The outlines were drawn on a scan from {soonest} days after {chosen.name}, so they may show "
            "the outcome. Add the outline that was drawn for the treatment."
        )
    return inventory.structures


def describe_other_visits(chosen: Series, series: Sequence[Series]) -> list[str]:
    """Give a flag for each other day on which the chosen sequence was scanned. It names no date."""
    flags = []
    for other in series:
        if other.aliases != chosen.aliases or not other.day or not chosen.day or other.day == chosen.day:
            continue
        days = counted(abs((chosen.day - other.day).days), "day")
        if other.day > chosen.day:
            flags.append(f"{A_LATER_VISIT}, {days} after the one that is measured.")
        else:
            flags.append(f"The files hold an earlier visit too, {days} before the one that is measured.")
    if not flags:
        return []
    return [*dict.fromkeys(flags), _HOW_IT_IS_CHOSEN]


def series_to_offer(inventory: Inventory) -> list[str]:
    """Give the names among which a user chooses a series. Repeats that need no choice share one."""
    repeats = defaultdict(list)
    for series in inventory.series:
        repeats[series.aliases].append(series)
    names = []
    for series in inventory.series:
        if choose_visit(repeats[series.aliases], inventory.outlined_uids):
            names.append(_NUMBER_OF_A_REPEAT.sub("", series.name))
        elif series.name:
            names.append(series.name)
    return list(dict.fromkeys(names))


def structures_to_offer(inventory: Inventory) -> list[str]:
    """Give the names among which a user chooses a structure. Its versions on different series share one."""
    versions = defaultdict(list)
    for structure in inventory.structures:
        versions[structure.name.rpartition(": ")[2]].append(structure)
    names = []
    for own_name, structures in versions.items():
        drawn_on = [uid for structure in structures for uid in structure.drawn_on]
        each_has_its_own = all(one.drawn_on for one in structures) and len(set(drawn_on)) == len(drawn_on)
        if len(structures) > 1 and each_has_its_own:
            names.append(own_name)
        else:
            names += [structure.name for structure in structures]
    return names
