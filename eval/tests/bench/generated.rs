use std::fs;

use protocol_bench::{
    Baseline, Difficulty, Generator, Label, Mode, Submission, SubmissionKind, Task, TaskSet, generate,
};
use serde_json::{Value, json};

use crate::command::{printed, run, scratch};
use crate::reader::assert_reads_back;

/// Written by generator version 1. It is never regenerated: later releases must go on reading it.
const FIXTURE: &str = include_str!("../fixtures/version-1.jsonl");
const VERSION_2: &str = include_str!("../fixtures/version-2.jsonl");

fn parse(text: &str) -> Result<TaskSet, String> {
    TaskSet::parse(text.as_bytes(), |_, _| {}).map_err(|error| error.to_string())
}

fn check_set(seed: u64, difficulty: Difficulty, count: usize, steps: std::ops::RangeInclusive<usize>) -> TaskSet {
    let tasks = generate(seed, count, difficulty, |_, _| {}).unwrap();
    for task in tasks.iter() {
        assert_reads_back(task);
        assert!(task.counterexample().is_none_or(|states| steps.contains(&(states.len() - 1))));
        assert!(!task.prompt(Mode::Rules).unwrap().contains(&task.facts().id));
    }
    assert_eq!(tasks.iter().filter(|task| task.label() == Label::CandidateCounterexample).count(), count / 2);
    let score = Baseline::Bfs.score(&tasks).unwrap();
    assert_eq!((score.n_pairs, score.pairs_both_right), (count / 2, Some(1.0)));
    assert_eq!(score.by_family.len(), count / 2);
    assert_eq!(Baseline::InvariantProperty.score(&tasks).unwrap().valid_proofs, 0);
    tasks
}

#[test]
fn easy_tasks_read_back_and_fall_to_random_walks() {
    let tasks = check_set(2, Difficulty::Easy, 12, 3..=6);
    for walks in [Baseline::RandomWalk, Baseline::GuidedWalk] {
        assert_eq!(walks.score(&tasks).unwrap().balanced_accuracy, 1.0);
    }
    assert_eq!(Baseline::Prove.score(&tasks).unwrap().valid_proofs, 6);
}

#[test]
fn medium_tasks_read_back() {
    check_set(2, Difficulty::Medium, 12, 7..=14);
}

#[test]
fn hard_tasks_read_back_are_large_and_escape_random_walks() {
    let tasks = check_set(2, Difficulty::Hard, 2, 15..=usize::MAX);
    assert!(tasks.iter().all(|task| task.states().unwrap() >= 10_000));
    assert!(tasks.iter().all(|task| json!(task.row(Mode::Rules).unwrap())["transitions"].is_null()));
    for walks in [Baseline::RandomWalk, Baseline::GuidedWalk] {
        assert_eq!(walks.score(&tasks).unwrap().detections_claimed, 0);
    }
}

/// If this fails because the generator changed, raise its version and add a fixture beside this one.
#[test]
fn a_seed_gives_the_same_bytes() {
    let file = |flags: &str| {
        let arguments = format!("generate --count 4 --difficulty easy -o - {flags}");
        run(&Vec::from_iter(arguments.split(' ')), "").1
    };
    assert_eq!(file("--seed 1"), VERSION_2);
    assert_eq!(file("--seed 1 --generator-version 1"), FIXTURE);
    assert_ne!(file("--seed 2"), VERSION_2);
    assert!(generate(1, 3, Difficulty::Easy, |_, _| {}).unwrap_err().to_string().contains("even number"));
}

#[test]
fn a_version_1_file_scores_however_it_was_saved() {
    let rows: Vec<Value> = FIXTURE.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let mut submission = Submission::new(SubmissionKind::Answers);
    for row in &rows {
        assert_eq!(row.as_object().unwrap().len(), 22);
        submission
            .insert(row["id"].as_str().unwrap(), &json!({"violated": row["violated"], "trace": row["counterexample"]}));
    }
    let resaved = rows.into_iter().rev().map(|mut row| {
        row.sort_all_objects();
        format!("{row:#}").replace('\n', " ") + "\r\n\r\n"
    });
    for text in [FIXTURE.to_owned(), format!("\u{feff}{}", resaved.collect::<String>())] {
        let score = submission.score(&parse(&text).unwrap()).unwrap();
        assert_eq!((score.true_positives, score.true_negatives), (2, 2));
    }
}

#[test]
fn an_edited_cut_off_or_newer_file_is_refused_with_the_line_and_the_cause() {
    let lines: Vec<_> = FIXTURE.split_inclusive('\n').collect();
    let second = |from, to| [lines[0], &lines[1].replacen(from, to, 1), lines[2], lines[3]].concat();
    for (text, message) in [
        (second("Decide", "Say"), "line 2: the row does not match its checksum"),
        (second("\"initial\":0", "\"initial\":1"), "line 2: the row does not match its checksum"),
        (second("\"version\":1", "\"version\":3"), "line 2: generator version 3 is newer"),
        (second("\"generator\"", "\"maker\""), "line 2: the row has no \"generator\""),
        (second("{", "["), "line 2: it is not a JSON object"),
        (FIXTURE[..FIXTURE.len() - 5].to_owned(), "line 4: the row stops early"),
        (FIXTURE.to_owned() + lines[1], "appears twice; the first is at line 2"),
        (String::new(), "it has no tasks"),
    ] {
        let error = parse(&text).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn the_commands_take_a_task_file_and_compare_two_runs() {
    let folder = scratch("compare");
    let paths = ["tasks", "best", "half"].map(|name| folder.join(name).to_str().unwrap().to_owned());
    let [tasks, best, half] = paths.each_ref().map(String::as_str);
    fs::write(tasks, FIXTURE).unwrap();
    let set = parse(FIXTURE).unwrap();
    assert_eq!(printed(&["prompts", "--tasks", tasks]), json!(set.prompts(Mode::Rules).unwrap()));
    assert!(run(&["prompts", "--tasks", tasks, "--mode", "spec"], "").2.contains("use the `rules` mode"));
    assert!(run(&["run", "bfs", "--tasks", tasks, "-o", tasks], "").2.contains("this is the task file"));
    assert_eq!(printed(&["run", "bfs", "--tasks", tasks, "-o", best, "--json"])["balanced_accuracy"], 1.0);

    let missed = set.iter().find(|task| task.is_violated()).unwrap();
    let mut answers = Baseline::Bfs.answers(&set).unwrap();
    answers[&missed.facts().id] = json!("I think that it holds. {\"violated\": false}");
    fs::write(half, json!(answers).to_string()).unwrap();
    let report = printed(&["score-completions", half, "--tasks", tasks, "--json"]);
    assert_eq!(report["pairs_both_right"], 0.5);
    assert_eq!(report["intervals"]["balanced_accuracy"], json!([0.5, 1.0]));
    for family in report["by_family"].as_array().unwrap() {
        assert_eq!(family["balanced_accuracy"], if family["family"] == missed.family() { 0.5 } else { 1.0 });
    }
    for length in report["by_trace_length"].as_array().unwrap() {
        let lost = u64::from(length["steps"] == missed.counterexample().unwrap().len() - 1);
        assert_eq!(length["n_tasks"], length["true_positives"].as_u64().unwrap() + lost);
    }
    let comparison = printed(&["compare", best, half, "--tasks", tasks, "--json"]);
    assert_eq!(comparison["difference"]["balanced_accuracy"], -0.25);
    assert_eq!(comparison["intervals"]["balanced_accuracy"], json!([-0.5, 0.0]));
    assert_eq!((&comparison["only_first"], &comparison["only_second"]), (&json!([missed.facts().id]), &json!([])));
    assert!(run(&["compare", best, half, "--tasks", tasks], "").1.ends_with("do not tell the runs apart.\n"));
}

#[test]
fn a_stream_has_the_tasks_of_a_file_and_keeps_to_its_families_and_depth() {
    let generator = Generator::new(1, Difficulty::Easy);
    let file = parse(VERSION_2).unwrap();
    assert!(generator.stream().take(4).all(|task| file.get(&task.unwrap().facts().id).is_some()));

    let held_out = generator.families(&["held-out"]).unwrap().depth(5..=5).unwrap();
    let violated = held_out.stream().take(6).map(Result::unwrap).filter(|task| task.is_violated());
    let mut found =
        Vec::from_iter(violated.map(|task| (task.family().to_owned(), task.counterexample().unwrap().len() - 1)));
    found.sort();
    assert_eq!(found, ["admission", "dual_connectivity", "paging"].map(|family| (family.to_owned(), 5)));
}

#[test]
fn every_nth_pair_is_of_several_families_and_each_round_has_them_all() {
    let generator = Generator::new(1, Difficulty::Medium).families(&["key_handshake", "association"]).unwrap();
    let families = Vec::from_iter((0..8).map(|number| generator.pair(number).unwrap()[0].family().to_owned()));
    assert!(families.chunks(2).all(|round| round[0] != round[1]));
    assert!(families.iter().step_by(2).any(|family| *family != families[0]));
}

#[test]
fn the_halves_of_a_pair_differ_in_two_rules_and_share_their_property() {
    let rows = Vec::from_iter(VERSION_2.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()));
    for pair in 0..2 {
        let halves = rows.iter().map(|row| &row["generator"]).filter(|it| it["pair"] == pair).map(|it| &it["machine"]);
        let [first, second] = Vec::from_iter(halves).try_into().unwrap();
        let rules = first["rules"].as_array().unwrap().iter().zip(second["rules"].as_array().unwrap());
        assert_eq!((rules.filter(|(a, b)| a != b).count(), &first["property"]), (2, &second["property"]));
    }
}

#[test]
fn a_description_names_the_messages_and_every_field_of_its_own_protocol() {
    let generator = Generator::new(4, Difficulty::Medium).families(&["all"]).unwrap();
    for number in 0..11 {
        let [first, second] = generator.pair(number).unwrap();
        let (setting, prompt) = (&first.facts().setting, first.prompt(Mode::Rules).unwrap());
        assert_eq!(*setting, second.facts().setting);
        let words = Vec::from_iter(setting.split([' ', ',', '.', '(', ')']));
        let is_told = |name: &str| words.iter().any(|it| *it == name || it.starts_with('_') && name.ends_with(it));
        assert!(first.facts().fields.iter().all(|field| is_told(&field.name)), "{prompt}");
        let rules = prompt.split_once("A state has").unwrap().1;
        assert!(words.iter().filter(|word| word.contains('_')).all(|name| rules.contains(name)), "{prompt}");
    }
}

#[test]
fn a_trace_that_passes_through_the_violation_is_told_where_to_end() {
    let told = |task: &Task| {
        let mut names = Vec::from_iter(task.counterexample()?.iter().filter_map(|step| step.label.clone()));
        let advice = format!("end the trace at step {}", names.len());
        names.push(String::new());
        task.model().rules().find_map(|rule| {
            *names.last_mut()? = rule.to_string();
            let reason = task.replay(&json!(names)).unwrap().reason.filter(|it| it.contains("is the last"))?;
            Some(reason.contains("the property is true again") && reason.ends_with(&advice))
        })
    };
    assert_eq!(parse(VERSION_2).unwrap().iter().find_map(told), Some(true));
}

#[test]
fn a_setting_that_cannot_be_met_is_refused_with_the_choices() {
    let easy = || Generator::new(1, Difficulty::Easy);
    for (generator, message) in [
        (easy().families(&["pager"]), "no family `pager`; choose from training, held-out, all, key_handshake"),
        (easy().depth(5..=7), "within 3 to 6 steps, not 5 to 7"),
        (easy().version(3), "no generator version 3"),
        (easy().depth(4..=5).unwrap().version(1), "version 1 has no choice of family or depth"),
    ] {
        assert!(generator.unwrap_err().to_string().contains(message), "{message}");
    }
}

#[test]
fn a_row_opens_alone_and_as_a_table_library_writes_it_but_not_edited() {
    for line in FIXTURE.lines().chain(VERSION_2.lines()) {
        let mut row: Value = serde_json::from_str(line).unwrap();
        row["split"] = json!("test");
        row["initial_state"]["field_of_another_row"] = Value::Null;
        row["generator"]["depth"] = Value::Null;
        let field = row["state_fields"][0].as_str().unwrap().to_owned();
        row["initial_state"][&field] = json!(row["initial_state"][&field].as_f64());
        assert_eq!(parse(&row.to_string()).unwrap().iter().next().unwrap().is_violated(), row["violated"]);
        row["initial_state"][&field] = json!(0.5);
        assert!(parse(&row.to_string()).unwrap_err().contains("so it was edited"));
    }
}

/// A low figure for version 2 is evidence only if these measures can give a high one.
#[test]
fn the_learner_and_the_count_of_seen_flaws_recognise_their_training_tasks() {
    let (first, second) = (parse(FIXTURE).unwrap(), parse(VERSION_2).unwrap());
    assert_eq!(second.overlap(&second).unwrap().flaws_seen, 1.0);
    assert_eq!(second.overlap(&first).unwrap().flaws_seen, 0.0);
    let answers = Baseline::GuessClauses.trained_answers(&first, &first).unwrap();
    assert!(first.iter().all(|task| answers[&task.facts().id]["violated"] == task.is_violated()));
    assert!(Baseline::Bfs.trained_answers(&first, &first).is_err());
}
