//! A profile as a table for a terminal.

use std::fmt::{self, Formatter};
use std::time::Duration;

use crate::base::{Digits, Escaped};
use crate::dispatch::MethodProfile;

/// Writes nothing for an empty profile.
pub(super) fn write(f: &mut Formatter<'_>, profile: &[MethodProfile], had_tables: bool) -> fmt::Result {
    if profile.is_empty() {
        return Ok(());
    }
    let total: Duration = profile.iter().map(|row| row.time).sum();
    writeln!(f, "\nThe methods took {total:.1?} in all threads. The counts say how each evaluation was decided.")?;
    if had_tables {
        writeln!(f, "The rules only compare and add, so tables took steps in their place. Those are not counted.")?;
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
