//! What a machine declares of one rule.

use std::ops::Range;

use crate::program::Footprint;
use crate::state::encoding::bits;

/// The bits of a state that a rule may read and write.
///
/// A search then runs the rule on those words alone, learns where it is enabled without running it, and passes over
/// successors that independent rules reach in another order.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Access {
    tested: Vec<Range<usize>>,
    read: Vec<Range<usize>>,
    written: Vec<Range<usize>>,
}

impl Access {
    /// That of a rule which is always enabled, and changes nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// These bits may decide whether the rule is enabled. It may also read them.
    pub fn tests(mut self, bits: Range<usize>) -> Self {
        self.tested.push(bits);
        self
    }

    /// Once the rule is enabled, these bits may decide what it does.
    pub fn reads(mut self, bits: Range<usize>) -> Self {
        self.read.push(bits);
        self
    }

    /// The rule may change these bits. It may also read them once it is enabled.
    pub fn writes(mut self, bits: Range<usize>) -> Self {
        self.written.push(bits);
        self
    }

    /// It is an error, with that range, if one lies beyond a state of this width.
    pub(super) fn footprint(&self, width: usize) -> Result<Footprint, Range<usize>> {
        let touched = mask(self.tested.iter().chain(&self.read).chain(&self.written), width)?;
        Ok(Footprint::new(touched, mask(&self.written, width)?, mask(&self.tested, width)?))
    }
}

/// The state in which just these bits are set.
pub(super) fn mask<'a>(
    ranges: impl IntoIterator<Item = &'a Range<usize>>,
    width: usize,
) -> Result<Vec<u64>, Range<usize>> {
    let mut words = vec![0; width.div_ceil(64).max(1)];
    for range in ranges {
        if range.end > width || range.start > range.end {
            return Err(range.clone());
        }
        bits::runs(range.len())
            .for_each(|(first, len)| bits::set(&mut words, range.start + first, len, bits::mask(len)));
    }
    Ok(words)
}
