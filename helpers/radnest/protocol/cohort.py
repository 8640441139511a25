"""Settings for the clinical sheet and the endpoint."""

import datetime
import math
from typing import Literal, Self

from pydantic import Field, model_validator

from radnest.protocol.section import Settings

Unit = Literal["Gy", "cGy", "cm3", "mm3", "days", "months", "years"]


class TableSettings(Settings):
    id: str | None = None
    """The column of patient IDs. Found by its name when empty."""
    outcome: str | None = None
    """The column with a ready yes/no outcome. When empty, `endpoint` derives one from the follow-up."""
    positive: str | None = None
    """The outcome's value that counts as the event, where it is not yes or 1."""
    date: str | None = None
    """The column of treatment dates, `treatment_date` when empty. It makes the split chronological."""
    group: str | None = None
    """The column that names the patient, where one patient has several rows under different IDs."""
    site: str | None = None
    """The column that names the hospital or scanner. Never a predictor."""
    survival_time: str | None = None
    """The column with the time to death or last contact, for survival curves. Never a predictor."""
    survival_event: str | None = None
    """The yes/no column that says whether that time ended in the event. Never a predictor."""
    predictors: Literal["all"] | tuple[str, ...] = ()
    """Columns to use besides those that enter by themselves, or `all`."""
    leave_out: tuple[str, ...] = ()
    """Columns that must not be predictors."""
    known_before_treatment: tuple[str, ...] = ()
    """Predictors to keep although they all but equal the outcome."""
    columns: dict[str, str] = Field(default_factory=dict)
    """Your header for each of the template's columns, as in `age: Age at SRS`."""
    units: dict[str, Unit] = Field(default_factory=dict)
    """The unit of a column whose header gives none, as in `initial_volume_cm3: mm3`."""
    sheet: str | None = None
    """The workbook's sheet with the patients, where several could be meant."""
    header_row: int | None = Field(default=None, ge=1)
    """The row in which the headers start. Found when empty."""
    header_rows: int = Field(default=1, ge=1, le=5)
    """How many rows the headers take. Their words are joined from top to bottom."""
    volumes_sheet: str | None = None
    """The sheet with serial volumes, a row a scan. A sheet called Volumes is used when empty."""
    volumes_columns: dict[str, str] = Field(default_factory=dict)
    """Your headers for `id`, `lesion`, `scan_date` and `volume_cm3` among the serial volumes."""
    date_order: Literal["day-first", "month-first"] | None = None
    """How to read 03/04/2020, where no date in the sheet settles it."""
    day_zero: datetime.date | None = None
    """The date from which plain numbers in date columns count days, in sheets with hidden dates."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark, where no number in the sheet settles what 1,234 means."""
    alpha_beta_gy: float = Field(default=3.76, gt=0)
    """The α/β ratio behind the biologically effective dose."""


class EndpointSettings(Settings):
    kind: Literal["log-rate", "change", "horizon", "rano", "velocity"] = "log-rate"
    """How the outcome is derived from the follow-up, when the sheet has no ready one."""
    threshold: float = -0.13
    """`log-rate`: a good responder lies at or below this relative volume change per ln month."""
    percent_smaller: float | None = Field(default=None, le=100)
    """The shrinkage that makes a responder. For `log-rate`, with `at_months`, it replaces `threshold`."""
    at_months: float | None = Field(default=None, gt=1)
    """`log-rate` and `horizon`: the time after treatment at which `percent_smaller` is meant."""
    window_months: float = Field(default=6, gt=0)
    """`horizon`: how far from `at_months` the nearest scan may lie."""
    strict: bool = False
    """Whether a responder must pass the limit ("over 20%") and not merely reach it."""
    min_months: float = Field(default=12, gt=1)
    """The shortest follow-up that gives an outcome. For `velocity`, of patients without new lesions."""
    rano_response: Literal["partial", "minor", "stable"] = "partial"
    """`rano`: the least class that counts as a response (−50%, −25%, or under +25%)."""
    baseline_days: int = Field(default=90, ge=0)
    """How long before treatment a serial volume may have been measured to serve as the baseline."""
    lesions_a_year: float = Field(default=4, gt=0)
    """`velocity`: this many new lesions a year, or more, are high risk."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        percent, months = self.percent_smaller is not None, self.at_months is not None
        if self.kind == "change" and not percent:
            raise ValueError("the endpoint change needs percent_smaller")
        if self.kind == "horizon" and not (percent and months):
            raise ValueError("the endpoint horizon needs percent_smaller and at_months")
        if self.kind == "log-rate" and percent != months:
            raise ValueError("the endpoint log-rate takes percent_smaller and at_months together")
        return self

    @property
    def rate(self) -> float:
        """The `log-rate` threshold in force, however it was stated."""
        if self.percent_smaller is None or self.at_months is None:
            return self.threshold
        return -self.percent_smaller / 100 / math.log(self.at_months)
