"""How SPIN is built and run. It is set for speed, with its table and its stack sized in advance."""

import math
import re
from dataclasses import dataclass, replace
from pathlib import Path

import tools
from tools import Command, Run

DEPTH, BREADTH = "depth first", "breadth first"
MODES = {BREADTH: ("NOCOMP", "BFS"), DEPTH: ("NOCOMP",)}
"""What to define for each of SPIN's exact searches on one thread."""

MEGABYTES = 12_000
"""The memory that SPIN may take, unless the command gives another cap."""

CLOSE = 1.25
"""A first run may be slowed by its oversized stack or table, so it may take this many times the best time so far."""


@dataclass
class Verifier:
    program: Path
    is_parallel: bool
    seconds: float

    def command(self, states: int, depth: int, threads: int = 1, finds_deadlock: bool = False) -> Command:
        """A search with room for so many states and a path of that depth."""
        # The parallel search takes 256 bytes a slot at once, so its table gets no spare doubling.
        table_bits = states.bit_length() + (not self.is_parallel)
        size = f"-u{threads}" if self.is_parallel else f"-m{depth + 1000}"
        options = ["-n", f"-w{table_bits}", size, *([] if finds_deadlock else ["-E"])]
        return Command([str(self.program), *options], r"(?m)^ *(\d+) states, stored", self.seconds)


def build(model: Path, defines: tuple[str, ...], megabytes: int = MEGABYTES) -> Verifier:
    flags = [f"-D{name}" for name in ("SAFETY", "NOFAIR", "NOBOUNDCHECK", f"MEMLIM={megabytes}", *defines)]
    seconds = tools.build(["spin", "-a", model.name], [*tools.GCC, *flags, "pan.c", "-o", "pan"], folder=model.parent)
    return Verifier(model.parent / "pan", "BFS_PAR" in defines, seconds)


@dataclass
class Search:
    """A model, and what is known of its graph."""

    promela: str
    states: int
    """The states of the whole graph."""
    defines: tuple[str, ...]
    limit: int
    """The seconds that one run may take."""
    megabytes: int
    finds_deadlock: bool = False
    mode: str | None = None
    """The faster mode, if that is known."""
    depth: int = 0
    """The depth that this mode reaches."""

    def fastest(self) -> Run:
        """The faster mode's run. If neither finishes, the one that stopped sooner gives a lower bound on both."""
        runs: list[Run] = []
        for mode in [self.mode] if self.mode else MODES:
            runs.append(self.timed(mode, min([self.limit, *(CLOSE * run.seconds for run in runs if not run.limit)])))
        return min(runs, key=lambda run: (run.limit is not None, run.seconds))

    def timed(self, mode: str, patience: float) -> Run:
        model = tools.save(self.promela, f"spin {mode}", "pml")
        verifier = build(model, (*MODES[mode], *self.defines), self.megabytes)

        def once(states: int, depth: int, limit: float) -> Run:
            return run(verifier.command(states, depth, finds_deadlock=self.finds_deadlock), limit)

        states, depth = self.states, self.depth or self.states
        reduces = "NOREDUCE" not in self.defines
        if reduces or (mode == DEPTH and not self.depth):
            # A first run finds the sizes that are not known. A small graph's time is mostly noise, so it always ends.
            first = once(states, depth, max(patience, 1))
            if first.limit:
                return first
            states, depth = first.states, int(re.findall(r"depth reached (\d+)", first.output)[-1])
        return tools.median_of(lambda: once(states, depth, self.limit))


def run(command: Command, limit: float) -> Run:
    process = tools.execute(command.arguments, limit)
    stopped = Run(process.seconds, 0, "", process.peak_bytes, "time", command.compile_seconds)
    if process.status == tools.TIMED_OUT:
        return stopped
    if re.search(r"reached -DMEMLIM bound|out of memory", process.output):
        return replace(stopped, limit="memory")
    return tools.measured(command, process)


def has_transitions(run: Run, transitions: int) -> bool:
    """SPIN counts one more, into the initial state, and prints eight digits."""
    printed = float(re.findall(r"(\S+) transitions \(= stored\+matched\)", run.output)[-1])
    return math.isclose(printed, float(f"{transitions + 1:.8g}"))
