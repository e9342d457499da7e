//! Blocks of states, stored a word at a time so that one loop runs on all of them.

/// States in a block. Each rule runs over a whole block at once, which is what vectorises.
pub const LANES: usize = 256;

/// One word of every state in a block. A block of wider states is a slice of columns.
#[derive(Clone)]
#[repr(align(64))]
pub struct Column(pub [u64; LANES]);

impl Column {
    pub(crate) const ZERO: Column = Column([0; LANES]);

    /// Puts states that lie end to end in the first lanes of a block, and returns how many there are.
    pub(crate) fn load(block: &mut [Column], states: &[u64]) -> usize {
        let words = block.len();
        for (word, column) in block.iter_mut().enumerate() {
            column.0.iter_mut().zip(states.chunks_exact(words)).for_each(|(lane, state)| *lane = state[word]);
        }
        states.len() / words
    }

    /// Flips some bits of each lane, the first of them if the lane is odd, and so on. Lanes that were alike then count
    /// through all the values of those bits, and a second call undoes that.
    pub(crate) fn count_through(block: &mut [Column], bits: &[usize]) {
        for (k, bit) in bits.iter().enumerate() {
            block[bit / 64].0.iter_mut().zip(0_u64..).for_each(|(word, lane)| *word ^= (lane >> k & 1) << (bit % 64));
        }
    }
}

/// The words of the state in a lane.
#[inline(always)]
pub(crate) fn state_in(columns: &[Column], lane: usize) -> impl DoubleEndedIterator<Item = u64> {
    columns.iter().map(move |column| column.0[lane])
}

/// Compiles `$body` with `$words` a constant for the common widths, which unrolls the loops over a state.
macro_rules! with_width {
    ($width:expr, |$words:ident| $body:expr) => {
        with_width!($width, $words, $body, 1 2 3)
    };
    ($width:expr, $words:ident, $body:expr, $($constant:literal)*) => {
        match $width {
            $($constant => {
                let $words = $constant;
                $body
            })*
            $words => $body,
        }
    };
}
pub(crate) use with_width;
