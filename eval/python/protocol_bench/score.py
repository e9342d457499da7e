"""Scoring by replay and by proof."""

import json
import warnings
from collections.abc import Iterable, Mapping
from typing import Any, TypedDict, cast

from . import _native
from ._bridge import to_json
from .tasks import Task, _checked, _choice, _key


class Replay(TypedDict, total=False):
    """What became of a trace. `supplied` and `valid` are always there, with `length` or `reason`."""

    supplied: bool
    valid: bool
    length: int
    reason: str
    step: int
    moves: list[dict[str, Any]]


class Proof(TypedDict, total=False):
    """What became of an invariant. `supplied` and `valid` are always there.

    `broken` is the first obligation that it fails: `initial`, `property`, `range` or `step`. `state` shows the failure,
    with `rule` and `next` if it takes a step. `conjunct` is the part that turns out false, if `and` joins several.
    """

    supplied: bool
    valid: bool
    reason: str
    broken: str
    state: dict[str, Any]
    rule: str
    next: dict[str, Any]
    conjunct: str


class _TaskExtras(TypedDict, total=False):
    problem: str


class TaskScore(_TaskExtras):
    """How one task went."""

    id: str
    label: str
    predicted_violated: bool
    credited_detection: bool
    outcome: str
    trace: Replay
    proof: Proof
    proved: bool
    status: str
    disagreed: bool


class _ScoreExtras(TypedDict, total=False):
    n_unparseable: int
    samples: dict[str, Any]


class Score(_ScoreExtras):
    """The score of a submission. The headline is `balanced_accuracy`."""

    n_tasks: int
    accuracy: float
    balanced_accuracy: float
    recall_violated: float
    recall_safe: float
    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int
    valid_counterexamples: int
    valid_proofs: int
    proved_accuracy: float
    n_unprovable: int
    detections_claimed: int
    unreplayed_claims: int
    accuracy_ignoring_replay: float
    balanced_accuracy_ignoring_replay: float
    trivial_always_safe_accuracy: float
    n_missing: int
    n_cut_off: int
    n_unreadable: int
    n_disagreed: int
    n_pairs: int
    pairs_both_right: float | None
    intervals: dict[str, Any]
    by_family: list[dict[str, Any]]
    by_trace_length: list[dict[str, int]]
    per_task: list[TaskScore]


class Comparison(TypedDict):
    """Two runs side by side. `difference` is the second less the first, and `intervals` are of the differences."""

    difference: dict[str, Any]
    intervals: dict[str, Any]
    only_first: list[str]
    only_second: list[str]
    first: Score
    second: Score


def score(submission: Mapping[str, object], tasks: Iterable[Task] | None = None) -> Score:
    """Score `{task id: {"violated": bool, "trace": [...]}}`. Unknown ids and mostly unreadable entries get warnings."""
    return _score(submission, tasks, completions=False)


def compare(
    first: Mapping[str, object], second: Mapping[str, object], tasks: Iterable[Task] | None = None
) -> Comparison:
    """Score two runs, each `{task id: reply or answer}`, on the same tasks."""
    comparison, notes = _native.compare(to_json(first), to_json(second), _choice(tasks))
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return cast(Comparison, json.loads(comparison))


def validate_trace(task: Task, trace: object) -> Replay:
    """Replay a list of steps on the task's model."""
    return cast(Replay, json.loads(_native.replay(_checked(task).source, _key(task), to_json(trace))))


def check_proof(task: Task, invariant: str) -> Proof:
    """Decide whether an invariant proves the task's property."""
    return cast(Proof, json.loads(_native.check_proof(_checked(task).source, _key(task), to_json(invariant))))


def _score(entries: Mapping[str, object], tasks: Iterable[Task] | None, *, completions: bool) -> Score:
    report, notes = _native.score(to_json(entries), completions, _choice(tasks))
    for note in notes:
        warnings.warn(note, stacklevel=3)
    return cast(Score, json.loads(report))
