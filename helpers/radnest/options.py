"""The options that a person can give on the command line or in a notebook's form, each declared once.

Everything else is derived from these declarations: a command's options in `cli/shared.py`, the form's fields
in `app/form.py`, and the changes to the protocol in `protocol/typed.py`.

To add an option for a setting, declare it here and add it to `SETTING_OPTIONS`. Then name it in each command
and in each notebook's source that should offer it.

This module uses the standard library alone, so that `radnest --help` starts at once.
"""

from dataclasses import dataclass, replace
from pathlib import Path


@dataclass(frozen=True)
class UserOption:
    """One choice that a person can make on the command line, in a notebook's form, or in both."""

    name: str
    """The name of the form's field. On the command line, `test_share` is spelt `--test-share`."""
    help: str
    metavar: str = ""
    """What stands for the value in `--help`, as in `--table FILE`."""
    value_type: type = str
    """An option of type `bool` is a switch, which takes no value."""
    setting: str = ""
    """The setting of the protocol that the option sets, if it sets one."""
    repeatable: bool = False
    """Whether the command line takes it several times."""
    form_help: str = ""
    """What the form says instead of `help`, where a value is written differently there."""
    flag: str = ""
    """Its spelling on the command line, where that does not follow from `name`."""
    default: object = None
    required: bool = False
    minimum: int | None = None
    maximum: int | None = None


# The study's files

TABLE = UserOption("table", "The sheet of patients, or a table of ready-made features.", "FILE", Path)
TABLES = replace(
    TABLE,
    help="The sheet of patients, or a table of ready-made features. Several are joined by ID.",
    repeatable=True,
)
VOLUMES = UserOption("volumes", "A second sheet of serial volumes, with a row for each scan.", "FILE", Path)
SCANS = UserOption("scans", "A folder or ZIP of scans and outlines.", "FOLDER_OR_ZIP", Path)
SECOND_MASKS = UserOption(
    "second_masks", "A folder or ZIP of a second reader's outlines.", "FOLDER_OR_ZIP", Path
)
NO_SECOND_MASKS = UserOption(
    "no_second_masks", "Take the second reader's outlines out of the study.", value_type=bool
)
EXCLUDE = UserOption(
    "exclude",
    "Leave a patient out.",
    "ID[:REASON]",
    repeatable=True,
    form_help="Patients to leave out, as `ID: reason`, separated by semicolons.",
)
INCLUDE = UserOption("include", "Take back a patient who was left out.", "ID", repeatable=True)
CONFIRM_IDS = UserOption(
    "confirm_ids",
    "The sheet's IDs are right, although many rows now hold another ID's values.",
    value_type=bool,
)
CONFIRM_LESIONS = UserOption(
    "confirm_lesions",
    "The lesions are matched to the right rows in the study's lesions.csv, which an earlier run wrote.",
    value_type=bool,
)

# The sheet's columns

ID = UserOption("id", "The column of patient IDs.", "COLUMN", setting="table.id")
OUTCOME = UserOption(
    "outcome",
    "The column with the outcome: yes or no, or a measurement. Without one, it is derived from volumes.",
    "COLUMN",
    setting="table.outcome",
)
POSITIVE = UserOption(
    "positive", "The outcome's value that counts as the event.", "VALUE", setting="table.positive"
)
TIME = UserOption(
    "time",
    "The column with the time to the event or to the last contact, or with that date.",
    "COLUMN",
    setting="table.time",
)
TIME_UNIT = UserOption(
    "time_unit",
    "The unit of those times, if their header gives none.",
    "days|months|years",
    setting="table.time_unit",
)
COMPETING = UserOption(
    "competing",
    "A competing event, such as death: its column, or its value in the outcome's.",
    "COLUMN|VALUE",
    setting="table.competing",
)
HORIZON = UserOption(
    "horizon",
    "The months by which the risk of the event is predicted.",
    "MONTHS",
    float,
    setting="endpoint.horizon_months",
)
EVENT_BY = UserOption(
    "event_by",
    "Make a yes/no outcome of the times: the event by so many months.",
    "MONTHS",
    float,
    setting="endpoint.event_by_months",
)
DATE = UserOption(
    "date",
    "The column of treatment dates. The latest patients become the test set.",
    "COLUMN",
    setting="table.date",
)
GROUP = UserOption(
    "group", "The column that names the patient, where one has several rows.", "COLUMN", setting="table.group"
)
SITE = UserOption("site", "The column that names the hospital or scanner.", "COLUMN", setting="table.site")
PREDICTORS = UserOption(
    "predictors",
    "Further columns to use, separated by commas, or `all`.",
    "all|COLUMN,...",
    setting="table.predictors",
)
COLUMN = UserOption(
    "column",
    'Say what a column is: "Ki67: predictor", "Location: category", "Location: 2=1", "Volume: mm3".',
    '"HEADER: WHAT"',
    repeatable=True,
    form_help="What columns are, as `Location: category; Location: 2=1; Volume: mm3`.",
)
KEEP_ROWS = UserOption(
    "keep_rows",
    "Read only the rows that have this value.",
    "COLUMN=VALUE",
    repeatable=True,
    form_help="The rows to read, as `Structure=GTV-1`, separated by semicolons.",
)

# What things are called in the scans' files

STRUCTURE = UserOption(
    "structure",
    "The outline's name or label.",
    "NAME",
    setting="scans.structure",
    repeatable=True,
    form_help="The outline's name. Separate spellings by commas.",
)
SEQUENCE = UserOption(
    "sequence",
    "The series to measure, or `all`.",
    "NAME",
    setting="scans.sequence",
    repeatable=True,
    form_help="The series to measure. Separate several by commas, or write `all`.",
)
BRAIN = UserOption(
    "brain",
    "The name of a brain mask among the outlines, to keep a rim within it.",
    "NAME",
    setting="scans.brain",
)
RIM = UserOption("rim", "The name of an edited rim among the outlines.", "NAME", setting="scans.rim")
MODALITY = UserOption(
    "modality",
    "What the scans are, if their files do not say: mr, ct, pet or map; or ADC=map for one sequence.",
    "KIND",
    setting="scans.modality",
    repeatable=True,
    form_help="What the scans are, if their files do not say: `mr`, `ct`, `pet` or `map`.",
)

# The method

PRESET = UserOption(
    "preset",
    "The workflow: `recommended`, or a published one.",
    "NAME",
    form_help="The workflow. Empty: as before, at first `recommended`.",
)
PROTOCOL = UserOption(
    "protocol", "A colleague's bundle.zip or protocol.yaml, to repeat their study.", "FILE", Path
)
PARAMS = UserOption("params", "A PyRadiomics parameter file.", "YAML", Path)
FEATURE = UserOption(
    "feature", "The feature, named as a column is, such as original_glcm_Contrast.", "NAME", required=True
)
MAP_FILE = UserOption("out", "The file to write: .nii.gz, .nii, .nrrd or .mha.", "FILE", Path, required=True)
KERNEL_RADIUS = UserOption(
    "kernel_radius",
    "How many voxels the kernel reaches from its centre. Default: as in --params, or else 1.",
    "N",
    int,
)
TEST_SHARE = UserOption(
    "test_share",
    "The fraction of patients set aside as a test set, such as 0.15; 0 for nested validation alone.",
    "FRACTION",
    float,
    setting="split.test_share",
)
REPEATS = UserOption(
    "repeats", "How often the nested validation is repeated (3).", "N", int, setting="validation.repeats"
)
SEED = UserOption("seed", "A whole number that fixes every random choice (0).", "N", int, setting="seed")
SETTINGS = UserOption(
    "settings",
    "Any setting of the protocol.",
    "KEY=VALUE",
    flag="--set",
    repeatable=True,
    form_help="Any other setting, as `endpoint.min_months: 24`, separated by semicolons.",
)

# How far and where a study runs

UNTIL = UserOption(
    "until", "The last step to run: prepare, extract, train, explain or report.", "STEP", default="report"
)
REDRAW_SPLIT = UserOption("redraw_split", "Draw the test set anew. The report will say so.", value_type=bool)
JOBS = UserOption("jobs", "How many cores to use; all by default.", "N", int, minimum=1)
SCHEDULER = UserOption("scheduler", "Work on this Dask cluster.", "ADDRESS")

# The examples

EXAMPLE = UserOption(
    "example",
    "synthetic, sarcoma or meningioma (yes or no), synthetic-time (a time to an event) or "
    "synthetic-measurement.",
    "NAME",
    default="synthetic",
)
PATIENTS = UserOption(
    "patients", "The size of the synthetic cohort.", "N", int, default=120, minimum=1, maximum=5000
)

# One new patient

SCAN = UserOption("scan", "The new patient's scan, or their folder or ZIP.", "PATH", Path)
MASK = UserOption("mask", "That scan's outline, if it is not in the same folder or ZIP.", "PATH", Path)
PATIENT = UserOption("patient", "Which row of the sheet that scan belongs to.", "ID")
PERTURBATIONS = UserOption(
    "perturbations",
    "Add the range over N slightly different outlines.",
    "N",
    int,
    default=0,
    minimum=0,
    maximum=200,
)

TIME_OPTIONS = (TIME, TIME_UNIT, COMPETING)
COLUMN_OPTIONS = (ID, OUTCOME, POSITIVE, *TIME_OPTIONS, HORIZON, EVENT_BY, DATE, GROUP, SITE, PREDICTORS)
SCAN_NAME_OPTIONS = (STRUCTURE, SEQUENCE, BRAIN, RIM, MODALITY)
VALIDATION_OPTIONS = (TEST_SHARE, REPEATS, SEED)
SETTING_OPTIONS = COLUMN_OPTIONS + SCAN_NAME_OPTIONS + VALIDATION_OPTIONS
"""Every option that stands for one setting of the protocol."""
