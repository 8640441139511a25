"""Keeping a study on the version of radnest that it was begun with."""

import json
import shutil
import zipfile
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

SOFTWARE = "software"
"""The folder of a study that holds the copy of radnest with which it was begun."""


def keep_copy(study: Path) -> None:
    """Put the wheel that radnest was installed from into the study, unless a whole one is there."""
    wheel = _installed_wheel()
    kept = list((study / SOFTWARE).glob("radnest-*.whl"))
    if wheel is None or any(map(zipfile.is_zipfile, kept)):
        return
    try:
        (study / SOFTWARE).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(wheel, study / SOFTWARE / wheel.name)
    except OSError as error:
        print(f"No copy of radnest could be kept in {study} ({error.strerror}).")


def _installed_wheel() -> Path | None:
    for distribution in metadata.distributions(name="radnest"):
        origin = urlsplit(json.loads(distribution.read_text("direct_url.json") or "{}").get("url", ""))
        path = Path(url2pathname(origin.path))
        if origin.scheme == "file" and path.suffix == ".whl" and path.is_file():
            return path
    return None
