//! Lets a loop read its next item before it writes the last.
//!
//! A processor holds back a load that has often met an earlier store, until it knows where that store goes. A loop that
//! hashes its way to the place that it updates then takes its turns strictly one after another. So such loops work out
//! their addresses in a pass of their own, or read ahead.

/// The same items, each made before the one in front of it is handed out.
#[inline(always)]
pub(crate) fn read_ahead<T>(mut items: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
    let mut next = items.next();
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let item = next.take()?;
            next = items.next();
            Some(item)
        },
    )
}
