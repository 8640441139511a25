"""Small studies that run in seconds, and ways to run and read them."""

import subprocess
import sys

import numpy as np
import pandas as pd

from radnest.study.parallel import Workers
from radnest.study.store.tables import read_table
from radnest.study.study import Study

FIELDS = [
    "Age",
    "Sex",
    "Number of",
    "Margin dose",
    "Maximum dose",
    "Coverage",
    "Selectivity",
    "Initial volume",
]
"""How the prediction form's labels begin, in the order of the synthetic sheet."""
QUICK = {
    "robustness.perturbations": 0,
    "validation.repeats": 1,
    "validation.outer_folds": 3,
    "validation.inner_folds": 3,
    "model.classifiers": ["logistic"],
    "model.feature_sets": ["all"],
}
QUICK_OPTIONS = [
    word
    for key, value in QUICK.items()
    for word in ("--set", f"{key}={','.join(value) if isinstance(value, list) else value}")
]


class Watch:
    """Workers on one core that remember what they said and how many jobs each progress bar had."""

    def __init__(self):
        self.said, self.jobs = [], {}
        self.workers = Workers(1, self.said.append, self._bar)

    def _bar(self, *items, **options):
        from tqdm import tqdm

        if "total" in options:
            self.jobs[options["desc"]] = self.jobs.get(options["desc"], 0) + options["total"]
        return tqdm(*items, **options, disable=True)


def opened(folder, changes=None):
    watch = Watch()
    study = Study(folder, watch.workers)
    study.set(changes or {})
    return study, watch


def feature_table(patients=70, features=8, seed=0, signal=1.5):
    random = np.random.default_rng(seed)
    outcome = random.permutation(np.arange(patients) % 2)
    values = random.normal(size=(patients, features))
    values[:, :2] += signal * outcome[:, None]
    table = pd.DataFrame(values, columns=[f"original_glcm_F{number}" for number in range(features)])
    return table.assign(id=[f"P{number:03}" for number in range(patients)], y=outcome)


def table_study(folder, table, changes=None):
    """A study of this table, not yet run. The table is saved beside the folder."""
    path = folder.with_suffix(".csv")
    table.to_csv(path, index=False)
    study, watch = opened(folder, {**QUICK, "table.outcome": "y", **(changes or {})})
    study.use_table(path)
    return study, watch


def result(study, name):
    return read_table(study.folder, name)


def published(folder):
    """The content of every file that a user would look at."""
    paths = [path for path in folder.rglob("*") if path.is_file()]
    return {
        name: (folder / name).read_bytes()
        for name in (path.relative_to(folder).as_posix() for path in paths)
        if not name.startswith(("work/", "previous/", "prepared/batch", "example/", "test_log"))
    }


def radnest(*words, **options):
    command = [sys.executable, "-m", "radnest", *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, encoding="utf-8", **options)


def every_file(folder):
    """The content of every file in a folder, by its name there."""
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
