"""The kinds of task. Each is one file, and is listed here."""

from typing import Literal

from reportgen.tasks.binary import Binary
from reportgen.tasks.entities import Entities
from reportgen.tasks.multiclass import Multiclass
from reportgen.tasks.multilabel import Multilabel
from reportgen.tasks.task import Task

__all__ = ["TASKS", "Task", "TaskName"]

TaskName = Literal["binary", "multiclass", "multilabel", "entities"]

TASKS: dict[TaskName, Task] = {
    "binary": Binary(),
    "multiclass": Multiclass(),
    "multilabel": Multilabel(),
    "entities": Entities(),
}
