"""The studies of release 0.2.0 that make_format_1_sheets.py wrote."""

import zipfile
from pathlib import Path

SOUND = ["defaults", "ticked", "no_ids"]


def stored_study(name, root):
    with zipfile.ZipFile(Path(__file__).with_name("format_1_sheets.zip")) as archive:
        archive.extractall(root, [member for member in archive.namelist() if member.startswith(f"{name}/")])
    return root / name


def sheet_of(folder):
    return next(folder.glob("sheet.*"))
