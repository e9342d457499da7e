"""Bar charts as SVG."""

from dataclasses import dataclass
from html import escape

from figures import Figures

PANELS_WIDTH = 520
"""The panels share this many pixels."""


@dataclass
class Panel:
    title: str
    pattern: str
    bound: str = ""
    """The word before the figure of a search that did not finish."""


RATE = Panel("Million states a second", "{:.2f}", "under ")


@dataclass
class Bars:
    """A tool's bar in each panel."""

    tool: str
    figures: Figures
    is_ours: bool


def svg(panels: list[Panel], groups: dict[str, list[Bars]]) -> str:
    """The panels stand side by side, and each has one linear scale."""
    left, width = max(260, 80 + 7 * max(map(len, groups))), PANELS_WIDTH // len(panels)
    every = [bars for group in groups.values() for bars in group]
    columns = zip(*(bars.figures for bars in every), strict=True)
    scales = [(width - 60) / max(figure.value for figure in column if figure) for column in columns]
    parts = [
        f'<text x="{left + i * width}" y="22" font-weight="bold">{panel.title}</text>' for i, panel in enumerate(panels)
    ]
    y = 32
    for label, group in groups.items():
        y += 8
        parts.append(f'<text x="10" y="{y + 11}">{escape(label)}</text>')
        for bars in group:
            colour = "#0b6bcb" if bars.is_ours else "#8b949e"
            parts.append(f'<text x="{left - 6}" y="{y + 11}" text-anchor="end">{bars.tool}</text>')
            for i, (panel, figure, scale) in enumerate(zip(panels, bars.figures, scales, strict=True)):
                if not figure:
                    continue
                x, length = left + i * width, figure.value * scale
                text = panel.bound * figure.is_bound + panel.pattern.format(figure.value)
                parts += [
                    f'<rect x="{x}" y="{y}" width="{length:.1f}" height="13" fill="{colour}"/>',
                    f'<text x="{x + 6 + length:.1f}" y="{y + 11}">{text}</text>',
                ]
            y += 16
    font = 'font-family="sans-serif" font-size="12"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="{left + PANELS_WIDTH}" height="{y + 10}" {font}>'
    return "\n".join([head, '<rect width="100%" height="100%" fill="white"/>', *parts, "</svg>\n"])
