//! Replies as APIs and harnesses save them.

use protocol_bench::{Answer, Status};
use serde_json::{Value, json};

use crate::command::run;
use crate::{FILS, KRACK, XN};

pub const RIGHT: &str =
    r#"Here: {"violated": true, "trace": ["InstallPTK_msg3", "SendEncrypted", "ReinstallPTK_msg3retx"]}"#;
/// An answer in a place where none counts.
const DECOY: &str = r#"{"violated": false}"#;

fn chat(message: Value, finish_reason: &str) -> Value {
    let choice = json!({"index": 0, "message": message, "finish_reason": finish_reason, "logprobs": null});
    json!({"id": "chatcmpl-1", "object": "chat.completion", "choices": [choice], "usage": {}})
}

fn said(content: impl Into<Value>) -> Value {
    json!({"role": "assistant", "content": content.into()})
}

fn asked(content: &str) -> Value {
    json!({"role": "user", "content": content})
}

fn response(output: Value, status: &str) -> Value {
    json!({"id": "resp_1", "object": "response", "error": null, "status": status, "instructions": DECOY,
        "output": output, "reasoning": {"effort": "low"}, "text": {"format": {"type": "text"}}})
}

fn reasoning_item(text: &str) -> Value {
    json!({"type": "reasoning", "summary": [{"type": "summary_text", "text": text}],
        "content": [{"type": "reasoning_text", "text": text}]})
}

fn output_message(part: Value) -> Value {
    json!({"type": "message", "role": "assistant", "status": "completed", "content": [part]})
}

fn anthropic(content: Value, stop_reason: &str) -> Value {
    json!({"id": "msg_1", "type": "message", "role": "assistant", "content": content, "stop_reason": stop_reason})
}

fn gemini(parts: Value, reason: &str) -> Value {
    json!({"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": reason}]})
}

fn batch(body: Value) -> Value {
    json!({"id": "batch_req_1", "custom_id": KRACK, "response": {"status_code": 200, "body": body}, "error": null})
}

/// The report on a file of these lines, and stderr.
pub fn scored(lines: &[Value]) -> (Value, String) {
    let text: String = lines.iter().map(|line| format!("{line}\n")).collect();
    let (status, out, error) = run(&["score-completions", "-", "--json"], text);
    assert_eq!(status, 0, "{error}");
    (serde_json::from_str(&out).unwrap(), error)
}

#[test]
fn every_wrapping_of_a_reply_reads_as_its_text_does() {
    let (head, tail) = RIGHT.split_at(20);
    let object: Value = serde_json::from_str(&RIGHT[6..]).unwrap();
    let text = |text| json!({"type": "text", "text": text});
    let call = json!({"type": "function", "function": {"name": "answer", "arguments": &RIGHT[6..]}});
    for value in [
        said(RIGHT),
        said(object.clone()),
        json!([asked(DECOY), said(DECOY), asked("Now this one."), said(RIGHT)]),
        json!({"messages": [{"role": "system", "content": DECOY}, said(head), said(tail)]}),
        json!([{"type": "human", "content": DECOY}, {"type": "ai", "content": RIGHT}]),
        json!([text(head), text(tail), {"type": "thinking", "thinking": DECOY}]),
        json!([{"generated_text": [asked(DECOY), said(RIGHT)]}]),
        chat(json!({"role": "assistant", "content": RIGHT, "refusal": null, "reasoning_content": DECOY}), "stop"),
        chat(json!({"role": "assistant", "content": null, "tool_calls": [call]}), "tool_calls"),
        json!({"object": "text_completion", "choices": [{"text": RIGHT, "finish_reason": "stop"}]}),
        batch(chat(said(RIGHT), "stop")),
        batch(response(
            json!([reasoning_item(DECOY), output_message(json!({"type": "output_text", "text": RIGHT}))]),
            "completed",
        )),
        anthropic(json!([{"type": "redacted_thinking", "data": "x"}, text(RIGHT)]), "end_turn"),
        anthropic(json!([{"type": "tool_use", "name": "answer", "input": object}]), "tool_use"),
        json!({"result": {"type": "succeeded", "message": anthropic(json!([text(RIGHT)]), "end_turn")}}),
        gemini(json!([{"text": DECOY, "thought": true}, {"text": RIGHT}]), "STOP"),
        json!({"message": {"role": "assistant", "content": RIGHT, "thinking": DECOY}, "done_reason": "stop"}),
        json!({"response": RIGHT, "thinking": DECOY, "done": true}),
        json!({"prompt": DECOY, "outputs": [{"index": 0, "text": RIGHT, "finish_reason": "stop", "stop_reason": null}]}),
        // These ran out of tokens after an answer that is no draft.
        chat(json!({"role": "assistant", "content": format!("{RIGHT} As"), "reasoning": "Hm."}), "length"),
        chat(said(format!("Hm.</think>{RIGHT} As")), "length"),
        chat(said(format!("```json\n{}\n``` As", &RIGHT[6..])), "length"),
        chat(said(format!(r#"{} So {{"violated": true}}, as"#, &RIGHT[6..])), "length"),
        // Only an earlier turn was stopped.
        json!([{"role": "assistant", "content": "Let", "finish_reason": "length"}, asked("Again."), said(RIGHT)]),
        json!([{"role": "assistant", "content": null, "refusal": "No."}, asked("Please."), said(RIGHT)]),
    ] {
        assert_eq!(Answer::from_completion(&value), Answer::from_reply(RIGHT), "{value}");
    }
}

#[test]
fn a_response_without_an_answer_claims_nothing_and_says_why() {
    use Status::*;
    let refusal = json!({"type": "refusal", "refusal": "No."});
    let error = json!({"code": "server_error", "message": RIGHT});
    let (draft, stopped) = (format!("{RIGHT} wait"), json!({"finish_reason": "length"}));
    for (value, status, cause) in [
        (json!([{"type": "ai", "content": draft, "response_metadata": stopped}]), CutOff, "limit on tokens"),
        (json!({"text": draft, "meta_info": {"finish_reason": {"type": "length"}}}), CutOff, "limit on tokens"),
        (json!({"generated_text": draft, "details": stopped}), CutOff, "limit on tokens"),
        (chat(said(format!("{RIGHT} wait")), "length"), CutOff, "limit on tokens"),
        (chat(said(format!("{DECOY} Or no. {RIGHT} wait")), "length"), CutOff, "limit on tokens"),
        (chat(json!({"role": "assistant", "content": null, "reasoning_content": RIGHT}), "length"), CutOff, "limit"),
        (json!({"role": "assistant", "content": "", "reasoning_content": RIGHT}), CutOff, "nothing follows"),
        (response(json!([reasoning_item(RIGHT)]), "incomplete"), CutOff, "limit on tokens"),
        (response(json!([]), "incomplete"), CutOff, "limit on tokens"),
        (anthropic(json!([{"type": "thinking", "thinking": RIGHT}]), "max_tokens"), CutOff, "limit on tokens"),
        (gemini(json!([{"text": RIGHT, "thought": true}]), "MAX_TOKENS"), CutOff, "limit on tokens"),
        (json!({"response": format!("{RIGHT} wait"), "done_reason": "length"}), CutOff, "limit on tokens"),
        (reasoning_item(RIGHT), CutOff, "nothing follows"),
        (chat(json!({"role": "assistant", "content": null, "refusal": "No."}), "stop"), Unreadable, "refused"),
        (response(json!([output_message(refusal)]), "completed"), Unreadable, "refused"),
        (anthropic(json!([]), "refusal"), Unreadable, "refused"),
        (json!({"candidates": [{"finishReason": "SAFETY"}]}), Unreadable, "refused"),
        (asked(RIGHT), Unreadable, "not the assistant's"),
        (json!([asked("An example."), said(RIGHT), asked("Now this one.")]), Unreadable, "not the assistant's"),
        (json!([said(RIGHT), asked("Sure?"), said("Yes.")]), Unreadable, "no object"),
        (json!({"response": null, "error": error}), Missing, "failed"),
        (batch(json!({"error": error})), Missing, "failed"),
        (json!({"status": "failed", "output": [], "error": error}), Missing, "failed"),
        (json!({"result": {"type": "errored", "error": {"type": "error", "error": error}}}), Missing, "failed"),
        (json!({"result": {"type": "expired"}}), Missing, "expired"),
        (json!({"completion": null, "answer": RIGHT}), Missing, ""),
        ((0..17).fold(json!(RIGHT), |inner, _| json!({"body": inner})), Unreadable, "limit of 16 levels"),
    ] {
        let answer = Answer::from_completion(&value);
        assert_eq!((answer.status, answer.violated), (status, false), "{value}");
        assert!(answer.problem.unwrap_or_default().contains(cause), "{value}: {:?}", answer.problem);
    }
}

#[test]
fn a_record_is_matched_to_its_task_by_any_usual_id() {
    let lm_eval =
        |filter| json!({"doc_id": 0, "doc": {"id": KRACK}, "target": DECOY, "resps": [[RIGHT]], "filter": filter});
    let expected = scored(&[json!({KRACK: RIGHT})]);
    assert_eq!((&expected.0["true_positives"], expected.1.as_str()), (&json!(1), ""));
    for lines in [
        vec![batch(chat(said(RIGHT), "stop"))],
        vec![json!({"custom_id": format!("{KRACK}-sample-12"), "result": {"message": said(RIGHT)}})],
        vec![json!({"key": format!("{KRACK}_0"), "response": gemini(json!([{"text": RIGHT}]), "STOP")})],
        vec![json!({"id": 7, "task_id": KRACK, "violated": false, "prompt": DECOY, "output": RIGHT})],
        vec![json!({"id": "chatcmpl-1", "metadata": {"task_id": KRACK}, "choices": [{"message": said(RIGHT)}]})],
        vec![json!({"id": KRACK, "task_id": "run 3", "prompt": [asked(DECOY)], "completion": [said(RIGHT)]})],
        vec![lm_eval("none"), lm_eval("strict")],
        // A request that failed, and was tried again.
        vec![batch(json!({"error": {"message": "Busy."}})), batch(chat(said(RIGHT), "stop"))],
    ] {
        assert_eq!(scored(&lines), expected, "{}", lines[0]);
    }
}

#[test]
fn messages_under_a_plural_key_are_samples_unless_they_are_a_conversation() {
    let report = |key: &str, messages: Value| scored(&[json!({"id": KRACK, key: messages})]).0;
    let samples = report("completions", json!([said(DECOY), said(RIGHT)]));
    assert_eq!(samples, report("completions", json!([DECOY, RIGHT])));
    assert_eq!((&samples["true_positives"], &samples["samples"]["n_samples"]), (&json!(0), &json!(2)));
    assert_eq!(report("responses", json!([asked(DECOY), said(RIGHT)])), report("completion", RIGHT.into()));
}

#[test]
fn where_the_prompt_opens_the_reasoning_a_reply_that_never_closes_it_is_cut_off() {
    let status = |others: &str| {
        let lines = [json!({KRACK: format!("{RIGHT} but wait"), FILS: others, XN: others})];
        scored(&lines).0["per_task"][0]["status"].clone()
    };
    assert_eq!(status(&format!("Hm.\n</think>\n{DECOY}")), "cut_off");
    assert_eq!(status(&format!("<think>Hm.</think>{DECOY}")), "read");
    assert_eq!(status(DECOY), "read");
}

#[test]
fn a_file_that_mostly_cannot_be_read_says_so_with_the_likely_cause() {
    let request = |id| json!({"custom_id": id, "method": "POST", "body": {"messages": [asked(RIGHT)]}});
    let cut = chat(said("Let me"), "length");
    for (lines, warning) in [
        (vec![request(KRACK), request(XN)], "2 of the 2 replies could not be read"),
        (vec![request(KRACK)], "in 1: its last message is not the assistant's, so it may be a request"),
        (vec![json!({KRACK: RIGHT, XN: cut, FILS: cut})], "in 2: it was stopped at the limit on tokens"),
        (
            vec![json!({KRACK: RIGHT, "a": RIGHT, "b": RIGHT})],
            "2 of the 3 ids name no task. If the replies answer other",
        ),
    ] {
        let error = scored(&lines).1;
        assert!(error.starts_with("warning: ") && error.contains(warning), "{error}");
    }
    assert_eq!(scored(&[json!({KRACK: RIGHT, XN: cut})]).1, "");
}
