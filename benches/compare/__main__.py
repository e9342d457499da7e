"""Times statepack, SPIN, Rumur and stateright on the same graphs, and writes the table and plot in docs/."""

import argparse
import json
import math
import statistics
import sys

import report
import scaling
import tools
from report import OURS, Row
from tools import Command, Graph, Refusal

GRAPHS = {
    Graph("two_phase", 9): Graph("two_phase", 7),
    Graph("kanban", 6): Graph("kanban", 4),
    Graph("german", 5): Graph("german", 4),
    Graph("rlc_fixed", 8): Graph("rlc_fixed", 6),
}
"""Each graph, and a smaller one on which each peer's best settings are chosen."""

SHORT_RUNS = 9
"""statepack is timed this often, and the median counts."""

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


def compare(graph: Graph, small: Graph, thread_counts: list[int], margin: float) -> list[Row]:
    """Times every peer on the small graph, and on the large one those within `margin` times the fastest."""
    states, few = (tools.run(tools.statepack(each, max(thread_counts))).states for each in (graph, small))
    rows: list[Row] = []
    for threads in thread_counts:
        best = []
        for tool, builders in tools.settings(threads).items():
            trials = [measure(small, few, tool, name, threads, b(small, few, threads)) for name, b in builders.items()]
            best.append(min(trials, key=lambda trial: trial.seconds))
        rows += [measure(small, few, OURS, "default", threads, tools.statepack(small, threads), SHORT_RUNS), *best]
        if graph == small:
            continue
        rows.append(measure(graph, states, OURS, "default", threads, tools.statepack(graph, threads), SHORT_RUNS))
        fastest = min(row.seconds for row in rows if row.graph == str(small) and row.tool != OURS)
        for trial in best:
            if trial.seconds <= margin * fastest:
                command = tools.settings(threads)[trial.tool][trial.setting](graph, states, threads)
                rows.append(measure(graph, states, trial.tool, trial.setting, threads, command))
    return rows


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 benches/compare", description=__doc__)
    parser.add_argument("--only", choices=[graph.family for graph in GRAPHS], action="append", help="just this model")
    parser.add_argument("--threads", type=int, action="append", help="a thread count (default: 1 and 2)")
    parser.add_argument("--small", action="store_true", help="use only the small graphs")
    parser.add_argument("--all", action="store_true", help="run even the slow peers on the large graphs")
    parser.add_argument("--scaling", action="store_true", help="leave out the peers: threads and instruction sets only")
    options = parser.parse_args()
    tools.WORK.mkdir(parents=True, exist_ok=True)
    rows: list[Row] = []
    graphs = [graph for graph in GRAPHS if options.only is None or graph.family in options.only]
    is_whole = not (options.only or options.threads or options.small)
    try:
        if options.scaling or is_whole:
            table = scaling.table([GRAPHS[graph] if options.small else graph for graph in graphs])
            print(table, end="\n\n")
            if is_whole:
                report.fill(tools.ROOT / "docs", report.SCALING_MARKER, table)
        if options.scaling:
            return 0
        for graph in graphs:
            margin, small = math.inf if options.all else MARGIN, GRAPHS[graph]
            rows += compare(small if options.small else graph, small, options.threads or [1, 2], margin)
            (tools.WORK / "rows.json").write_text(json.dumps([vars(row) for row in rows], indent=1))
    except Refusal as refusal:
        print(f"error: {refusal}", file=sys.stderr)
        return 1
    print(report.table(rows))
    if is_whole:
        report.write(rows, [str(graph) for graph in GRAPHS], tools.ROOT / "docs")
    return 0


if __name__ == "__main__":
    sys.exit(main())
