"""The tables of a comparison, and their places in docs/."""

import os
import platform
import re
import sys
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import plot
import tools
from figures import Figure
from tools import Refusal

OURS = "statepack"
DOCS = tools.ROOT / "docs"


@dataclass
class Row:
    graph: str
    states: int
    tool: str
    setting: str
    threads: int
    seconds: float
    compile_seconds: float


def line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def plain(name: str) -> str:
    """A file's name, or a message, as text in a table or a list."""
    return re.sub(r"[\\`*|<>\[\]]", r"\\\g<0>", " ".join(name.split()))


def progress(cells: list[str]) -> None:
    print(line(cells), file=sys.stderr)


def with_notes(table: str, notes: list[str]) -> str:
    return "\n".join([table, "", *(f"- {note}" for note in notes)]).rstrip()


def markdown(heading: list[str], rows: list[list[str]]) -> str:
    return "\n".join([line(heading), "|---|" + "--:|" * (len(heading) - 1), *map(line, rows)])


def ratio(value: float) -> str:
    return f"{value:.0f}" if value >= 10 else f"{value:.1f}"


def table(rows: list[Row], peers: list[str]) -> str:
    """A line for each graph and thread count. A cell has the search time, and for SPIN and Rumur the compile time."""
    columns, lines = [OURS, *peers], []
    for (graph, states, threads), group in groupby(
        in_order(rows), key=lambda row: (row.graph, row.states, row.threads)
    ):
        found = {row.tool: row for row in group}
        # A peer may be at its fastest on fewer threads than it is allowed.
        times = [row.seconds for row in rows if row.graph == graph and row.threads <= threads and row.tool != OURS]
        cells = [cell(found[tool]) if tool in found else "" for tool in columns]
        lead = ratio(min(times) / found[OURS].seconds)
        lines.append([f"`{graph}`", f"{states:,}", str(threads), *cells, f"**{lead}**"])
    fastest = "Fastest peer" if len(peers) > 1 else peers[0]
    return markdown(["Graph", "States", "Threads", *columns, f"{fastest} / {OURS}"], lines)


def cell(row: Row) -> str:
    compiling = f" (+{row.compile_seconds:.1f})" if row.tool in ("SPIN", "Rumur") else ""
    return f"{row.seconds:.3g} s{compiling}"


def in_order(rows: list[Row]) -> list[Row]:
    graphs = [row.graph for row in rows]
    return sorted(rows, key=lambda row: (graphs.index(row.graph), row.threads, row.tool != OURS, row.seconds))


def chart(rows: list[Row]) -> str:
    groups = {
        f"{graph}, {threads} thread{'s' * (threads > 1)}": [
            plot.Bars(row.tool, [Figure(row.states / row.seconds / 1e6)], row.tool == OURS) for row in group
        ]
        for (graph, threads), group in groupby(in_order(rows), key=lambda row: (row.graph, row.threads))
    }
    return plot.svg([plot.RATE], groups)


def caption(flags: list[str]) -> str:
    """Says what was run, and on what."""
    info = Path("/proc/cpuinfo")
    models = re.findall(r"model name\s*: (.*)", info.read_text() if info.exists() else "")
    rust = tools.step(["rustc", "--version"], tools.ROOT)[0].split()[1]
    command = " ".join(["python3 benches/compare", *flags])
    return f"From `{command}`, with Rust {rust} on {os.cpu_count()} cores of {(*models, platform.machine())[0]}."


def fill(name: str, text: str) -> None:
    marker = (
        "<!-- written by benches/compare -->" if name == "graphs" else f"<!-- written by benches/compare: {name} -->"
    )
    page = DOCS / "performance.md"
    parts = page.read_text(encoding="utf-8").split(marker)
    if len(parts) != 3:
        raise Refusal(f"{page} must hold `{marker}` twice")
    page.write_text(marker.join([parts[0], f"\n{text}\n", parts[2]]), encoding="utf-8")


def draw(name: str, picture: str) -> None:
    (DOCS / "images" / f"{name}.svg").write_text(picture, encoding="utf-8")
