"""From MRI, CT or PET scans, tumour outlines and a spreadsheet to a leakage-free prediction model.

A whole study, and a prediction for new patients::

    import radnest

    study = radnest.Study("my_study")
    study.use_table("features.csv")
    study.set({"table.outcome": "Target"})
    study.run()
    print(study.performance())

    model = radnest.load_model("my_study")
    print(radnest.predict_table(model, "new.csv"))

A path may be text, a table may be a data frame, and results are data frames. Input that cannot be used raises
`InputError`, with a message that says what to do.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.3.0.dev0"

__all__ = [
    "ConsensusSelector",
    "InputError",
    "Study",
    "feature_map",
    "load_model",
    "measure",
    "predict_scans",
    "predict_table",
    "suggest_outline",
]

# Each name is imported when it is first used. So `import radnest` is instant, and needs only the standard
# library, as the notebooks' setup cell requires. Type checkers and editors read the plain imports instead.
if TYPE_CHECKING:
    from radnest.api.mapping import feature_map
    from radnest.api.measuring import measure
    from radnest.api.predicting import predict_scans, predict_table
    from radnest.api.suggesting import suggest_outline
    from radnest.errors import InputError
    from radnest.learning.selection.consensus import ConsensusSelector
    from radnest.model.frozen import load_model
    from radnest.study.study import Study
else:
    _MODULE_OF = {
        "ConsensusSelector": "radnest.learning.selection.consensus",
        "InputError": "radnest.errors",
        "Study": "radnest.study.study",
        "feature_map": "radnest.api.mapping",
        "load_model": "radnest.model.frozen",
        "measure": "radnest.api.measuring",
        "predict_scans": "radnest.api.predicting",
        "predict_table": "radnest.api.predicting",
        "suggest_outline": "radnest.api.suggesting",
    }

    def __getattr__(name: str) -> object:
        """Import one of the names above. Python calls this for a name that the module does not have."""
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'radnest' has no attribute {name!r}")
        return getattr(import_module(_MODULE_OF[name]), name)

    def __dir__() -> list[str]:
        """List the module's names, with those that have not been imported yet."""
        return sorted([*globals(), *__all__])
