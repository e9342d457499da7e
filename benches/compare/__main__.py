"""Times statepack, SPIN, Rumur and stateright on the same graphs, and writes the tables and plot in docs/.

With no flag it measures the tuned graphs and the scaling. That run writes its tables, and so do all the nets or all the
specs. Any other run only prints.
"""

import argparse
import json
import math
import sys
from pathlib import Path

import contest
import graphs
import nets
import report
import scaling
import specs
import tools
from graphs import GRAPHS
from tools import Graph, Refusal

PEERS = list(tools.settings(1))

FLAGS = {
    "nets": ["net", "small", "all"],
    "specs": ["spec", "baseline"],
    "scaling": ["only", "small", "threads", "all"],
    "graphs": ["only", "threads", "peer", "small", "all"],
}
"""The flags that each part accepts. Scaling ignores its last two."""

NARROWING = ["only", "threads", "peer", "small", "net", "spec"]
"""With one of these, a run only prints, unless it has `--write`."""


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 benches/compare", description=__doc__)
    add, add_part = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add_part("--nets", type=Path, metavar="FOLDER", help="only the Petri nets, which FOLDER has as NAME/model.pnml")
    add_part("--specs", action="store_true", help="only the specs as first written")
    add_part("--scaling", action="store_true", help="leave out the peers: threads and instruction sets only")
    add("--only", choices=[graph.family for graph in GRAPHS], action="append", help="just this model")
    add("--threads", type=int, action="append", help="a thread count (default: 1 and 2)")
    add("--peer", choices=PEERS, action="append", help="just this peer")
    add("--net", choices=contest.BY_NAME, metavar="NAME", action="append", help="just this net of contest.py")
    add("--spec", choices=specs.names(), action="append", help="just this spec")
    add("--baseline", type=Path, metavar="FOLDER", help="time the specs on this checkout of statepack too")
    add("--small", action="store_true", help="use only the small graphs or nets")
    add("--all", action="store_true", help="run even the slow peers on the large graphs, or SPIN's slow mode on a net")
    add("--write", action="store_true", help="write the table of a partial run too")
    options = parser.parse_args()
    options.part = next((part for part in ("nets", "specs", "scaling") if getattr(options, part)), "graphs")
    for name in (name for names in FLAGS.values() for name in names):
        if getattr(options, name) and name not in FLAGS[options.part]:
            parser.error(f"--{name} does not apply to the {options.part}")
    options.is_whole = not options.scaling and not any(getattr(options, name) for name in NARROWING)
    return options


def flags_of(options: argparse.Namespace) -> list[str]:
    """The flags that decided the run, without the paths of this machine."""
    flags = []
    for name in [options.part, *FLAGS[options.part]]:
        value = getattr(options, name, None)
        if isinstance(value, list):
            flags += [f"--{name} {each}" for each in value]
        elif value:
            flags.append(f"--{name} FOLDER" if isinstance(value, Path) else f"--{name}")
    return flags


def publish(options: argparse.Namespace, marker: str, table: str) -> None:
    text = f"{report.caption(flags_of(options))}\n\n{table}"
    print(text, end="\n\n")
    if options.is_whole or options.write:
        report.fill(marker, text)


def chosen_graphs(options: argparse.Namespace) -> dict[Graph, Graph]:
    """Each graph to measure, with its small form."""
    pairs = [pair for pair in GRAPHS.items() if options.only is None or pair[0].family in options.only]
    return {small if options.small else graph: small for graph, small in pairs}


def compare_graphs(options: argparse.Namespace) -> None:
    chosen, margin = chosen_graphs(options), math.inf if options.all else graphs.MARGIN
    peers = [peer for peer in PEERS if options.peer is None or peer in options.peer]
    rows: list[report.Row] = []
    for graph, small in chosen.items():
        rows += graphs.compare(graph, small, options.threads or [1, 2], peers, margin)
        (tools.WORK / "rows.json").write_text(json.dumps([vars(row) for row in rows], indent=1))
    publish(options, report.MARKER, report.table(rows, peers))
    if options.is_whole or options.write:
        report.draw([row for row in rows if row.graph in map(str, chosen)])


def compare(options: argparse.Namespace) -> None:
    if options.nets:
        entries = [contest.BY_NAME[name] for name in dict.fromkeys(options.net or [])]
        entries = entries or (contest.SMALL if options.small else contest.LARGE)
        publish(options, report.NETS_MARKER, nets.table(options.nets, entries, options.all))
    elif options.specs:
        publish(options, report.SPECS_MARKER, specs.table(options.spec or specs.names(), options.baseline))
    else:
        if options.scaling or options.is_whole:
            publish(options, report.SCALING_MARKER, scaling.table(list(chosen_graphs(options))))
        if not options.scaling:
            compare_graphs(options)


def main() -> int:
    options = parse()
    tools.WORK.mkdir(parents=True, exist_ok=True)
    try:
        compare(options)
    except Refusal as refusal:
        print(f"error: {refusal}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
