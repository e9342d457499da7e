use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use protocol_bench::{Baseline, Mode, Submission, SubmissionKind};
use serde_json::{Map, Value, json};

use crate::{FILS, KRACK, TASKS};

/// The exit status, stdout and stderr.
pub fn run(arguments: &[&str], input: impl AsRef<[u8]>) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_protocol-bench"));
    let mut child =
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_ref()).unwrap();
    let output = child.wait_with_output().unwrap();
    let [out, error] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), out, error)
}

pub fn printed(arguments: &[&str]) -> Value {
    serde_json::from_str(&run(arguments, "").1).unwrap()
}

pub fn scratch(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
}

#[test]
fn the_commands_print_what_the_library_gives() {
    let info = printed(&["info", "--json"]);
    assert!(info.as_object().unwrap().keys().eq(["name", "version", "description", "n_tasks", "label_values"]));
    assert_eq!(info["label_values"], json!(["KNOWN_COUNTEREXAMPLE", "CANDIDATE_COUNTEREXAMPLE", "PROVEN_SAFE"]));
    let list = run(&["list"], "").1;
    assert_eq!(list.lines().count(), 15);
    assert!(list.split_whitespace().take(4).eq(["KNOWN_COUNTEREXAMPLE", "IEEE", KRACK, "nonce_never_reused"]));
    assert_eq!(printed(&["prompts"]), json!(TASKS.prompts(Mode::Model).unwrap()));
    assert_eq!(run(&["export", "--mode", "spec", "-o", "-"], "").1, TASKS.export(Mode::Spec).unwrap());
    assert_eq!(run(&["run", "dfs"], "").0, 2);
}

#[test]
fn a_saved_baseline_scores_as_the_baseline_does() {
    let file = scratch("baseline").join("bfs.json");
    let report = printed(&["run", "bfs", "--json", "-o", file.to_str().unwrap()]);
    assert_eq!(report["balanced_accuracy"], 1.0);
    assert_eq!(printed(&["score", file.to_str().unwrap(), "--json"]), report);
    assert_eq!(run(&["score", "-"], run(&["run", "bfs", "-o", "-"], "").1), run(&["run", "bfs"], ""));
}

#[test]
fn a_file_scores_the_same_however_it_was_saved() {
    let answers = Baseline::Bfs.answers(&TASKS).unwrap();
    let replies: Map<_, _> = answers.iter().map(|(id, a)| (id.clone(), format!("Voilà 🙂 NaN: {a}").into())).collect();
    let records: Vec<_> = replies.iter().map(|(id, reply)| json!({"id": id, "completion": reply, "n": 1})).collect();
    let clean = format!("{:#}", json!(replies));
    let lines = |before: &str, after: &str| records.iter().map(|r| format!("{before}{r}{after}")).collect::<String>();
    let score = |bytes: &[u8]| Submission::parse(bytes, SubmissionKind::Completions).unwrap().score(&TASKS).unwrap();
    let expected = score(clean.as_bytes());
    assert_eq!((expected.balanced_accuracy, expected.n_unparseable), (1.0, Some(0)));
    for text in [
        clean.clone(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace('🙂', r"\ud83d\ud83d\ude42\\ud83d"),
        lines("", "\n").replace("\"n\":1", "\"n\":NaN"),
        lines("\u{feff}", "\r\n\r\n"),
        json!(records).to_string(),
    ] {
        let units = || text.encode_utf16();
        assert_eq!(score(text.as_bytes()), expected);
        assert_eq!(score(&units().flat_map(u16::to_le_bytes).collect::<Vec<_>>()), expected);
        assert_eq!(score(&units().flat_map(u16::to_be_bytes).collect::<Vec<_>>()), expected);
        assert_eq!(score(&text.chars().flat_map(|c| u32::from(c).to_le_bytes()).collect::<Vec<_>>()), expected);
    }
    assert_eq!(score(&clean.chars().map(|c| u8::try_from(c).unwrap_or(b'?')).collect::<Vec<_>>()), expected);
}

#[test]
fn a_bad_file_exits_2_with_the_place_and_the_cause() {
    let record = json!({"id": FILS, "completion": ""});
    for (input, message) in [
        (format!("{{\"{FILS}\": \"\",\n\"{FILS}\": \"\"}}"), "line 2 column 16: `ieee_fils_auth` appears twice"),
        (format!("[{record}, {{\"text\": \"\"}}]"), "item 2 of the list at line 1: the record has no \"id\""),
        (format!("{record}\n{{\"id\": \"x"), "line 2 column 9: broken JSON: EOF while parsing a string"),
        (format!("{record}\n{{\"completion\": \"\"}}"), "line 2: the record has no \"id\""),
        (json!({"id": KRACK, "violated": true}).to_string(), "line 1: the record has no \"completion\""),
        (r#"{"id": 3, "completion": ""}"#.into(), "line 1: \"id\" must be"),
        (r#"{"krack": ""}"#.into(), "no id in it is a task's: there is no task `krack`; the nearest is `ieee_4way"),
        (format!("{{\"{FILS}\": {}", "[".repeat(200)), "nests beyond the limit of 127 levels"),
        ("7".into(), "line 1 column 1: invalid type: integer `7`, expected an object by task id"),
        (format!("```json\n{record}\n```"), "line 1 column 1: broken JSON: expected value, at \"```json\""),
        (r#"{"gen_0123": ""}"#.into(), "If the replies answer other tasks, name those with --tasks"),
        ("{}".into(), "it has no entries"),
        (String::new(), "it has no entries"),
    ] {
        let (status, out, error) = run(&["score-completions", "-"], &input);
        assert_eq!((status, out.as_str()), (2, ""), "{input}");
        assert!(error.starts_with("error: stdin: ") && error.contains(message), "{error}");
    }
    assert!(run(&["list", "--tasks", "wirless"], "").2.contains("the fixed sets are `published` and `wireless`"));
    let huge = scratch("huge").join("huge.json");
    fs::File::create(&huge).unwrap().set_len((256 << 20) + 1).unwrap();
    assert!(run(&["score", huge.to_str().unwrap()], "").2.contains("larger than the limit of 256 MiB"));
    fs::remove_file(&huge).unwrap();
    assert_eq!(run(&["score", huge.to_str().unwrap()], "").0, 2);
}

#[test]
fn an_unknown_id_gets_a_warning_with_the_nearest() {
    let (status, _, warning) =
        run(&["score", "-"], json!({KRACK: {"violated": false}, "IEEE_fills_auth": {}}).to_string());
    assert_eq!(status, 0);
    assert_eq!(warning, "warning: there is no task `IEEE_fills_auth`; the nearest is `ieee_fils_auth`\n");
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let nasty = "\u{1b}[2J\u{7}\r\u{7f}\u{9b}\u{202e}";
    let answer = json!({"violated": true, "trace": [[nasty, 0, 0]]});
    let key = json!(nasty);
    for input in
        [json!({KRACK: answer.to_string(), nasty: ""}).to_string(), format!("{{{key}: 1, {key}: 1}}"), key.to_string()]
    {
        for arguments in [&["score-completions", "-"][..], &["score-completions", "-", "--json"]] {
            let (_, out, error) = run(arguments, &input);
            let all = out + &error;
            assert!(all.contains("[2J") && all.chars().all(|c| c == '\n' || matches!(c, ' '..='~')), "{all:?}");
        }
    }
}

#[cfg(unix)]
#[test]
fn output_is_whole_or_absent() {
    let folder = scratch("output");
    let (file, link) = (folder.join("rows.jsonl"), folder.join("link"));
    fs::write(&file, "old").unwrap();
    std::os::unix::fs::symlink(&file, &link).unwrap();

    // A limit on file size stands in for a full disk.
    let script = r#"trap '' XFSZ; ulimit -f 1; exec "$0" export -o "$1""#;
    let full =
        Command::new("sh").args(["-c", script, env!("CARGO_BIN_EXE_protocol-bench")]).arg(&file).output().unwrap();
    assert_eq!((full.status.code(), fs::read_to_string(&file).unwrap().as_str()), (Some(2), "old"));

    assert_eq!(run(&["export", "-o", link.to_str().unwrap()], "").0, 0);
    assert_eq!(fs::read_to_string(&file).unwrap(), TASKS.export(Mode::Model).unwrap());
    assert!(link.is_symlink());
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}
