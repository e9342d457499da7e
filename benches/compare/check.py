"""statepack's `check` command as a user runs it: a whole process that prints a report."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tools
from saved import Saved
from tools import Refusal, Run

GRACE = 1.5
"""Traces are rebuilt after a search's timeout, so the process is stopped only at this multiple of it, plus a second."""

Argument = str | Path


@dataclass
class Report:
    run: Run
    transitions: int
    verdicts: dict[str, bool]
    """Whether each property holds, if that was decided."""


@dataclass
class Checker:
    program: Path
    limit: int
    """The seconds that a search may take."""
    saved: Saved

    def check(self, *arguments: Argument) -> Report:
        """One run, on every core."""
        inputs = ["once", self.program, self.limit, *arguments]
        return report_of(self.saved.run(inputs, lambda: self.search(*arguments)))

    def time(self, *arguments: Argument) -> Report:
        """The median of a few runs, on one thread."""
        inputs = ["median", self.program, self.limit, *arguments]
        return report_of(
            self.saved.run(inputs, lambda: tools.median_of(lambda: self.search(*arguments, "--threads", "1")))
        )

    def search(self, *arguments: Argument) -> Run:
        """The run's output is the little that `report_of` needs."""
        command = [str(self.program), "check", *map(str, arguments), "--json", "--timeout", f"{self.limit}s"]
        process = tools.execute(command, GRACE * self.limit + 1)
        if process.status == tools.TIMED_OUT:
            return Run(process.seconds, 0, json.dumps([0, {}]), process.peak_bytes, "time")
        if process.status not in (0, 1, 3) or not process.output.startswith("{"):
            raise Refusal(f"statepack ended with status {process.status}: {process.errors.strip()[-1000:]}")
        report = json.loads(process.output, object_hook=without_traces)
        if report["fault"]:
            raise Refusal(f"statepack found a fault in {report['fault']['culprit']}: {report['fault']['message']}")
        decided = (each for each in report["properties"] if each["verdict"] in ("holds", "violated"))
        summary = json.dumps([report["transitions"], {each["name"]: each["verdict"] == "holds" for each in decided}])
        limit = report["limit"] or ("its own" if report["verdict"] == "incomplete" else None)
        return Run(process.seconds, report["states"], summary, process.peak_bytes, limit)


def without_traces(value: dict[str, Any]) -> dict[str, Any] | None:
    """Drops each step as it is read, because the traces of a large net would take gigabytes."""
    return None if "label" in value and "state" in value else value


def report_of(run: Run) -> Report:
    return Report(run, *json.loads(run.output))
