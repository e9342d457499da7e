"""How programs are built, run and timed."""

import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RELEASE = ROOT / "target" / "release"
WORK = ROOT / "target" / "compare"
GCC = ["gcc", "-O3", "-march=native", "-w"]

SHORT_RUNS = 9
"""A short search is timed this often, and the median counts."""

SHORT_SECONDS = 3
"""`median_of` starts no further run after this long."""

TIMED_OUT = 124
"""The status with which `timeout` says so."""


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
    """Known only to a run through `execute`."""
    limit: str | None = None
    """What stopped the search, such as `time` or `memory`."""
    build_seconds: float = 0


@dataclass
class Process:
    """One that has ended."""

    seconds: float
    status: int
    output: str
    errors: str
    peak_bytes: int


def require(*programs: str) -> None:
    for program in programs:
        if not shutil.which(program):
            raise Refusal(f"`{program}` is not installed, and the comparison needs it")


def states_in(output: str, status: int, command: Command) -> int:
    """The count of a search that finished and found nothing wrong."""
    counts = re.findall(command.count, output)
    if status != 0 or not counts or re.search(r"errors: [1-9]|max search depth too small|Search not completed", output):
        raise Refusal(f"`{' '.join(command.arguments)}` did not finish its search:\n{output[-2000:]}")
    return int(counts[-1]) - command.extra_states


def run(command: Command, timeout: float | None = None) -> Run:
    """Times a whole process."""
    start = time.perf_counter()
    child = subprocess.run(
        command.arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, cwd=WORK, timeout=timeout
    )
    return Run(time.perf_counter() - start, states_in(child.stdout, child.returncode, command), child.stdout)


def execute(arguments: list[str], limit: float | None = None) -> Process:
    """Times a whole process, and measures its peak resident memory."""
    # Linux charges a process with its parent's memory at the start, so a small parent must do the asking.
    require("time")
    stopper = ["timeout", "--foreground", str(limit)] if limit else []
    # A report can be long, and a pipe would make its writer wait for Python.
    with tempfile.TemporaryFile(dir=WORK) as output:
        start = time.perf_counter()
        child = subprocess.run(
            ["time", "-qf", "\\n%M", *stopper, *arguments], stdout=output, stderr=subprocess.PIPE, text=True, cwd=WORK
        )
        seconds = time.perf_counter() - start
        output.seek(0)
        errors, _, kibibytes = child.stderr.rstrip().rpartition("\n")
        return Process(seconds, child.returncode, output.read().decode(), errors, 1024 * int(kibibytes))


def measured(command: Command, process: Process) -> Run:
    output = process.output + process.errors
    states = states_in(output, process.status, command)
    return Run(process.seconds, states, output, process.peak_bytes, build_seconds=command.compile_seconds)


def median_of(search: Callable[[], Run]) -> Run:
    """The median of a few runs, or the first that meets a limit."""
    runs: list[Run] = []
    while len(runs) < SHORT_RUNS and sum(each.seconds for each in runs) < SHORT_SECONDS:
        runs.append(search())
        if runs[-1].limit:
            return runs[-1]
    if len(counts := {each.states for each in runs}) > 1:
        raise Refusal(f"one search counts {counts} states in different runs:\n{runs[-1].output[-2000:]}")
    return sorted(runs, key=lambda each: each.seconds)[(len(runs) - 1) // 2]


def median_run(command: Command) -> Run:
    return median_of(lambda: measured(command, execute(command.arguments)))


def step(arguments: list[str], folder: Path, flags: str | None = None) -> tuple[str, float]:
    """Runs something that is not a search. Returns its output and its time."""
    require(arguments[0])
    environment = os.environ if flags is None else {**os.environ, "RUSTFLAGS": flags}
    start = time.perf_counter()
    try:
        child = subprocess.run(arguments, cwd=folder, env=environment, check=True, capture_output=True, text=True)
    except subprocess.CalledProcessError as error:
        raise Refusal(f"`{' '.join(arguments)}` failed:\n{(error.stdout + error.stderr)[-4000:]}") from None
    return child.stdout, time.perf_counter() - start


def build(*steps: list[str], folder: Path, flags: str | None = None) -> float:
    return sum(step(arguments, folder, flags)[1] for arguments in steps)


def build_release(*options: str) -> float:
    command = ["cargo", "build", "--release", "--locked", *options, "--target-dir", str(ROOT / "target")]
    return build(command, folder=ROOT)


@cache
def build_statepack() -> float:
    return build_release("-p", "protocol-bench")


def statepack(graph: Graph, threads: int, *options: str) -> Command:
    arguments = [str(RELEASE / "protocol-bench"), "check", str(graph), "--json", "--threads", str(threads)]
    return Command([*arguments, *options], r'(?m)^  "states": (\d+)', build_statepack())


def save(text: str, name: str, suffix: str) -> Path:
    """Writes a model to a folder of its own."""
    path = WORK / re.sub(r"\W+", "_", name) / f"model.{suffix}"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path
