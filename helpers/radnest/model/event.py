"""This module keeps a model from being tested against the opposite of the event that it predicts."""

from collections.abc import Iterable, Mapping

from radnest.cohort.reading import cells
from radnest.errors import InputError
from radnest.model.frozen import FrozenModel


def same_word_as_the_event(model: FrozenModel, values: Iterable[str]) -> str | None:
    """Give the value that is the very word for the model's event. Yes, no and numbers say too little."""
    event = model.protocol.table.positive
    if not event or cells.answer(event) is not None or cells.number(event, "point") is not None:
        return None
    return next((value for value in values if cells.value_key(value) == cells.value_key(event)), None)


def refuse_a_reversed_event(model: FrozenModel, counts_as: Mapping[str, str]) -> None:
    """Raise InputError if a new sheet is read such that the model's own event counts as no event."""
    word = same_word_as_the_event(model, counts_as)
    if word and counts_as[word] == "no event":
        raise InputError(
            f"The model predicts '{word}', but here that counts as no event, which would turn the result "
            f"upside down. Choose '{word}' as the event (--positive)."
        )
