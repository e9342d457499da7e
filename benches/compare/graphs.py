"""statepack against its peers on the graphs of the catalogue, whose models are tuned."""

import statistics
import sys

import tools
from peers import settings
from report import OURS, Row
from tools import SHORT_RUNS, Command, Graph, Refusal

GRAPHS = {
    Graph("two_phase", 9): Graph("two_phase", 7),
    Graph("kanban", 6): Graph("kanban", 4),
    Graph("german", 5): Graph("german", 4),
    Graph("rlc_fixed", 8): Graph("rlc_fixed", 6),
}
"""Each graph, and a smaller one on which each peer's best settings are chosen."""

MARGIN = 1.6
"""A peer this much slower than another on the small graph is taken not to be the fastest on the large one."""


def measure(graph: Graph, states: int, tool: str, setting: str, threads: int, command: Command, runs: int = 1) -> Row:
    results = [tools.run(command) for _ in range(runs)]
    for result in results:
        if result.states != states:
            raise Refusal(f"{tool} ({setting}) counts {result.states} states in {graph}, and statepack {states}")
    seconds = statistics.median(result.seconds for result in results)
    print(f"{graph}, {tool}, {setting}, {threads} threads: {seconds:.2f} s", file=sys.stderr)
    return Row(str(graph), states, tool, setting, threads, seconds, command.compile_seconds)


def compare(graph: Graph, small: Graph, thread_counts: list[int], peers: list[str], margin: float) -> list[Row]:
    """Times the peers on the small graph, and on the large one those within `margin` times the fastest."""
    states, few = (tools.run(tools.statepack(each, max(thread_counts))).states for each in (graph, small))
    rows: list[Row] = []
    for threads in thread_counts:
        best = []
        for tool in peers:
            builders = settings(threads)[tool]
            trials = [measure(small, few, tool, name, threads, b(small, few, threads)) for name, b in builders.items()]
            best.append(min(trials, key=lambda trial: trial.seconds))
        rows += [measure(small, few, OURS, "default", threads, tools.statepack(small, threads), SHORT_RUNS), *best]
        if graph == small:
            continue
        rows.append(measure(graph, states, OURS, "default", threads, tools.statepack(graph, threads), SHORT_RUNS))
        fastest = min(row.seconds for row in rows if row.graph == str(small) and row.tool != OURS)
        for trial in best:
            if trial.seconds <= margin * fastest:
                command = settings(threads)[trial.tool][trial.setting](graph, states, threads)
                rows.append(measure(graph, states, trial.tool, trial.setting, threads, command))
    return rows
