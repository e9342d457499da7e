"""The tables and the plot of a comparison, and their places in docs/."""

import os
import platform
import re
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import tools
from tools import Refusal

OURS = "statepack"
DOCS = tools.ROOT / "docs"
MARKER = "<!-- written by benches/compare -->"
SCALING_MARKER = "<!-- written by benches/compare: scaling -->"
NETS_MARKER = "<!-- written by benches/compare: nets -->"
SPECS_MARKER = "<!-- written by benches/compare: specs -->"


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


def plot(rows: list[Row]) -> str:
    """Bars of states a second, on one linear scale."""
    rows = in_order(rows)
    scale = 460 / max(row.states / row.seconds for row in rows)
    parts, y = ['<text x="10" y="22" font-weight="bold">Million states a second</text>'], 32
    for (graph, threads), group in groupby(rows, key=lambda row: (row.graph, row.threads)):
        y += 8
        parts.append(f'<text x="10" y="{y + 11}">{graph}, {threads} thread{"s" * (threads > 1)}</text>')
        for row in group:
            rate, colour = row.states / row.seconds, "#0b6bcb" if row.tool == OURS else "#8b949e"
            parts += [
                f'<text x="254" y="{y + 11}" text-anchor="end">{row.tool}</text>',
                f'<rect x="260" y="{y}" width="{rate * scale:.1f}" height="13" fill="{colour}"/>',
                f'<text x="{266 + rate * scale:.1f}" y="{y + 11}">{rate / 1e6:.2f}</text>',
            ]
            y += 16
    font = 'font-family="sans-serif" font-size="12"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="780" height="{y + 10}" {font}>'
    return "\n".join([head, '<rect width="100%" height="100%" fill="white"/>', *parts, "</svg>\n"])


def caption(flags: list[str]) -> str:
    """Says what was run, and on what."""
    info = Path("/proc/cpuinfo")
    models = re.findall(r"model name\s*: (.*)", info.read_text() if info.exists() else "")
    rust = tools.step(["rustc", "--version"], tools.ROOT)[0].split()[1]
    command = " ".join(["python3 benches/compare", *flags])
    return f"From `{command}`, with Rust {rust} on {os.cpu_count()} cores of {(*models, platform.machine())[0]}."


def fill(marker: str, text: str) -> None:
    page = DOCS / "performance.md"
    parts = page.read_text(encoding="utf-8").split(marker)
    if len(parts) != 3:
        raise Refusal(f"{page} must hold `{marker}` twice")
    page.write_text(marker.join([parts[0], f"\n{text}\n", parts[2]]), encoding="utf-8")


def draw(rows: list[Row]) -> None:
    (DOCS / "images").mkdir(exist_ok=True)
    (DOCS / "images" / "comparison.svg").write_text(plot(rows))
