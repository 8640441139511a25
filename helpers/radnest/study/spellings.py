"""Which choices of structure and sequence come to the same thing for one patient."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import combinations, islice

from radnest.imaging.choosing import plain
from radnest.protocol.scans import ScanSettings

_MOST_TRIED = 1000


def equivalent_choices(
    settings: ScanSettings, structures: Sequence[str], sequences: Sequence[str]
) -> Iterator[ScanSettings]:
    """The settings with fewer spellings: without those that cannot matter to a patient with these names."""
    needed = [name for name in settings.structure if len(structures) > 1 and _may_match(name, structures)]
    spare = [name for name in settings.structure if name not in needed]
    subsets = (kept for size in range(len(spare) + 1) for kept in combinations(spare, size))
    # The first spelling of a sequence that matches decides, so later ones never displace it.
    spellings = (settings.spellings or "").split("|")
    fewest = 1 if len(sequences) > 1 else 0
    for kept in islice(subsets, _MOST_TRIED):
        for count in range(fewest, len(spellings) + 1):
            sequence = ("|".join(spellings[:count]),) * any(spellings[:count])
            yield settings.model_copy(update={"structure": (*needed, *kept), "sequence": sequence})


def _may_match(spelling: str, names: Sequence[str]) -> bool:
    shown = [plain(part) for name in names for part in (name, name.rpartition(": ")[2])]
    pattern = plain(spelling)
    return pattern.isdigit() or any(pattern == name or fnmatchcase(name, pattern) for name in shown)
