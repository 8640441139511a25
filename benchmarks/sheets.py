"""How long a table of ready-made features takes to load: ``python benchmarks/sheets.py``."""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from radnest.cohort.loading import load_cohort
from radnest.cohort.writing import csv_text, workbook_bytes
from radnest.protocol.whole import Protocol

CASES = [(100, 2000, "csv"), (100, 2000, "xlsx"), (2000, 2000, "csv")]


def main() -> None:
    protocol = Protocol().changed({"table.outcome": "Target", "table.predictors": "all"})
    print("| Patients | Columns | Format | CPU seconds |\n|---|---|---|---|")
    for patients, columns, suffix in CASES:
        values = np.random.default_rng(0).normal(size=(patients, columns))
        table = pd.DataFrame(values).add_prefix("feature_")
        table = table.assign(ID=range(patients), Target=np.arange(patients) % 2)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / f"table.{suffix}"
            path.write_bytes(
                csv_text(table).encode() if suffix == "csv" else workbook_bytes({"Table": table})
            )
            start = time.process_time()
            cohort = load_cohort(path, protocol, with_scans=False)
            seconds = time.process_time() - start
        np.testing.assert_array_equal(cohort.predictors, values)
        print(f"| {patients:,} | {columns:,} | {suffix} | {seconds:.1f} |")


if __name__ == "__main__":
    main()
