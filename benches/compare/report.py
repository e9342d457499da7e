"""The table and the plot of a comparison."""

import re
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

OURS = "statepack"
MARKER = "<!-- written by benches/compare -->"
SCALING_MARKER = "<!-- written by benches/compare: scaling -->"


@dataclass
class Row:
    graph: str
    states: int
    tool: str
    setting: str
    threads: int
    seconds: float
    compile_seconds: float


def table(rows: list[Row]) -> str:
    """A line for each graph and thread count. A cell has the search time, and for SPIN and Rumur the compile time."""
    columns = [OURS, "SPIN", "Rumur", "stateright"]
    lines = [
        f"| Graph | States | Threads | {' | '.join(columns)} | Fastest peer / {OURS} |",
        "|---|" + "--:|" * (len(columns) + 3),
    ]
    for (graph, states, threads), group in groupby(
        in_order(rows), key=lambda row: (row.graph, row.states, row.threads)
    ):
        found = {row.tool: row for row in group}
        # A peer may be at its fastest on fewer threads than it is allowed.
        peers = [row.seconds for row in rows if row.graph == graph and row.threads <= threads and row.tool != OURS]
        cells = [cell(found[tool]) if tool in found else "" for tool in columns]
        ratio = min(peers) / found[OURS].seconds
        lines.append(f"| `{graph}` | {states:,} | {threads} | {' | '.join(cells)} | **{ratio:.0f}** |")
    return "\n".join(lines)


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


def fill(docs: Path, marker: str, text: str) -> None:
    page = docs / "performance.md"
    page.write_text(re.sub(f"(?s){marker}.*{marker}", f"{marker}\n{text}\n{marker}", page.read_text()))


def write(rows: list[Row], plotted: list[str], docs: Path) -> None:
    fill(docs, MARKER, table(rows))
    (docs / "images").mkdir(exist_ok=True)
    (docs / "images" / "comparison.svg").write_text(plot([row for row in rows if row.graph in plotted]))
