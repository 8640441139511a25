"""Settings for the clinical sheet and the endpoint."""

import datetime
import math
from typing import Any, Literal, Self

from pydantic import Field, SerializerFunctionWrapHandler, field_validator, model_serializer, model_validator

from radnest.protocol.section import Settings

Unit = Literal["Gy", "cGy", "cm3", "mm3", "days", "weeks", "months", "years", "mm", "cm", "%"]
ColumnKind = Literal["number", "category", "yes/no", "date", "text", "empty"]
ColumnRole = Literal[
    "id",
    "patient",
    "lesion",
    "outcome",
    "date",
    "site",
    "path",
    "predictor",
    "after-treatment",
    "identifier",
    "row-number",
    "unused",
]
StatedRole = Literal["predictor", "before-treatment", "after-treatment", "identifier", "unused"]
StatedKind = Literal["number", "category", "yes/no"]
KeptReadings = dict[Literal["unrecognised", "unused", "as_spelt"], tuple[str, ...]]
OUTCOME_SETTINGS = ("outcome", "positive", "time", "time_unit", "competing", "volumes_columns")
"""These settings of the table say where its outcome is. A test of a model begins with the study's."""


class _ColumnEntry(Settings):
    """This is an entry about one column. It is written without the fields that say nothing."""

    unit: Unit | None = None
    """The unit in which the sheet gives the numbers."""
    values: dict[str, str] = Field(default_factory=dict)
    """What single values count as, as in `{2: convexity, 999: unknown}`."""

    @field_validator("values", mode="before")
    @classmethod
    def _accept_yes_and_no(cls, given: Any) -> Any:
        """Turn true and false back into the words yes and no, as which they stood in the YAML file."""
        if not isinstance(given, dict):
            return given
        return {_in_words(value): _in_words(counts_as) for value, counts_as in given.items()}

    @model_serializer(mode="wrap")
    def _without_empty_fields(self, serialise: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {name: value for name, value in serialise(self).items() if value}


def _in_words(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value


class ColumnStatement(_ColumnEntry):
    """This is what you say of one column. Whatever you leave out is proposed from the sheet."""

    role: StatedRole | None = None
    """What the column is used as. `before-treatment` is a predictor that is kept although it looks like a
    leak."""
    kind: StatedKind | None = None
    """What kind of values it holds. Numbers that are codes become categories with `category`."""
    factor: float | None = Field(default=None, gt=0)
    """A number by which its values are multiplied, for a scale that has no unit."""


class ColumnProposal(_ColumnEntry):
    """This is how one column was read."""

    role: ColumnRole
    kind: ColumnKind
    reason: str = ""


class TableSettings(Settings):
    """These settings say how the sheet is read, and what its columns are for."""

    id: str | None = None
    """The column of patient IDs. When empty, it is found by its header."""
    outcome: str | None = None
    """The column with a ready outcome: yes or no, the date of an event, or a measurement. When empty,
    `endpoint` derives one from the follow-up."""
    positive: str | None = None
    """The value of the outcome that counts as the event, if that is not yes or 1."""
    time: str | None = None
    """The column with the time from treatment to the event or, without one, to the last contact; or with that
    day's date. With it, the outcome is a time to an event."""
    time_unit: Literal["days", "weeks", "months", "years"] | None = None
    """The unit of those times, if their header gives none."""
    competing: str | None = None
    """An event that makes the outcome impossible, as death does: its column of yes and no or of dates, or its
    value in the outcome's column."""
    outcome_names: dict[str, str] = Field(default_factory=dict)
    """Your own words for the two outcomes, as in `{"Status: Progressed": Progression}`. Each key is what
    radnest would otherwise write, so a name never passes to another column or value."""
    date: str | None = None
    """The column of treatment dates, which is `treatment_date` when empty. With dates, the latest patients
    form the test set."""
    group: str | None = None
    """The column that names the patient, if one patient has several rows under different IDs."""
    site: str | None = None
    """The column that names the hospital or scanner. It is never a predictor."""
    survival_time: str | None = None
    """The column with the time to death or last contact, for survival curves. It is never a predictor."""
    survival_event: str | None = None
    """The yes/no column that says whether that time ended in the event. It is never a predictor."""
    predictors: Literal["all"] | tuple[str, ...] = ()
    """Columns to use as predictors besides those that are used without being named, or `all`."""
    leave_out: tuple[str, ...] = ()
    """Columns that must not be predictors."""
    known_before_treatment: tuple[str, ...] = ()
    """Predictors that should be kept although they are nearly equal to the outcome."""
    columns: dict[str, str] = Field(default_factory=dict)
    """Your own header for each of the template's columns, as in `age: Age at SRS`."""
    units: dict[str, Unit] = Field(default_factory=dict)
    """The unit of each column whose header gives none, as in `initial_volume_cm3: mm3`."""
    sheet: str | None = None
    """The sheet of the workbook that lists the patients, if several could be meant."""
    header_row: int | None = Field(default=None, ge=1)
    """The row in which the headers start. When empty, it is found from the sheet."""
    header_rows: int = Field(default=1, ge=1, le=5)
    """How many rows the headers take. Their words are joined from top to bottom."""
    volumes_sheet: str | None = None
    """The sheet with serial volumes, one row for each scan. When empty, a sheet called Volumes is used."""
    volumes_columns: dict[str, str] = Field(default_factory=dict)
    """Your own headers for `id`, `lesion`, `scan_date` and `volume_cm3` in the sheet of serial volumes."""
    date_order: Literal["day-first", "month-first", "year-first"] | None = None
    """How to read 03/04/2020 or 03/04/20, if no date in the sheet settles it."""
    day_zero: datetime.date | None = None
    """For a sheet whose dates are hidden as numbers of days, the date from which those days are counted."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark, if no number in the sheet settles what 1,234 means."""
    alpha_beta_gy: float = Field(default=3.76, gt=0)
    """The α/β ratio with which the biologically effective dose is calculated."""
    keep_rows: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """The rows to read, by the values that they have in a column, as in `Structure: [GTV-1]`."""
    find_patients: bool = True
    """Whether to look for rows of one patient beyond what `id` and `group` say."""
    dictionary: dict[str, ColumnStatement] = Field(default_factory=dict)
    """What you say of single columns, by header. A `*` in a header stands for any text."""
    proposed: dict[str, ColumnProposal] = Field(default_factory=dict)
    """How the last run read each column, apart from plain image features. Each run writes it, so make your
    changes in `dictionary`. A column that it calls an ID, a patient or an identifier stays one."""
    kept_readings: KeptReadings = Field(default_factory=dict)
    """The headers that a study of an earlier release goes on reading as it did: not taken for IDs, template
    columns or image features (`unrecognised`), not used unless named (`unused`), or with each spelling as a
    category of its own (`as_spelt`). Delete a header here to have it read as in a new study."""

    @field_validator("columns", mode="before")
    @classmethod
    def _accept_no_header(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {name: "" if header is None else header for name, header in given.items()}

    @field_validator("keep_rows", mode="before")
    @classmethod
    def _accept_a_single_value(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given or {}
        rules = {}
        for header, values in given.items():
            if not isinstance(values, list | tuple):
                values = [values]
            rules[header] = [_in_words(value) for value in values]
        return rules

    @field_validator("positive", mode="before")
    @classmethod
    def _accept_true_and_false(cls, given: object) -> object:
        if isinstance(given, bool):
            return str(given)
        return given


class EndpointSettings(Settings):
    """These settings derive the outcome from the follow-up, and say what is asked of a time to an event."""

    kind: Literal[
        "log-rate", "change", "horizon", "rano", "velocity", "progression", "volume-change", "volume-rate"
    ] = "log-rate"
    """The rule by which the outcome is derived. `progression` gives a time to an event, `volume-change` and
    `volume-rate` give a measurement, and the others a yes or a no."""
    threshold: float = -0.13
    """For `log-rate`: a good responder's relative change in volume, divided by the natural logarithm of the
    months, is at or below this."""
    percent_smaller: float | None = Field(default=None, le=100)
    """The percentage by which a responder's tumour shrinks. For `log-rate`, this and `at_months` together
    replace `threshold`."""
    at_months: float | None = Field(default=None, gt=1)
    """For `log-rate` and `horizon`: the time after treatment at which `percent_smaller` is meant. For
    `volume-change`: the time of the scan that is measured, which is the last one when this is empty."""
    window_months: float = Field(default=6, gt=0)
    """For `horizon`: how far from `at_months` the nearest scan may lie."""
    strict: bool = False
    """Whether a responder must pass the limit ("over 20%") and not merely reach it."""
    min_months: float = Field(default=12, gt=1)
    """The shortest follow-up that gives an outcome. For `velocity`, it applies to patients without new
    lesions."""
    rano_response: Literal["partial", "minor", "stable"] = "partial"
    """For `rano`: the least class that counts as a response (a change of −50%, of −25%, or under +25%)."""
    baseline_days: int = Field(default=90, ge=0)
    """How long before treatment a serial volume may have been measured and still serve as the baseline."""
    lesions_a_year: float = Field(default=4, gt=0)
    """For `velocity`: a patient with this many new lesions a year, or more, is at high risk."""
    growth_percent: float = Field(default=25, gt=0)
    """For `progression`: the growth in volume since treatment that counts, once it is confirmed."""
    horizon_months: float | None = Field(default=None, gt=0)
    """For a time to an event: the time by which its risk is predicted. When empty, it is the latest of
    1, 3, 6, 12, 24, 36 and 60 months at which 30% of the development set are still at risk."""
    event_by_months: float | None = Field(default=None, gt=0)
    """Turn a time to an event into a yes or a no: whether it happened by this time. Those without it who were
    followed for less are left out."""

    @property
    def rate(self) -> float:
        """Give the `log-rate` threshold in force, whether it was stated as such or as a shrinkage."""
        if self.percent_smaller is None or self.at_months is None:
            return self.threshold
        relative_change = -self.percent_smaller / 100
        return relative_change / math.log(self.at_months)

    @model_validator(mode="after")
    def _check_that_the_rule_is_complete(self) -> Self:
        has_percentage = self.percent_smaller is not None
        has_time = self.at_months is not None
        if self.kind == "change" and not has_percentage:
            raise ValueError("the endpoint change needs percent_smaller")
        if self.kind == "horizon" and not (has_percentage and has_time):
            raise ValueError("the endpoint horizon needs percent_smaller and at_months")
        if self.kind == "log-rate" and has_percentage != has_time:
            raise ValueError("the endpoint log-rate takes percent_smaller and at_months together")
        return self
