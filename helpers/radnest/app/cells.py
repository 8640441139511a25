"""The calls that the notebooks' cells make, one to a cell."""

from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from radnest.app import panels
from radnest.app.form import Form
from radnest.app.session import Session
from radnest.app.stages import Stopped
from radnest.errors import InputError

if TYPE_CHECKING:
    from radnest.app.panels.predicting import Predicting

_NEXT = {
    "extract": "Next: open 03_train to build and validate the model.",
    "train": "Next: open 04_explain to see what matters to the model, or 05_predict to use the model.",
    "explain": "Next: open 05_predict to predict for a new patient, or 06_report for the report.",
    "report": "The study is complete. Open 05_predict to use its model for a new patient.",
}


def begin(variables: Mapping[str, Any], purpose: str = "carry on") -> "Cells":
    """Read the form from a notebook's variables and open its study, to `start`, `carry on` or `predict`."""
    try:
        session = Session(Form.read(variables), starts_studies=purpose == "start")
    except InputError as error:
        raise Stopped(str(error)) from None
    cells = Cells(session)
    cells._show("study", panels.studies.study_panel, apply_form=purpose != "predict")
    return cells


class Cells:
    def __init__(self, session: Session) -> None:
        self.session = session

    def files(self) -> None:
        self._show("files", panels.files.files_panel)

    def columns(self) -> None:
        self._show("columns", panels.columns.columns_panel)
        self._show("endpoint", panels.endpoint.endpoint_panel)

    def pairs(self) -> None:
        self._show("pairs", panels.pairs.pairs_panel)

    def prepare(self, what_next: str = "Next: check the outlines below, then open 02_extract.") -> None:
        self._show("prepare", panels.checking.prepare_panel, what_next=what_next)

    def check(self) -> None:
        self._show("gallery", panels.checking.gallery_panel)
        self._show("viewer", panels.checking.viewer_panel)

    def step(self, name: str) -> None:
        self._show(name, panels.results.step_panel, step=name, what_next=_NEXT[name])

    def whole_study(self) -> None:
        self._show("whole study", panels.results.whole_study_panel, what_next=_NEXT["report"])
        self.figures("roc", "beeswarm")

    def features(self) -> None:
        self._show("features", panels.results.features_panel)

    def table_2(self) -> None:
        self._show("table 2", panels.results.table_2_panel)

    def table_3(self) -> None:
        self._show("table 3", panels.results.table_3_panel)

    def figures(self, *names: str) -> None:
        self._show(" ".join(names), panels.results.figures_panel, names=names)

    def report(self) -> None:
        self._show("documents", panels.taking_home.report_panel)

    def download(self, at_once: bool = True) -> None:
        self._show("download", panels.taking_home.download_panel, at_once=at_once)

    def bundle(self) -> None:
        self._show("bundle", panels.taking_home.bundle_panel)

    def model(self) -> None:
        self.session.stages.show("model", self._predicting.model_panel)

    def one_patient(self) -> None:
        self.session.stages.show("patient", self._predicting.patient_panel)

    def several_patients(self) -> None:
        self.session.stages.show("batch", self._predicting.batch_panel)

    def validation(self) -> None:
        from radnest.app.panels.validating import validation_panel

        self.session.stages.show("validation", partial(validation_panel, self._predicting))

    @cached_property
    def _predicting(self) -> "Predicting":
        from radnest.app.panels.predicting import Predicting

        return Predicting(self.session)

    def _show(self, name: str, panel: Callable[..., Any], **options: Any) -> None:
        self.session.stages.show(name, partial(panel, self.session, **options))
