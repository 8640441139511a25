"""This module gives a tick for each name that the structures, or the series, have in the patients' files."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import partial

from radnest.app.widgets.parts import Part, button, column, heading, row, said, tick
from radnest.errors import counted, listing
from radnest.imaging.inventory.choosing import normalise_name

Choose = Callable[[list[str]], None]
"""A function that keeps the names that are now ticked."""

WHICH_STRUCTURE = "Which structure is the tumour?"
_MOST_NAMES = 60
_MOST_SPELLINGS = 3
_TUMOUR_WORD = re.compile(r"gtv|tumou?r|lesion|met(?!a[lr])|target|tv(?![a-z])", re.IGNORECASE)


class _Names:
    """These are the names that each patient's files hold, and those that are ticked. Keys join spellings."""

    def __init__(self, held: Sequence[Sequence[str]], chosen: Sequence[str], choose: Choose) -> None:
        self.keys_by_patient = [set(map(normalise_name, names)) for names in held]
        self.spelling = {normalise_name(name): name for names in [*held, chosen] for name in names}
        self.all_spellings: dict[str, dict[str, None]] = defaultdict(dict)
        for names in held:
            for name in names:
                self.all_spellings[normalise_name(name)][name] = None
        self.counts = Counter(key for names in held for key in dict.fromkeys(map(normalise_name, names)))
        self.ticked = {normalise_name(name): name for name in chosen}
        self._choose = choose

    def turn(self, keys: Sequence[str], is_on: bool) -> None:
        """Tick or untick. That is noted here too, since the next click may come before the next drawing."""
        ticked = {key: name for key, name in self.ticked.items() if key not in keys}
        if is_on:
            ticked |= {key: self.spelling[key] for key in keys}
        self._choose(list(ticked.values()))
        self.ticked = ticked

    def ticks(self, title: str, first: Sequence[str] = ()) -> Part:
        """Give the ticks: those of the keys in `first`, and then the commonest."""
        commonest = [key for key, _ in self.counts.most_common(_MOST_NAMES)]
        ticks = []
        for key in dict.fromkeys([*first[:_MOST_NAMES], *commonest, *self.ticked]):
            label = " or ".join(list(self.all_spellings[key])[:_MOST_SPELLINGS]) or self.spelling[key]
            if self.counts[key] and len(self.keys_by_patient) > 1:
                label += f" ({counted(self.counts[key], 'patient')})"
            ticks.append(tick(label, key in self.ticked, partial(self.turn, [key]), key=title))
        return row(*ticks, classes="rn-ticks")

    def who_lacks_a_tick(self) -> str:
        """Give a sentence on the patients who have none of the ticked names, or "" if there is none."""
        lacking = sum(keys.isdisjoint(self.ticked) for keys in self.keys_by_patient if keys)
        are_all_names = self.ticked.keys() <= self.counts.keys()  # A typed pattern may match other names.
        if lacking and self.ticked and are_all_names:
            return f"Nothing is ticked yet for {counted(lacking, 'patient')}."
        return ""


def name_ticks(
    title: str, held: Sequence[Sequence[str]], chosen: Sequence[str], choose: Choose, always: bool = False
) -> Part:
    """Give a tick for each name in the patients' files. Where nobody has several, that needs `always`."""
    if not always and _has_no_choice(held, chosen):
        return column(key=title)
    names = _Names(held, chosen, choose)
    return column(heading(title), names.ticks(title), said(names.who_lacks_a_tick(), "doubt"), key=title)


def structure_ticks(
    title: str,
    held: Sequence[Sequence[str]],
    chosen: Sequence[str],
    choose: Choose,
    lesions: str,
    always: bool = False,
) -> Part:
    """Give the same for the tumour, with its likely names first. `lesions` is the setting of that name."""
    if not always and _has_no_choice(held, chosen):
        return column(key=title)
    names = _Names(held, chosen, choose)
    families = _families_of_tumour_names(names)
    doubts = [names.who_lacks_a_tick()]
    buttons = []
    for word, keys in families.items():
        unticked = [key for key in keys if key not in names.ticked]
        if len(keys) > 1 and unticked:
            tick_all = partial(names.turn, unticked, True)
            buttons.append(button(f"Tick all {len(keys)} that begin with {word}", tick_all))
        if unticked and len(unticked) < len(keys) and lesions == "each":
            overlooked = listing(names.spelling[key] for key in unticked)
            doubts.append(f"Named like a lesion, but not ticked: {overlooked}.")

    with_several = sum(len(keys & names.ticked.keys()) > 1 for keys in names.keys_by_patient)
    if with_several and lesions != "each":
        doubts.append(
            f"Several structures are ticked for {counted(with_several, 'patient')}: all count as tumour."
        )
    likely = [key for keys in families.values() for key in keys]
    return column(heading(title), names.ticks(title, likely), row(*buttons), said(doubts, "doubt"), key=title)


def _has_no_choice(held: Sequence[Sequence[str]], chosen: Sequence[str]) -> bool:
    return not chosen and all(len(names) <= 1 for names in held)


def _families_of_tumour_names(names: _Names) -> dict[str, list[str]]:
    """Give the keys of the names that begin with a word for a tumour, such as GTV, by that word."""
    families = defaultdict(list)
    for key in sorted(names.counts):
        word = _TUMOUR_WORD.match(names.spelling[key])
        if word:
            families[word[0].upper()].append(key)
    return families
