"""Settings for trying other outlines of the same tumour."""

from pydantic import Field

from radnest.protocol.section import Settings


class RobustnessSettings(Settings):
    perturbations: int = Field(default=3, ge=0, le=50)
    """Perturbed outlines a patient, which stand in where there is no second reader. 0: none."""
    patients: int = Field(default=30, ge=10)
    """How many development patients get them."""
    border_mm: float = Field(default=1, gt=0, le=2)
    """How far a perturbed border typically lies from the drawn one."""
