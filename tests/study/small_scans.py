"""Studies of four tiny patients, whose folders hold the files that a test names."""

import numpy as np
import pandas as pd

from tests.imaging.scan_files import blob, grey, save
from tests.studies import opened

IDS = ["P1", "P2", "P3", "P4"]


def write_patients(folder, ids, series=("T1", "T2"), structures=("GTV", "core")):
    for name in ids:
        seed = 10 * IDS.index(name)
        for number, sequence in enumerate(series):
            save(grey(seed + number), folder / name / f"{sequence}.nii.gz")
        for number, structure in enumerate(structures):
            save(np.roll(blob(), number, axis=2), folder / name / f"mask_{structure}.nii.gz")
    return folder


def scan_study(folder, scans, changes=None):
    """A study of these scans, not yet run."""
    settings = {
        "table.outcome": "y",
        "scans.sequence": "T1",
        "scans.structure": ["GTV"],
        "extraction.classes": ["firstorder"],
    }
    study, _ = opened(folder, settings | (changes or {}))
    study.use_table(pd.DataFrame({"id": IDS, "y": [0, 1, 0, 1]}))
    study.add_scans(scans)
    return study


def rerun(study, changes=None, until="extract"):
    """Open the study afresh and run it. Give how many patients each kind of work was done for."""
    again, watch = opened(study.folder.path, changes)
    again.run(until)
    watch.jobs.pop("Looking at the files", None)
    return watch.jobs
