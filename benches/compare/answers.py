"""statepack's counts and verdicts on a folder of nets, against known answers, and what reduction saves on each net."""

import json
import sys
import xml.etree.ElementTree as ET
from dataclasses import dataclass, field
from pathlib import Path

import figures
import report
from check import Argument, Checker, Report
from figures import Column, Figure, Figures, bold, seconds
from tools import Refusal

KINDS = {
    "counts": "Counts",
    "deadlock": "Deadlock",
    "reachability": "Reachability",
    "ltl": "LTL",
    "reduced-deadlock": "Deadlock, reduced",
    "reduced-reachability": "Reachability, reduced",
}
"""Each kind of question, and its heading."""

FILES = {
    "reachability": ["ReachabilityCardinality.xml", "ReachabilityFireability.xml"],
    "ltl": ["LTLCardinality.xml", "LTLFireability.xml"],
}
"""The contest's files of formulas, which lie beside a net."""

DEADLOCK = ("--deadlock", "--keep-going")
"""This one search gives the counts, the deadlock verdict and the time without reduction."""

REDUCTION_COLUMNS = [
    Column("Share kept", lambda share: f"**{figures.digits(100 * share)}%**"),
    Column("Time", seconds),
    Column("Reduced", seconds),
    Column("Reduced / time", bold),
]


@dataclass
class Answers:
    states: int
    transitions: int
    has_deadlock: bool
    formulas: dict[str, bool]


@dataclass
class Score:
    """Of one kind of question, on one net or on all."""

    agreed: int = 0
    wrong: list[str] = field(default_factory=list)
    unfinished: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    """Why a search gave no report."""
    seconds: float = 0

    def add(self, question: str, found: object, expected: object) -> None:
        if found is None:
            self.unfinished.append(question)
        elif found != expected:
            self.wrong.append(f"{question} is {found}, and should be {expected}")
        else:
            self.agreed += 1

    def __add__(self, other: "Score") -> "Score":
        return Score(*(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True)))

    def cell(self) -> str:
        asked = self.agreed + len(self.wrong) + len(self.unfinished)
        parts = [f"{self.agreed:,} of {asked:,}", seconds(self.seconds)] if asked else []
        return ", ".join(parts + ["a search failed"] * bool(self.failures))


def read(path: Path) -> dict[str, Answers]:
    try:
        nets = json.loads(path.read_bytes())
        found = {
            name: Answers(net["states"], net["transitions"], net["has_deadlock"], net.get("formulas", {}))
            for name, net in nets.items()
        }
        for name, net in found.items():
            kinds = {type(verdict) for verdict in [net.has_deadlock, *net.formulas.values()]}
            if kinds != {bool} or {type(net.states), type(net.transitions)} != {int}:
                raise ValueError(f"in {name}, a verdict is not true or false, or a count is not an integer")
        return found
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        shape = '{NAME: {"states": .., "transitions": .., "has_deadlock": .., "formulas": {ID: true or false}}}'
        raise Refusal(f"cannot read {path} as {shape}: {error!r}") from None


def formulas_beside(net: Path) -> dict[str, dict[str, Path]]:
    """For each kind, the file of each formula."""
    found: dict[str, dict[str, Path]] = {kind: {} for kind in FILES}
    for kind, names in FILES.items():
        for path in filter(Path.is_file, map(net.with_name, names)):
            try:
                ids = ET.parse(path).iterfind("{*}property/{*}id")
            except (OSError, ET.ParseError) as error:
                raise Refusal(f"cannot read formulas from {path}: {error}") from None
            found[kind] |= {(each.text or "").strip(): path for each in ids}
    return found


@dataclass
class Net:
    name: str
    path: Path
    answers: Answers

    def __post_init__(self) -> None:
        self.formulas = formulas_beside(self.path)
        if missing := set(self.answers.formulas).difference(*self.formulas.values()):
            raise Refusal(f"{min(missing)} has an answer, but is in no file of formulas beside {self.path}")


@dataclass
class Examination:
    checker: Checker
    kinds: list[str]
    retries: bool
    """Each formula that a shared search leaves undecided gets a search of its own."""

    def __post_init__(self) -> None:
        self.notes: list[str] = []
        self.has_failed = False
        self.reductions: dict[str, tuple[Report, Report]] = {}

    def run(self, paths: dict[str, Path], answers: dict[str, Answers]) -> str:
        """The table of agreement."""
        nets = [Net(name, path, answers[name]) for name, path in paths.items()]
        heading = ["Net", *(KINDS[kind] for kind in self.kinds)]
        report.progress(heading)
        rows, totals = [], [Score() for _ in self.kinds]
        for net in nets:
            scores = [self.examine(net, kind) for kind in self.kinds]
            rows.append([report.plain(net.name), *(score.cell() for score in scores)])
            report.progress(rows[-1])
            totals = [total + score for total, score in zip(totals, scores, strict=True)]
        rows.append([f"**All {len(nets)}**", *(total.cell() for total in totals)])
        return report.with_notes(report.markdown(heading, rows), self.notes)

    def examine(self, net: Net, kind: str) -> Score:
        def note(text: str) -> None:
            self.notes.append(report.plain(f"{net.name}, {kind}: {text}"))
            print(self.notes[-1], file=sys.stderr)

        try:
            score = self.score(net, kind)
        except Refusal as refusal:
            score = Score(failures=[str(refusal)])
        for problem in score.wrong + score.failures:
            self.has_failed = True
            note(problem)
        if score.unfinished:
            names = ", ".join(name.removeprefix(f"{net.name}-") for name in score.unfinished)
            note(f"not finished within {self.checker.limit} s and the machine's memory: {names}.")
        return score

    def score(self, net: Net, kind: str) -> Score:
        question = kind.removeprefix("reduced-")
        options = [] if question == kind else ["--reduce"]
        if question in FILES:
            return self.score_formulas(net, net.formulas[question], options)
        found = self.checker.time(net.path, *DEADLOCK, *options)
        score = Score(seconds=found.run.seconds)
        if question == "counts":
            is_whole = found.run.limit is None
            score.add("states", found.run.states if is_whole else None, net.answers.states)
            score.add("transitions", found.transitions if is_whole else None, net.answers.transitions)
        else:
            score.add("no_deadlock", found.verdicts.get("no_deadlock"), not net.answers.has_deadlock)
        if options:
            self.reductions[net.name] = self.checker.time(net.path, *DEADLOCK), found
        return score

    def score_formulas(self, net: Net, files: dict[str, Path], options: list[str]) -> Score:
        score, asked = Score(), [name for name in files if name in net.answers.formulas]

        def search(paths: list[Path], *more: str) -> dict[str, bool]:
            formulas: list[Argument] = [word for path in dict.fromkeys(paths) for word in ("--formulas", path)]
            found = self.checker.check(net.path, *formulas, "--keep-going", *options, *more)
            score.seconds += found.run.seconds
            return found.verdicts

        verdicts = search([files[name] for name in asked]) if asked else {}
        for name in asked:
            if self.retries and name not in verdicts:
                verdicts |= search([files[name]], "--property", name)
            score.add(name, verdicts.get(name), net.answers.formulas[name])
        return score

    def reduction_table(self) -> str:
        rows, every, notes = [], list[Figures](), []
        for name, searches in self.reductions.items():
            whole, kept = (search.run for search in searches)
            if whole.limit or kept.limit:
                notes.append(f"{report.plain(name)} is left out, because a search did not finish.")
                continue
            values = [kept.states / whole.states, whole.seconds, kept.seconds, kept.seconds / whole.seconds]
            every.append([Figure(value) for value in values])
            counts = [f"{whole.states:,}", f"{kept.states:,}"]
            rows.append([report.plain(name), *counts, *figures.cells(REDUCTION_COLUMNS, every[-1])])
        heading = ["Net", "States", "Kept", *(column.heading for column in REDUCTION_COLUMNS)]
        return report.with_notes(report.markdown(heading, rows + figures.totals(REDUCTION_COLUMNS, every, 2)), notes)
