"""This job tests a model on a cohort whose outcomes are known, and gathers what the screen shows of that."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import pandas as pd

from radnest.app.jobs.predicting import ChosenModel
from radnest.app.jobs.results import Interval
from radnest.app.main_figures import MAIN_FIGURES, MainFigures
from radnest.app.widgets.parts import ScreenFigure
from radnest.cohort.new_patients import NewSheets
from radnest.model.lesions import ConfirmedMatch
from radnest.report.plain_words import plain
from radnest.report.tables.main_paper import measures_table
from radnest.report.verdict_card import VerdictCard
from radnest.report.words import capital
from radnest.study.parallel import Workers

# The report is imported where it is used, so that the app starts without its libraries.
if TYPE_CHECKING:
    from radnest.report.external import ExternalValidation

_DOWNLOADS = ("report.html", "report.docx", "supplement.docx", "results/predictions.csv")


@dataclass(frozen=True)
class CohortEstimate:
    """This is the main measure in the new cohort, under the names that the verdict's card reads."""

    measure_name: str
    chance: float
    value: float
    low: float
    high: float
    size: str
    name: str = "your cohort"


@dataclass(frozen=True)
class ShownValidation:
    """This is what the screen shows of a model's test."""

    card: VerdictCard
    deciding: CohortEstimate
    intervals: list[Interval]
    main_figures: MainFigures
    curves: list[ScreenFigure]
    calibration: str
    measures: pd.DataFrame
    left_out_in_words: str
    left_out: pd.DataFrame
    findings: list[str]
    files: dict[str, bytes]
    """The content of each download, by the file's name."""


def validate(
    workers: Workers,
    chosen: ChosenModel,
    scratch: Path,
    sheets: NewSheets,
    scans: Path | None,
    names: Mapping[str, object],
    left_out: Mapping[str, str],
    chosen_after_a_test: bool,
    confirmed: ConfirmedMatch,
) -> ShownValidation:
    """Test a model on a cohort with outcomes. Nothing of it stays in the folder `scratch`.

    `names` are the settings that say what the structure and the series are called in these scans. The last
    three arguments are those of `validate_externally`.
    """
    from radnest.study.sharing.external import validate_externally

    settings = sheets.settings
    stated = settings.model_dump(mode="json", exclude_defaults=True)
    stated.update(settings.model_dump(include={"outcome", "time", "time_unit", "competing"}))
    if settings.outcome in (None, chosen.model.protocol.table.outcome):
        stated["positive"] = settings.positive  # Under another header, the event must be named anew.
    changes = {f"table.{name}": value for name, value in stated.items()} | dict(names)
    with TemporaryDirectory(dir=scratch) as folder:
        validation = validate_externally(
            chosen.path,
            folder,
            sheets.paths,
            scans,
            sheets.volumes,
            changes,
            workers,
            left_out=left_out,
            chosen_after_a_test=chosen_after_a_test,
            confirmed=confirmed,
        )
        return _shown(validation, Path(folder))


def _shown(validation: "ExternalValidation", folder: Path) -> ShownValidation:
    from radnest.report.external import describe_left_out, external_card, external_verdict

    kind = validation.outcome_kind
    value, low, high = (validation.measures[kind.measure + ending] for ending in ("", "_low", "_high"))
    own = validation.model.card.validation.deciding
    curves = []
    main = MAIN_FIGURES[kind.name]
    for name, title in main.titles.items():
        figure = folder / f"results/{name}.png"
        if figure.exists():
            curves.append(ScreenFigure.shrunk(figure.read_bytes(), title, main.width_of(name)))
    return ShownValidation(
        card=external_card(validation),
        deciding=CohortEstimate(kind.measure_name, kind.chance, value, low, high, validation.size),
        intervals=[
            Interval("In your patients", value, low, high, is_the_verdict=True),
            Interval(f"In its own study ({own.size})", own.value, own.low, own.high),
        ],
        main_figures=main,
        curves=curves,
        calibration=validation.parts.describe_calibration(validation.measures),
        measures=measures_table(validation.performance, kind),
        left_out_in_words=describe_left_out(validation),
        left_out=_left_out_table(validation),
        findings=external_verdict(validation),
        files={Path(name).name: (folder / name).read_bytes() for name in _DOWNLOADS},
    )


def _left_out_table(validation: "ExternalValidation") -> pd.DataFrame:

    rows = []
    for name, stage, reason in validation.left_out[["stage", "reason"]].itertuples():
        rows.append((name, capital(stage), plain(reason)))
    return pd.DataFrame(rows, columns=["Patient", "Why", "In detail"])
