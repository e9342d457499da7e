"""statepack against SPIN on Petri nets that other people wrote, on one thread."""

import re
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path

import pnml
import report
import tools
from contest import Entry
from crate import Crate
from tools import Refusal, Run

COLUMNS = {
    "statepack": "{:.3g} s",
    "SPIN": "{:.3g} s",
    "SPIN / statepack": "**{:.1f}**",
    "Bytes a state": "{:.1f}",
    "SPIN's": "{:.0f}",
    "Build": "{:.1f} s",
    "SPIN's build": "{:.1f} s",
}
"""The heading and the format of each of `Result.figures`."""


@dataclass
class Side:
    run: Run
    build_seconds: float


@dataclass
class Result:
    entry: Entry
    bits: int
    ours: Side
    spin: Side

    def figures(self) -> list[float]:
        sides = self.ours, self.spin
        return [
            *(side.run.seconds for side in sides),
            self.spin.run.seconds / self.ours.run.seconds,
            *(side.run.peak_bytes / self.entry.states for side in sides),
            *(side.build_seconds for side in sides),
        ]

    def cells(self) -> list[str]:
        return [self.entry.name, f"{self.entry.states:,}", f"{self.bits:,}", *formatted(self.figures())]


def formatted(figures: list[float]) -> list[str]:
    return [pattern.format(figure) for pattern, figure in zip(COLUMNS.values(), figures, strict=True)]


def read_all(folder: Path, entries: list[Entry]) -> list[pnml.PetriNet]:
    paths = {entry.name: folder / entry.name / "model.pnml" for entry in entries}
    advice = "Each net of the Model Checking Contest must be unpacked there, as NAME/model.pnml."
    if not folder.is_dir():
        raise Refusal(f"there is no folder {folder}. {advice}")
    if missing := [name for name, path in paths.items() if not path.is_file()]:
        raise Refusal(f"{folder} lacks {', '.join(missing)}. {advice}")
    return [pnml.read(path) for path in paths.values()]


def check(entry: Entry, tool: str, what: str, counted: int, published: int) -> None:
    if counted != published:
        raise Refusal(f"{tool} counts {counted} {what} in {entry.name}, and the contest {published}")


def printed(run: Run, name: str) -> int:
    return int(re.findall(rf"{name}=(\d+)", run.output)[-1])


def measure_ours(crate: Crate, entry: Entry, net: pnml.PetriNet) -> Side:
    program, seconds = crate.build("example", "net", net.rust(entry.most_tokens))
    run = tools.median_run(tools.Command([program], r"states=(\d+)", seconds))
    check(entry, report.OURS, "states", run.states, entry.states)
    check(entry, report.OURS, "transitions", printed(run, "transitions"), entry.transitions)
    return Side(run, seconds)


def measure_spin(entry: Entry, net: pnml.PetriNet, mode: str) -> Side:
    model = tools.save(net.promela(entry.most_tokens), f"{entry.name} {mode}", "pml")
    depth = entry.spin_depth if mode == entry.spin_mode else entry.states
    command = tools.pan(model, tools.SPIN_MODES[mode], entry.states, depth)
    run = tools.median_run(command)
    check(entry, "SPIN", "states", run.states, entry.states)
    return Side(run, command.compile_seconds)


def measure(crate: Crate, entry: Entry, net: pnml.PetriNet, tries_all: bool) -> Result:
    ours = measure_ours(crate, entry, net)
    modes = list(tools.SPIN_MODES) if tries_all or not entry.spin_mode else [entry.spin_mode]
    spin = min((measure_spin(entry, net, mode) for mode in modes), key=lambda side: side.run.seconds)
    result = Result(entry, printed(ours.run, "bits"), ours, spin)
    print(report.line(result.cells()), file=sys.stderr)
    return result


def table(folder: Path, entries: list[Entry], tries_all: bool) -> str:
    nets = read_all(folder, entries)
    crate = Crate("ours", tools.ROOT)
    results = [measure(crate, entry, net, tries_all) for entry, net in zip(entries, nets, strict=True)]
    columns = list(zip(*(result.figures() for result in results), strict=True))
    worst = [min(column) if " / " in name else max(column) for name, column in zip(COLUMNS, columns, strict=True)]
    rows = [
        *(result.cells() for result in results),
        ["**Geometric mean**", "", "", *formatted([statistics.geometric_mean(column) for column in columns])],
        ["**Worst of each column**", "", "", *formatted(worst)],
    ]
    return report.markdown(["Net", "States", "Bits", *COLUMNS], rows)
