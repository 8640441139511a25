"""Packages that only some protocols need."""

import sys
from importlib.util import find_spec

EXTRAS = {
    "catboost": ("catboost", "catboost"),
    "dask": ("distributed", "dask[distributed]"),
    "lightgbm": ("lightgbm", "lightgbm"),
    "pyradiomics": ("radiomics", "pyradiomics-bhklab"),
    "tabpfn": ("tabpfn", "tabpfn>=6"),
    # On Linux, plain xgboost brings a large CUDA library with it.
    "xgboost": ("xgboost", "xgboost-cpu" if sys.platform == "linux" else "xgboost"),
}
"""For each, the module to import and what to ask pip for."""


def is_installed(name: str) -> bool:
    return find_spec(EXTRAS[name][0]) is not None


def install_command(*names: str) -> str:
    return "pip install " + " ".join(f'"{EXTRAS[name][1]}"' for name in names)
