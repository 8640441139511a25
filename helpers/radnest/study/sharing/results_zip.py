"""A study's results as one ZIP to take home."""

import io
import zipfile
from pathlib import Path

from radnest.study.records.split import LOG, SPLIT
from radnest.study.store.folder import STEPS, Folder


def write_results(folder: Folder) -> Path:
    """What the steps published, and the records. No scans, uploads or sheets."""
    names = ["protocol.yaml", SPLIT, LOG, *(name for step in STEPS for name in folder.files_of(step))]
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            if (folder.path / name).is_file():
                archive.write(folder.path / name, name)
    path = f"work/{folder.path.resolve().name}_results.zip"
    folder.write(path, stream.getvalue())
    return folder.path / path
