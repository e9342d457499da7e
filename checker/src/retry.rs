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
    let (started, mut program) = (Instant::now(), Arc::clone(model));
    let (mut known, mut distrusts_all) = (Vec::new(), false);
    loop {
        let differences = Arc::new(Differences::after(known.clone(), distrusts_all));
        let comparing = Options {
            differences: Some(Arc::clone(&differences)),
            is_plain: distrusts_all,
            timeout: options.timeout.map(|timeout| timeout.saturating_sub(started.elapsed())),
            ..options.clone()
        };
        match attempt(&program, &comparing) {
            Err(Error::Disagreement(_)) if !distrusts_all => {}
            result => return result,
        }
        let (news, before) = (differences.take_news(), known.len());
        if !news.are_saved {
            options.checkpoints.set_aside()?;
        }
        known.extend(news.differences);
        Difference::keep_one_a_method(&mut known, model.outline());
        distrusts_all = known.len() == before;
        program = if distrusts_all { Plain::distrusting(&program) } else { Plain::where_different(model, &known) };
    }
}
