"""This module names the steps of a study, and says which of them each notebook shows."""

from dataclasses import dataclass

STEP_LABELS = {
    "files": "Files",
    "columns": "Columns",
    "outcome": "Outcome",
    "outlines": "Outlines",
    "features": "Features",
    "train": "Train",
    "results": "Results",
    "share": "Share",
}


@dataclass(frozen=True)
class Itinerary:
    """These are the steps that one notebook, or the app's own tab, leads through."""

    steps: tuple[str, ...]
    following: str = ""
    """The notebook to open next, and what for."""
    predicts: bool = False

    @property
    def starts_studies(self) -> bool:
        """Whether a study can be begun here."""
        return "files" in self.steps


WHOLE_STUDY = Itinerary(
    ("files", "columns", "outcome", "outlines", "train", "results", "share"), predicts=True
)
ITINERARIES = {
    "00_whole_study": WHOLE_STUDY,
    "01_preprocess": Itinerary(
        ("files", "columns", "outcome", "outlines"), "02_extract, to measure each tumour"
    ),
    "02_extract": Itinerary(("features",), "03_train, to build the model"),
    "03_train": Itinerary(("train",), "04_explain, to see the results"),
    "04_explain": Itinerary(("results",), "05_predict to use the model, or 06_report to download the report"),
    "05_predict": Itinerary((), predicts=True),
    "06_report": Itinerary(("share",), "05_predict, to use the model for a new patient"),
}


def notebook_for(step: str) -> str:
    """Give the notebook that is devoted to a step."""
    return next(
        name
        for name, itinerary in ITINERARIES.items()
        if step in itinerary.steps and itinerary is not WHOLE_STUDY
    )
