"""statepack against itself: one thread and two, AVX2 and AVX-512. Runs alternate, to meet the same noise."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor

import report
import tools
from tools import Command, Graph, Refusal

ROUNDS = 11


def at_once(commands: list[Command], states: int) -> float:
    """The time until the last of some processes ends."""
    start = time.perf_counter()
    with ThreadPoolExecutor(len(commands)) as pool:
        counts = {result.states for result in pool.map(tools.run, commands)}
    if counts != {states}:
        raise Refusal(f"`{' '.join(commands[0].arguments)}` counts {counts} states, and an earlier run {states}")
    return time.perf_counter() - start


def has_avx512(graph: Graph) -> bool:
    try:
        tools.run(tools.statepack(graph, 1, "--isa", "avx512"))
    except Refusal as refusal:
        if "this processor has" not in str(refusal):
            raise
        return False
    return True


def ratio(above: list[float], below: list[float], factor: int = 1) -> str:
    """The median over the rounds, and the quartiles."""
    low, middle, high = statistics.quantiles(factor * a / b for a, b in zip(above, below, strict=True))
    return f"{middle:.2f} ({low:.2f} to {high:.2f})"


def row(graph: Graph) -> list[str]:
    one = tools.statepack(graph, 1)
    settings = {"one": [one], "two": [tools.statepack(graph, 2)], "apart": [one, one]}
    if has_avx512(graph):
        settings |= {isa: [tools.statepack(graph, 1, "--isa", isa)] for isa in ("avx2", "avx512")}
    states = tools.run(one).states
    times: dict[str, list[float]] = {name: [] for name in settings}
    for _ in range(ROUNDS):
        for name, commands in settings.items():
            times[name].append(at_once(commands, states))
    return [
        f"`{graph}`",
        *(f"{statistics.median(times[name]):.2f} s" for name in ("one", "two")),
        ratio(times["one"], times["two"]),
        ratio(times["one"], times["apart"], 2),
        ratio(times["avx2"], times["avx512"]) if "avx2" in times else "no AVX-512",
    ]


def table(graphs: list[Graph]) -> str:
    heading = ["Graph", "One thread", "Two", "Gain", "Gain of two unrelated searches", "AVX2 time / AVX-512 time"]
    return report.markdown(heading, [row(graph) for graph in graphs])
