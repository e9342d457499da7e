"""The installed wheel: its module and its command."""

import json
import pickle
import subprocess
import warnings
from pathlib import Path
from typing import Any

import protocol_bench as bench
import pytest
from protocol_bench import export

KRACK = "ieee_4way_handshake_krack"


def command(*arguments: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(["protocol-bench", *arguments], input=stdin, capture_output=True, text=True, check=False)


def test_tasks_have_their_labels_and_survive_pickling() -> None:
    tasks = bench.load_tasks()
    assert len(tasks) == bench.dataset_info()["n_tasks"] == 15
    assert [task.label for task in tasks if task.is_violated] == [bench.KNOWN, bench.CANDIDATE]
    assert pickle.loads(pickle.dumps(tasks)) == tasks


@pytest.mark.parametrize(("name", "balanced"), [("bfs", 1.0), ("always-safe", 0.5), ("always-violated", 0.0)])
def test_the_module_and_the_command_give_one_report(name: str, balanced: float) -> None:
    report = bench.score(bench.BASELINES[name]())
    assert report["balanced_accuracy"] == balanced
    assert report == json.loads(command("run", name, "--json").stdout)


def test_replies_are_read_and_the_report_has_the_keys_that_its_type_declares() -> None:
    reply = (
        "<think>{'violated': False}</think> {'violated': True, 'trace': [(0,0,0), (1,0,0), (1,1,0), (1,0,1)]} \ud83d"
    )
    report = bench.score_completions(
        {KRACK: reply, "ieee_ft_handshake_802_11r": "{'viol", "3gpp_drx_timers": float("nan")}
    )
    assert (report["true_positives"], report["n_cut_off"], report["n_missing"]) == (1, 1, 13)
    assert set(report) == set(bench.Score.__annotations__) - {"samples"}
    assert set(report["per_task"][1]) == set(bench.TaskScore.__annotations__)
    parsed = bench.parse_response(reply)
    assert set(parsed) == set(bench.Answer.__annotations__)
    assert bench.validate_trace(bench.load_tasks()[0], parsed["trace"]) == {
        "supplied": True,
        "valid": True,
        "length": 4,
    }
    assert bench.parse_response("no idea")["parse_error"]


def test_several_samples_give_pass_at_k() -> None:
    [task] = [task for task in bench.load_tasks() if task.id == KRACK]
    samples = ["", json.dumps(bench.bfs_baseline()[KRACK])]
    passes = bench.score_completions({KRACK: samples}, [task])["samples"]["pass_at_k"]
    assert [(one["k"], one["proved_accuracy"]) for one in passes] == [(1, 0.5), (2, 1.0)]


def test_a_failed_proof_has_the_keys_that_its_type_declares() -> None:
    [task] = [task for task in bench.load_tasks() if task.id == "ieee_fils_auth"]
    assert bench.check_proof(task, "data implies key") == {"supplied": True, "valid": True}
    failed = bench.check_proof(task, "(data implies key) and not data")
    assert (failed["broken"], failed["rule"]) == ("step", "SendData")
    assert set(failed) == set(bench.Proof.__annotations__)
    assert not bench.check_proof(task, "\ud83d")["valid"]


def test_a_subset_of_tasks_limits_every_result(tmp_path: Path) -> None:
    tasks = bench.load_tasks()[:2]
    assert bench.score(bench.bfs_baseline(), tasks)["n_tasks"] == 2
    assert list(bench.build_prompts("spec", tasks)) == [task.id for task in tasks]
    row = export.task_to_row(tasks[0], "spec")
    assert (row["prompt"], row["state_machine"]) == (bench.build_prompt(tasks[0], "spec"), bench.render_model(tasks[0]))
    assert export.export_jsonl(tmp_path / "rows.jsonl", "spec", tasks[:1]) == 1
    assert json.loads((tmp_path / "rows.jsonl").read_bytes()) == row


def test_mistakes_are_named(tmp_path: Path) -> None:
    with pytest.warns(UserWarning, match=f"the nearest is `{KRACK}`"):
        bench.score({"krack": {"violated": True}})
    with pytest.raises(ValueError, match="no mode `table`; choose from model, spec"):
        bench.build_prompts("table")
    with pytest.raises(TypeError, match="not set"):
        bench.score_completions({KRACK: {1}})
    with pytest.raises(OSError, match="cannot write"):
        export.export_jsonl(tmp_path / "absent" / "rows.jsonl")


def test_a_run_that_mostly_cannot_be_read_gets_a_warning_and_a_single_reply_does_not() -> None:
    with pytest.warns(UserWarning, match="15 of the 15 replies could not be read"):
        bench.score_completions({task.id: "It holds." for task in bench.load_tasks()})
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert bench.score_completions({KRACK: "It holds."})["n_unreadable"] == 1


def test_the_command_keeps_its_exit_statuses() -> None:
    assert command("check", KRACK).returncode == 1
    assert command("score", "-", stdin="{").returncode == 2
    assert command("--version").stdout == f"protocol-bench {bench.__version__}\n"


def test_a_path_or_a_row_in_place_of_tasks_is_an_error_that_says_what_to_pass() -> None:
    path: Any = "hard.jsonl"
    row: Any = {"id": KRACK}
    with pytest.raises(TypeError, match="load_tasks"):
        bench.score_completions({}, tasks=path)
    with pytest.raises(TypeError, match="load_tasks"):
        bench.build_prompt(row)
    with pytest.raises(TypeError, match="load_tasks"):
        bench.check_proof(row, "true")
    with pytest.raises(TypeError, match="load_tasks"):
        list(bench.training.examples([row]))
