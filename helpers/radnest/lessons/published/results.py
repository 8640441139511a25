"""Reading a study's results, to set them beside a paper's."""

import pandas as pd

from radnest.columns import BASELINE
from radnest.study.store.folder import Folder
from radnest.study.store.tables import read_table


class WorkflowResults:
    """The tables in the ``results`` folder of a study that has run a paper's workflow."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    def table(self, name: str) -> pd.DataFrame:
        """Read a table, without the column that marks synthetic data. One that is not there is empty."""
        place = f"results/{name}.csv"
        if not (self._folder.path / place).is_file():
            return pd.DataFrame()
        return read_table(self._folder, place).drop(columns="data", errors="ignore")

    def models(self) -> dict[tuple[str, str], dict[str, float]]:
        """Give each model's row of performance.csv, by the model's name and the split.

        Where they are known, a row gains the mean `threshold`, and `p` against the final model.
        """
        models = {}
        for row in self.table("performance").to_dict("records"):
            name = row["classifier"]
            if name == BASELINE:
                name = row["feature_set"]
            models[name, row["split"]] = row

        thresholds = self.table("fold_predictions").groupby(["model", "split"])["threshold"].mean()
        for name_and_split, threshold in thresholds.items():
            models[name_and_split]["threshold"] = threshold

        for comparisons in ("comparisons", "model_comparisons"):
            for row in self.table(comparisons).to_dict("records"):
                models[row["against"], row["split"]]["p"] = row["p"]
        return models
