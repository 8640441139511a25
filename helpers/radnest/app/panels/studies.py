"""Choosing the study to work on, without editing the form."""

import re

import ipywidgets as widgets

from radnest.app.controls import button, choice, part, row, said, text
from radnest.app.session import OWN_STUDY, Session
from radnest.app.stages import Stage
from radnest.errors import InputError
from radnest.examples.studies import EXAMPLES


def study_panel(session: Session, stage: Stage, apply_form: bool = True) -> list[widgets.Widget]:
    examples = {f"{name}_example": name for name in EXAMPLES} if session.starts_studies else {}

    def switch(name: str) -> None:
        session.switch(name, examples.get(name, ""))
        stage.stages.draw_from(stage)

    names = dict.fromkeys([*session.studies(), *examples])
    parts = [choice("Study", {name: name for name in names}, session.name, switch)]
    if session.starts_studies:
        new_name = text("A name for a new study", "" if OWN_STUDY in names else OWN_STUDY)

        def begin() -> None:
            if name := re.sub(r'[\\/:*?"<>|]+', "_", new_name.value).strip(" ."):
                switch(name)

        parts.append(
            row(
                widgets.Label(layout={"width": "234px"}),
                new_name,
                button("Start a study on my own files", begin),
            )
        )
    try:
        study = session.open(apply_form)
    except InputError as error:
        return [*parts, stage.refuse(error)]
    if study.inputs.example == "synthetic":
        parts.append(part("synthetic_mark", True))
    where = f"Everything is saved in {study.folder.path}." if study.folder.path.exists() else ""
    return [*parts, said(filter(None, [where, study.inputs.credit]), "quiet")]
