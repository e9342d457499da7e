"""Submissions that need no language model."""

import json
from collections.abc import Iterable
from typing import Any, cast

from . import _native
from .tasks import Task, _choice


def bfs_baseline(tasks: Iterable[Task] | None = None) -> dict[str, Any]:
    """Answer with the checker's verdict and shortest trace."""
    return run_baseline("bfs", tasks)


def always_safe_baseline(tasks: Iterable[Task] | None = None) -> dict[str, Any]:
    """Never claim a violation."""
    return run_baseline("always-safe", tasks)


def always_violated_baseline(tasks: Iterable[Task] | None = None) -> dict[str, Any]:
    """Always claim a violation, with no trace."""
    return run_baseline("always-violated", tasks)


BASELINES = {"bfs": bfs_baseline, "always-safe": always_safe_baseline, "always-violated": always_violated_baseline}


def run_baseline(name: str, tasks: Iterable[Task] | None = None) -> dict[str, Any]:
    """Return the answers of any baseline that `protocol-bench run` takes, such as `random-walk`."""
    return cast(dict[str, Any], json.loads(_native.baseline(name, _choice(tasks))))
