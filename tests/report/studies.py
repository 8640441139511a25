"""Small synthetic table-only studies, each built once a session, and their reports read back."""

import atexit
import shutil
import tempfile
from functools import cache
from pathlib import Path

import docx
import numpy as np
import pandas as pd
from bs4 import BeautifulSoup

from radnest.cohort.writing import read_csv_text
from radnest.protocol import Protocol
from radnest.study.parallel import Workers
from radnest.study.steps.report import gather_evidence
from radnest.study.steps.train import StudyTraining
from radnest.study.study import Study
from tests.pinned.cases import write_scans

QUIET = Workers(jobs=1, say=lambda sentence: None)
HTML_HEADER, FORMULA_HEADER, HTML_OUTCOME = "<script>alert(1)</script>", "=1+1", "<b>grew</b> & $x$"
CREDIT = "Invented by a random generator <i>for tests</i>."
QUICK = {
    "validation.outer_folds": 3,
    "validation.inner_folds": 2,
    "validation.repeats": 1,
    "selection.boruta_rounds": 10,
    "model.classifiers": [],
    "model.blend": [{"classifier": "ridge", "selection": "none", "candidates": [{"variance": 3}]}],
}


def sheet(rows=110, seed=0, prefix="Zq"):
    """Skewness and the dose carry the signal, and so do the two oddly named columns, a little."""
    random = np.random.default_rng(seed)
    y = (random.permutation(rows) < 0.4 * rows).astype(int)
    noise = random.normal(size=(6, rows))
    ids = [f"{prefix}{number:04}" for number in range(rows)]
    ids[:2] = [f"=SUM({prefix}1)", f"<img src={prefix}2>"]
    return pd.DataFrame(
        {
            "id": ids,
            HTML_OUTCOME: np.where(y, "yes", "no"),
            "age": np.round(60 + 10 * noise[0]),
            "sex": random.choice(["female", "male"], rows),
            "fractions": 1,
            "margin_dose_per_fraction_gy": np.round(14 + noise[1] + 0.8 * y, 1),
            "initial_volume_cm3": np.round(random.lognormal(1.5, 0.6, rows), 2),
            "hospital": random.choice(["North", "=South"], rows),
            HTML_HEADER: np.round(noise[2] + 0.7 * y, 2),
            FORMULA_HEADER: np.round(noise[3] + 0.7 * y, 2),
            "original_firstorder_Skewness": noise[4] + 1.8 * y,
            "original_glcm_Contrast": noise[5],
        }
    )


def _run(table, changes, excluded=None, credit="", scans=None):
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    table.to_csv(folder / "sheet.csv", index=False)
    study = Study(folder / "study", QUIET)
    study.set(QUICK | changes)
    study.use_table(folder / "sheet.csv")
    if scans:
        study.add_scans(scans)
    study.inputs = study.inputs.but(excluded=excluded or {}, credit=credit)
    study.run()
    return study


@cache
def full():
    """With a test set, clinical columns, sites, exclusions, and text that must stay text. Read only."""
    table = sheet()
    table.loc[5, HTML_OUTCOME] = None
    changes = {
        "table.outcome": HTML_OUTCOME,
        "table.site": "hospital",
        "table.predictors": "all",
        "table.decimal": "point",
        "split.test_share": 0.2,
        "validation.repeats": 2,
        "model.classifiers": ["naive_bayes"],
        "model.feature_sets": ["all"],
    }
    return _run(table, changes, {"Zq0007": "Mrs Zq0007 moved during Zq0007_T1.nii.gz"}, CREDIT)


@cache
def bare():
    """Noise alone, two rows a patient, no test set and no clinical columns."""
    random = np.random.default_rng(1)
    columns = {f"original_glcm_Noise{number}": random.normal(size=60) for number in range(4)}
    ids = [f"SYNTHETIC-{number // 2}" for number in range(60)]
    table = pd.DataFrame({"id": ids, "event": np.repeat(np.arange(30) % 2, 2), **columns})
    return _run(table, {"table.outcome": "event", "split.test_share": 0})


@cache
def timed():
    """The same patients with a time to an event, a competing event, a grade, and a category with gaps."""
    table = sheet(220)
    random = np.random.default_rng(2)
    table["site of origin"] = random.choice(["falx", "base", "convexity", None], 220)
    table["grade"] = random.integers(1, 4, 220)
    table["original_firstorder_Energy"] = random.lognormal(20, 0.6, 220)
    risk = table["original_firstorder_Skewness"] + 1.5 * (table["site of origin"] == "base") + table["grade"]
    risk += np.log(table["original_firstorder_Energy"])
    ends = [random.uniform(6, 70, 220), random.exponential(40 * np.exp(risk.mean() - risk)), np.full(220, 50)]
    table["status"] = np.array(["no", "yes", "died"])[np.argmin(ends, axis=0)]
    table["time (months)"] = np.ceil(np.min(ends, axis=0))
    outcome = {"table.outcome": "status", "table.time": "time (months)", "table.competing": "died"}
    predictors = {"table.predictors": ["site of origin", "grade"], "split.test_share": 0.3}
    return _run(table.drop(columns=HTML_OUTCOME), outcome | predictors | _usual_blend())


@cache
def measured():
    """The same patients with a measured outcome, which follows the dose."""
    table = sheet().drop(columns=HTML_OUTCOME)
    noise = np.random.default_rng(3).normal(0, 8, len(table))
    dose = table["margin_dose_per_fraction_gy"]
    table["change (%)"] = (9 * table["original_firstorder_Skewness"] - 6 * dose + noise).round(1)
    return _run(table, {"table.outcome": "change (%)"} | _usual_blend())


@cache
def scanned():
    """Forty small scans, without a test set."""
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    changes = {"table.outcome": "y", "robustness.patients": 12, "split.test_share": 0}
    return _run(write_scans(folder, 40), changes, scans=folder)


def _usual_blend():
    return {"model.blend": Protocol().flat()["model.blend"]}


@cache
def evidence_of(study):
    return gather_evidence(StudyTraining(study.patients()), QUIET)


def result(folder, name, as_text=False):
    text = (folder / f"results/{name}.csv").read_text(encoding="utf-8")
    table = read_csv_text(text)
    return read_csv_text(text, list(table)) if as_text else table


def page(folder):
    return BeautifulSoup((folder / "report.html").read_text(encoding="utf-8"), "html.parser")


def word(folder, name="report"):
    return docx.Document(str(folder / f"{name}.docx"))


def plain(text):
    return " ".join(text.split())


def words_of(section):
    """All that a section says."""
    parts = [
        f"{block.lead} {block.text}" if block.kind == "paragraph" else block.frame.to_csv() + block.note
        for block in section.blocks
        if block.kind != "picture"
    ]
    return " ".join(parts)
