"""This module holds what was found when a study of format 1 was first opened, and puts it into words."""

from pydantic import BaseModel

from radnest.protocol.cohort import KeptReadings


class EarlierResults(BaseModel, frozen=True):
    """These are the findings on results of release 0.2.0. They name no patient, so a model may hold them."""

    model: str = ""
    """The checksum of the model's file. It is empty if the study had none."""
    misreadings: tuple[str, ...] = ()
    """A sentence for each fault that makes all the results unreliable."""
    site: str = ""
    """A sentence, if the outcome differs between sites."""
    site_alone: float | None = None
    cautions: tuple[str, ...] = ()
    """What a verdict now says of predictors that the user chose to keep."""
    used_identifiers: bool = False
    """Whether hospital numbers, birth dates or the like were predictors, and so stand in the tables."""
    split_divides_patients: bool = False
    modalities: dict[str, str] = {}
    """By the sequence's label, the modality as which the study goes on, if any sequence is not MRI."""
    kept_readings: KeptReadings = {}
    """What makes this release read the sheet as 0.2.0 did, wherever that was not wrong."""

    @property
    def faults(self) -> list[str]:
        """All that the user must be told on opening the study or its model."""
        if self.site:
            return [*self.misreadings, self.site]
        return list(self.misreadings)

    def describe_study(self) -> list[str]:
        """Say what was misread and what to do, in one paragraph. A sound study gives none."""
        if not self.faults:
            return []
        sentences = [
            "Do not rely on this study's results. Release 0.2.0 made them, and missed what is now caught.",
            *self.faults,
            "The results can still be read. Run the study again to replace them; they then go to previous/.",
        ]
        if self.split_divides_patients:
            sentences.append(
                "Some patients have rows in both the development set and the test set, so the model was "
                "tested on patients that it had learnt from. That run must therefore draw the test set again "
                "(--redraw-split)."
            )
        return [" ".join(sentences)]

    def describe_run(self) -> list[str]:
        """Say why a run is about to replace the results."""
        if not self.faults:
            return []
        return [" ".join(["This run is to replace the unsound results of release 0.2.0.", *self.faults])]

    def describe_model(self) -> list[str]:
        """Say the same of the model."""
        if not self.faults:
            return []
        sentences = [
            "Do not rely on this model. Release 0.2.0 made it, and missed what is now caught.",
            *self.faults,
            "It predicts what it always did. Its study should be run again with this release.",
        ]
        return [" ".join(sentences)]
