"""How each peer searches the tuned graphs. Reductions are off, and each table is sized in advance."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

import guarded
import spin
from tools import GCC, ROOT, WORK, Command, Graph, build, save

PEERS = ROOT / "benches" / "peers"

Builder = Callable[[Graph, int, int], Command]
"""Builds a search from the graph, its number of states, and the number of threads."""


@cache
def build_peers() -> float:
    command = ["cargo", "build", "--release", "--locked", "--target-dir", str(WORK / "cargo")]
    return build(command, folder=PEERS, flags="-C target-cpu=native")


def stateright(graph: Graph, _: int, threads: int) -> Command:
    """Its depth-first search is left out: that keeps a path for each pending state, and runs out of memory."""
    arguments = [str(WORK / "cargo/release/stateright"), graph.family, str(graph.size), str(threads)]
    return Command(arguments, r"states=(\d+)", build_peers())


def source(graph: Graph, suffix: str, variant: str) -> Path:
    """Writes the graph in Promela or Murphi."""
    if graph.family in ("two_phase", "kanban"):
        net = (guarded.two_phase if graph.family == "two_phase" else guarded.kanban)(graph.size)
        text = net.promela() if suffix == "pml" else net.murphi()
    else:
        text = (PEERS / f"{graph.family.removesuffix('_fixed')}.{suffix}").read_text()
        text = re.sub(r"(?m)^(#define N |  N: |  SPACE: )\d+", rf"\g<1>{graph.size}", text)
    return save(text, f"{graph} {suffix} {variant}", suffix)


def pan(*defines: str) -> Builder:
    def builder(graph: Graph, states: int, threads: int) -> Command:
        verifier = spin.build(source(graph, "pml", " ".join(defines)), ("NOREDUCE", *defines))
        # Promela needs a state in which to choose among German's initial ones.
        return replace(verifier.command(states, states, threads), extra_states=int(graph.family == "german"))

    return builder


def rumur(packing: str) -> Builder:
    def builder(graph: Graph, states: int, threads: int) -> Command:
        model = source(graph, "m", f"{packing} {threads}")
        options = {
            "--threads": threads,
            "--deadlock-detection": "off",
            "--symmetry-reduction": "off",
            "--counterexample-trace": "off",
            "--pack-state": packing,
            "--set-capacity": 64 * states,
            "--output": "model.c",
        }
        generate = ["rumur", *(str(word) for option in options.items() for word in option), model.name]
        compile_c = [*GCC, "-std=c11", "-mcx16", "-flto", "-fwhole-program", "model.c", "-lpthread", "-o", "model"]
        seconds = build(generate, compile_c, folder=model.parent)
        return Command([str(model.parent / "model")], r"(\d+) states,", seconds)

    return builder


def settings(threads: int) -> dict[str, dict[str, Builder]]:
    """For each peer, the exact searches that it offers on this many threads."""
    one = {mode: pan(*defines) for mode, defines in spin.MODES.items()}
    return {
        "SPIN": one if threads == 1 else {"parallel breadth first": pan("BFS_PAR", "NO_HC")},
        "Rumur": {"packed": rumur("on"), "unpacked": rumur("off")},
        "stateright": {"breadth first": stateright},
    }
