"""The frozen model and its file: the whole path from a raw scan to a probability, as plain data."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel

from radnest import __version__
from radnest.errors import InputError
from radnest.fitted.predictor import Predictor
from radnest.model.applicability import Applicability
from radnest.model.bundled import MAX_BYTES, member_of
from radnest.model.checks import image_check_doubts, passes_row_check
from radnest.model.validation import Validation
from radnest.packing import DamagedError, State, pack, unpack
from radnest.protocol import Protocol
from radnest.protocol.typed import reading_changes

FORMAT = "radnest-model"
FORMAT_VERSION = 1


class ModelCard(BaseModel, frozen=True):
    """What a person, and the prediction, need to know about a model besides its arithmetic."""

    description: str
    labels: tuple[str, str]
    """Words for outcome 0 and 1."""
    synthetic: bool
    from_scans: bool
    """Whether the study measured scans itself, and so knows how to measure a new one."""
    image_columns: list[str]
    """The predictors that come from the scan. The others come from a sheet or a form."""
    sequences: dict[str, list[str]] = {"": []}
    """For each sequence's label, what the training patients' scans were commonly called."""
    validation: Validation
    experience: Applicability
    site_column: str | None = None
    """The header of the patient's site, for a model that evens out its sites' image features."""
    made_with: str = __version__


@dataclass(frozen=True)
class FrozenModel:
    card: ModelCard
    protocol: Protocol
    predictor: Predictor
    recipe: State
    """How the sheet's columns were read and derived."""
    row_check: State
    image_check: State | None

    @property
    def sheet_columns(self) -> list[str]:
        from_scan = set(self.card.image_columns)
        return [name for name in self.table_columns if name not in from_scan]

    @property
    def table_columns(self) -> list[str]:
        """All that a prediction without a scan needs."""
        return [*self.predictor.columns, *filter(None, [self.card.site_column])]

    @cached_property
    def installation_doubts(self) -> list[str]:
        """Why scans may be measured differently here. Worked out before the first prediction from a scan."""
        if self.image_check is None:
            return []
        return image_check_doubts(self.image_check, self.protocol, self.card.experience)

    def reading(self, **names: str | Iterable[str] | None) -> "FrozenModel":
        """The model with other names for `structure`, `sequence`, `brain` or `rim`, as new files may need."""
        changes = reading_changes(**names)
        if "scans.sequence" in changes:
            changes["scans.sequence"] = self.protocol.scans.respelt(changes["scans.sequence"] or ())
        return replace(self, protocol=self.protocol.changed(changes)) if changes else self

    def to_bytes(self) -> bytes:
        return pack(
            {
                "format": FORMAT,
                "format_version": FORMAT_VERSION,
                "card": self.card.model_dump(mode="json"),
                "protocol": self.protocol.model_dump(mode="json"),
                "recipe": self.recipe,
                "predictor": self.predictor.to_state(),
                "row_check": self.row_check,
                "image_check": self.image_check,
            }
        )


def load_model(path: Path) -> FrozenModel:
    """Open a model file, or the one in a study folder or a bundle. No code in the file is ever run."""
    path = path / "model.radnest" if path.is_dir() else path
    state = _read(path)
    try:
        model = FrozenModel(
            ModelCard.model_validate(state["card"]),
            Protocol.model_validate(state["protocol"]),
            Predictor.from_state(state["predictor"]),
            state["recipe"],
            state["row_check"],
            state["image_check"],
        )
        is_sound = passes_row_check(model.row_check, model.predictor)
    except (KeyError, ValueError, TypeError, IndexError, AttributeError):
        raise InputError(
            f"{path.name} is damaged: parts of the model are missing or altered. {_ASK}"
        ) from None
    if not is_sound:
        raise InputError(f"{path.name} fails its own check cases, so its predictions would be wrong. {_ASK}")
    return model


_ASK = "Get a new copy, or train the model again."


def _read(path: Path) -> State:
    if not path.is_file():
        raise InputError(f"There is no model at {path}. Training a study writes one, called model.radnest.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path.name} is larger than a model can be ({MAX_BYTES // 1024**2} MB).")
    try:
        state = unpack(member_of(path, "model.radnest") or path.read_bytes(), MAX_BYTES)
    except DamagedError as error:
        raise InputError(f"{path.name} is damaged, or is not a radnest model ({error}). {_ASK}") from None
    if state.get("format") != FORMAT:
        raise InputError(f"{path.name} is not a radnest model. Look for a file called model.radnest.")
    if state.get("format_version") != FORMAT_VERSION:
        raise InputError(
            f"{path.name} was made by a newer radnest (model format {state.get('format_version')}; "
            f"this one reads {FORMAT_VERSION}). Update radnest to use it."
        )
    return state
