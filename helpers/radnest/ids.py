"""Looking a name up among patients' IDs."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

Simplify = Callable[[str], str]
"""A function that takes some differences of spelling out of an ID, such as letter case."""


class IdIndex:
    """A list of IDs in which a name is found despite its spelling, but only where just one ID fits."""

    def __init__(self, ids: Iterable[str], simplifications: Sequence[Simplify]) -> None:
        """`simplifications` are tried in their order, so the strictest comes first."""
        distinct_ids = dict.fromkeys(ids)
        self._tables = []
        for simplify in simplifications:
            ids_by_form = defaultdict(list)
            for patient_id in distinct_ids:
                ids_by_form[simplify(patient_id)].append(patient_id)
            self._tables.append((simplify, ids_by_form))

    def find(self, name: str) -> str | None:
        """Give the one ID that the name stands for, or None."""
        if not name.strip():
            return None
        for simplify, ids_by_form in self._tables:
            fitting = ids_by_form.get(simplify(name), [])
            if len(fitting) == 1:
                return fitting[0]
        return None
