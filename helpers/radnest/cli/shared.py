"""The options that several commands have, and how they all speak."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

StudyFolder = Annotated[Path, Argument(metavar="STUDY", help="The study's folder. It is made if need be.")]
Preset = Annotated[str | None, Option(metavar="NAME", help="recommended, or a published workflow.")]
Structure = Annotated[
    list[str] | None, Option(metavar="NAME", help="The outline's name or label. Repeatable.")
]
Sequence = Annotated[
    list[str] | None,
    Option(metavar="NAME", help="The series to measure. Repeat it for several, or give all."),
]
Brain = Annotated[
    str | None, Option(metavar="NAME", help="A brain mask among the outlines; it clips the rim.")
]
Rim = Annotated[str | None, Option(metavar="NAME", help="An edited rim among the outlines.")]
Until = Annotated[str, Option(metavar="STEP", help="prepare, extract, train, explain or report.")]
Jobs = Annotated[int | None, Option(min=1, metavar="N", help="Cores to use; all by default.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Work on this Dask cluster.")]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Any setting of the protocol.")
]
TestShare = Annotated[
    float | None, Option(metavar="SHARE", help="Share held out; 0 for nested validation alone.")
]
Repeats = Annotated[int | None, Option(metavar="N", help="Repeats of the nested validation.")]
Seed = Annotated[int | None, Option(metavar="N", help="Fixes every random choice.")]
Redraw = Annotated[bool, Option("--redraw-split", help="Draw the test set anew. The report will say so.")]


def column(words: str) -> typer.models.OptionInfo:
    return Option(metavar="COLUMN", help=words)


def say(*lines: str) -> None:
    print(*lines, sep="\n", file=sys.stderr)
