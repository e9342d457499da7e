"""Columns of figures, of which some are only bounds, with their geometric means and worst cases."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass


@dataclass
class Figure:
    value: float
    is_bound: bool = False
    """The search did not finish, so the true figure is beyond this one."""


Figures = list[Figure | None]


def digits(value: float) -> str:
    """Three significant digits, with no exponent."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}" if value >= 1e-4 else f"{value:.6f}"


def seconds(value: float) -> str:
    return f"{digits(value)} s"


def bold(value: float) -> str:
    return f"**{digits(value)}**"


@dataclass
class Column:
    heading: str
    format: Callable[[float], str] = digits
    worst_is_least: bool = False
    bound: str = "over"

    def cell(self, figure: Figure | None) -> str:
        return f"{self.bound} " * figure.is_bound + self.format(figure.value) if figure else ""

    def worst(self, figures: list[Figure]) -> Figure:
        found = (min if self.worst_is_least else max)(figures, key=lambda figure: figure.value)
        bounds_can_be_worse = self.worst_is_least == (self.bound == "under")
        return Figure(found.value, found.is_bound or (bounds_can_be_worse and has_bound(figures)))


def has_bound(figures: list[Figure]) -> bool:
    return any(figure.is_bound for figure in figures)


def mean(figures: list[Figure]) -> Figure:
    return Figure(statistics.geometric_mean(figure.value for figure in figures), has_bound(figures))


def cells(columns: list[Column], figures: Figures) -> list[str]:
    return [column.cell(figure) for column, figure in zip(columns, figures, strict=True)]


def totals(columns: list[Column], rows: list[Figures], blanks: int) -> list[list[str]]:
    """The last two rows of a table, whose figures come after a name and some other cells. Empty cells do not count."""
    known = [[figure for row in rows if (figure := row[i])] for i in range(len(columns))]
    means = [mean(figures) if figures else None for figures in known]
    worst = [column.worst(figures) if figures else None for column, figures in zip(columns, known, strict=True)]
    return [
        ["**Geometric mean**", *[""] * blanks, *cells(columns, means)],
        ["**Worst of each column**", *[""] * blanks, *cells(columns, worst)],
    ]
