"""Protocols as YAML, and the presets that ship with the package."""

from importlib.resources import files
from typing import Any

import yaml

from radnest.errors import InputError, listing
from radnest.protocol.whole import Protocol

_PRESETS = files("radnest.protocol") / "presets"


def preset_names() -> list[str]:
    """Give the names of the presets, in alphabetical order."""
    names = []
    for file in _PRESETS.iterdir():
        if file.name.endswith(".yaml"):
            names.append(file.name.removesuffix(".yaml"))
    return sorted(names)


def load_preset(name: str) -> Protocol:
    """Read the preset of this name. Raises InputError, listing the presets, if there is none."""
    if name not in preset_names():
        raise InputError(f"There is no preset called {name}. The presets are {listing(preset_names())}.")
    content = (_PRESETS / f"{name}.yaml").read_bytes()
    return from_yaml(content, name)


def preset_settings(name: str) -> dict[str, Any]:
    """Give a preset's settings by their dotted names, or the defaults if there is no such preset."""
    if name in preset_names():
        return load_preset(name).flat()
    return Protocol().flat()


def with_preset(protocol: Protocol, name: str) -> Protocol:
    """Give another preset, with every setting that the user changed from the present preset kept."""
    if name == protocol.preset:
        return protocol
    unchanged = preset_settings(protocol.preset)

    own_changes = {}
    for key, value in protocol.flat().items():
        if value != unchanged[key]:
            own_changes[key] = value
    own_changes["preset"] = name
    return load_preset(name).changed(own_changes)


def from_yaml(content: bytes, source: str) -> Protocol:
    """Read a protocol from YAML. The settings that it leaves out take their defaults.

    `source` is what error messages call the text, such as its file's name.
    """
    try:
        settings = yaml.safe_load(content)
        document = yaml.compose(content, yaml.SafeLoader)
    except yaml.YAMLError as error:
        raise InputError(describe_yaml_error(error, source)) from None
    _refuse_repeated_names(document, source, levels=2)
    if not isinstance(settings, dict):
        raise InputError(f"{source} holds no settings. They are written as in a study's protocol.yaml.")
    return Protocol.from_settings(settings)


def to_yaml(protocol: Protocol) -> str:
    """Give the text of a `protocol.yaml` that holds every setting, also those left at their defaults."""
    return yaml.safe_dump(protocol.model_dump(mode="json"), sort_keys=False, allow_unicode=True)


def describe_yaml_error(error: yaml.YAMLError, source: str) -> str:
    """Say in one line that `source` is not valid YAML, and what the parser found."""
    finding = " ".join(str(error).split())
    return f"{source} is not valid YAML: {finding}"


def _refuse_repeated_names(node: yaml.Node | None, source: str, levels: int) -> None:
    """Raise InputError if a name stands twice within so many levels: those of sections and of settings.

    YAML keeps the last of two entries with one name, and drops the first without a word.
    """
    if levels == 0 or not isinstance(node, yaml.MappingNode):
        return
    seen = set()
    for key, content in node.value:
        if key.value in seen:
            line = key.start_mark.line + 1
            raise InputError(
                f"{source} has {key.value} twice, the second time in line {line}. Merge the two."
            )
        seen.add(key.value)
        _refuse_repeated_names(content, source, levels - 1)
