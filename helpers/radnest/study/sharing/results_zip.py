"""This module packs a study's results into one ZIP, for their owner to take home."""

import io
import zipfile
from pathlib import Path

from radnest.study.records.scorings import TEST_LOG
from radnest.study.records.setup import PROTOCOL_FILE
from radnest.study.records.split import SPLIT_FILE
from radnest.study.store.folder import STEPS, Folder


def write_results_zip(folder: Folder) -> Path:
    """Write the ZIP and give its path. It holds the records and the results, but no scans or sheets."""
    names = [PROTOCOL_FILE, SPLIT_FILE, TEST_LOG]
    for step in STEPS:
        names += folder.files_of(step)

    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in names:
            if (folder.path / name).is_file():
                archive.write(folder.path / name, name)
    place = f"work/{folder.path.resolve().name}_results.zip"
    folder.write(place, stream.getvalue())
    return folder.path / place
