"""How each checker is built and run. Reductions are off everywhere, and each peer's table is sized in advance."""

import os
import re
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import nets

ROOT = Path(__file__).resolve().parents[2]
PEERS = ROOT / "benches" / "peers"
WORK = ROOT / "target" / "compare"
GCC = ["gcc", "-O3", "-march=native", "-w"]


class Refusal(Exception):
    """The comparison cannot be trusted, or cannot run."""


@dataclass(frozen=True)
class Graph:
    family: str
    size: int

    def __str__(self) -> str:
        return f"{self.family}:{self.size}"


@dataclass
class Command:
    """A search that is ready to run."""

    arguments: list[str]
    count: str
    """A regular expression for the number of states in the output."""
    compile_seconds: float
    extra_states: int = 0


@dataclass
class Run:
    seconds: float
    states: int


Builder = Callable[[Graph, int, int], Command]
"""Builds a search from the graph, its number of states, and the number of threads."""


def run(command: Command) -> Run:
    """Times a whole process."""
    start = time.perf_counter()
    child = subprocess.run(command.arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, cwd=WORK)
    seconds, output, status = time.perf_counter() - start, child.stdout, child.returncode
    counts = re.findall(command.count, output)
    if status != 0 or not counts or re.search(r"errors: [1-9]|max search depth too small|Search not completed", output):
        raise Refusal(f"`{' '.join(command.arguments)}` did not finish its search:\n{output[-2000:]}")
    return Run(seconds, int(counts[-1]) - command.extra_states)


def build(*steps: list[str], folder: Path, flags: str | None = None) -> float:
    environment = os.environ if flags is None else {**os.environ, "RUSTFLAGS": flags}
    start = time.perf_counter()
    for step in steps:
        try:
            subprocess.run(step, cwd=folder, env=environment, check=True, capture_output=True, text=True)
        except FileNotFoundError:
            raise Refusal(f"`{step[0]}` is not installed: the comparison needs cargo, gcc, spin and rumur") from None
        except subprocess.CalledProcessError as error:
            raise Refusal(f"`{' '.join(step)}` failed:\n{error.stdout}{error.stderr}") from None
    return time.perf_counter() - start


@cache
def build_statepack() -> float:
    command = ["cargo", "build", "--release", "--locked", "-p", "protocol-bench", "--target-dir", str(ROOT / "target")]
    return build(command, folder=ROOT)


@cache
def build_peers() -> float:
    command = ["cargo", "build", "--release", "--locked", "--target-dir", str(WORK / "cargo")]
    return build(command, folder=PEERS, flags="-C target-cpu=native")


def statepack(graph: Graph, threads: int, *options: str) -> Command:
    arguments = [str(ROOT / "target/release/protocol-bench"), "check", str(graph), "--json", "--threads", str(threads)]
    return Command([*arguments, *options], r'(?m)^  "states": (\d+)', build_statepack())


def stateright(graph: Graph, _: int, threads: int) -> Command:
    """Its depth-first search is left out: that keeps a path for each pending state, and runs out of memory."""
    arguments = [str(WORK / "cargo/release/stateright"), graph.family, str(graph.size), str(threads)]
    return Command(arguments, r"states=(\d+)", build_peers())


def source(graph: Graph, suffix: str, variant: str) -> Path:
    """Writes the graph in Promela or Murphi to a folder of its own."""
    if graph.family in ("two_phase", "kanban"):
        net = (nets.two_phase if graph.family == "two_phase" else nets.kanban)(graph.size)
        text = net.promela() if suffix == "pml" else net.murphi()
    else:
        text = (PEERS / f"{graph.family.removesuffix('_fixed')}.{suffix}").read_text()
        text = re.sub(r"(?m)^(#define N |  N: |  SPACE: )\d+", rf"\g<1>{graph.size}", text)
    path = WORK / re.sub(r"\W+", "_", f"{graph} {suffix} {variant}") / f"model.{suffix}"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def spin(*defines: str) -> Builder:
    def builder(graph: Graph, states: int, threads: int) -> Command:
        model = source(graph, "pml", " ".join(defines))
        flags = [f"-D{name}" for name in ("SAFETY", "NOREDUCE", "NOFAIR", "NOBOUNDCHECK", "MEMLIM=12000", *defines)]
        seconds = build(["spin", "-a", model.name], [*GCC, *flags, "pan.c", "-o", "pan"], folder=model.parent)
        # The parallel search takes 256 bytes a slot at once, so its table gets no spare doubling.
        table_bits = states.bit_length() + ("BFS_PAR" not in defines)
        arguments = [str(model.parent / "pan"), "-E", "-n", f"-w{table_bits}"]
        if "BFS_PAR" in defines:
            arguments.append(f"-u{threads}")
        elif "BFS" not in defines:
            arguments.append(f"-m{states + 1000}")
        # Promela needs a state in which to choose among German's initial ones.
        return Command(arguments, r"(\d+) states, stored", seconds, extra_states=int(graph.family == "german"))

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
    one = {"depth first": spin("NOCOMP"), "breadth first": spin("NOCOMP", "BFS")}
    return {
        "SPIN": one if threads == 1 else {"parallel breadth first": spin("BFS_PAR", "NO_HC")},
        "Rumur": {"packed": rumur("on"), "unpacked": rumur("off")},
        "stateright": {"breadth first": stateright},
    }
