"""Every result is saved as it comes, so that a long comparison can be split or resumed."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from tools import WORK, Run


@cache
def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


@dataclass
class Saved:
    resumes: bool
    """Whether the results of earlier commands count."""
    fresh: set[Path] = field(default_factory=set)

    def run(self, inputs: Sequence[object], search: Callable[[], Run]) -> Run:
        """Runs a search, unless one with the same inputs is saved. A path among them stands for its file's contents."""
        key = repr([digest(each) if isinstance(each, Path) else each for each in inputs])
        path = WORK / "saved" / f"{hashlib.sha256(key.encode()).hexdigest()}.json"
        if path in self.fresh or (self.resumes and path.is_file()):
            return Run(**json.loads(path.read_text(encoding="utf-8")))
        run, partial = search(), path.with_suffix(".partial")
        path.parent.mkdir(exist_ok=True)
        partial.write_text(json.dumps(vars(run)), encoding="utf-8")
        partial.replace(path)
        self.fresh.add(path)
        return run
