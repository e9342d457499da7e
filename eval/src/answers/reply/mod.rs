//! Reads the answer out of the text of a language model's reply.

mod latex;
mod reasoning;
mod scan;
#[cfg(test)]
mod tests;
mod tokens;

use std::borrow::Cow;

use statepack::cli::json_text::JsonText;

use super::answer::{Answer, Entry, Finish, Status};
use reasoning::Outside;
use scan::{Ending, Found, Scan};
use tokens::Tokens;

/// Scanning a reply takes several times its length in memory.
const LONGEST_REPLY: usize = 64 << 20;
const BROKEN: &str = "the answer's syntax is broken";

/// What a summary has in place of evidence, apart from punctuation.
const PLACEHOLDERS: [&str; 5] = ["", "as above", "see above", "same as above", "omitted"];

/// What a response says about its text.
#[derive(Clone, Copy, Default)]
pub(super) struct Context {
    pub stop: Stop,
    /// Whether there is reasoning that was kept apart from the text.
    pub reasoned: bool,
}

/// Why the model stopped.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Stop {
    #[default]
    Unknown,
    Finished,
    Limit,
    Refused,
}

impl Answer {
    /// Reads the answer outside the reasoning in a reply of up to 64 MiB, in time linear in its length.
    pub fn from_reply(reply: &str) -> Self {
        Entry::of_reply(reply, Context::default()).into()
    }
}

impl Entry {
    pub(super) fn of_reply(reply: &str, context: Context) -> Self {
        if reply.len() > LONGEST_REPLY {
            return Self::unreadable("it is longer than the limit of 64 MiB");
        }
        let mut scan = Scan::of(reply);
        let Outside { mut text, unclosed, unopened, tagged } = Outside::of(reply, scan.closed());
        if tagged {
            scan = scan.again(&text);
        }
        if latex::is_in(&text) {
            text = Cow::Owned(latex::removed(&text, scan.closed()));
            scan = scan.again(&text);
        }
        let marks_reasoning = tagged || context.reasoned;
        let decided = deciding(&text, &scan.found);
        // Where nothing marks the reasoning, the whole text may be some, unless the answer comes first.
        let may_be_draft = !marks_reasoning && decided.as_ref().is_some_and(|(start, _)| has_words(&text[..*start]));
        let answer = match decided {
            Some((_, answer)) => answer,
            None if unclosed => Self::cut_off("it ends inside the reasoning"),
            None if scan.ends_in_object => Self::cut_off("it ends inside an object"),
            None if !text.trim().is_empty() => Self::unreadable("it has no object with a \"violated\""),
            None if marks_reasoning => Self::cut_off("nothing follows the reasoning"),
            None => Self::default(),
        };
        let answer = match context.stop {
            _ if answer.status == Status::Read && !may_be_draft => answer,
            Stop::Limit => Self::cut_off("it was stopped at the limit on tokens"),
            Stop::Refused => Self::unreadable("the model refused, or a filter stopped it"),
            Stop::Unknown | Stop::Finished => answer,
        };
        let finish = match scan.found.last() {
            _ if unopened => Finish::ClosesReasoning,
            _ if marks_reasoning => Finish::Other,
            Some(last) if !has_words(&text[last.span.end..]) => Finish::WithAnswer,
            _ if context.stop == Stop::Unknown && answer.status != Status::Missing => Finish::InProse,
            _ => Finish::Other,
        };
        let says = |verdict: usize| scan.found.iter().any(|found| found.verdicts[verdict]);
        Entry { disagreed: says(0) && says(1), finish, ..answer }
    }

    fn of_found(text: &str, found: &Found) -> Self {
        match found.ending {
            Ending::Closed => {
                let (mut tokens, mut json) = (Tokens::new(&text[found.span.clone()], 0, true), String::new());
                let first = tokens.next();
                tokens.write_json(first, &mut json);
                JsonText::parse(&json).map_or_else(|_| Self::unreadable(BROKEN), Self::of_answer)
            }
            Ending::TooDeep => Self::too_deep(),
            Ending::Broken => Self::unreadable(BROKEN),
            Ending::CutOff => Self::cut_off("it ends inside the answer"),
        }
    }

    /// Whether it offers what its verdict needs, right or wrong.
    fn has_evidence(&self) -> bool {
        if !self.violated {
            return self.invariant.as_deref().is_some_and(|it| !is_placeholder(it) && !it.starts_with('['));
        }
        let mut steps = self.trace().items().into_iter().flatten().peekable();
        steps.peek().is_some() && !steps.any(|step| step.string().is_some_and(|name| is_placeholder(&name)))
    }
}

/// The last answer gives the verdict. If it is only a summary, with broken syntax or no evidence, it stands for the
/// last full answer since the verdict last changed. The choice never depends on whether evidence is right, so a reply
/// gains nothing by listing tries. The number is where the chosen answer starts.
fn deciding(text: &str, found: &[Found]) -> Option<(usize, Entry)> {
    let last = found.last()?;
    let agreeing = found.iter().rev().take_while(|found| found.verdicts == last.verdicts);
    let unbroken = agreeing.filter(|found| found.ending != Ending::Broken);
    let mut answers = unbroken.map(|found| (found.span.start, Entry::of_found(text, found)));
    Some(match answers.next() {
        None => (last.span.start, Entry::unreadable(BROKEN)),
        Some((start, summary)) if summary.status == Status::Read && !summary.has_evidence() => {
            let full = answers.find(|(_, full)| full.violated == summary.violated && full.has_evidence());
            full.unwrap_or((start, summary))
        }
        Some(answer) => answer,
    })
}

fn is_placeholder(text: &str) -> bool {
    let words = text.trim_matches(|c: char| !c.is_alphanumeric());
    PLACEHOLDERS.iter().any(|placeholder| words.eq_ignore_ascii_case(placeholder))
}

/// Whether a text is more than the fence or box around an answer.
fn has_words(text: &str) -> bool {
    text.split(|c: char| !c.is_alphanumeric()).any(|word| !["", "json", "boxed", "answer"].contains(&word))
}
