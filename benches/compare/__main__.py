"""Times statepack against SPIN, Rumur and stateright, checks its answers, and writes the tables and plots in docs/.

With no flag it measures the tuned graphs and the scaling. A run of a whole part writes its tables. A run that chooses
less only prints.
"""

import argparse
import json
import math
import os
import sys
from pathlib import Path

import answers
import contest
import graphs
import nets
import peers
import pnml
import processes
import report
import scaling
import specs
import spin
import tools
from check import Checker
from graphs import GRAPHS
from saved import Saved
from tools import Graph, Refusal

PEERS = list(peers.settings(1))

FLAGS = {
    "answers": ["nets", "net", "small", "kind", "alone", "limit", "program", "resume"],
    "nets": ["net", "small", "min_states", "compiled", "all", "limit", "spin_memory", "program", "resume"],
    "processes": ["model", "small", "limit", "spin_memory", "program", "resume"],
    "specs": ["spec", "baseline"],
    "scaling": ["only", "small", "threads", "all"],
    "graphs": ["only", "threads", "peer", "small", "all"],
}
"""The flags that each part accepts. Scaling ignores its last two."""

NARROWING = ["only", "threads", "peer", "small", "net", "spec", "kind", "model"]
"""With one of these, a run only prints, unless it has `--write`."""

LIMITS = {"answers": 600, "nets": 120, "processes": 120}
"""The seconds that one search gets by default."""


def positive(text: str) -> int:
    if (number := int(text)) <= 0:
        raise argparse.ArgumentTypeError(f"{text} is not above zero")
    return number


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 benches/compare", description=__doc__)
    add, add_part = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add_part(
        "--nets", type=Path, metavar="FOLDER", help="only the Petri nets FOLDER/NAME/model.pnml or FOLDER/NAME.pnml"
    )
    add_part("--processes", action="store_true", help="only the systems of processes, on which both tools reduce")
    add_part("--specs", action="store_true", help="only the specs as first written")
    add_part("--scaling", action="store_true", help="leave out the peers: threads and instruction sets only")
    add("--answers", type=Path, metavar="FILE", help="with --nets: check these answers, and leave out SPIN")
    add("--only", choices=[graph.family for graph in GRAPHS], action="append", help="just this model")
    add("--threads", type=int, action="append", help="a thread count (default: 1 and 2)")
    add("--peer", choices=PEERS, action="append", help="just this peer")
    add("--net", metavar="NAME", action="append", help="just this net")
    add("--min-states", type=positive, metavar="N", help="just the nets with at least N states")
    add("--kind", choices=answers.KINDS, action="append", help="just this kind of answer")
    add("--model", choices=processes.SIZES, action="append", help="just this system of processes")
    add("--spec", choices=specs.names(), action="append", help="just this spec")
    add("--baseline", type=Path, metavar="FOLDER", help="time the specs on this checkout of statepack too")
    add("--small", action="store_true", help="use only the small graphs, nets or systems")
    add("--all", action="store_true", help="run even the slow peers on the large graphs, or SPIN's slow mode on a net")
    compiled = "time each net as a #[protocol] model too, or each that has at most so many places"
    add("--compiled", type=positive, nargs="?", const=True, metavar="PLACES", help=compiled)
    add("--alone", action="store_true", help="give each unfinished formula a search of its own")
    limits = f"the time for one search (default: {LIMITS['nets']}, or {LIMITS['answers']} with --answers)"
    add("--limit", type=positive, metavar="SECONDS", help=limits)
    add("--spin-memory", type=positive, metavar="MB", help=f"the memory that SPIN may take (default: {spin.MEGABYTES})")
    add("--program", type=Path, metavar="FILE", help="use this built program with statepack's commands")
    add(
        "--resume", action="store_true", help="use the saved result of each search whose program and input are the same"
    )
    add("--write", action="store_true", help="write the table of a partial run too")
    options = parser.parse_args()
    if options.answers and not options.nets:
        parser.error("--answers needs --nets")
    options.part = next((part for part in FLAGS if getattr(options, part, None)), "graphs")
    for name in (name for names in FLAGS.values() for name in names):
        if getattr(options, name) and name not in [options.part, *FLAGS[options.part]]:
            parser.error(f"{flag(name)} does not apply to the {options.part}")
    options.is_whole = not options.scaling and not any(getattr(options, name) for name in NARROWING)
    options.writes = options.is_whole or options.write
    return options


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def flags_of(options: argparse.Namespace) -> list[str]:
    """The flags that decided the run, without the paths of this machine."""
    flags = []
    for name in [options.part, *FLAGS[options.part]]:
        value = getattr(options, name, None)
        if isinstance(value, list):
            flags += [f"{flag(name)} {each}" for each in value]
        elif isinstance(value, Path):
            flags.append(f"{flag(name)} {'FOLDER' if value.is_dir() else 'FILE'}")
        elif value and name != "resume":
            flags.append(flag(name) if value is True else f"{flag(name)} {value}")
    return flags


def publish(options: argparse.Namespace, name: str, table: str) -> None:
    text = f"{report.caption(flags_of(options))}\n\n{table}"
    print(text, end="\n\n")
    if options.writes:
        report.fill(name, text)


def chosen_graphs(options: argparse.Namespace) -> dict[Graph, Graph]:
    """Each graph to measure, with its small form."""
    pairs = [pair for pair in GRAPHS.items() if options.only is None or pair[0].family in options.only]
    return {small if options.small else graph: small for graph, small in pairs}


def chosen_nets(options: argparse.Namespace) -> list[str] | None:
    return options.net or ([entry.name for entry in contest.SMALL] if options.small else None)


def checker_of(options: argparse.Namespace) -> Checker:
    if options.program:
        program = options.program.absolute()
        if not program.is_file() or not os.access(program, os.X_OK):
            raise Refusal(f"{options.program} is not a program")
    elif options.processes:
        program = processes.build()
    else:
        tools.build_statepack()
        program = tools.RELEASE / "protocol-bench"
    return Checker(program, options.limit or LIMITS[options.part], Saved(options.resume))


def compare_graphs(options: argparse.Namespace) -> None:
    chosen, margin = chosen_graphs(options), math.inf if options.all else graphs.MARGIN
    names = [peer for peer in PEERS if options.peer is None or peer in options.peer]
    rows: list[report.Row] = []
    for graph, small in chosen.items():
        rows += graphs.compare(graph, small, options.threads or [1, 2], names, margin)
        (tools.WORK / "rows.json").write_text(json.dumps([vars(row) for row in rows], indent=1))
    publish(options, "graphs", report.table(rows, names))
    if options.writes:
        report.draw("comparison", report.chart([row for row in rows if row.graph in map(str, chosen)]))


def compare_nets(options: argparse.Namespace) -> None:
    paths = pnml.find(options.nets, chosen_nets(options))
    tools.require("spin", "gcc", "time")
    comparison = nets.Comparison(
        checker_of(options),
        megabytes=options.spin_memory or spin.MEGABYTES,
        least_states=options.min_states or 0,
        compiled_places=math.inf if options.compiled is True else options.compiled or 0,
        tries_all=options.all,
    )
    table, picture = comparison.run(paths)
    publish(options, "nets", f"{table}\n\n![States a second and bytes a state on each net](images/nets.svg)")
    if options.writes:
        report.draw("nets", picture)


def check_answers(options: argparse.Namespace) -> None:
    known = answers.read(options.answers)
    paths = pnml.find(options.nets, chosen_nets(options) or sorted(known))
    if missing := [name for name in paths if name not in known]:
        raise Refusal(f"{options.answers} has no answers for {', '.join(missing)}")
    tools.require("time")
    kinds = [kind for kind in answers.KINDS if options.kind is None or kind in options.kind]
    examination = answers.Examination(checker_of(options), kinds, options.alone)
    table = examination.run(paths, known)
    options.writes &= not examination.has_failed
    publish(options, "answers", table)
    if examination.reductions:
        publish(options, "reduction", examination.reduction_table())
    if examination.has_failed:
        raise Refusal("some answers are wrong, or their searches failed")


def compare(options: argparse.Namespace) -> None:
    if options.answers:
        check_answers(options)
    elif options.nets:
        compare_nets(options)
    elif options.processes:
        names, megabytes = options.model or list(processes.SIZES), options.spin_memory or spin.MEGABYTES
        publish(options, "processes", processes.table(checker_of(options), names, options.small, megabytes))
    elif options.specs:
        publish(options, "specs", specs.table(options.spec or specs.names(), options.baseline))
    else:
        if options.scaling or options.is_whole:
            publish(options, "scaling", scaling.table(list(chosen_graphs(options))))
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
