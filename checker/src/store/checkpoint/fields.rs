//! The values inside a section: little-endian numbers, lists and text with their lengths first, and runs of states.

use super::Unusable;

/// Builds the payload of a section.
#[derive(Clone, Default)]
pub(crate) struct Encoder(Vec<u8>);

impl Encoder {
    pub(super) fn with_room_of(other: &Encoder) -> Self {
        Encoder(Vec::with_capacity(other.0.capacity()))
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.0
    }

    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    #[inline]
    pub(crate) fn number(&mut self, number: u64) -> &mut Self {
        self.0.extend_from_slice(&number.to_le_bytes());
        self
    }

    pub(crate) fn list(&mut self, numbers: &[u64]) -> &mut Self {
        numbers.iter().fold(self.number(numbers.len() as u64), |encoder, &number| encoder.number(number))
    }

    pub(crate) fn text(&mut self, text: &str) -> &mut Self {
        self.number(text.len() as u64).0.extend_from_slice(text.as_bytes());
        self
    }

    /// A state of so many bits, in as few whole bytes as hold it.
    #[inline]
    pub(crate) fn state(&mut self, bits: usize, words: impl IntoIterator<Item = u64>) {
        let end = self.0.len() + state_bytes(bits);
        words.into_iter().for_each(|word| _ = self.number(word));
        self.0.truncate(end);
    }
}

/// Takes a payload apart, in the order that it was built.
pub(crate) struct Decoder<'a>(pub(crate) &'a [u8]);

impl<'a> Decoder<'a> {
    pub(crate) fn number(&mut self) -> Result<u64, Unusable> {
        Ok(word(self.take(8)?))
    }

    pub(crate) fn list(&mut self) -> Result<Vec<u64>, Unusable> {
        let count = self.number()?;
        Ok(self.take(count.saturating_mul(8))?.chunks(8).map(word).collect())
    }

    /// A list that must have this length.
    pub(crate) fn list_of(&mut self, count: usize) -> Result<Vec<u64>, Unusable> {
        Some(self.list()?).filter(|list| list.len() == count).ok_or_else(Unusable::malformed)
    }

    pub(crate) fn text(&mut self) -> Result<&'a str, Unusable> {
        let length = self.number()?;
        str::from_utf8(self.take(length)?).map_err(|_| Unusable::malformed())
    }

    /// All that is left, as states of so many bits. Their words lie end to end.
    pub(crate) fn states(self, bits: usize) -> Result<Vec<u64>, Unusable> {
        let (size, words) = (state_bytes(bits), bits.div_ceil(64).max(1));
        let spare_bits = u8::MAX.unbounded_shl((bits - 8 * (size - 1)) as u32);
        if !self.0.len().is_multiple_of(size) || self.0.chunks(size).any(|state| state[size - 1] & spare_bits != 0) {
            return Err(Unusable::malformed());
        }
        let mut states = Vec::with_capacity(self.0.len() / size * words);
        for start in (0..self.0.len()).step_by(size) {
            for at in (start..start + size).step_by(8) {
                let length = (start + size - at).min(8);
                // Reading eight bytes and masking is much faster than a copy of varying length.
                states.push(match self.0[at..].first_chunk() {
                    Some(&eight) => u64::from_le_bytes(eight) & u64::MAX >> (64 - 8 * length),
                    None => word(&self.0[at..at + length]),
                });
            }
        }
        Ok(states)
    }

    fn take(&mut self, length: u64) -> Result<&'a [u8], Unusable> {
        usize::try_from(length).ok().and_then(|length| self.0.split_off(..length)).ok_or_else(Unusable::malformed)
    }
}

#[inline]
fn state_bytes(bits: usize) -> usize {
    bits.div_ceil(8).max(1)
}

/// Up to eight bytes, least significant first.
fn word(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn states_of_every_width_come_back_from_the_fewest_bytes() {
        let mut random = fastrand::Rng::with_seed(1);
        for bits in 0..=200_usize {
            let words = bits.div_ceil(64).max(1);
            let mask = |k: usize| !u64::MAX.unbounded_shl((bits - 64 * (k % words)) as u32);
            let states: Vec<u64> = (0..5 * words).map(|k| random.u64(..) & mask(k)).collect();
            let mut encoder = Encoder::default();
            states.chunks(words).for_each(|state| encoder.state(bits, state.iter().copied()));
            assert_eq!(encoder.bytes().len(), 5 * bits.div_ceil(8).max(1));
            assert_eq!(Decoder(encoder.bytes()).states(bits), Ok(states));
        }
    }

    #[test]
    fn a_state_wider_than_its_model_or_a_list_longer_than_its_section_is_malformed() {
        assert_eq!(Decoder(&[0b1000]).states(3), Err(Unusable::malformed()));
        assert_eq!(Decoder(&[0, 0, 0]).states(16), Err(Unusable::malformed()));
        assert_eq!(Decoder(&[0xff; 16]).list(), Err(Unusable::malformed()));
    }
}
