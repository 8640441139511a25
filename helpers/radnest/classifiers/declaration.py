"""Everything that the rest of the package needs to know about a classifier."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from radnest.extras import OptionalPackage
from radnest.fitted.scorers import Scorer

Candidate = dict[str, float]
"""One choice of a classifier's settings, such as ``{"trees": 100, "max_depth": 8}``."""

_ANY_POSITIVE_NUMBER = (1e-12, 1e6)


def _no_obstacle() -> str:
    return ""


def _no_time(rows: int) -> float:
    return 0.0


@dataclass(frozen=True, eq=False, kw_only=True)
class Classifier:
    """A classifier's declaration. Only the first four fields are required."""

    name: str
    """Its name in a protocol and in result files."""
    title: str
    """Its name for readers, as it would stand in the middle of a sentence."""
    fit: Callable[..., Scorer]
    """Called as ``fit(sample, **candidate)``. Every setting arrives as a float, even a number of trees."""
    candidates: tuple[Candidate, ...]
    """The settings among which the inner folds choose, unless the protocol lists others.

    The strongest smoothing comes first, since the first candidate wins a tie. The first one also names
    every setting that there is, and gives the value of a setting that a user's candidate leaves out.
    """
    limits: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """The lowest and highest value of each setting. One that is not listed may be any positive number."""

    # What it can do.
    outcomes: tuple[str, ...] = ("yes_no",)
    """The names of the kinds of outcome that it can fit."""
    weighs_classes: bool = True
    """Whether it gives the two classes equal weight, however rare one of them is."""
    steadying: float = 0
    """The fraction of `model.steadiness` that it gets, or 0 if it cannot learn from shifted copies of rows.

    A model that uses every column can cancel one feature's error with another's, and bears the most. In a
    steadied blend, this is also how much it counts.
    """
    is_boosted: bool = False
    """Whether its trees add up one after another, so that `early_stopping` can drop the last ones."""
    bounded_scores: bool = True
    """Whether bounded inputs give it moderate scores, which can go into the calibrator as they are."""
    holds_patient_rows: bool = False
    """Whether the fitted model is made of training rows. It is then the final model only by permission."""
    can_be_final: bool = True
    """Whether it can be saved as the final model. If not, it is only compared with the others."""
    scorers: tuple[type[Scorer], ...] = ()
    """Its own types of scorer, which a study's work files may hold but a model file may not."""

    # What it needs.
    package: OptionalPackage | None = None
    """The optional package that fits it."""
    obstacle: Callable[[], str] = _no_obstacle
    """Gives the reason why it cannot run here, or "" if it can. The study then goes on without it.

    This is asked only of a classifier that cannot be final. For any other, a missing package stops the
    study before training starts.
    """
    most_rows: int | None = None
    """The largest number of training rows for which its memory and time are bearable."""
    seconds_a_fit: Callable[[int], float] = _no_time
    """Gives the rough CPU seconds of one fit to so many rows, for the warning about long training."""

    # How the report describes it.
    short_title: str = ""
    """A shorter name for the labels of a crowded figure, if the title is long."""
    methods_sentence: str = ""
    """A sentence for the Methods of a study that used it, such as where it was published."""
    selects_as_it_fits: bool = False
    """Whether its penalty drops columns."""
    is_pruned: bool = False
    """Whether a library grows its trees, and their leaves of too few patients are removed afterwards."""

    def complete_candidates(self, candidates: tuple[Candidate, ...]) -> tuple[Candidate, ...]:
        """Give the candidates with the settings that each leaves out filled in.

        Raises ValueError for a setting that the classifier does not have, or a value outside its limits.
        """
        defaults = self.candidates[0]
        completed = []
        for candidate in candidates:
            for setting, value in candidate.items():
                self.check_setting(setting, value)
            settings = defaults | candidate
            completed.append({setting: float(value) for setting, value in settings.items()})
        return tuple(completed)

    def check_setting(self, setting: str, value: float) -> None:
        """Raise ValueError unless the classifier has this setting and the value lies within its limits."""
        known = self.candidates[0]
        if setting not in known:
            raise ValueError(f"{self.name} has no setting {setting}, only {', '.join(known)}")
        low, high = self.limits.get(setting, _ANY_POSITIVE_NUMBER)
        if not low <= value <= high:
            raise ValueError(f"{setting} of {self.name} must lie between {low:g} and {high:g}")
