"""The specs of benches/specs as first written, against their tuned twins and against another checkout."""

import re
import statistics
import subprocess
import sys
from pathlib import Path

import report
import tools
from crate import Crate
from tools import Command, Refusal, Run

FOLDER = tools.ROOT / "benches" / "specs" / "tests"
TWIN = "_tuned"
TEST = "matches_tlc"
"""Each test whose name ends in this is one search, and one row."""

PATIENCE = 60
"""The seconds that the other checkout gets for one search."""


def names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.rs") if not path.stem.endswith(TWIN))


def commands(crate: Crate, name: str) -> dict[str, Command]:
    program, seconds = crate.build("test", name, (FOLDER / f"{name}.rs").read_text(encoding="utf-8"))
    tests = re.findall(rf"(?m)^(\w*{TEST}): test$", tools.step([program, "--list"], tools.WORK)[0])
    if not tests:
        raise Refusal(f"{name}.rs has no test whose name ends in `{TEST}`")
    options = ["--exact", "--nocapture", "--test-threads", "1"]
    return {test: Command([program, test, *options], r"states=(\d+)", seconds) for test in sorted(tests, key=len)}


def measure(crate: Crate, name: str) -> dict[str, Run]:
    return {test: tools.median_run(command) for test, command in commands(crate, name).items()}


def against_baseline(baseline: Crate, name: str, ours: dict[str, Run]) -> dict[str, list[str]]:
    """The baseline's time and its ratio to ours, from one run. An old checkout may lack what a spec needs."""
    cells = {test: ["fails", ""] for test in ours}
    try:
        for test, command in commands(baseline, name).items():
            try:
                seconds, bound = tools.run(command, PATIENCE).seconds, ""
            except subprocess.TimeoutExpired:
                seconds, bound = PATIENCE, "over "
            cells[test] = [f"{bound}{seconds:.3g} s", f"{bound}**{report.ratio(seconds / ours[test].seconds)}**"]
    except Refusal as refusal:
        print(f"{name} fails on the baseline: {refusal}", file=sys.stderr)
    return cells


def figures(run: Run) -> list[float]:
    return [run.seconds, 1e6 * run.seconds / run.states, run.peak_bytes / 2**20, run.build_seconds]


def formatted(values: list[float]) -> list[str]:
    seconds, microseconds, mebibytes, build_seconds = values
    return [f"{seconds:.3g} s", f"{microseconds:.2f}", f"{mebibytes:.0f} MiB", f"{build_seconds:.1f} s"]


def rows(crate: Crate, baseline: Crate | None, name: str) -> list[tuple[Run, list[str]]]:
    ours = measure(crate, name)
    twins = measure(crate, name + TWIN) if (FOLDER / f"{name}{TWIN}.rs").is_file() else {}
    earlier = against_baseline(baseline, name, ours) if baseline else {}
    found = []
    for test, run in ours.items():
        twin = twins.get(test)
        if twin and twin.states != run.states:
            raise Refusal(f"{name} has {run.states} states, and its twin {twin.states}")
        variant = test.removesuffix(TEST).replace("_", " ").strip()
        cells = [
            f"`{name}`, {variant}" if variant else f"`{name}`",
            f"{run.states:,}",
            *formatted(figures(run)),
            f"{twin.seconds:.3g} s" if twin else "",
            f"**{report.ratio(run.seconds / twin.seconds)}**" if twin else "",
            *earlier.get(test, []),
        ]
        report.progress(cells)
        found.append((run, cells))
    return found


def revision(checkout: Path) -> str:
    if not (checkout / ".git").exists():
        return "Baseline"
    return tools.step(["git", "rev-parse", "--short", "HEAD"], checkout)[0].strip()


def table(chosen: list[str], checkout: Path | None) -> str:
    heading = ["Spec", "States", "Time", "µs a state", "Memory", "Build", "Tuned twin", "Time / twin"]
    baseline = None
    if checkout:
        baseline, label = Crate("baseline", checkout), revision(checkout)
        heading += [label, f"{label} / time"]
    crate = Crate("ours", tools.ROOT)
    found = [row for name in chosen for row in rows(crate, baseline, name)]
    columns = list(zip(*(figures(run) for run, _ in found), strict=True))
    totals = [
        ["**Geometric mean**", "", *formatted([statistics.geometric_mean(column) for column in columns])],
        ["**Worst of each column**", "", *formatted([max(column) for column in columns])],
    ]
    blank = [""] * (len(heading) - len(totals[0]))
    return report.markdown(heading, [cells for _, cells in found] + [cells + blank for cells in totals])
