//! Repeats a check with more methods as plain Rust, until what is left of the lowered code agrees with them.

use std::sync::Arc;
use std::time::Instant;

use crate::Error;
use crate::compare::{Difference, Differences};
use crate::plain::Plain;
use crate::program::Program;
use crate::search::Options;

/// The result of the first attempt that finds no difference. All of them share the timeout.
///
/// Each attempt but the last adds a method, so there are at most two more than the model has methods.
pub(crate) fn until_agreed<T>(
    model: &Arc<dyn Program>,
    options: &Options,
    attempt: impl Fn(&Arc<dyn Program>, &Options) -> Result<T, Error>,
) -> Result<T, Error> {
    if !options.compares || !model.has_lowered_code() {
        return attempt(model, options);
    }
    let (started, mut program, mut known) = (Instant::now(), Arc::clone(model), Vec::new());
    let time_left = || options.timeout.map(|timeout| timeout.saturating_sub(started.elapsed()));
    let message = loop {
        let differences = Arc::new(Differences::after(known.clone()));
        let comparing =
            Options { differences: Some(Arc::clone(&differences)), timeout: time_left(), ..options.clone() };
        let message = match attempt(&program, &comparing) {
            Err(Error::Disagreement(message)) => message,
            result => return result,
        };
        let (news, before) = (differences.take_news(), known.len());
        if !news.are_saved {
            options.checkpoints.discard()?;
        }
        known.extend(news.differences);
        Difference::keep_one_a_method(&mut known, model.outline());
        if known.len() == before {
            break message;
        }
        program = Plain::where_different(model, &known);
    };
    // A trace did not replay, and no method is to blame.
    let warning = format!("{message}. The search was repeated with every method as plain Rust");
    attempt(&Plain::all(&program, Some(warning)), &Options { is_plain: true, timeout: time_left(), ..options.clone() })
}
