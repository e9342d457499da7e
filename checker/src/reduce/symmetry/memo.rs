//! Remembers recent results of a function from words to words. Each key has one place, and evicts what was there.

use crate::base::{GOLDEN, home};

pub(super) struct Memo {
    /// Each entry is a word that says whether it is in use, a key and a value.
    entries: Vec<u64>,
    places: usize,
    /// Spreads a key over the high bits of a word.
    multiplier: u64,
}

impl Memo {
    /// One of about `room` words, for keys of `key_bits` bits that come in `key_words` words.
    pub(super) fn new(key_bits: usize, key_words: usize, value_words: usize, room: usize) -> Self {
        let stride = 1 + key_words + value_words;
        let most = (room / stride).max(2);
        let (places, multiplier) = match key_bits.max(1) {
            bits if bits <= most.ilog2() as usize => (1 << bits, 1 << (64 - bits)),
            _ => (most, GOLDEN),
        };
        Memo { entries: vec![0; places * stride], places, multiplier }
    }

    /// The value of a key. If it is not remembered, `compute` writes it. The widths are those given to `new`.
    #[inline(always)]
    pub(super) fn get(&mut self, key: &[u64], value_words: usize, compute: impl FnOnce(&mut [u64])) -> &[u64] {
        let hash = key.iter().fold(0, |hash: u64, word| (hash.rotate_left(29) ^ word).wrapping_mul(self.multiplier));
        let stride = 1 + key.len() + value_words;
        let entry = &mut self.entries[home(hash, self.places) * stride..][..stride];
        let (head, value) = entry.split_at_mut(1 + key.len());
        if head[1..].iter().zip(key).fold(head[0] ^ 1, |differing, (held, word)| differing | held ^ word) != 0 {
            head[0] = 1;
            head[1..].copy_from_slice(key);
            compute(value);
        }
        value
    }
}
