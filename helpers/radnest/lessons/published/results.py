"""Reading a study's results, to set them beside a paper's."""

from typing import NamedTuple

import pandas as pd

from radnest.study.store.folder import Folder
from radnest.study.store.tables import read_table


class TableComparison(NamedTuple):
    caption: str
    published: pd.DataFrame | None
    own: pd.DataFrame
    note: str = ""


class PaperResults:
    """The tables in a study's ``results``."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    def __getitem__(self, name: str) -> pd.DataFrame:
        """Empty if the study has no such table."""
        place = f"results/{name}.csv"
        if not (self._folder.path / place).is_file():
            return pd.DataFrame()
        return read_table(self._folder, place).drop(columns="data", errors="ignore")

    def models(self) -> dict[tuple[str, str], dict[str, float]]:
        """By name and split: a model's performance, its `threshold`, and `p` against the delivered one."""
        found = {}
        for row in self["performance"].to_dict("records"):
            name = row["feature_set"] if row["classifier"] == "baseline" else row["classifier"]
            found[name, row["split"]] = row
        for key, threshold in (
            self["fold_predictions"].groupby(["model", "split"])["threshold"].mean().items()
        ):
            found[key]["threshold"] = threshold
        for table in ("comparisons", "model_comparisons"):
            for row in self[table].to_dict("records"):
                found[row["against"], row["split"]]["p"] = row["p"]
        return found
