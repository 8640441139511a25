"""Protocols as YAML, and the presets that ship with the package."""

from importlib.resources import files

import yaml

from radnest.errors import InputError, listing
from radnest.protocol.whole import Protocol

_PRESETS = files("radnest.protocol") / "presets"


def preset_names() -> list[str]:
    return sorted(
        file.name.removesuffix(".yaml") for file in _PRESETS.iterdir() if file.name.endswith(".yaml")
    )


def load_preset(name: str) -> Protocol:
    if name not in preset_names():
        raise InputError(f"There is no preset called {name}. The presets are {listing(preset_names())}.")
    return from_yaml((_PRESETS / f"{name}.yaml").read_bytes(), name)


def with_preset(protocol: Protocol, name: str) -> Protocol:
    """Another preset, keeping every setting that the user changed from the present one."""
    if name == protocol.preset:
        return protocol
    usual = load_preset(protocol.preset) if protocol.preset in preset_names() else Protocol()
    before, now = usual.flat(), protocol.flat()
    return load_preset(name).changed(
        {key: now[key] for key in now if now[key] != before[key]} | {"preset": name}
    )


def from_yaml(content: bytes, source: str) -> Protocol:
    """Settings that the text leaves out take their defaults. `source` names the text in messages."""
    try:
        settings = yaml.safe_load(content)
        _refuse_repeats(yaml.compose(content, yaml.SafeLoader), source)
    except yaml.YAMLError as error:
        raise InputError(f"{source} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(settings, dict):
        raise InputError(f"{source} holds no settings. They are written as in a study's protocol.yaml.")
    return Protocol.from_settings(settings)


def _refuse_repeats(node: yaml.Node | None, source: str, depth: int = 2) -> None:
    """YAML keeps the last of two sections or settings with one name, and drops the first without a word."""
    seen = set()
    for key, value in node.value if isinstance(node, yaml.MappingNode) and depth else []:
        if key.value in seen:
            raise InputError(
                f"{source} has {key.value} twice, the second time in line {key.start_mark.line + 1}. "
                "Merge the two."
            )
        seen.add(key.value)
        _refuse_repeats(value, source, depth - 1)


def to_yaml(protocol: Protocol) -> str:
    return yaml.safe_dump(protocol.model_dump(mode="json"), sort_keys=False, allow_unicode=True)
