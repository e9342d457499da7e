//! Small hash functions. Checkpoints and seeded walks depend on their values, so they must never change.

/// Adds a word to a hash. For a given hash, no two words give the same result.
#[inline(always)]
pub(crate) fn mix(hash: u64, word: u64) -> u64 {
    // The fractional part of the golden ratio, which is odd and has no pattern in its bits.
    const MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;
    let spread = (hash.wrapping_add(1).wrapping_mul(MULTIPLIER).rotate_left(29) ^ word).wrapping_mul(MULTIPLIER);
    (spread ^ spread >> 32).wrapping_mul(MULTIPLIER)
}

/// The place that a key belongs in, of any number of places. It rises with the key, so a table grows in order.
#[inline(always)]
pub(crate) fn home(key: u64, places: usize) -> usize {
    ((u128::from(key) * places as u128) >> 64) as usize
}
