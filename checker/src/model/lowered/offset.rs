//! Reads and writes runs of bits at offsets that may depend on an index. Every access of lowered code comes here.
//!
//! A build that will not vectorise leaves the accesses as calls, which compiles faster.

use crate::program::{Queue, QueueCall, anatomy, footprint};
use crate::state::encoding::bits;

/// The most words in a state. Code that runs one state at a time gets this many, and finds a word by its index. Code for
/// a vector loop gets fewer, and masks every word in reach, since an index would defeat the vectoriser.
pub const MAX_WORDS: usize = 1024;

/// A bit offset, with bounds that the optimiser works out as constants.
#[derive(Clone, Copy)]
pub struct Offset {
    actual: u64,
    least: usize,
    most: usize,
    /// The least that `actual` is in any state with these arguments, and by how much it may be more.
    base: u64,
    slack: u64,
    /// Whether `actual` is the same in every state.
    is_fixed: bool,
    /// Whether the bits here are.
    pub(super) holds_fixed: bool,
    is_watched: bool,
}

impl Offset {
    /// The start of the words.
    pub const ZERO: Offset = Offset {
        actual: 0,
        least: 0,
        most: 0,
        base: 0,
        slack: 0,
        is_fixed: true,
        holds_fixed: false,
        is_watched: false,
    };

    /// The start of the state. What is done through a watched offset goes into the [`Footprint`](super::Footprint).
    /// Unless it `is_fixed`, every index but a literal stands there for all the items.
    #[inline(always)]
    pub(crate) fn of_state(is_watched: bool, is_fixed: bool) -> Offset {
        Offset { is_watched, is_fixed, ..Offset::ZERO }
    }

    /// The start of a value that never changes, and that `holds_fixed` if it is the same in every state.
    #[inline(always)]
    pub(super) fn of_constant(holds_fixed: bool) -> Offset {
        Offset { holds_fixed, ..Offset::ZERO }
    }

    /// The same offset, for a helper that may store there even if it lies in a temporary.
    #[inline(always)]
    pub fn changeable(self) -> Offset {
        Offset { holds_fixed: false, ..self }
    }

    #[inline(always)]
    pub(super) fn plus(self, bits: usize) -> Offset {
        Offset {
            actual: self.actual.wrapping_add(bits as u64),
            least: self.least + bits,
            most: self.most + bits,
            base: self.base.wrapping_add(bits as u64),
            ..self
        }
    }

    /// The item with this index, among `len` that are `stride` bits apart.
    #[inline(always)]
    pub(super) fn indexed(self, index: u64, is_fixed: bool, len: usize, stride: usize) -> Offset {
        let actual = self.actual.wrapping_add(index.wrapping_mul(stride as u64));
        let is_fixed = self.is_fixed & is_fixed & (index < len as u64);
        let to_last = len.saturating_sub(1) * stride;
        let (most, base) = (self.most + to_last, bits::select(is_fixed, actual, self.base));
        let slack = self.slack.wrapping_add(bits::select(is_fixed, 0, to_last as u64));
        Offset { actual, most, base, slack, is_fixed, holds_fixed: self.holds_fixed & is_fixed, ..self }
    }

    /// Whether a run of `width` bits here ends within `W` words.
    #[inline(always)]
    pub(super) fn has_room<const W: usize>(self, width: usize) -> bool {
        self.most + width <= 64 * W
    }

    #[inline(always)]
    fn note(self, width: usize, is_written: bool) {
        if self.is_watched {
            footprint::note(self.base as usize..(self.base + self.slack) as usize + width, is_written);
        }
    }

    /// Notes the start of a call on the queue here, whose items and length have these widths, or else its end.
    #[inline(always)]
    pub(super) fn note_call(self, [items, len]: [usize; 2], capacity: usize, call: Option<QueueCall>) {
        if self.is_watched && self.is_fixed {
            let (start, end) = (self.actual as usize, self.actual as usize + items + len);
            anatomy::note_call(call.map(|call| (Queue { bits: start..end, len: end - len..end, capacity }, call)));
        }
    }

    /// Notes that the last write stored the result of `+=` or `-=`, in a field whose codes go up to `most`.
    #[inline(always)]
    pub(super) fn note_sum(self, width: usize, most: u64, result: u64, wanted: bool) {
        if self.is_watched {
            anatomy::note_sum(wanted.then_some(result as i64), most, width);
        }
    }

    /// The words that a run of `width` bits here can touch. The optimiser unrolls a loop over them.
    #[inline(always)]
    fn reach<const W: usize>(self, width: usize) -> (usize, usize) {
        let end = if width == 0 { 0 } else { (self.most + width).div_ceil(64) };
        (self.least / 64, if end < W { end } else { W })
    }

    /// Reads up to 64 bits.
    #[cfg_attr(vectorised, inline(always))]
    pub(super) fn read<const W: usize>(self, words: &[u64; W], width: usize) -> u64 {
        if const { W == MAX_WORDS } {
            self.note(width, false);
            return bits::get(words, self.actual as usize, width);
        }
        let (mut k, end) = self.reach::<W>(width);
        if k + 1 == end {
            return words[k] >> (self.actual & 63) & bits::mask(width);
        }
        let mut turned = 0;
        while k < end {
            turned |= words[k] & self.mask_in_word(width, k);
            k += 1;
        }
        turned.rotate_right(self.actual as u32)
    }

    /// Writes up to 64 bits, if `wanted`.
    #[cfg_attr(vectorised, inline(always))]
    pub(super) fn write<const W: usize>(self, words: &mut [u64; W], width: usize, value: u64, wanted: bool) {
        if const { W == MAX_WORDS } {
            self.note(width, true);
            let (k, shift) = (self.actual as usize / 64, self.actual as usize % 64);
            let (mask, turned) = (bits::select(wanted, bits::mask(width), 0), value.rotate_left(shift as u32));
            words[k % W] ^= (words[k % W] ^ turned) & mask << shift;
            if shift + width > 64 {
                words[(k + 1) % W] ^= (words[(k + 1) % W] ^ turned) & mask >> (64 - shift);
            }
            return;
        }
        let ((mut k, end), mask) = (self.reach::<W>(width), bits::mask(width));
        if k + 1 == end {
            let shift = self.actual & 63;
            words[k] = bits::select_word(wanted, words[k] & !(mask << shift) | value << shift, words[k]);
            return;
        }
        let turned = value.rotate_left(self.actual as u32);
        while k < end {
            let mask = self.mask_in_word(width, k);
            words[k] = bits::select_word(wanted, words[k] & !mask | turned & mask, words[k]);
            k += 1;
        }
    }

    /// `write`, for a value that is the old one plus a constant. Within one word that takes a single addition.
    #[cfg_attr(vectorised, inline(always))]
    pub(super) fn adjust<const W: usize>(self, words: &mut [u64; W], width: usize, value: u64, wanted: bool) {
        if const { W == MAX_WORDS } {
            return self.write(words, width, value, wanted);
        }
        let (k, end) = self.reach::<W>(width);
        if k + 1 != end {
            return self.write(words, width, value, wanted);
        }
        let shift = self.actual & 63;
        let change = value.wrapping_sub(words[k] >> shift & bits::mask(width)) << shift;
        words[k] = words[k].wrapping_add(bits::select(wanted, change, 0));
    }

    /// The bits of word `k` that a run of `width` bits here covers. For a rule's argument it is the same in every lane.
    #[inline(always)]
    fn mask_in_word(self, width: usize, k: usize) -> u64 {
        let (ahead, mask) = (self.actual.wrapping_sub(64 * k as u64), bits::mask(width));
        let behind = ahead.wrapping_neg();
        bits::select(ahead < 64, mask << (ahead & 63), 0) | bits::select(behind < 64, mask >> (behind & 63), 0)
    }
}
