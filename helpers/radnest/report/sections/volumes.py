"""What became of the tumours' volumes, where the sheet gives them."""

from radnest.fitted.privacy import FEWEST_PATIENTS
from radnest.report.document.parts import Paragraph, Picture, Section
from radnest.report.evidence import Evidence
from radnest.report.figures.volumes import rano_counts, volumes_figure
from radnest.report.prose import Prose

_PROSE = Prose(__name__)
_TITLE = "Volumes in follow-up"


def volumes(evidence: Evidence) -> Section | None:
    """Show each tumour's course, and count the RANO classes."""
    if evidence.volumes.index.nunique() < FEWEST_PATIENTS:
        return None
    counts = rano_counts(evidence.volumes)
    picture = Picture.of(
        "volumes", _TITLE, _PROSE.write("caption"), volumes_figure(evidence.volumes), evidence.synthetic
    )
    numbers = {"rano": counts.rename_axis("rano_class").reset_index(name="n")}
    return Section(_TITLE, [Paragraph(_PROSE.write("counts", counts=counts)), picture], numbers)
