"""A study's settings, and the presets of the published workflows.

`whole.py` holds the `Protocol`, whose sections are declared in `cohort.py`, `scans.py`, `measuring.py`,
`robustness.py`, `learning.py` (with `models.py`), `selection.py` and `reporting.py`. `files.py` reads and
writes it as YAML, and `pyradiomics.py` makes one from a PyRadiomics parameter file. The settings of a
feature map, in `maps.py`, are no part of a protocol.
"""

from radnest.protocol.files import from_yaml, load_preset, preset_names, to_yaml
from radnest.protocol.whole import Protocol

__all__ = ["Protocol", "from_yaml", "load_preset", "preset_names", "to_yaml"]
