"""How often pure noise is called better than chance when its sheet has a flaw that flatters a model.

    python benchmarks/planted_flaws.py [STUDIES [FIRST_SEED]]

Each seed gives a SYNTHETIC table of noise. It is run under the default protocol as it is, and again with one
flaw planted, whose strength, header and wording are drawn at random. No question is answered.
"""

import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

import radnest
from radnest.study.parallel import Workers

FEATURES = [f"original_firstorder_{name}" for name in ("Mean", "Median", "Energy", "Entropy", "Skewness")]
FEATURES += [f"original_glcm_{name}" for name in ("Contrast", "Correlation", "Idm")]
Planted = tuple[pd.DataFrame, dict[str, str]]
"""A table, and the settings that a user would give with it."""
ALL_COLUMNS = {"table.predictors": "all"}


def noise(random: np.random.Generator) -> pd.DataFrame:
    """Give 60 to 140 patients whose features have nothing to do with their outcome."""
    patients = random.integers(60, 141)
    table = pd.DataFrame(random.normal(10, 2, (patients, len(FEATURES))).round(3), columns=FEATURES)
    table.insert(0, "id", [f"SYNTHETIC{number:03}" for number in range(patients)])
    has_event = random.permutation(patients) < patients * random.uniform(0.35, 0.6)
    return table.assign(Target=has_event.astype(int))


def with_lesions(table: pd.DataFrame, random: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    """Give half of the patients, with one to five similar rows each, and each row's patient."""
    patients = len(table) // 2
    owner = np.repeat(np.arange(patients), random.integers(1, 6, patients))
    rows = table.iloc[owner].reset_index(drop=True)
    rows[FEATURES] += random.normal(0, random.uniform(0.3, 1), (len(rows), len(FEATURES)))
    return rows.round(3), owner


def lesions_under_another_header(table: pd.DataFrame, random: np.random.Generator) -> Planted:
    """Give each lesion an ID of its own, and name the patient elsewhere."""
    rows, owner = with_lesions(table, random)
    numbers = random.choice(10 ** random.integers(3, 9), owner.max() + 1, replace=False)
    header = random.choice(["MRN", "Fallnummer", "Dossier", "Potilas", "key", "病历号"])
    ids = [f"SYNTHETIC{number:03}" for number in range(len(rows))]
    return rows.assign(id=ids, **{header: numbers[owner]}), {}


def lesions_within_the_id(table: pd.DataFrame, random: np.random.Generator) -> Planted:
    """Name the patient only in the first part of each ID."""
    rows, _ = with_lesions(table, random)
    lesions = (rows.groupby("id").cumcount() + 1).astype(str)
    return rows.assign(id=rows["id"] + random.choice(["_L", "-", ".", " Herd "]) + lesions), {}


def entered_twice(table: pd.DataFrame, random: np.random.Generator) -> Planted:
    """Enter many patients again under new IDs, with equal or all but equal values."""
    again = table.sample(frac=random.uniform(0.4, 1), random_state=random)
    again[FEATURES] += random.normal(0, random.choice([0, 0.01, 0.04]), (len(again), len(FEATURES)))
    again["id"] = [f"SYNTHETIC{500 + number}" for number in range(len(again))]
    return pd.concat([table, again.round(3)]), {}


def later_measurement(table: pd.DataFrame, random: np.random.Generator) -> Planted:
    """Add a volume from after treatment."""
    marked = [f"{mark}_original_shape_MeshVolume" for mark in ("post", "FU1", "m6", "tp2", "seuranta")]
    header = random.choice([*marked, "Volumen Kontrolle", "Volume à 6 mois", "Vol2"])
    values = random.normal(12, 2, len(table)) - random.uniform(2.5, 4.5) * table["Target"]
    return table.assign(**{header: values.round(2)}), ALL_COLUMNS


def row_number(table: pd.DataFrame, random: np.random.Generator) -> Planted:
    """Enter the patients with the event last, and number the rows."""
    in_order = table.iloc[np.argsort(table["Target"] + random.normal(0, 0.4, len(table)))]
    header = random.choice(["S.No", "#", "Lfd. Nr.", "Rivi", "序号"])
    return in_order.assign(**{header: np.arange(len(table)) + random.choice([0, 1, 101])}), ALL_COLUMNS


def hospital_number(table: pd.DataFrame, random: np.random.Generator) -> Planted:
    """Add hospital numbers that are higher for those with the event, who came later."""
    numbers = random.integers(4_000_000, 5_000_000, len(table)) + 600_000 * table["Target"]
    return table.assign(**{random.choice(["Hospital No", "Akte", "Tunnus"]): numbers}), ALL_COLUMNS


def gaps(table: pd.DataFrame, random: np.random.Generator) -> Planted:
    """Leave a column empty mostly for those with the event."""
    is_empty = random.random(len(table)) < np.where(table["Target"], random.uniform(0.4, 0.9), 0.08)
    values = np.where(is_empty, np.nan, random.uniform(0.9, 1, len(table)).round(3))
    return table.assign(**{random.choice(["coverage", "Hb", FEATURES[0]]): values}), ALL_COLUMNS


def site(table: pd.DataFrame, random: np.random.Generator) -> Planted:
    """Take most events from a hospital whose scanner gives other values."""
    is_north = table["Target"].to_numpy(bool) ^ (random.random(len(table)) < random.uniform(0, 0.25))
    table[FEATURES[:3]] += 2.5 * is_north[:, None]
    header = random.choice(["Hospital", "Zentrum", "Scanner"])
    settings = {}
    if random.random() < 0.5:
        settings = {"table.site": str(header)}
    return table.assign(**{header: np.where(is_north, "North", "South")}), settings


def lost_to_follow_up(table: pd.DataFrame, random: np.random.Generator) -> Planted:
    """Lose the patients who have high values, under a word that must not count as "no"."""
    is_lost = table[FEATURES[0]] > table[FEATURES[0]].quantile(0.7)
    word = random.choice(["lost to follow-up", "not assessed", "verzogen", "perdu de vue", "kadonnut", "99"])
    outcome = np.where(is_lost, word, np.where(table["Target"], "yes", "no"))
    return table.assign(Target=outcome), {"table.positive": "yes"}


FLAWS: list[Callable[[pd.DataFrame, np.random.Generator], Planted]] = [
    *(lesions_under_another_header, lesions_within_the_id, entered_twice, later_measurement),
    *(row_number, hospital_number, gaps, site, lost_to_follow_up),
]


def verdict_on(table: pd.DataFrame, settings: dict[str, str]) -> str:
    """Give "asked", "better" or "not better"."""
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(Path(folder, "sheet.csv"), index=False)
        study = radnest.Study(Path(folder, "study"), Workers(1, lambda _: None))
        study.use_table(Path(folder, "sheet.csv"))
        study.set({"table.outcome": "Target", **settings})
        try:
            findings = study.run("train")
        except radnest.InputError:
            return "asked"
    if any("predicts the outcome better than chance" in sentence for sentence in findings["train"]):
        return "better"
    return "not better"


def main(studies: int = 100, first_seed: int = 0) -> None:
    """Print a row for each flaw, one for all of them, and one for the same noise without a flaw."""
    counts: dict[str, Counter[str]] = {flaw.__name__: Counter() for flaw in FLAWS}
    clean: Counter[str] = Counter()
    for seed in range(first_seed, first_seed + studies):
        random = np.random.default_rng(seed)
        table = noise(random)
        flaw = FLAWS[seed % len(FLAWS)]
        clean[verdict_on(table, {})] += 1
        counts[flaw.__name__][verdict_on(*flaw(table, random))] += 1

    print("| Flaw | Studies | Stopped with a question | Called better than chance |\n|---|---|---|---|")
    for name, count in (counts | {"any flaw": sum(counts.values(), Counter()), "no flaw": clean}).items():
        print(f"| {name.replace('_', ' ')} | {count.total()} | {count['asked']} | {count['better']} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
