"""statepack against SPIN on the systems of benches/processes, with and without each tool's partial-order reduction."""

import re
from pathlib import Path

import report
import spin
import tools
from check import Checker
from figures import bold, seconds
from report import OURS
from tools import Graph, Refusal, Run

PROMELA = tools.ROOT / "benches" / "processes" / "promela"

SIZES = {"leader": (4, 9), "sieve": (3, 4), "philosophers": (4, 10), "filter": (3, 4)}
"""The small and the large size of each model, as its `main` lists them."""

HEADING = [
    "Model",
    "States",
    OURS,
    "SPIN",
    f"Kept by {OURS}",
    "Kept by SPIN",
    f"{OURS}, reduced",
    "SPIN, reduced",
    f"SPIN / {OURS}, reduced",
]


def build() -> Path:
    tools.build_release("-p", "statepack-processes", "--features", "cli")
    return tools.RELEASE / "processes"


def row(checker: Checker, graph: Graph, megabytes: int) -> list[str]:
    text = (PROMELA / f"{graph.family}.pml").read_text(encoding="utf-8")
    promela = re.sub(r"(?m)^#define N \d+", f"#define N {graph.size}", text)

    def measure_ours(*options: str) -> tuple[Run, int]:
        found = checker.time(str(graph), *options)
        if found.run.limit or not all(found.verdicts.values()):
            raise Refusal(f"statepack does not prove {' '.join([str(graph), *options])}")
        return found.run, found.transitions

    def measure_spin(*defines: str, mode: str | None = None) -> Run:
        search = spin.Search(promela, ours.states, defines, checker.limit, megabytes, finds_deadlock=True, mode=mode)
        run = checker.saved.run([search], search.fastest)
        if run.limit:
            raise Refusal(f"SPIN runs out of {run.limit} on {graph}")
        return run

    (ours, transitions), (our_kept, _) = measure_ours(), measure_ours("--reduce")
    theirs = measure_spin("NOREDUCE")
    if theirs.states != ours.states or not spin.has_transitions(theirs, transitions):
        counted = f"{ours.states} states and {transitions} transitions"
        raise Refusal(f"statepack counts {counted} in {graph}, but SPIN:\n{theirs.output}")
    # The mode that keeps fewer states need not be the faster, and SPIN is credited with the better of each.
    reduced = [measure_spin(mode=mode) for mode in spin.MODES]
    their_states, their_seconds = min(run.states for run in reduced), min(run.seconds for run in reduced)
    cells = [
        f"`{graph}`",
        f"{ours.states:,}",
        *(seconds(run.seconds) for run in (ours, theirs)),
        f"{our_kept.states:,}",
        f"{their_states:,}",
        seconds(our_kept.seconds),
        seconds(their_seconds),
        bold(their_seconds / our_kept.seconds),
    ]
    report.progress(cells)
    return cells


def table(checker: Checker, names: list[str], is_small: bool, megabytes: int) -> str:
    graphs = [Graph(name, SIZES[name][not is_small]) for name in names]
    return report.markdown(HEADING, [row(checker, graph, megabytes) for graph in graphs])
