"""How each checker is built and run. Reductions are off everywhere, and each peer's table is sized in advance."""

import os
import re
import shutil
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import guarded

ROOT = Path(__file__).resolve().parents[2]
PEERS = ROOT / "benches" / "peers"
WORK = ROOT / "target" / "compare"
GCC = ["gcc", "-O3", "-march=native", "-w"]
DEPTH, BREADTH = "depth first", "breadth first"
SPIN_MODES = {DEPTH: ("NOCOMP",), BREADTH: ("NOCOMP", "BFS")}
"""What to define for each of SPIN's exact searches on one thread."""

SHORT_RUNS = 9
"""A short search is timed this often, and the median counts."""

SHORT_SECONDS = 3
"""`median_run` starts no further run after this long."""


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
    output: str
    peak_bytes: int = 0
    """Known only to `median_run`."""


Builder = Callable[[Graph, int, int], Command]
"""Builds a search from the graph, its number of states, and the number of threads."""


def run(command: Command, timeout: float | None = None) -> Run:
    """Times a whole process."""
    start = time.perf_counter()
    child = subprocess.run(
        command.arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, cwd=WORK, timeout=timeout
    )
    seconds, output, status = time.perf_counter() - start, child.stdout, child.returncode
    counts = re.findall(command.count, output)
    if status != 0 or not counts or re.search(r"errors: [1-9]|max search depth too small|Search not completed", output):
        raise Refusal(f"`{' '.join(command.arguments)}` did not finish its search:\n{output[-2000:]}")
    return Run(seconds, int(counts[-1]) - command.extra_states, output)


def median_run(command: Command) -> Run:
    """The median of a few runs, with its peak resident memory."""
    # Linux charges a process with its parent's memory at the start, so a small parent must do the asking.
    if not shutil.which("time"):
        raise Refusal("GNU `time` is not installed: the comparison needs it to measure memory")
    command = replace(command, arguments=["time", "-f", "peak=%M", *command.arguments])
    runs = [run(command)]
    while len(runs) < SHORT_RUNS and sum(each.seconds for each in runs) < SHORT_SECONDS:
        runs.append(run(command))
    if len(counts := {each.states for each in runs}) > 1:
        raise Refusal(f"`{' '.join(command.arguments)}` counts {counts} states in different runs")
    median = sorted(runs, key=lambda each: each.seconds)[(len(runs) - 1) // 2]
    return replace(median, peak_bytes=1024 * int(re.findall(r"peak=(\d+)", median.output)[-1]))


def step(arguments: list[str], folder: Path, flags: str | None = None) -> tuple[str, float]:
    """Runs something that is not a search. Returns its output and its time."""
    environment = os.environ if flags is None else {**os.environ, "RUSTFLAGS": flags}
    start = time.perf_counter()
    try:
        child = subprocess.run(arguments, cwd=folder, env=environment, check=True, capture_output=True, text=True)
    except FileNotFoundError:
        raise Refusal(f"`{arguments[0]}` is not installed, and the comparison needs it") from None
    except subprocess.CalledProcessError as error:
        raise Refusal(f"`{' '.join(arguments)}` failed:\n{(error.stdout + error.stderr)[-4000:]}") from None
    return child.stdout, time.perf_counter() - start


def build(*steps: list[str], folder: Path, flags: str | None = None) -> float:
    return sum(step(arguments, folder, flags)[1] for arguments in steps)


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
    """Writes the graph in Promela or Murphi."""
    if graph.family in ("two_phase", "kanban"):
        net = (guarded.two_phase if graph.family == "two_phase" else guarded.kanban)(graph.size)
        text = net.promela() if suffix == "pml" else net.murphi()
    else:
        text = (PEERS / f"{graph.family.removesuffix('_fixed')}.{suffix}").read_text()
        text = re.sub(r"(?m)^(#define N |  N: |  SPACE: )\d+", rf"\g<1>{graph.size}", text)
    return save(text, f"{graph} {suffix} {variant}", suffix)


def save(text: str, name: str, suffix: str) -> Path:
    """Writes a model to a folder of its own."""
    path = WORK / re.sub(r"\W+", "_", name) / f"model.{suffix}"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def pan(model: Path, defines: tuple[str, ...], states: int, depth: int, threads: int = 1) -> Command:
    """Builds SPIN's verifier, with room for so many states and a path of that depth."""
    flags = [f"-D{name}" for name in ("SAFETY", "NOREDUCE", "NOFAIR", "NOBOUNDCHECK", "MEMLIM=12000", *defines)]
    seconds = build(["spin", "-a", model.name], [*GCC, *flags, "pan.c", "-o", "pan"], folder=model.parent)
    is_parallel = "BFS_PAR" in defines
    # The parallel search takes 256 bytes a slot at once, so its table gets no spare doubling.
    table_bits = states.bit_length() + (not is_parallel)
    size = f"-u{threads}" if is_parallel else f"-m{depth + 1000}"
    return Command([str(model.parent / "pan"), "-E", "-n", f"-w{table_bits}", size], r"(\d+) states, stored", seconds)


def spin(*defines: str) -> Builder:
    def builder(graph: Graph, states: int, threads: int) -> Command:
        command = pan(source(graph, "pml", " ".join(defines)), defines, states, states, threads)
        # Promela needs a state in which to choose among German's initial ones.
        return replace(command, extra_states=int(graph.family == "german"))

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
    one = {mode: spin(*defines) for mode, defines in SPIN_MODES.items()}
    return {
        "SPIN": one if threads == 1 else {"parallel breadth first": spin("BFS_PAR", "NO_HC")},
        "Rumur": {"packed": rumur("on"), "unpacked": rumur("off")},
        "stateright": {"breadth first": stateright},
    }
