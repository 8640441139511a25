"""This module installs a workflow's optional packages. That is done only on Colab's throw-away machines."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from importlib import invalidate_caches, metadata
from pathlib import Path

from radnest.classifiers.registry import CLASSIFIERS
from radnest.errors import InputError
from radnest.extras import is_installed
from radnest.protocol import Protocol


def equip_for_training(protocol: Protocol, say: Callable[[str], None]) -> None:
    """Install the classifiers that a protocol names. Training itself names any that are still missing."""
    for name in sorted(protocol.model.all_classifiers):
        classifier = CLASSIFIERS[name]
        if classifier.package is None or is_installed(classifier.package):
            continue
        say(f"Installing {classifier.title}, which can take a minute or two.")
        complaint = _install(classifier.package.requirement)
        if complaint and classifier.can_be_final:
            raise InputError(f"{classifier.title} could not be installed. The installer said: {complaint}")


def _install(requirement: str) -> str:
    """Install a package, and give pip's complaint if that fails."""
    with tempfile.TemporaryDirectory() as folder:
        pins = Path(folder, "in-use.txt")
        pins.write_text("\n".join(_versions_in_use()), encoding="utf-8")
        command = [sys.executable, "-m", "pip", "install", "--quiet", "--constraint", str(pins), requirement]
        pip = subprocess.run(command, capture_output=True, text=True)
    invalidate_caches()
    if pip.returncode:
        return pip.stderr.strip()[-500:] or "nothing"
    return ""


def _versions_in_use() -> list[str]:
    """Give the versions of the packages that are imported. Replacing one would force a restart."""
    owners = metadata.packages_distributions()
    names = {name for module in owners.keys() & sys.modules.keys() for name in owners[module] if name}
    return [f"{name}=={metadata.version(name)}" for name in sorted(names)]
