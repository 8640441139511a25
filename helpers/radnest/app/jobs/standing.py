"""This module describes where a study stands, as the job in `overview` finds it and the screens show it."""

from collections import Counter
from dataclasses import dataclass, field

import pandas as pd

from radnest.app.jobs.lesion_pictures import LesionFiles
from radnest.app.jobs.viewing import FilesToView
from radnest.protocol.scans import ScanSettings
from radnest.report.pages.gallery import GalleryCard
from radnest.study.records.lesion_matches import PatientMatch
from radnest.study.records.patient_files import PatientFiles


@dataclass(frozen=True)
class BatchCount:
    """These are the patients in one batch of scans."""

    whole: int
    """Those with a scan and an outline."""
    faulty: int
    replaced: tuple[str, ...] = ()
    """The patients for whom a later batch has other files."""


@dataclass
class Outlines:
    """This is what is known of a study's scans and outlines."""

    structures: list[list[str]]
    sequences: list[list[str]]
    """With `structures`, the names that each patient's files offer."""
    lesion_question: str
    lesion_matches: list[PatientMatch]
    lesion_files: dict[str, LesionFiles] = field(default_factory=dict)
    """The files that each of those matches is about, by its key."""
    settings: ScanSettings = field(default_factory=ScanSettings)
    """The study's settings, with the sequences named if all were asked for."""
    modalities: dict[str, str] = field(default_factory=dict)
    guessed: list[str] = field(default_factory=list)
    """The sequences that are taken for MRI only because their files do not say."""
    bin_widths: set[float] = field(default_factory=set)
    unprepared: int = 0
    """How many of those who take part are still to be prepared."""
    unusable: int = 0
    identified: int = 0
    """How many patients' DICOM headers still identify them."""
    second_reader: list[str] = field(default_factory=list)
    """Sentences on how well a second reader's outlines agree."""
    cards: list[GalleryCard] = field(default_factory=list)
    summary: pd.DataFrame = field(default_factory=pd.DataFrame)
    left_out_by_user: dict[str, str] = field(default_factory=dict)
    to_view: dict[str, FilesToView] = field(default_factory=dict)
    """The files of each patient whose scan can be shown, whether they have an outline or not."""
    files: dict[str, PatientFiles] = field(default_factory=dict)
    """The same files as the study knows them."""
    fingerprints: set[str] = field(default_factory=set)
    """A hash for each outline in use. It changes with the files, and with what is chosen from them."""

    @property
    def is_any_prepared(self) -> bool:
        """Whether any patient has a prepared scan."""
        return any(files.prepared for files in self.to_view.values())

    @property
    def unconfirmed_matches(self) -> list[PatientMatch]:
        """The patients whose lesions the user has still to match to the sheet's rows."""
        return [match for match in self.lesion_matches if not match.is_accepted]


@dataclass
class TrainingPlan:
    """This is what training would use and do, if it were started now."""

    sheet_predictors: list[str]
    sheet_features: int
    """How many image features come ready-made from the sheet."""
    predicts: str = ""
    """What a prediction will be, such as a risk by a certain time."""
    development: str = ""
    test: str = ""
    """With `development`, the patients on that side of the split, in words."""
    split_notes: list[str] = field(default_factory=list)
    scorings: int = 0
    """How often a test set has been scored."""
    seconds: float = 0
    needs_new_split: str = ""
    """Why the stored test set cannot be kept, if it cannot."""
    refusal: str = ""
    """Why training cannot start, if it cannot."""


@dataclass
class Overview:
    """This is all that the screens need to know of a study, beyond its settings and its sheets."""

    problem: str = ""
    """Why the rows could not be joined to the scans, if they could not."""
    batches: dict[str, BatchCount] = field(default_factory=dict)
    synthetic: bool = False
    row_count: int = 0
    paired_count: int = 0
    included_count: int = 0
    pairing: list[str] = field(default_factory=list)
    pairs: pd.DataFrame = field(default_factory=pd.DataFrame)
    shifted_ids: str = ""
    """The warning that many rows now hold another ID's values, if they do."""
    taking_part: str = ""
    unit: str = "patient"
    """The word for a row. It is "case" if a patient has several."""
    left_out: Counter[str] = field(default_factory=Counter)
    outlines: Outlines | None = None
    """This is None in a study without scans."""
    plan: TrainingPlan | None = None
    had_results: bool = False
    is_measured: bool = False
    is_trained: bool = False
    is_reported: bool = False
    """These three say whether the results on disk were made from the present settings and data."""
