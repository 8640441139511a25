"""Settings for trying other outlines of the same tumour."""

from pydantic import Field

from radnest.protocol.section import Settings


class RobustnessSettings(Settings):
    """Where there is no second reader, slightly changed outlines show how much the features depend on one."""

    perturbations: int = Field(default=3, ge=0, le=50)
    """How many changed outlines are made for a patient. With 0, none is made."""
    patients: int = Field(default=30, ge=10)
    """How many patients of the development set get such outlines."""
    border_mm: float = Field(default=1, gt=0, le=2)
    """How far a changed border typically lies from the drawn one."""
