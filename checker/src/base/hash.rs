//! Small hash functions. Checkpoints and seeded walks depend on their values, so they must never change.

/// The fractional part of the golden ratio: a multiplier that is odd, and has no pattern in its bits.
pub(crate) const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;

/// Adds a word to a hash. For a given hash, no two words give the same result.
#[inline(always)]
pub(crate) fn mix(hash: u64, word: u64) -> u64 {
    let spread = (hash.wrapping_add(1).wrapping_mul(GOLDEN).rotate_left(29) ^ word).wrapping_mul(GOLDEN);
    (spread ^ spread >> 32).wrapping_mul(GOLDEN)
}

/// The place that a key belongs in, of any number of places. It rises with the key, so a table grows in order.
#[inline(always)]
pub(crate) fn home(key: u64, places: usize) -> usize {
    ((u128::from(key) * places as u128) >> 64) as usize
}
