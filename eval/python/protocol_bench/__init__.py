"""Protocol verification tasks for language models, scored by replay.

Every function runs the same Rust code as the `protocol-bench` command. The default for `tasks` is the published 15.
"""

from . import export
from .baseline import BASELINES, always_safe_baseline, always_violated_baseline, bfs_baseline, run_baseline
from .llm import MODES, Answer, build_prompt, build_prompts, parse_response, render_model, score_completions
from .score import Comparison, Replay, Score, TaskScore, compare, score, validate_trace
from .tasks import CANDIDATE, KNOWN, LABELS, SAFE, Task, dataset_info, iter_tasks, load_tasks

__version__: str = dataset_info()["version"]

__all__ = [
    "BASELINES",
    "CANDIDATE",
    "KNOWN",
    "LABELS",
    "MODES",
    "SAFE",
    "Answer",
    "Comparison",
    "Replay",
    "Score",
    "Task",
    "TaskScore",
    "__version__",
    "always_safe_baseline",
    "always_violated_baseline",
    "bfs_baseline",
    "build_prompt",
    "build_prompts",
    "compare",
    "dataset_info",
    "export",
    "iter_tasks",
    "load_tasks",
    "parse_response",
    "render_model",
    "run_baseline",
    "score",
    "score_completions",
    "validate_trace",
]
