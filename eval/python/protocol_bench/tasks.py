"""The tasks and their labels."""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, cast

from . import _native

KNOWN = "KNOWN_COUNTEREXAMPLE"
CANDIDATE = "CANDIDATE_COUNTEREXAMPLE"
SAFE = "PROVEN_SAFE"
LABELS = (KNOWN, CANDIDATE, SAFE)


@dataclass(frozen=True)
class Task:
    """A property of a model of a procedure, with the checker's label."""

    id: str
    standards_body: str
    spec_clause: str
    property: str
    label: str
    citation: str | None
    known_finding: str | None
    is_violated: bool
    family: str
    source: str
    """The name of its fixed set, or the absolute path of its file."""


def load_tasks(source: str | os.PathLike[str] = "published") -> list[Task]:
    """Return the tasks of a fixed set, `published` or `wireless`, or of a file from `protocol-bench generate`."""
    return list(iter_tasks(source))


def iter_tasks(source: str | os.PathLike[str] = "published") -> Iterator[Task]:
    """Yield the tasks that `load_tasks` returns."""
    name = str(source if source in ("published", "wireless") else Path(source).absolute())
    for task in json.loads(_native.tasks(name)):
        known = {**task["facts"], **task, "is_violated": task["label"] != SAFE, "source": name}
        yield Task(**{field.name: known[field.name] for field in fields(Task)})


def dataset_info() -> dict[str, Any]:
    """Return `name`, `version`, `description`, `n_tasks` and `label_values`."""
    return cast(dict[str, Any], json.loads(_native.info(_choice(None))))


def _choice(tasks: Iterable[Task] | None) -> tuple[str, list[str] | None]:
    if tasks is None:
        return "published", None
    chosen = list(tasks)
    sources = sorted({task.source for task in chosen}) or ["published"]
    if len(sources) > 1:
        raise ValueError(f"the tasks must come from one set, not from {' and '.join(sources)}")
    return sources[0], [task.id for task in chosen]
