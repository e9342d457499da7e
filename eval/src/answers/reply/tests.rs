use fastrand::Rng;
use serde_json::{Value, json};

use super::scan::Scan;
use crate::answers::answer::{Answer, Entry, Status};

/// The status, the claim and whether the reply disagreed with itself.
fn read(reply: &str) -> (Status, bool, bool) {
    let answer = Answer::from_reply(reply);
    (answer.status, answer.violated, answer.disagreed)
}

#[test]
fn an_answer_reads_the_same_however_it_is_dressed() {
    for reply in [
        r#"{"violated": true, "trace": [[0, false]]}"#,
        "Here:\n```json\n{\"violated\": true, \"trace\": [[0, false]]}\n```\nThat's all :-}",
        r#"**{"violated": true, "trace": [[0, false]]}**"#,
        r#"$\boxed{{"violated": true, "trace": [[0, false]]}}$"#,
        "{'violated': True, 'why': 'it\\'s \"so\"', 'x': None, 'trace': [(0, False)]}",
        r#"{"violated": true, "trace": [[0, false,],],}"#,
        "{violated: TRUE, // it's {so}\n trace: [ # start\n [0, /* no */ false]]}",
        "{\"why\": \"two\nlines }\", \"Violated\":\u{a0}\"Yes\", \"\\u0074race\": [[0, false]]}",
        r#"{"answer": {"violated": 1, "trace": [[0, false]]}}"#,
        r#"{ the set {it's {"a": {"violated": true, "trace": [[0, false]]}"#,
        r#"{"unfinished {"violated": true, "trace": [[0, false]]}"#,
        r#"{"violated": true, "trace": [[0, false]], "not": "{'violated': False} </think>", "x": {"violated": false}}"#,
        r#"<think>{"violated": false} {"violated": false, "a": '</THINK>{"violated": true, "trace": [[0, false]]}"#,
        r#"{"violated": false}</think>{"violated": true, "trace": [[0, false]]}<think>{"violated": false}"#,
        r#"{"violated": true, "trace": [[0, false]]} So {"violated": true, "trace": [...]}, as {"violated": <bool>} asks."#,
        "> > {\"violated\": true,\r\n> >\r\n>>  \"trace\": [[0, // so\n> false]]\n> }",
        r#"\boxed{\{"violated": true, "a\_b": 1, "trace": \[[0, false]\]\}}"#,
        r#"\[ \boxed{\left\{ \text{"violated"}: \texttt{true},\ \text{"trace"}:\, [[0,\quad \text{false}]] \right\}} \]"#,
        r#"$\lbrace \begin{array}{l} & "violated": true, \\ & "trace": [[0, false]] \end{array} \rbrace$"#,
        r#"Of \{0, 1\}: {"violated": true, "why": "\text{", "trace": [[0, false]]}"#,
        "{'violated': True, 'trace\nAgain: {\"violated\": true, \"trace\": [[0, false]]}",
    ] {
        assert_eq!(read(reply), (Status::Read, true, false), "{reply}");
        assert_eq!(Answer::from_reply(reply).trace, json!([[0, false]]), "{reply}");
    }
}

#[test]
fn an_invariant_is_text_or_a_list_and_anything_else_is_none() {
    for (given, invariant) in [(r#""a <= 1""#, Some("a <= 1")), ("null", None), ("true", None), ("[1]", Some("[1]"))] {
        let answer = Answer::from_reply(&format!(r#"{{"violated": false, "Invariant": {given}}}"#));
        assert_eq!((answer.status, answer.invariant.as_deref()), (Status::Read, invariant), "{given}");
    }
}

#[test]
fn the_last_answer_counts_and_a_change_of_mind_is_reported() {
    for (reply, expected) in [
        (r#"{"violated": "false"}"#, (Status::Read, false, false)),
        (r#"{"violated": true} no, {"violated": false}"#, (Status::Read, false, true)),
        (r#"{"violated": false} no, {"violated": true}"#, (Status::Read, true, true)),
        (r#"{"violated": true} yes, {"violated": true}"#, (Status::Read, true, false)),
        (r#"{"violated": true, "violated": false}"#, (Status::Read, false, true)),
        (r#"{"violated": false} no, {"violated": true, "trace": [{"sta"#, (Status::CutOff, false, true)),
        (r#"{"violated": true} no, {"violated": false, oops}"#, (Status::Unreadable, false, true)),
    ] {
        assert_eq!(read(reply), expected, "{reply}");
    }
}

const FULL: &str = r#"{"violated": true, "trace": ["a"]}"#;
const PROOF: &str = r#"{"violated": false, "invariant": "a"}"#;

#[test]
fn a_summary_stands_for_the_full_answer_before_it() {
    for rest in ["", r#", "trace": null"#, r#", "trace": []"#, r#", "trace": "as above""#, r#", "trace": ["a", "..."]"#]
    {
        let reply = format!(r#"{FULL} So: {{"violated": true{rest}}} I said {{"violated": true}}"#);
        assert_eq!(Answer::from_reply(&reply), Answer::from_reply(FULL), "{reply}");
    }
    for rest in ["", r#", "invariant": null"#, r#", "invariant": "…""#, r#", "invariant": "<see above>""#, ", ..."] {
        let reply = format!(r#"{PROOF} So: {{"violated": false, "trace": null{rest}}}"#);
        assert_eq!(Answer::from_reply(&reply), Answer::from_reply(PROOF), "{reply}");
    }
}

#[test]
fn only_the_last_try_since_the_last_change_of_mind_counts() {
    let (yes, no) = (r#"{"violated": true}"#, r#"{"violated": false}"#);
    for (reply, trace, invariant) in [
        (format!(r#"{FULL} {{"violated": true, "trace": ["b"]}} {yes}"#), json!(["b"]), None),
        (format!(r#"{PROOF} {{"violated": false, "invariant": "b"}} {no}"#), json!(null), Some("b")),
        (format!("{FULL} {no} {yes}"), json!(null), None),
        (format!("{PROOF} {FULL} {no}"), json!(null), None),
        (format!("{FULL} {PROOF}"), json!(null), Some("a")),
        (format!("<think>{FULL}</think>{yes}"), json!(null), None),
    ] {
        let answer = Answer::from_reply(&reply);
        assert_eq!((answer.trace, answer.invariant.as_deref()), (trace, invariant), "{reply}");
    }
}

const TAGS: [(&str, &str); 16] = [
    ("<think>", "</think>"),
    ("<Thinking>", "</Thinking>"),
    ("<reasoning>", "</reasoning>"),
    ("<thought>", "</thought>"),
    ("<scratchpad>", "</scratchpad>"),
    ("<analysis>", "</analysis>"),
    ("[THINK]", "[/THINK]"),
    ("<|inner_prefix|>", "<|inner_suffix|>"),
    ("<unused94>thought\n", "<unused95>"),
    ("<seed:think>", "</seed:think>"),
    ("◁think▷", "◁/think▷"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("<|channel>thought\n", "<channel|>"),
    ("<|content_thinking|>", "<|end_message|><|message_model|><|content_text|>"),
];

#[test]
fn reasoning_is_skipped_whichever_tags_it_has_and_wherever_it_is() {
    for (open, close) in TAGS {
        for reply in [
            format!("{open}Try {PROOF} no{close}{FULL}"),
            format!("Try {PROOF} no\n{close}\n{FULL}"),
            format!("{open} maybe {PROOF} or not {close} so it is {FULL}"),
            format!("{FULL}\n{open}Or {PROOF}? No.{close}"),
            format!("{FULL}\n{open}Or {PROOF}? No.{close} I stand by it."),
            format!("{FULL}\n{open}Or {PROOF}? Let me"),
            format!("{open}One{close}{FULL}{close}"),
        ] {
            assert_eq!(Answer::from_reply(&reply), Answer::from_reply(FULL), "{reply}");
        }
    }
    assert_eq!(Answer::from_reply(&format!("analysisTry {PROOF}.assistantfinal{FULL}")), Answer::from_reply(FULL));
}

#[test]
fn a_draft_in_reasoning_that_is_cut_off_claims_nothing() {
    let mut replies = vec![
        format!("analysisWe try {FULL} but"),
        format!("<think>Use <reasoning>steps</reasoning> {FULL} but"),
        format!("<think>I end with `</think>`. Try {FULL} but"),
        format!("<think> block ack has a window. Try {FULL} but"),
        format!("\n<think> token is 0 at first. Try {FULL} but"),
    ];
    for (open, close) in TAGS {
        replies.extend(["", "\n", "Sure. ", "Let me see "].map(|before| format!("{before}{open}Try {FULL} but")));
        replies.extend([format!("{open} so {FULL}"), format!("{open}A{close}{open}{FULL}"), format!("{FULL}{close}")]);
    }
    for reply in replies {
        let answer = Answer::from_reply(&reply);
        assert!(answer.status != Status::Read && !answer.violated, "{reply}");
    }
}

#[test]
fn prose_that_mentions_a_tag_loses_nothing() {
    for prose in [
        "I will skip the <think> block.",
        "No `<think>` or `</think>` here.",
        "I left out <think>...</think> this time.",
        "There is no `<think></think>`",
        "<think> tags are off.",
        "Without \"[THINK]\" and (◁think▷), as <|begin_of_thought|> is unused.",
        "Unused: </reasoning>. And <no_think>",
        "**<thinking>** is not needed, and a <thinker> is no tag.",
    ] {
        for reply in [format!("{prose}\n{FULL}"), format!("{FULL}\n{prose}")] {
            assert_eq!(Answer::from_reply(&reply), Answer::from_reply(FULL), "{reply}");
        }
    }
}

#[test]
fn any_mix_of_tags_and_latex_is_read_without_a_panic_and_an_answer_that_comes_first_is_kept() {
    let pieces =
        ["<think>", "◁think▷", "◁", "<", "\\", "\\text{", "\\begin{", "\\{", "}", "&", "é", " ", "`", "\n>", "a"];
    let mut rng = Rng::with_seed(4);
    for _ in 0..3_000 {
        let reply = (0..rng.usize(..12)).fold(FULL.to_owned(), |text, _| text + pieces[rng.usize(..pieces.len())]);
        assert_eq!(Answer::from_reply(&reply), Answer::from_reply(FULL), "{reply}");
    }
}

#[test]
fn missing_cut_off_and_unreadable_replies_are_told_apart() {
    for (reply, status) in [
        (" \n", Status::Missing),
        (r#"<think>so {"violated": true}"#, Status::CutOff),
        (r#"<think>so {"violated": true}</think> "#, Status::CutOff),
        (r#"{"violated": tr"#, Status::CutOff),
        (r#"{"why": "because"#, Status::CutOff),
        ("It is violated.", Status::Unreadable),
        ("a stray {", Status::Unreadable),
        (r#"{"verdict": true}"#, Status::Unreadable),
        (r#"{"violated": "perhaps"}"#, Status::Unreadable),
        (r#"{"violated": null}"#, Status::Unreadable),
        (r#"{"violated": true | false}"#, Status::Unreadable),
        (r#"{"violated": true, "trace": [}"#, Status::Unreadable),
    ] {
        assert_eq!(read(reply), (status, false, false), "{reply}");
    }
}

#[test]
fn the_nesting_limit_is_on_the_answer_and_not_on_what_comes_before() {
    let nested =
        |levels: usize| format!(r#"{{"violated": true, "trace": {}{}}}"#, "[".repeat(levels), "]".repeat(levels));
    assert_eq!(read(&nested(63)).0, Status::Read);
    for levels in [64, 50_000] {
        assert_eq!(Answer::from_reply(&nested(levels)), Entry::too_deep().into());
    }
    assert_eq!(Answer::from_json(&serde_json::from_str(&nested(64)).unwrap()), Entry::too_deep().into());
    for prose in ["{", r#"{"a": "#, r#"{"a": ["#, r#"{"violated": "#, "{'", "{\""] {
        assert_eq!(read(&(prose.repeat(5_001) + &nested(63))), (Status::Read, true, false), "{prose}");
    }
}

const NOISE: [&str; 24] = [
    "{", "{", "}", "[", "]", "(", "\"", "'", "\\", ":", ",", " ", "\n", "//", "#", "/*", "a", "1", "é", "\u{1b}",
    "```", "{\"a\":", "{'a':", "true",
];

fn noise(rng: &mut Rng, most: usize) -> String {
    (0..rng.usize(..=most)).map(|_| NOISE[rng.usize(..NOISE.len())]).collect()
}

fn random_value(rng: &mut Rng, depth: usize) -> Value {
    match rng.usize(..if depth == 0 { 4 } else { 6 }) {
        0 => Value::Null,
        1 => rng.bool().into(),
        2 => rng.i8(..).into(),
        3 => noise(rng, 4).into(),
        4 => (0..rng.usize(..4)).map(|_| random_value(rng, depth - 1)).collect(),
        _ => Value::Object((0..rng.usize(..4)).map(|_| (noise(rng, 2), random_value(rng, depth - 1))).collect()),
    }
}

/// The plain twin: try a strict parser at every brace, in quadratic time.
fn strict_answers(reply: &str) -> Vec<Value> {
    let first_value = |(at, _)| serde_json::Deserializer::from_str(&reply[at..]).into_iter::<Value>().next()?.ok();
    reply.match_indices('{').filter_map(first_value).filter(|value| value.get("violated").is_some()).collect()
}

#[test]
fn among_any_noise_the_answer_is_the_last_that_a_strict_parser_finds() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..3_000 {
        let mut reply = noise(&mut rng, 12);
        for _ in 0..rng.usize(1..4) {
            // The twin knows nothing of comments, and would read an answer that one hides.
            if reply.lines().last().is_some_and(|line| line.contains("//") || line.contains('#')) {
                reply.push('\n');
            }
            let answer = json!({"trace": [[random_value(&mut rng, 3)]], "violated": rng.bool()});
            reply += &if rng.bool() { format!("{answer:#}") } else { answer.to_string() };
            reply += &noise(&mut rng, 12);
        }
        let answers = strict_answers(&reply);
        let last = answers.last().unwrap();
        let disagreed = answers.iter().any(|answer| answer["violated"] != last["violated"]);
        assert_eq!(Answer::from_reply(&reply), Answer { disagreed, ..Answer::from_json(last) }, "{reply}");
    }
}

#[test]
fn an_answer_that_stops_anywhere_is_cut_off_and_claims_nothing() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..200 {
        let answer = json!({"violated": true, "trace": random_value(&mut rng, 3)}).to_string();
        for (end, _) in answer.char_indices().skip(2) {
            assert_eq!(read(&answer[..end]), (Status::CutOff, false, false), "{}", &answer[..end]);
        }
    }
}

#[test]
fn no_text_is_read_more_than_a_fixed_number_of_times() {
    let mut rng = Rng::with_seed(3);
    let known = ["{", "{\"a\":", "{//", "{/*", "{'{\"", "\"{ //\"\n,", "{\"violated\":1,'a':"].map(String::from);
    for unit in known.into_iter().chain((0..500).map(|_| noise(&mut rng, 8))) {
        let text = format!("{{\"a\":[{}", unit.repeat(300));
        assert!(Scan::of(&text).work <= 8 * text.len(), "{unit}");
    }
}
