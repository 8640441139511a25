"""This module keeps the answers to what screens ask of the background, so each is worked out once."""

from dataclasses import dataclass
from typing import Any

from radnest.app.background.tasks import BackgroundTask, Job

_OVERTAKEN = object()
"""The key of a question that has gone out of date. Its job may have read the study in any state since."""


class NotReadyError(Exception):
    """An answer is still being worked out, or that work was stopped."""

    def __init__(self, topic: str, task: BackgroundTask) -> None:
        super().__init__(topic)
        self.topic = topic
        self.task = task


@dataclass
class _Question:
    key: object
    task: BackgroundTask
    is_answered: bool = False
    """This changes only between two drawings, so that each is of one piece."""


class Questions:
    """These are a panel's questions, one for each topic. A new key asks the question anew."""

    def __init__(self, cores: int | None) -> None:
        self._cores = cores
        self._by_topic: dict[str, _Question] = {}

    def ask(self, topic: str, key: object, job: Job, *arguments: Any) -> Any:
        """Give the job's result, or raise what it raised, or raise NotReadyError.

        A question that has gone out of date is first left to finish. So many quick clicks cost two jobs.
        """
        question = self._by_topic.get(topic)
        if question and question.key != key:
            question.key = _OVERTAKEN
        if question is None or (question.is_answered and question.key is _OVERTAKEN):
            question = self._by_topic[topic] = _Question(key, BackgroundTask(job, arguments, self._cores))
        if not question.is_answered or question.task.is_stopped:
            raise NotReadyError(topic, question.task)
        return question.task.result()

    @property
    def open_tasks(self) -> list[BackgroundTask]:
        """The tasks whose answers have not been taken yet."""
        return [question.task for question in self._by_topic.values() if not question.is_answered]

    def take_answers(self) -> bool:
        """Take the answers that have come, and tell whether there were any."""
        has_any = False
        for question in self._by_topic.values():
            if not question.is_answered and question.task.finished.is_set():
                question.is_answered = has_any = True
        return has_any

    def forget(self, topic: str) -> None:
        """Have a question worked out again when it is next asked."""
        self._by_topic.pop(topic, None)

    def forget_all(self) -> None:
        """Forget every question. One that is being worked out is stopped only if it shows progress."""
        for task in self.open_tasks:
            if task.progress:
                task.stop()
        self._by_topic.clear()

    def stop(self) -> None:
        """Stop all that is being worked out, wait until it has stopped, and forget every answer."""
        for task in self.open_tasks:
            task.stop()
        for task in self.open_tasks:
            task.finished.wait()
        self._by_topic.clear()
