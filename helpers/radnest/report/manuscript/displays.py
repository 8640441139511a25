"""Which tables and figures go into the manuscript, and how its text refers to any of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from radnest.protocol.workflows import Workflow
from radnest.report.document.parts import Block, Paragraph, Picture, Section, blocks_of, labels_of

_MOST_FIGURES = 6

# For each place in the manuscript, the names of what may stand there. The first that the study has is taken.
PATIENTS_TABLE = ("table1_by_split", "table1_by_outcome")
FOLLOW_UP_FIGURE = ("kaplan_meier", "volumes")
TUMOURS_FIGURE = ("feature_map", "examples")
_NOMOGRAM = ("small_nomogram", "nomogram")


@dataclass(frozen=True, eq=False)
class Displays:
    """All of a report's tables and figures, parted between the manuscript and the supplement."""

    main: Sequence[Block]
    """Those of the manuscript, in the order in which its text first cites them."""
    supplement: Sequence[Section]
    """The sections with what is left of them."""

    @classmethod
    def parted(cls, sections: Sequence[Section], names: Iterable[str]) -> "Displays":
        """Move the blocks with these names, as far as there are such, out of the sections."""
        by_name = _by_name(blocks_of(sections))
        main = [by_name[name] for name in names if name in by_name]
        left = []
        for section in sections:
            blocks = [block for block in section.blocks if not any(block is moved for moved in main)]
            if blocks:
                left.append(replace(section, blocks=blocks))
        return cls(main, left)

    @cached_property
    def labels(self) -> dict[str, str]:
        """Each one's label by its name: first those of the manuscript, and then those of the supplement."""
        return labels_of(self.main) | labels_of(blocks_of(self.supplement), "S")

    def cite(self, *names: str) -> str:
        """Give " (Table 1, Figure S2)" for those of these that exist, or nothing if none does."""
        labels = [label for name, label in self.labels.items() if name in names]
        if not labels:
            return ""
        return f" ({', '.join(labels)})"

    def citing(self, text: str, *names: str) -> str:
        """Give a passage with that citation at the end of its last sentence. An empty one stays empty."""
        if not text:
            return ""
        return f"{text.removesuffix('.')}{self.cite(*names)}."

    def shown(self, *names: str) -> list[Block]:
        """Give those of these that stand in the manuscript, in its order."""
        return [block for name, block in _by_name(self.main).items() if name in names]


def displays_of_a_study(
    sections: Sequence[Section], workflow: Workflow, is_small_model_useful: bool
) -> Displays:
    """Pick at most four tables and six figures. A nomogram is among them if the others leave room.

    That of a small model which is not useful stays in the supplement.
    """
    by_name = _by_name(blocks_of(sections))
    if not is_small_model_useful:
        by_name.pop("small_nomogram", None)
    places = [
        ["pipeline"],
        ["flow"],
        PATIENTS_TABLE,
        FOLLOW_UP_FIGURE,
        [workflow.performance_table, "table_baselines"],
        ["performance"],
        [workflow.features_table, "table3_delivered"],
        ["beeswarm"],
        TUMOURS_FIGURE,
        ["table_small_model", workflow.regression_table],
    ]
    names = []
    for place in places:
        names += _first_present(place, by_name)
    if sum(isinstance(by_name[name], Picture) for name in names) < _MOST_FIGURES:
        names += _first_present(_NOMOGRAM, by_name)
    return Displays.parted(sections, names)


def _first_present(names: Sequence[str], by_name: dict[str, Block]) -> list[str]:
    """Give the first of these names that a block has, or an empty list."""
    return [name for name in names if name in by_name][:1]


def _by_name(blocks: Iterable[Block]) -> dict[str, Block]:
    return {block.name: block for block in blocks if not isinstance(block, Paragraph)}
