"""Settings that say what to read from a patient's files."""

import re
from collections.abc import Sequence
from typing import Any, Literal, Self

from pydantic import field_validator

from radnest.errors import InputError, listing
from radnest.protocol.section import Settings

_ALL = "all"
_LABELLED = re.compile(r"\s*([A-Za-z0-9]+)\s*=\s*(\S.*)")
_PARTS_OF_COLUMNS = {"rim", "edge", "2d", "original"}


class ScanSettings(Settings):
    structure: tuple[str, ...] = ()
    """Names or label values to measure; `*` stands for any text. Those that a patient has are joined."""
    sequence: tuple[str, ...] = ()
    """The series to measure, each as `T1C` or `T1C=spelling|spelling`; or `all` that the cohort has."""
    lesions: Literal["together", "largest"] = "together"
    """What to measure when an outline falls into separate pieces."""
    brain: tuple[str, ...] = ()
    """Names of the brain's mask among a patient's outlines. The rim and the edge keep within it."""
    rim: tuple[str, ...] = ()
    """Names of an edited rim among a patient's outlines. Where there is one, it replaces the grown rim."""

    @field_validator("sequence", mode="before")
    @classmethod
    def _listed(cls, given: Any) -> Any:
        return [given] if isinstance(given, str | int) and given != "" else given or ()

    @field_validator("sequence")
    @classmethod
    def _told_apart(cls, entries: tuple[str, ...]) -> tuple[str, ...]:
        labels = [label_of(entry).casefold() for entry in entries]
        if len(entries) > 1 and _ALL in labels:
            raise ValueError("all cannot be listed beside other sequences")
        if len(entries) > 1 and len(set(labels) - {"", *_PARTS_OF_COLUMNS}) < len(entries):
            raise ValueError(
                "each sequence needs its own name of letters and digits for its columns, "
                "which can be given as in T1C=T1+C"
            )
        return entries

    @property
    def wants_all(self) -> bool:
        return [entry.casefold() for entry in self.sequence] == [_ALL]

    @property
    def spellings(self) -> str | None:
        """Of the first sequence, separated by `|`."""
        return _spellings(self.sequence[0]) if self.sequence and not self.wants_all else None

    @property
    def labels(self) -> list[str]:
        """What each sequence's columns begin with. A lone sequence's label is empty."""
        return list(map(label_of, self.sequence)) if len(self.sequence) > 1 else [""]

    def of_sequence(self, label: str) -> Self:
        """The settings that read just this one. They do not depend on which others are measured."""
        entry = self.sequence[self.labels.index(label)] if label else self.spellings
        return self.model_copy(update={"sequence": (_spellings(entry),) if entry else ()})

    def respelt(self, entries: Sequence[str]) -> list[str]:
        """The same sequences, under the names that other files give them."""
        labels = self.labels
        if len(labels) == 1:
            if len(entries) > 1:
                raise InputError("This model was trained on one sequence. Name just that one (--sequence).")
            return [entry for entry in entries if entry.casefold() != _ALL] or list(self.sequence)
        chosen = {label.casefold(): entry for label, entry in zip(labels, self.sequence, strict=True)}
        for entry in entries:
            if (key := label_of(entry).casefold()) in chosen:
                chosen[key] = f"{label_of(chosen[key])}={_spellings(entry)}"
            elif entry.casefold() != _ALL:
                raise InputError(
                    f"This model measures {listing(labels)}. Say which of them {entry} is, "
                    f"as in --sequence '{labels[0]}={_spellings(entry)}'."
                )
        return list(chosen.values())


def label_of(entry: str) -> str:
    labelled = _LABELLED.fullmatch(entry)
    return labelled[1] if labelled else re.sub(r"[^A-Za-z0-9]", "", entry.split("|")[0])


def _spellings(entry: str) -> str:
    labelled = _LABELLED.fullmatch(entry)
    return labelled[2] if labelled else entry
