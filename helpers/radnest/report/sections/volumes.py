"""What became of the tumours' volumes, where the sheet gives them."""

import pandas as pd

from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.report.document.parts import Picture, Section
from radnest.report.evidence import Evidence
from radnest.report.figures.volumes import rano_counts, volumes_figure
from radnest.report.prose import Prose

_PROSE = Prose(__name__)
_TITLE = "Volumes in follow-up"


def volumes(evidence: Evidence) -> Section | None:
    """Show the course of each tumour of the development set, and count each set's RANO classes."""
    by_set = {}
    for split in ("development", "test"):
        by_set[split] = evidence.volumes[evidence.volumes.index.isin(evidence.ids_in(split))]
    if by_set["development"].index.nunique() < FEWEST_PATIENTS:
        return None
    counts = {split: rano_counts(scans) for split, scans in by_set.items() if len(scans)}
    caption = _PROSE.write("caption", counts=counts)
    picture = Picture.of(
        "volumes", _TITLE, caption, volumes_figure(by_set["development"]), evidence.synthetic
    )
    numbers = pd.concat(counts, names=["split", "rano_class"]).reset_index(name="n")
    return Section(_TITLE, [picture], {"rano": numbers}, summary=_PROSE.write("summary", counts=counts))
