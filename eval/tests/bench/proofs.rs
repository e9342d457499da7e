//! Invariants as answers: their language, their limits, and their place in a score and a prompt.

use std::sync::LazyLock;

use protocol_bench::{
    Answer, Baseline, Difficulty, Mode, Obligation, Outcome, Proof, Status, Submission, SubmissionKind, Task, TaskSet,
    generate,
};
use serde_json::{Value, json};

use crate::command::{printed, run};
use crate::{FILS, KRACK, TASKS, WIRELESS, XN, task};

/// Its fields are `state`, from 0 to 2, and the condition `data`, which is true only where `state` is 2.
const RRC: &str = "3gpp_rrc_state_machine";

static GENERATED: LazyLock<TaskSet> = LazyLock::new(|| generate(3, 12, Difficulty::Medium, |_, _| {}).unwrap());

fn checked(id: &str, invariant: &str) -> Proof {
    task(id).check_proof(invariant).unwrap()
}

fn submission(entries: &Value) -> Submission {
    Submission::parse(entries.to_string().as_bytes(), SubmissionKind::Completions).unwrap()
}

#[test]
fn an_invariant_may_be_spelt_in_many_ways() {
    for invariant in [
        "data implies state == 2",
        "data implies state == 2.",
        "data == false or state == 2",
        "data==0||state>1",
        "!data||state==2&&!(state<2)",
        "not data == 1 or state = 2",
        "NOT data OR state === 2 AND True",
        "data -> state >= 2",
        "¬data ∨ state ≥ 2",
        "\t`data => state != 0 /\\ state <> 1`\r\n",
        "!self.data || self.state == 2",
        "data + data <= state",
        "data implies state < 2 == 0",
        "state < 2 implies data implies false",
        "data <=> data and state == 2",
        "data implies (0 - state) % 3 == 1",
        "min(data, 2 - state) == 0 and max(-state, -1000) > -3",
    ] {
        assert_eq!(json!(checked(RRC, invariant)), json!({"supplied": true, "valid": true}), "{invariant}");
    }
}

#[test]
fn a_malformed_invariant_is_no_proof_and_says_why() {
    for (invariant, cause) in [
        ("", "a value is missing at the end"),
        ("data implies", "a value is missing at the end"),
        ("data implies stat == 2", "`stat` is neither a field nor"),
        ("Data", "`Data` is neither a field nor"),
        ("state < 1.5", "`1.5` is neither a field nor"),
        ("state < 65536", "`65536` is neither a field nor"),
        ("(data", "`)` is missing at the end"),
        ("max(data state)", "`,` is missing before `state`"),
        ("data)", "`)` is out of place"),
        ("data and or data", "`or` is where a value should be"),
        ("2 * data <= state", "`*` is not in the language"),
        ("state % data", "`%` needs a number above 0"),
        ("state % 0", "`%` needs a number above 0"),
        ("data \u{1b}[2J", "is not in the language"),
    ] {
        let Proof { supplied, valid, broken, reason, .. } = checked(RRC, invariant);
        let reason = reason.unwrap();
        assert_eq!((supplied, valid, broken), (true, false, None), "{invariant}");
        assert!(reason.contains(cause) && !reason.contains('\u{1b}'), "{invariant}: {reason}");
    }
}

#[test]
fn a_failed_proof_shows_the_state_and_the_step_that_break_it() {
    assert_eq!(checked(RRC, "false").broken, Some(Obligation::Initial));
    let too_weak = checked(RRC, "state != 0 or not data");
    assert_eq!(json!([too_weak.broken, too_weak.state]), json!(["property", {"state": 1, "data": true}]));

    // It is true in every reachable state, and implies the property, but is not kept from an unreachable one.
    let invariant = "(data implies key) and (data implies fils_auth)";
    let expected = json!({
        "supplied": true, "valid": false, "broken": "step", "rule": "SendData",
        "state": {"fils_auth": false, "key": true, "data": false}, "next": {"fils_auth": false, "key": true, "data": true},
        "reason": "the invariant is true in {\"fils_auth\": false, \"key\": true, \"data\": false}, but false after \
                   SendData, in {\"fils_auth\": false, \"key\": true, \"data\": true}; the part that fails is \
                   `(data implies fils_auth)`",
        "conjunct": "(data implies fils_auth)",
    });
    assert_eq!(json!(checked(FILS, invariant)), expected);
    assert!(checked(FILS, &format!("{invariant} and (key implies fils_auth)")).valid);
}

#[test]
fn a_failed_proof_names_a_conjunct_only_if_it_is_a_conjunction() {
    for (invariant, conjunct) in [
        ("state >= 0 && state > 0 && data", Some("state > 0")),
        ("(data -> state == 2) and not data", Some("not data")),
        ("state == 0 or state == 1 and not data", None),
        ("not data", None),
        ("state >= 0 and state <= 2", None),
    ] {
        let proof = checked(RRC, invariant);
        assert_eq!((proof.valid, proof.conjunct.as_deref()), (false, conjunct), "{invariant}");
    }
}

#[test]
fn an_invariant_that_is_a_list_is_no_proof_and_the_report_says_so() {
    let answer = Answer::from_reply(r#"{"violated": false, "invariant": ["data implies key", "true"]}"#);
    let proof = task(FILS).score(&answer).unwrap().proof;
    assert_eq!((proof.supplied, proof.valid), (true, false));
    assert!(proof.reason.unwrap().contains("it is a list; give one string"));
}

#[test]
fn a_huge_or_deep_invariant_is_refused_with_its_limit() {
    let proof = "(data implies state == 2)";
    let nested = |open: &str, levels: usize| format!("{}{proof}{}", open.repeat(levels), ")".repeat(levels));
    assert!(checked(RRC, &nested("(", 190)).valid && checked(RRC, &[proof; 2_400].join(" and ")).valid);
    for (invariant, limit) in [
        (" ".repeat(200_001), "200000 bytes"),
        ([proof; 2_600].join(" and "), "20000 tokens"),
        (nested("(", 5_000), "200 levels"),
        (nested("not(", 5_000), "200 levels"),
        ("!".repeat(15_000) + "data", "200 levels"),
        (["data"; 5_000].join(" + "), "200 levels"),
        (["data"; 5_000].join(" implies "), "200 levels"),
        (["data"; 5_000].join(" <= "), "200 levels"),
        (format!("{proof} and (0 - state) % 65535 + (0 - data) % 65535 >= 0"), "circuit"),
    ] {
        let reason = checked(RRC, &invariant).reason.unwrap();
        assert!(reason.contains("limit") && reason.contains(limit), "{reason}");
    }
}

#[test]
fn a_proof_adds_to_the_new_keys_and_changes_no_other() {
    let proof = "data implies key";
    let score = |invariant: Value| {
        let entries = json!({
            FILS: format!("So: {}", json!({"violated": false, "invariant": invariant})),
            KRACK: {"violated": true, "trace": task(KRACK).counterexample(), "invariant": "true"},
            XN: {"violated": false, "invariant": "not data_lost"},
            RRC: {"violated": true, "invariant": "data implies state == 2"},
        });
        submission(&entries).score(&TASKS).unwrap()
    };
    let with = score(proof.into());
    assert_eq!((with.valid_proofs, with.proved_accuracy), (1, 2. / 15.));
    assert_eq!(with.per_task[14].proof.broken, Some(Obligation::Step));
    let text = with.to_string();
    assert!(text.contains("proved accuracy     0.133  (1 by a trace, 1 by an invariant)"), "{text}");
    assert!(text.contains("true_negative\n    the invariant is a proof\n") && text.contains("but false after"));
    for invariant in [json!(null), json!(7), json!([proof]), json!("(("), json!("other"), json!("true")] {
        let without = score(invariant);
        assert_eq!((without.valid_proofs, without.proved_accuracy), (0, 1. / 15.));
        assert_eq!((without.per_task[7].outcome, without.per_task[7].status), (Outcome::TrueNegative, Status::Read));
        assert_eq!((without.accuracy, without.balanced_accuracy), (with.accuracy, with.balanced_accuracy));
    }
}

#[test]
fn prove_has_evidence_for_every_task_that_takes_it() {
    let score = printed(&["run", "prove", "--json"]);
    assert_eq!((&score["valid_proofs"], &score["proved_accuracy"]), (&json!(13), &json!(1.0)));
    assert_eq!(score["intervals"]["proved_accuracy"], json!([1.0, 1.0]));
    let score = Baseline::Prove.score(&GENERATED).unwrap();
    assert_eq!((score.valid_proofs, score.proved_accuracy, score.n_unprovable), (6, 1.0, 0));
    for baseline in [Baseline::AlwaysSafe, Baseline::InvariantTrue, Baseline::InvariantFalse] {
        let scores = [&TASKS, &GENERATED].map(|tasks| baseline.score(tasks).unwrap());
        assert_eq!(scores.map(|score| (score.balanced_accuracy, score.proved_accuracy)), [(0.5, 0.0); 2]);
    }
    assert_eq!(Baseline::InvariantProperty.score(&TASKS).unwrap().valid_proofs, 13);
}

#[test]
fn a_comparison_tells_proofs_from_bare_verdicts() {
    let [bare, proved] = [Baseline::Bfs, Baseline::Prove].map(|it| submission(&it.answers(&TASKS).unwrap().into()));
    let comparison = bare.compare(&proved, &TASKS).unwrap();
    assert_eq!((comparison.difference.proved_accuracy, comparison.difference.accuracy), (13. / 15., 0.0));
    assert!(comparison.to_string().contains("On proved accuracy, the second run is better."));
}

#[test]
fn a_proof_prompt_is_the_rules_prompt_with_another_request() {
    for task in TASKS.iter().chain(GENERATED.iter()) {
        let [rules, proof] = [Mode::Rules, Mode::Proof].map(|mode| task.prompt(mode).unwrap());
        let request = proof.strip_prefix(rules.split_once("End your reply").unwrap().0).unwrap();
        assert!(request.contains("\"invariant\"") && request.contains("names of the rules"));
        assert_eq!(Answer::from_reply(&proof).status, Status::Unreadable, "an echo of the prompt is no answer");
    }
    assert_eq!(printed(&["prompts", "--mode", "proof"])[FILS], task(FILS).prompt(Mode::Proof).unwrap());
    assert!(run(&["export", "--mode", "proof", "-o", "-"], "").1.contains(r#""prompt_mode":"proof""#));
}

#[test]
fn wireless_tasks_and_tasks_of_other_models_take_no_proofs() {
    let own = Task::new(task(FILS).facts().clone(), task(FILS).model().clone()).unwrap();
    for task in WIRELESS.iter().chain([&own]) {
        assert!(task.prompt(Mode::Proof).unwrap_err().to_string().contains("takes no proofs"));
        assert_eq!(task.check_proof("true").unwrap().reason.unwrap(), "this task takes no proofs");
    }
    let score = Baseline::Prove.score(&WIRELESS).unwrap();
    assert_eq!((score.balanced_accuracy, score.valid_proofs, score.n_unprovable), (1.0, 0, score.true_negatives));
    assert!(score.to_string().contains(&format!("proved accuracy is at most {:.3}.", score.proved_accuracy)));
}
