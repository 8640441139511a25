"""The frozen model and its file: the whole path from a raw scan to a prediction, as plain data."""

import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, PlainSerializer, PlainValidator

from radnest import __version__
from radnest.classifiers.registry import CLASSIFIERS
from radnest.cohort.columns.recipe import Recipe
from radnest.errors import InputError, listing
from radnest.fitted.predictor import Predictor
from radnest.imaging.modality import stated_by_label
from radnest.measuring.sequences import labelled_remark
from radnest.migrations.earlier_results import EarlierResults
from radnest.migrations.model import MODEL_FORMAT, upgrade_model
from radnest.migrations.model_review import review_model
from radnest.migrations.releases import is_newer_release
from radnest.migrations.study_review import review_beside
from radnest.model.applicability import Applicability
from radnest.model.bundled import MAX_BYTES, MAX_MEGABYTES, member_of
from radnest.model.checks import image_check_doubts, passes_row_check
from radnest.model.cohort_statistics import CohortStatistics
from radnest.model.steadiness import Steadiness
from radnest.model.validation import Validation
from radnest.outcomes.kind import OutcomeKind
from radnest.outcomes.registry import outcome_kind_from_state
from radnest.packing import DamagedError, State, checksum, is_another_kind_of_zip, pack, unpack
from radnest.protocol import Protocol
from radnest.protocol.scans import AS_STORED, MODALITY_WORDS
from radnest.protocol.typed import option_changes

MODEL_FILE = "model.radnest"
SMALL_MODEL_FILE = "small_model.radnest"
_FORMAT_NAME = "radnest-model"
_ZIP_SIGNATURE = b"PK"
_GET_ANOTHER = "Get a new copy, or train the model again."


def _read_outcome_kind(given: Any) -> OutcomeKind:
    if isinstance(given, OutcomeKind):
        return given
    return outcome_kind_from_state(given)


class ModelCard(BaseModel, frozen=True):
    """What a person, and a prediction, need to know about a model besides its arithmetic."""

    description: str
    outcome_kind: Annotated[
        OutcomeKind, PlainValidator(_read_outcome_kind), PlainSerializer(lambda kind: kind.to_state())
    ]
    synthetic: bool
    from_scans: bool
    """Whether the study measured scans itself, and so knows how to measure a new one."""
    image_columns: list[str]
    """The predictors that come from the scan. The others come from a sheet or a form."""
    sequences: dict[str, list[str]] = {"": []}
    """For each sequence's label, the words, such as T1, that were common in the training scans' names."""
    map_levels: dict[str, float] = {}
    """For each sequence that is a quantitative map, about how high its values reach in a tumour."""
    validation: Validation
    applicability: Applicability
    cohort_statistics: CohortStatistics | None = None
    """What the model's own cohort is known by, if it is offered as an external one."""
    site_column: str | None = None
    """The header of the patient's site, for a model that evens out its sites' image features."""
    made_with: str = __version__
    upgraded_from: str = ""
    """For a model that was stored in an earlier format, the checksum of that file."""


@dataclass(frozen=True)
class FrozenModel:
    """A final model with all that it needs to predict for a new patient."""

    card: ModelCard
    protocol: Protocol
    predictor: Predictor
    recipe: Recipe
    """How the sheet's columns were read and derived."""
    row_check: State
    image_check: State | None
    stated_modalities: frozenset[str] = frozenset()
    """The labels of the sequences of which the user has said that the new files have the model's modality."""
    is_under_test: bool = False
    """Whether it is used on patients whose outcome is known, and so may show in a later scan."""

    @property
    def table_columns(self) -> list[str]:
        """The columns that a prediction without a scan needs."""
        if self.card.site_column:
            return [*self.predictor.columns, self.card.site_column]
        return self.predictor.columns

    @property
    def sheet_columns(self) -> list[str]:
        """The columns that a prediction from a scan still needs from a sheet or a form."""
        from_scan = set(self.card.image_columns)
        return [name for name in self.table_columns if name not in from_scan]

    @cached_property
    def installation_doubts(self) -> list[str]:
        """The reasons why scans may be measured differently here than where the model was trained."""
        if self.image_check is None:
            return []
        return image_check_doubts(self.image_check, self.protocol, self.card.applicability)

    def with_steadiness(self, steadiness: Steadiness | None) -> "FrozenModel":
        """Give the model with these figures, which the file of an earlier release lacks."""
        validation = self.card.validation.model_copy(update={"steadiness": steadiness})
        return replace(self, card=self.card.model_copy(update={"validation": validation}))

    def reading(self, **names: str | int | Iterable[str] | None) -> "FrozenModel":
        """Give the model with other names for `structure`, `sequence`, `brain` or `rim`, for new files.

        `modality` says what those files are.
        """
        changes = option_changes(names)
        if not changes:
            return self
        if "scans.sequence" in changes:
            changes["scans.sequence"] = self.protocol.scans.with_other_spellings(
                changes["scans.sequence"] or ()
            )
        modality = changes.pop("scans.modality", ())
        return replace(self, protocol=self.protocol.changed(changes)).for_files_of(modality)

    def for_files_of(self, modality: object) -> "FrozenModel":
        """Give the model for files of which the user says this, as in `scans.modality`. Refuse another."""
        said = self.protocol.changed({"scans.modality": modality}).scans
        labels = set(self.stated_modalities)
        trained_by_label = {label: self.protocol.scans.modality_of(label) for label in said.labels}
        for label, stated in stated_by_label(said, trained_by_label).items():
            trained = trained_by_label[label]
            if stated not in MODALITY_WORDS or trained not in MODALITY_WORDS:
                continue
            if stated != trained:
                refusal = (
                    f"This model learnt from {MODALITY_WORDS[trained]}, "
                    f"and cannot predict from {MODALITY_WORDS[stated]}."
                )
                raise InputError(labelled_remark(label, refusal))
            labels.add(label)
        return replace(self, stated_modalities=frozenset(labels))

    @property
    def measuring_protocol(self) -> Protocol:
        """The protocol for new scans. A model that records no modality measures them as they are stored.

        A new patient is still to be treated, so of several visits the latest is measured.
        """
        scans = self.protocol.scans
        visit = "planning" if self.is_under_test else "latest"
        scans = scans.model_copy(update={"visit": visit, "modality": scans.modality or (AS_STORED,)})
        return self.protocol.model_copy(update={"scans": scans})

    def to_bytes(self) -> bytes:
        """Give the content of the model's file."""
        return pack(
            {
                "format": _FORMAT_NAME,
                "format_version": MODEL_FORMAT,
                "card": self.card.model_dump(mode="json"),
                "protocol": self.protocol.model_dump(mode="json"),
                "recipe": self.recipe.model_dump(mode="json"),
                "predictor": self.predictor.to_state(),
                "row_check": self.row_check,
                "image_check": self.image_check,
            }
        )


def load_model(path: str | Path, say: Callable[[str], None] | None = None) -> FrozenModel:
    """Open a model file, or the one in a study folder or a bundle. No code in the file is ever run.

    If an earlier release made the model on a misreading, `say` is told so. Without it, that is a warning.
    """
    path = Path(path).expanduser()
    if path.is_dir():
        path = path / MODEL_FILE
    model, is_upgraded = _read_model(path)
    review = EarlierResults(misreadings=tuple(model.card.validation.misreadings))
    if is_upgraded:
        row_count = sum(estimate.rows for estimate in model.card.validation.estimates)
        in_its_study = review_beside(path, model.card.upgraded_from)
        review = in_its_study or review_model(model.predictor, model.protocol.table, row_count)
        validation = model.card.validation.with_review(review)
        model = replace(model, card=model.card.model_copy(update={"validation": validation}))
    for paragraph in review.describe_model():
        if say:
            say(paragraph)
        else:
            warnings.warn(paragraph, stacklevel=2)
    return model


def load_quietly(path: str | Path) -> FrozenModel:
    """Open a model as `load_model` does, for a caller that has told the user of any misreading."""
    return load_model(path, say=lambda _: None)


def _read_model(path: Path) -> tuple[FrozenModel, bool]:
    """Give the model, and whether its file is in an earlier format."""
    content = _read_file(path)
    state = _unpack_model(content, path)
    version = state.get("format_version")
    if isinstance(version, int) and version > MODEL_FORMAT:
        raise _newer(path, f"model format {version}; this one reads up to {MODEL_FORMAT}")
    try:
        upgrade_model(state, checksum(content))
        model = FrozenModel(
            card=ModelCard.model_validate(state["card"]),
            protocol=Protocol.model_validate(state["protocol"]),
            predictor=Predictor.from_state(state["predictor"]),
            recipe=Recipe.model_validate(state["recipe"]),
            row_check=state["row_check"],
            image_check=state["image_check"],
        )
        if passes_row_check(model.row_check, model.predictor):
            return model, version != MODEL_FORMAT
        problem = "fails its own check cases, so its predictions would be wrong"
    except (KeyError, ValueError, TypeError, IndexError, AttributeError):
        problem = "is damaged: parts of the model are missing or altered"
    # A later release may add a setting or a classifier without a new format.
    made_with = _made_with(state)
    if is_newer_release(made_with):
        raise _newer(path, f"{made_with}; this one is {__version__}")
    unknown = _unknown_classifiers(state)
    if unknown:
        raise InputError(
            f"{path.name} was made by a radnest with a classifier that this one lacks ({listing(unknown)}). "
            "Use the same radnest as the model's author."
        )
    raise InputError(f"{path.name} {problem}. {_GET_ANOTHER}")


def _read_file(path: Path) -> bytes:
    if not path.is_file():
        raise InputError(f"There is no model at {path}. Training a study writes one, called {MODEL_FILE}.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path.name} is larger than a model can be ({MAX_MEGABYTES} MB).")
    return member_of(path, MODEL_FILE) or path.read_bytes()


def _unpack_model(content: bytes, path: Path) -> State:
    try:
        state = unpack(content, MAX_BYTES)
    except DamagedError:
        if _is_another_kind_of_file(content, path):
            raise _not_a_model(path) from None
        raise InputError(f"{path.name} is damaged, or is not a radnest model. {_GET_ANOTHER}") from None
    if state.get("format") != _FORMAT_NAME:
        raise _not_a_model(path)
    return state


def _is_another_kind_of_file(content: bytes, path: Path) -> bool:
    """Tell whether a file that cannot be unpacked never was a model, as opposed to being a damaged one."""
    if path.suffix == Path(MODEL_FILE).suffix:
        return False
    if not content.startswith(_ZIP_SIGNATURE):
        return True
    return is_another_kind_of_zip(content)


def _not_a_model(path: Path) -> InputError:
    return InputError(
        f"{path.name} is not a radnest model. Give the file {MODEL_FILE}, or the bundle.zip that holds it."
    )


def _newer(path: Path, details: str) -> InputError:
    return InputError(f"{path.name} was made by a newer radnest ({details}). Update radnest to use it.")


def _made_with(state: State) -> str:
    """Give the release that wrote a model, or nothing if even that cannot be read."""
    try:
        return str(state["card"]["made_with"])
    except (KeyError, TypeError):
        return ""


def _unknown_classifiers(state: State) -> list[str]:
    """Give the classifiers that a model's protocol lists, and that are not registered here."""
    try:
        return [name for name in state["protocol"]["model"]["candidates"] if name not in CLASSIFIERS]
    except (KeyError, TypeError):
        return []
