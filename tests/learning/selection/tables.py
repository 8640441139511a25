"""Synthetic and public tables for testing selectors."""

import numpy as np
import pandas as pd
from sklearn.preprocessing import scale

PLANTED = {0, 1, 2}


def planted(rows=120, columns=30, seed=0, effect=1.5):
    """Synthetic, mildly correlated columns, of which the first three drive an unbalanced outcome."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, columns))
    x[:, 3:] += 0.6 * random.normal(size=(rows, 1))
    risk = effect * x[:, :3] @ [1, -1, 1] + random.logistic(size=rows)
    return scale(x), (risk > np.quantile(risk, 0.65)).astype(int)


def public(shared, name, columns=None):
    """A real radiomics table, or evenly spaced columns of it."""
    frame = pd.read_csv(shared / "data" / "radmlbench" / f"{name}.csv.gz")
    y = frame.pop("Target").to_numpy()
    frame = frame.drop(columns="ID").select_dtypes("number")
    if columns:
        frame = frame.iloc[:, np.linspace(0, frame.shape[1] - 1, columns).astype(int)]
    x = frame.fillna(frame.median()).fillna(0).to_numpy()
    return (x - x.mean(axis=0)) / np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), 1), y


def overlap(first, second):
    """Jaccard's index."""
    first, second = set(first), set(second)
    return len(first & second) / len(first | second) if first | second else 1.0


def with_category(rows=200, seed=0):
    """Synthetic. Columns 0, 1 and the category in 6 to 8 matter; 2 to 5 and the one in 9 to 11 do not."""
    random = np.random.default_rng(seed)
    numbers, categories = random.normal(size=(rows, 6)), random.integers(3, size=(2, rows))
    risk = numbers[:, 0] - numbers[:, 1] + 2.5 * (categories[0] == 1) - 1
    x = np.column_stack([numbers, np.eye(3)[categories[0]], np.eye(3)[categories[1]]])
    blocks = np.array([0, 1, 2, 3, 4, 5, 6, 6, 6, 7, 7, 7])
    return scale(x), (risk + random.logistic(size=rows) > 0).astype(int), blocks, categories
