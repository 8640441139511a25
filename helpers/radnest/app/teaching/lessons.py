"""This module gives the screen of each lesson: its question, its experiment, and a check."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from importlib.resources import files

import yaml

from radnest.app.application import App, Screen
from radnest.app.form import Form
from radnest.app.studies import StudyShelf
from radnest.app.teaching import experiment, own_data
from radnest.app.teaching.frame import Book, Chapter, prose
from radnest.app.teaching.jobs import run_experiment
from radnest.app.widgets.parts import Part
from radnest.lessons.experiments import load_experiment
from radnest.study.parallel import Workers

ON_OWN_DATA = "leakage"
"""The one lesson that can run on the user's patients."""


@dataclass(frozen=True)
class Lesson:
    """These are a lesson's words, as they stand in `lessons.yaml`. `name` is that of its experiment."""

    name: str
    label: str
    title: str
    question: str
    explanation: list[str]
    tasks: list[str]
    check: str
    answer: str


def read_lessons() -> list[Lesson]:
    """Give the lessons in their order."""
    text = files("radnest.app.teaching").joinpath("lessons.yaml").read_text(encoding="utf-8")
    return [Lesson(name, **words) for name, words in yaml.safe_load(text).items()]


def book() -> Book:
    """Give what the notebook of lessons shows."""
    chapters = {lesson.name: Chapter(lesson.label, partial(_draw, lesson)) for lesson in read_lessons()}
    return Book("Radiomics in ten short lessons", "lesson", chapters)


def printed(workers: Workers, form: Form, shelf: StudyShelf) -> Iterator[Screen]:
    """Yield each lesson without controls, with its experiment as it is at the start."""
    for lesson in read_lessons():
        if lesson.name == ON_OWN_DATA:
            parts = own_data.printed(workers, form, shelf)
        else:
            parts = experiment.result_parts(run_experiment(workers, load_experiment(lesson.name), {}))
        yield _screen(lesson, parts)


def _draw(lesson: Lesson, app: App) -> Screen:
    if lesson.name == ON_OWN_DATA:
        return _screen(lesson, [own_data.draw(app)])
    return _screen(lesson, [experiment.draw(app, load_experiment(lesson.name), {})])


def _screen(lesson: Lesson, parts: list[Part]) -> Screen:
    return Screen(lesson.title, lesson.question, [prose("lesson", lesson), *parts, prose("check", lesson)])
