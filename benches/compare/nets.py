"""statepack against SPIN on a folder of Petri nets, on one thread."""

import re
import sys
from dataclasses import dataclass
from functools import cached_property
from html import escape
from pathlib import Path

import contest
import figures
import plot
import pnml
import report
import spin
import tools
from check import Checker, Report
from crate import Crate
from figures import Column, Figure, Figures, bold, seconds
from report import OURS
from saved import digest
from tools import Refusal, Run

COLUMNS = [
    Column(OURS, seconds),
    Column("SPIN", seconds),
    Column(f"SPIN / {OURS}", bold, worst_is_least=True),
    Column("Million states a second", worst_is_least=True),
    Column("SPIN's", worst_is_least=True, bound="under"),
    Column("Bytes a state"),
    Column("SPIN's"),
    Column("SPIN's build", seconds),
]
COMPILED_COLUMNS = [
    Column("Compiled", seconds),
    Column("SPIN / compiled", bold, worst_is_least=True),
    Column("Bytes a state"),
    Column("Build", seconds),
    Column("Read / compiled"),
]

BUILD_LIMIT = 600
"""The seconds in which a net must compile as a `#[protocol]` model."""

WIDEST = 31
"""The bits of SPIN's widest bit field."""

BOUND = """\
<property-set xmlns="http://mcc.lip6.fr/"><property><id>bound</id><formula><all-paths><globally><conjunction>
{}
</conjunction></globally></all-paths></formula></property></property-set>
"""
AT_MOST = (
    "<integer-le><tokens-count><place>{}</place></tokens-count><integer-constant>{}</integer-constant></integer-le>"
)


class Mismatch(Exception):
    """Two counts of one graph differ."""


@dataclass
class Result:
    name: str
    ours: Run
    spin: Run
    compiled: Run | None

    def rate(self, run: Run) -> Figure:
        return Figure(self.ours.states / run.seconds / 1e6, run.limit is not None)

    def lead(self, run: Run) -> Figure:
        return Figure(self.spin.seconds / run.seconds, self.spin.limit is not None)

    def size(self, run: Run) -> Figure | None:
        return None if run.limit else Figure(run.peak_bytes / self.ours.states)

    def figures(self) -> Figures:
        ours, theirs = self.ours, self.spin
        times = [Figure(ours.seconds), Figure(theirs.seconds, theirs.limit is not None), self.lead(ours)]
        sizes = [self.size(ours), self.size(theirs)]
        return [*times, self.rate(ours), self.rate(theirs), *sizes, Figure(theirs.build_seconds)]

    def as_compiled(self) -> Figures:
        if not (run := self.compiled):
            return []
        ratio = Figure(self.ours.seconds / run.seconds)
        return [Figure(run.seconds), self.lead(run), self.size(run), Figure(run.build_seconds), ratio]

    def cells(self, columns: list[Column], own: Figures) -> list[str]:
        return [report.plain(self.name), f"{self.ours.states:,}", *figures.cells(columns, own)]

    def bars(self) -> list[plot.Bars]:
        return [
            plot.Bars(tool, [self.rate(run), self.size(run)], tool == OURS)
            for tool, run in ((OURS, self.ours), ("SPIN", self.spin))
        ]


@dataclass
class Comparison:
    checker: Checker
    megabytes: int
    """SPIN's cap."""
    least_states: int
    """A smaller net is left out."""
    compiled_places: float
    """A net with up to this many places is also compiled."""
    tries_all: bool
    """Both of SPIN's modes run, even where the faster is known."""

    def __post_init__(self) -> None:
        self.notes: list[str] = []

    def run(self, paths: dict[str, Path]) -> tuple[str, str]:
        """The tables and the plot."""
        results = []
        for name, path in paths.items():
            try:
                if result := self.measure(name, path):
                    results.append(result)
                    report.progress(result.cells(COLUMNS, result.figures()))
                    if result.compiled:
                        report.progress(result.cells(COMPILED_COLUMNS, result.as_compiled()))
            except Refusal as refusal:
                self.note(name, f"is left out: {report.plain(str(refusal))}")
            except Mismatch as mismatch:
                raise Refusal(f"in {name}, {mismatch}") from None
        if not results:
            raise Refusal("no net was measured")
        text = report.with_notes(table(COLUMNS, [(each, each.figures()) for each in results]), self.notes)
        if compiled := [(each, each.as_compiled()) for each in results if each.compiled]:
            text += f"\n\nThese are the same nets as `#[protocol]` models.\n\n{table(COMPILED_COLUMNS, compiled)}"
        panels = [plot.RATE, plot.Panel("Bytes a state", "{:,.0f}")]
        return text, plot.svg(panels, {each.name: each.bars() for each in results})

    def note(self, name: str, text: str) -> None:
        self.notes.append(f"{report.plain(name)} {text}")
        print(self.notes[-1], file=sys.stderr)

    def measure(self, name: str, path: Path) -> Result | None:
        entry, ours = contest.BY_NAME.get(name), self.checker.time(path)
        if ours.run.limit:
            raise Refusal(f"statepack stopped at {ours.run.states:,} states, at a limit ({ours.run.limit}).")
        if entry:
            check(ours, "the contest", entry.states, entry.transitions)
        if ours.run.states < self.least_states:
            return None
        net = pnml.read(path)
        most_tokens = entry.most_tokens if entry else self.find_bound(name, path, net)
        theirs = self.measure_spin(name, ours, net, most_tokens)
        compiles = len(net.marking) <= self.compiled_places
        return Result(name, ours.run, theirs, self.measure_compiled(name, ours, net, most_tokens) if compiles else None)

    def find_bound(self, name: str, path: Path, net: pnml.PetriNet) -> int:
        """The least `2^n - 1` that statepack proves to bound every place. SPIN's count then confirms it."""
        for bits in range(max(1, *net.marking).bit_length(), WIDEST + 1):
            bound = (1 << bits) - 1
            # A conjunction needs two operands.
            claims = "\n".join(AT_MOST.format(escape(place), bound) for place in [*net.places, net.places[0]])
            formula = tools.save(BOUND.format(claims), f"bound {digest(path)} {bits}", "xml")
            holds = self.checker.check(path, "--formulas", formula).verdicts.get("bound")
            if holds is None:
                raise Refusal("statepack found no bound on its tokens within the limits.")
            if holds:
                return bound
        raise Refusal(f"a place needs more than the {WIDEST} bits that SPIN has.")

    def measure_spin(self, name: str, ours: Report, net: pnml.PetriNet, most_tokens: int) -> Run:
        # SPIN's default has room for 1,024 bytes, of which it needs a few itself.
        defines = ("NOREDUCE", f"VECTORSZ={max(1024, net.state_bytes(most_tokens) + 64)}")
        search = spin.Search(net.promela(most_tokens), ours.run.states, defines, self.checker.limit, self.megabytes)
        if (entry := contest.BY_NAME.get(name)) and not self.tries_all:
            search.mode, search.depth = entry.spin_mode, entry.spin_depth
        run = self.checker.saved.run([search], search.fastest)
        if run.limit:
            cap = f"{self.checker.limit} s" if run.limit == "time" else f"{self.megabytes:,} MB"
            checked = "" if entry else " Nothing confirms statepack's count."
            self.note(name, f"is beyond SPIN's limit of {cap}, so SPIN's time for it is a lower bound.{checked}")
        elif run.states != ours.run.states or not spin.has_transitions(run, ours.transitions):
            raise Mismatch(f"statepack counts {counts(ours.run.states, ours.transitions)}, but SPIN:\n{run.output}")
        return run

    @cached_property
    def crate(self) -> Crate:
        return Crate("ours", tools.ROOT)

    def measure_compiled(self, name: str, ours: Report, net: pnml.PetriNet, most_tokens: int) -> Run | None:
        source = net.rust(most_tokens)

        def search() -> Run:
            program, build_seconds = self.crate.build("example", "net", source, BUILD_LIMIT)
            return tools.median_run(tools.Command([program], r"states=(\d+)", build_seconds))

        try:
            # The program stands for the library, which is built from the same checkout.
            run = self.checker.saved.run([self.checker.program, source], search)
        except Refusal as refusal:
            print(refusal, file=sys.stderr)
            self.note(name, f"failed as a compiled model, or took over {BUILD_LIMIT} s to build.")
            return None
        check(ours, "the compiled model", run.states, int(re.findall(r"transitions=(\d+)", run.output)[-1]))
        return run


def table(columns: list[Column], rows: list[tuple[Result, Figures]]) -> str:
    cells = [result.cells(columns, own) for result, own in rows]
    totals = figures.totals(columns, [own for _, own in rows], 1)
    return report.markdown(["Net", "States", *(column.heading for column in columns)], cells + totals)


def counts(states: int, transitions: int) -> str:
    return f"{states} states and {transitions} transitions"


def check(ours: Report, source: str, states: int, transitions: int) -> None:
    if (ours.run.states, ours.transitions) != (states, transitions):
        counted = counts(ours.run.states, ours.transitions)
        raise Mismatch(f"statepack counts {counted}, but {source} {counts(states, transitions)}")
