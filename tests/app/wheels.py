"""A build backend that needs no download, so that tests can run the real pip offline."""

import os
import zipfile
from pathlib import Path


def write_wheel(folder, name, version, files, requires=()):
    info = f"{name}-{version}.dist-info"
    metadata = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    files = files | {
        f"{info}/METADATA": "\n".join(metadata + [f"Requires-Dist: {other}" for other in requires]),
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any",
        f"{info}/RECORD": "",
    }
    path = Path(folder, f"{name}-{version}-py3-none-any.whl")
    with zipfile.ZipFile(path, "w") as wheel:
        for member, text in files.items():
            wheel.writestr(member, text)
    return path


def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
    files = {
        path.relative_to("helpers").as_posix(): path.read_bytes() for path in Path("helpers").rglob("*.py")
    }
    return write_wheel(wheel_directory, "radnest", Path("VERSION").read_text(), files).name


def offline_pip():
    """Environment variables under which pip sees no index and no configuration."""
    others = {name: value for name, value in os.environ.items() if not name.startswith("PIP_")}
    settings = {"PIP_NO_INDEX": "1", "PIP_NO_CACHE_DIR": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
    return others | settings | {"PIP_CONFIG_FILE": os.devnull}
