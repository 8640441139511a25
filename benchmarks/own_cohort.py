"""How often a model's own cohort is recognised in an external validation, and how often another is refused.

    python benchmarks/own_cohort.py DRAWS [FOLDER_OF_RADMLBENCH_TABLES]

Each draw makes two cohorts from one population. The first is the model's own. It is offered again in several
disguises, and so is the second, which must pass.
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from radnest.learning.transforms.encoding import fit_encoder
from radnest.migrations.model_cohort import chance_by_quantiles
from radnest.model.cohort_statistics import CohortStatistics
from radnest.study.sharing.own_cohort import TOO_CLOSE
from radnest.study.sharing.same_patients import find_overlap

Pair = tuple[pd.DataFrame, pd.DataFrame]
"""Two cohorts, each with the outcome in the column y."""
DEVELOPMENT_FRACTION = 0.85
MOST_REAL_COLUMNS = 60


def simulated(columns: int, coarse: bool, patients: int, random: np.random.Generator) -> Pair:
    """Draw two cohorts with skewed, correlated columns, or with yes/no columns and grades."""
    outcome = random.random(2 * patients) < 0.35
    shared_factor = random.normal(size=(2 * patients, 1)) + outcome[:, None]
    values = 0.5 * shared_factor + random.normal(size=(2 * patients, columns))
    if coarse:
        values[:, ::2] = values[:, ::2] > 0.5
        values[:, 1::2] = np.digitize(values[:, 1::2], [0, 1.2])
    else:
        values[:, ::2] = np.exp(values[:, ::2] / 2)
    both = pd.DataFrame(values).add_prefix("x").assign(y=outcome.astype(int))
    return both.iloc[:patients], both.iloc[patients:]


def halves(table: pd.DataFrame, random: np.random.Generator) -> Pair:
    """Halve a real table at random, and keep a random choice of its columns."""
    columns = random.permutation(table.columns.drop("y"))[:MOST_REAL_COLUMNS]
    shuffled = table[[*columns, "y"]].sample(frac=1, random_state=random)
    return shuffled.iloc[: len(table) // 2], shuffled.iloc[len(table) // 2 :]


def standardised(cohort: pd.DataFrame) -> pd.DataFrame:
    """Z-score each predictor within its cohort, as the publishers of tables do."""
    return ((cohort - cohort.mean()) / cohort.std()).assign(y=cohort["y"])


def offers(own: pd.DataFrame, other: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame, pd.DataFrame]]:
    """Yield each case's name, the cohort that the model was made from, and the one that is offered."""
    tenth = len(own) // 10
    yield "other", own, other
    yield "other, z-scored", standardised(own), standardised(other)
    yield "own, rounded", own, own.map(lambda value: float(f"{value:.3g}")).iloc[::-1]
    yield "development", own, own.head(round(DEVELOPMENT_FRACTION * len(own)))
    yield "tenth dropped", own, own.iloc[tenth:]
    yield "tenth added", own, pd.concat([own, other.head(tenth)])


def refusals(own: pd.DataFrame, offered: pd.DataFrame) -> dict[str, bool]:
    """Tell for each way of checking whether it refuses the offered cohort. All IDs are equal, or renamed."""
    own_predictors = own.drop(columns="y").reset_index(drop=True)
    predictors = offered.drop(columns="y").reset_index(drop=True)
    patients = np.arange(len(offered))

    same_ids = {}
    if not offered.index.isin(own.index).any():
        same_ids = {number: number for number in range(min(len(own), len(offered)))}
    overlap = find_overlap(predictors, own_predictors, same_ids)

    statistics = CohortStatistics.of(own_predictors, own["y"].to_numpy(), np.arange(len(own)))
    by_statistics = statistics.chance_of_being_so_close(predictors, offered["y"].to_numpy(), patients)

    development = own_predictors.head(round(DEVELOPMENT_FRACTION * len(own)))
    encoder, _ = fit_encoder(development, np.arange(len(development)))
    by_quantiles = chance_by_quantiles([encoder], len(development), predictors, patients)
    return {
        "study: anyone recognised": len(overlap.rows) > 0,
        "study: refused": overlap.is_mostly_copied or len(overlap.rows) > len(offered) / 2,
        "model alone": by_statistics < TOO_CLOSE,
        "format 1 alone": by_quantiles < TOO_CLOSE,
    }


def main(draws: int, real_tables: list[Path]) -> None:
    """Print, for each population, how many of the draws were refused in each case."""
    populations: dict[str, Callable[[np.random.Generator], Pair]] = {
        "12 measurements, 100 patients": partial(simulated, 12, False, 100),
        "12 measurements, 40 patients": partial(simulated, 12, False, 40),
        "3 measurements, 100 patients": partial(simulated, 3, False, 100),
        "2 measurements, 100 patients": partial(simulated, 2, False, 100),
        "6 coarse columns, 100 patients": partial(simulated, 6, True, 100),
        "2 coarse columns, 100 patients": partial(simulated, 2, True, 100),
    }
    for path in real_tables:
        table = pd.read_csv(path).drop(columns="ID").rename(columns={"Target": "y"})
        populations[f"halves of {path.name}, {len(table) // 2} patients"] = partial(halves, table)

    for title, draw_pair in populations.items():
        records = []
        for seed in range(draws):
            for case, own, offered in offers(*draw_pair(np.random.default_rng(seed))):
                records.append({"case": case, **refusals(own, offered)})
        counts = pd.DataFrame(records).groupby("case", sort=False).sum()
        print(f"\n{title}: of {draws} draws\n{counts.to_string()}", flush=True)


if __name__ == "__main__":
    tables = []
    for folder in sys.argv[2:]:
        tables += sorted(Path(folder).glob("*.csv.gz"))
    main(int(sys.argv[1]), tables)
