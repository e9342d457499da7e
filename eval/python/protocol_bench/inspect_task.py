"""Protocol-Bench as an Inspect task: `inspect eval protocol_bench/protocol_bench --model PROVIDER/MODEL`."""

from collections import Counter, defaultdict
from statistics import fmean

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ContentReasoning, ModelOutput
from inspect_ai.scorer import CORRECT, INCORRECT, Metric, SampleScore, Score, Scorer, Target, Value, metric, scorer
from inspect_ai.solver import TaskState, generate

import protocol_bench as bench


@task
def protocol_bench(tasks: str = "published", mode: str | None = None) -> Task:
    """Ask a model about each task, replay its traces and check its proofs.

    Args:
        tasks: A file from `protocol-bench generate`, or a fixed set: `published` or `wireless`.
        mode: One of `protocol_bench.MODES`. The default is `model` for the published tasks, and `rules` for others.
            In `proof` mode, a safe task's sample is correct only with a proof.
    """
    loaded = bench.load_tasks(tasks)
    prompts = bench.build_prompts(mode, loaded)
    samples = [Sample(prompts[one.id], target=one.label, id=one.id, metadata={"task": vars(one)}) for one in loaded]
    return Task(dataset=samples, solver=generate(), scorer=replay(needs_proof=mode == "proof"))


@metric(scores="unreduced")
def report() -> Metric:
    """The figures of `score-completions` for the samples that ran. With several epochs, the mean of each figure."""

    def compute(scores: list[SampleScore]) -> Value:
        seen: Counter[bench.Task] = Counter()
        epochs: defaultdict[int, dict[bench.Task, str | None]] = defaultdict(dict)
        for sample in scores:
            asked = bench.Task(**(sample.sample_metadata or {})["task"])
            # The text alone does not show that a limit cut it off.
            was_read = (sample.score.metadata or {}).get("status", "read") == "read"
            epochs[seen[asked]][asked] = sample.score.answer if was_read else None
            seen[asked] += 1
        figures: defaultdict[str, list[float]] = defaultdict(list)
        for replies in epochs.values():
            for name, value in _figures(replies).items():
                figures[name].append(value)
        return {name: fmean(values) for name, values in figures.items()}

    return compute


@scorer(metrics=[report()])
def replay(needs_proof: bool = False) -> Scorer:
    """Score a reply as `score-completions` does. With `needs_proof`, a bare "safe" is not correct."""

    async def score(state: TaskState, target: Target) -> Score:
        asked = bench.Task(**state.metadata["task"])
        [result] = bench.score_completions({asked.id: _reply(state.output)}, [asked])["per_task"]
        is_right = result["proved"] if needs_proof else result["outcome"] in ("true_positive", "true_negative")
        if result["predicted_violated"]:
            reason = result["trace"].get("reason", "the trace replays")
        else:
            reason = result.get("problem") or result["proof"].get("reason", "the invariant is a proof")
        explanation = f"{result['outcome']}: {reason}"
        value = CORRECT if is_right else INCORRECT
        metadata = {"proved": result["proved"], "status": result["status"]}
        return Score(value=value, answer=state.output.completion, explanation=explanation, metadata=metadata)

    return score


def _reply(output: ModelOutput) -> dict[str, str]:
    """The text, with what tells an answer from a draft that was cut off."""
    if output.empty:
        return {"completion": output.completion}
    reasoning = [part.text for part in output.message.content if isinstance(part, ContentReasoning)]
    return {"completion": output.completion, "stop_reason": output.stop_reason, "reasoning": "".join(reasoning)}


def _figures(replies: dict[bench.Task, str | None]) -> dict[str, float]:
    # Samples finish in any order, and the bootstrap depends on the order.
    asked = sorted(replies, key=lambda one: one.id)
    # A reply that is left out counts as unread too, and brings no warning that it is blank.
    read = {one.id: replies[one] for one in asked if replies[one] is not None}
    scored = bench.score_completions(read, asked)
    low, high = scored["intervals"]["balanced_accuracy"]
    pairs = scored["pairs_both_right"]
    return {
        "balanced_accuracy": scored["balanced_accuracy"],
        "ci_low": low,
        "ci_high": high,
        "proved_accuracy": scored["proved_accuracy"],
        "recall_violated": scored["recall_violated"],
        "recall_safe": scored["recall_safe"],
        "unparseable": scored["n_unparseable"] / scored["n_tasks"],
        **({} if pairs is None else {"pairs_both_right": pairs}),
    }
