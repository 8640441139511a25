"""A study's settings, and the presets of the published workflows."""

from radnest.protocol.files import from_yaml, load_preset, preset_names, to_yaml
from radnest.protocol.whole import Protocol

__all__ = ["Protocol", "from_yaml", "load_preset", "preset_names", "to_yaml"]
