"""The rows of the dataset, derived from the models."""

import json
import os
from collections.abc import Iterable
from typing import Any

from . import _native
from .tasks import Task, _choice


def export_rows(mode: str | None = None, tasks: Iterable[Task] | None = None) -> list[dict[str, Any]]:
    """Return a row of 21 fields for each task, and `generator` for a generated one."""
    return [json.loads(line) for line in _native.export(mode, _choice(tasks)).split("\n") if line]


def task_to_row(task: Task, mode: str | None = None) -> dict[str, Any]:
    """Return one task's row."""
    return export_rows(mode, [task])[0]


def export_jsonl(path: str | os.PathLike[str], mode: str | None = None, tasks: Iterable[Task] | None = None) -> int:
    """Write the rows as JSON Lines, whole or not at all, and return how many there are."""
    text = _native.export(mode, _choice(tasks))
    _native.write(path, text)
    return text.count("\n")
