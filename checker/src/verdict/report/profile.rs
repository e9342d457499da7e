//! A profile as a table for a terminal.

use std::fmt::{self, Formatter};
use std::time::Duration;

use super::Summary;
use crate::base::{Digits, Escaped};
use crate::dispatch::MethodProfile;
use crate::program::Program;

/// Writes nothing for an empty profile.
pub(super) fn write(f: &mut Formatter<'_>, summary: &Summary) -> fmt::Result {
    let profile = &summary.profile;
    if profile.is_empty() {
        return Ok(());
    }
    let total: Duration = profile.iter().map(|row| row.time).sum();
    writeln!(f, "\nThe methods took {total:.1?} in all threads. The counts say how each evaluation was decided.")?;
    if summary.had_tables {
        writeln!(
            f,
            "The rules only compare and add, so tables took some or all of their steps. Those are not counted."
        )?;
    } else if !summary.rules_against_tables.is_empty() {
        let rules = Escaped(summary.rules_against_tables.join("`, `"));
        writeln!(f, "Tables cannot take the steps, since these rules do more than compare and add: `{rules}`.")?;
    }
    writeln!(f, "{:>9} {:>9} {:>14} {:>14} {:>14}  method", "time", "instances", "lowered", "memoised", "plain")?;
    for MethodProfile { kind, name, instances, time, lowered, memoised, plain, causes } in profile {
        let [instances, lowered, memoised, plain] =
            [instances, lowered, memoised, plain].map(|&count| Digits(count).to_string());
        let method = if name.is_empty() { "the inits".to_owned() } else { format!("{kind} {name}") };
        writeln!(
            f,
            "{:>9} {instances:>9} {lowered:>14} {memoised:>14} {plain:>14}  {}",
            format!("{time:.1?}"),
            Escaped(method)
        )?;
        for cause in causes {
            writeln!(f, "{:11}{}", "", Escaped(format!("{}, in {}: {}", cause.location, cause.item, cause.reason)))?;
        }
    }
    Ok(())
}

/// The rules that do more than compare and add, if they are fewer than the others.
pub(crate) fn rules_against_tables(model: &dyn Program) -> Vec<String> {
    let outline = model.outline();
    let mut rules = Vec::from_iter(model.instances_without_arithmetic().into_iter().map(|it| outline.rule_number(it)));
    rules.dedup();
    let are_few = 2 * rules.len() < outline.rules.len();
    rules.into_iter().filter(|_| are_few).map(|rule| outline.rules[rule].name.clone()).collect()
}
