"""The last step: the results as tables for a paper."""

from radnest.cohort.writing import workbook_bytes
from radnest.report.paper_tables import table_2, table_3
from radnest.study import explain
from radnest.study.keys import key_of
from radnest.study.parallel import Workers
from radnest.study.tables import read_table, table_file
from radnest.study.train import Training

_ALGORITHM = 1


def key(training: Training) -> str:
    return key_of(_ALGORITHM, explain.key(training))


def publish(training: Training, workers: Workers) -> list[str]:
    folder, synthetic = training.patients.folder, training.patients.synthetic
    tables = {
        "Table 2": table_2(read_table(folder, "results/performance.csv")),
        "Table 3": table_3(read_table(folder, "results/importance.csv")),
    }
    files = {
        f"results/{name.lower().replace(' ', '')}.csv": table_file(table, synthetic)
        for name, table in tables.items()
    }
    files["results/tables.xlsx"] = workbook_bytes(
        {f"{name}{' SYNTHETIC' * synthetic}": table for name, table in tables.items()}
    )
    return folder.publish("report", key(training), files, ["The tables are in results/tables.xlsx."])
