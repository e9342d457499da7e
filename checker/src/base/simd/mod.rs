//! The few vector operations that the search needs, under the same names on every instruction set.

#[cfg(target_arch = "aarch64")]
mod arm;
#[cfg(target_arch = "x86_64")]
pub(crate) mod x86;

use super::column::{Column, LANES};
use super::isa::Isa;

/// Comparisons of one cache line at once. Bit `i` of a result is about element `i`.
pub(crate) trait Vectors: Copy {
    fn equal_u32(self, line: &[u32; 16], value: u32) -> u32;

    fn equal_pairs(self, left: &[u64; 8], right: &[u64; 8]) -> u32;

    /// Starts to take the cache line of `item` from other cores, to write it. It may be any address.
    ///
    /// It acts only with AVX2 and NEON, which are what `with_narrow_vectors` runs.
    #[inline(always)]
    fn prefetch_to_write<T>(self, _item: *const T) {}

    #[inline(always)]
    fn equal_u64(self, line: &[u64; 8], value: u64) -> u32 {
        self.equal_pairs(line, &[value; 8])
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Portable;

impl Vectors for Portable {
    #[inline(always)]
    fn equal_u32(self, line: &[u32; 16], value: u32) -> u32 {
        (0..16).fold(0, |mask, i| mask | u32::from(line[i] == value) << i)
    }

    #[inline(always)]
    fn equal_pairs(self, left: &[u64; 8], right: &[u64; 8]) -> u32 {
        (0..8).fold(0, |mask, i| mask | u32::from(left[i] == right[i]) << i)
    }
}

/// Compiles `$body` once for each instruction set and runs the one for `$isa`. What it calls must be inlined.
macro_rules! with_vectors {
    ($isa:expr, |$vectors:ident| $body:expr) => {
        match $crate::base::simd::Chosen::from($isa) {
            $crate::base::simd::Chosen::Portable($vectors) => $body,
            #[cfg(target_arch = "aarch64")]
            $crate::base::simd::Chosen::Neon($vectors) => $body,
            #[cfg(target_arch = "x86_64")]
            $crate::base::simd::Chosen::Avx2($vectors) => $vectors.enter(
                #[inline(always)]
                || $body,
            ),
            #[cfg(target_arch = "x86_64")]
            $crate::base::simd::Chosen::Avx512($vectors) => $vectors.enter(
                #[inline(always)]
                || $body,
            ),
        }
    };
}
pub(crate) use with_vectors;

/// The same with AVX2 at most, for code that is mostly scalar but multiplies in vectors.
///
/// Some processors lower their clock after a 512-bit multiplication, which costs such code more than the width saves.
macro_rules! with_narrow_vectors {
    ($isa:expr, |$vectors:ident| $body:expr) => {
        match $crate::base::simd::Chosen::from($isa) {
            $crate::base::simd::Chosen::Portable($vectors) => $body,
            #[cfg(target_arch = "aarch64")]
            $crate::base::simd::Chosen::Neon($vectors) => $body,
            #[cfg(target_arch = "x86_64")]
            $crate::base::simd::Chosen::Avx2($vectors)
            | $crate::base::simd::Chosen::Avx512($crate::base::simd::x86::Avx512 { avx2: $vectors, .. }) => $vectors
                .enter(
                    #[inline(always)]
                    || $body,
                ),
        }
    };
}
pub(crate) use with_narrow_vectors;

pub(crate) enum Chosen {
    Portable(Portable),
    #[cfg(target_arch = "x86_64")]
    Avx2(x86::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(x86::Avx512),
    #[cfg(target_arch = "aarch64")]
    Neon(arm::Neon),
}

impl From<Isa> for Chosen {
    #[inline(always)]
    fn from(isa: Isa) -> Self {
        #[cfg(target_arch = "x86_64")]
        return x86::choose(isa);
        #[cfg(target_arch = "aarch64")]
        return arm::choose(isa);
        #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
        match isa.level() {
            crate::base::isa::Level::Portable => Chosen::Portable(Portable),
        }
    }
}

/// Starts to load the cache line of `item`, which may be any address.
#[inline(always)]
pub(crate) fn prefetch<T>(item: *const T) {
    #[cfg(target_arch = "x86_64")]
    x86::prefetch(item);
    #[cfg(target_arch = "aarch64")]
    arm::prefetch(item);
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = item;
}

/// Keeps the compiler from vectorising the loop that calls it. The body may still use vectors.
///
/// With AVX-512 it would read scattered words with gathers, which many processors run slower than single loads.
#[inline(always)]
pub(crate) fn no_gathers() {
    std::hint::black_box(());
}

/// Copies some lanes to the front of `to`. It is not inlined, so that it is never compiled with gathers.
#[inline(never)]
pub(crate) fn pick(from: &Column, lanes: &[u8], to: &mut [u64]) {
    /// A call to copy fewer lanes than this costs more than the loop.
    const FEWEST_COPIED: usize = 32;
    // Often they are just the first lanes, which move as one.
    let count = lanes.len();
    if count >= FEWEST_COPIED && usize::from(lanes[count - 1]) + 1 == count && lanes == first_lanes(count) {
        return to[..count].copy_from_slice(&from.0[..count]);
    }
    to.iter_mut().zip(lanes).for_each(|(to, &lane)| *to = from.0[usize::from(lane)]);
}

/// Packs some lanes into the first lanes of `to`.
#[inline(always)]
pub(crate) fn gather(from: &[Column], lanes: &[u8], to: &mut [Column]) {
    from.iter().zip(to).for_each(|(from, to)| pick(from, lanes, &mut to.0));
}

/// Some of the lanes of a block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(32))]
pub(crate) struct LaneSet(pub(crate) [u64; LANES / 64]);

impl LaneSet {
    #[inline(always)]
    pub(crate) fn first(lanes: usize) -> Self {
        LaneSet(std::array::from_fn(|i| !u64::MAX.unbounded_shl(lanes.saturating_sub(64 * i) as u32)))
    }

    /// The lanes, among the first `lanes`, in which two blocks hold different states.
    #[inline(always)]
    pub(crate) fn differing(vectors: impl Vectors, lanes: usize, left: &[Column], right: &[Column]) -> Self {
        let mut equal = Self::first(lanes);
        for (left, right) in left.iter().zip(right) {
            let (left, right) = (left.0.as_chunks().0, right.0.as_chunks().0);
            equal = equal.and(Self::of_lines(
                lanes,
                #[inline(always)]
                |line| vectors.equal_pairs(&left[line], &right[line]),
            ));
        }
        Self::first(lanes).without(equal)
    }

    /// The lanes, among the first `lanes`, in which a column holds `value`.
    #[inline(always)]
    pub(crate) fn holding(vectors: impl Vectors, lanes: usize, column: &Column, value: u64) -> Self {
        let lines = column.0.as_chunks().0;
        Self::first(lanes).and(Self::of_lines(
            lanes,
            #[inline(always)]
            |line| vectors.equal_u64(&lines[line], value),
        ))
    }

    /// The lanes whose number is above a bound. All must be below 128.
    #[inline(always)]
    pub(crate) fn above(numbers: &[u8; LANES], bound: u8) -> Self {
        let ones = u64::from_le_bytes([1; 8]);
        Self::of_lines(LANES, |line| {
            let tops = (u64::from_le_bytes(numbers.as_chunks().0[line]) + u64::from(127 - bound) * ones) >> 7 & ones;
            // The product has the lowest bit of each byte in its top byte.
            (tops.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u32
        })
    }

    /// Joins the masks of the cache lines of a column, as far as `lanes` at least.
    #[inline(always)]
    fn of_lines(lanes: usize, mask_of: impl Fn(usize) -> u32) -> Self {
        let mut words = [0; LANES / 64];
        for (i, word) in words.iter_mut().enumerate() {
            if 64 * i < lanes {
                for line in 0..8 {
                    *word |= u64::from(mask_of(8 * i + line)) << (8 * line);
                }
            }
        }
        LaneSet(words)
    }

    #[inline(always)]
    pub(crate) fn and(self, other: Self) -> Self {
        LaneSet(std::array::from_fn(|i| self.0[i] & other.0[i]))
    }

    #[inline(always)]
    pub(crate) fn or(self, other: Self) -> Self {
        LaneSet(std::array::from_fn(|i| self.0[i] | other.0[i]))
    }

    #[inline(always)]
    pub(crate) fn xor(self, other: Self) -> Self {
        LaneSet(std::array::from_fn(|i| self.0[i] ^ other.0[i]))
    }

    #[inline(always)]
    pub(crate) fn without(self, other: Self) -> Self {
        LaneSet(std::array::from_fn(|i| self.0[i] & !other.0[i]))
    }

    /// Those of `inside` that are in this set, and those of `outside` that are not.
    #[inline(always)]
    pub(crate) fn select(self, inside: Self, outside: Self) -> Self {
        LaneSet(std::array::from_fn(|i| self.0[i] & inside.0[i] | !self.0[i] & outside.0[i]))
    }

    pub(crate) fn contains(self, lane: u8) -> bool {
        self.0[usize::from(lane / 64)] >> (lane % 64) & 1 == 1
    }

    #[inline(always)]
    pub(crate) fn insert(&mut self, lane: u8) {
        self.0[usize::from(lane / 64)] |= 1 << (lane % 64);
    }

    #[inline(always)]
    pub(crate) fn remove(&mut self, lane: u8) {
        self.0[usize::from(lane / 64)] &= !(1 << (lane % 64));
    }

    #[inline(always)]
    pub(crate) fn len(self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    #[inline(always)]
    pub(crate) fn is_empty(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    /// Writes the lanes to the front of `list` in order, with no branch on which they are, and returns that part.
    #[inline(always)]
    pub(crate) fn list(self, list: &mut LaneList) -> &mut [u8] {
        let (mut len, ones) = (0, u64::from_le_bytes([1; 8]));
        for (i, word) in (0..).zip(self.0).filter(|&(_, word)| word != 0) {
            for (j, byte) in (0..).zip(word.to_le_bytes()) {
                let lanes = SET_BITS[usize::from(byte)] + (64 * i + 8 * j) * ones;
                list[len..][..8].copy_from_slice(&lanes.to_le_bytes());
                len += byte.count_ones() as usize;
            }
        }
        &mut list[..len]
    }
}

/// Room for every lane, and for the eight-byte write that ends a list.
pub(crate) type LaneList = [u8; LANES + 8];

/// The numbers of so many lanes, from zero.
pub(crate) fn first_lanes(count: usize) -> &'static [u8] {
    static ALL: [u8; LANES] = {
        let (mut lanes, mut lane) = ([0; LANES], 0);
        while lane < LANES {
            lanes[lane] = lane as u8;
            lane += 1;
        }
        lanes
    };
    &ALL[..count]
}

/// The positions of the set bits of each byte, a byte each: `0b1010_0100` gives `0x07_05_02`.
static SET_BITS: [u64; 256] = {
    let mut table = [0; 256];
    let mut byte = 1_usize;
    while byte < 256 {
        table[byte] = table[byte & (byte - 1)] << 8 | byte.trailing_zeros() as u64;
        byte += 1;
    }
    table
};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_instruction_set_compares_as_scalar_code_does() {
        let mut random = fastrand::Rng::with_seed(1);
        // These differ in one half only, which a comparison of the wrong width would miss.
        let values = [0, 1, 1 << 32, u64::MAX];
        for isa in Isa::available() {
            for lanes in [0, 1, 7, 8, 63, 64, 65, 200, LANES] {
                let mut column = || Column(std::array::from_fn(|_| values[random.usize(..4)]));
                let (left, right) = ([column(), column()], [column(), column()]);
                let lanes_where =
                    |keep: &dyn Fn(usize) -> bool| (0..lanes).filter(|&i| keep(i)).map(|i| i as u8).collect::<Vec<_>>();
                let mut list = [0; LANES + 8];

                let differing = with_vectors!(isa, |vectors| LaneSet::differing(vectors, lanes, &left, &right));
                let expected = lanes_where(&|i| left[0].0[i] != right[0].0[i] || left[1].0[i] != right[1].0[i]);
                assert_eq!(differing.list(&mut list), expected, "{isa}");
                let ones = with_vectors!(isa, |vectors| LaneSet::holding(vectors, lanes, &left[0], 1));
                assert_eq!(ones.list(&mut list), lanes_where(&|i| left[0].0[i] == 1), "{isa}");

                let line = std::array::from_fn(|_| random.u32(..3) << 30);
                let equal = with_vectors!(isa, |vectors| vectors.equal_u32(&line, 1 << 31));
                assert!((0..32).all(|i| (equal >> i & 1 == 1) == (line.get(i) == Some(&(1 << 31)))), "{isa}");
            }
        }
    }

    #[test]
    fn the_lanes_above_a_bound_are_those_with_a_greater_number() {
        let mut random = fastrand::Rng::with_seed(2);
        for bound in 0..128 {
            let numbers =
                std::array::from_fn(|_| [0, 127, bound, (bound + 1) % 128, random.u8(..128)][random.usize(..5)]);
            let expected = Vec::from_iter((0..=u8::MAX).filter(|&lane| numbers[usize::from(lane)] > bound));
            assert_eq!(LaneSet::above(&numbers, bound).list(&mut [0; LANES + 8]), expected, "above {bound}");
        }
    }

    #[test]
    fn the_first_lanes_are_picked_as_any_others_are() {
        let from = Column(std::array::from_fn(|lane| 7 * lane as u64 + 1));
        for count in 0..=LANES {
            let mut lanes = first_lanes(count).to_vec();
            for _ in 0..2 {
                let mut to = [0; LANES];
                pick(&from, &lanes, &mut to);
                let expected = lanes.iter().map(|&lane| from.0[usize::from(lane)]).chain([0; LANES]).take(LANES);
                assert_eq!(Vec::from(to), Vec::from_iter(expected));
                // The last lane is still where it would be.
                lanes[..count / 2].reverse();
            }
        }
    }

    #[test]
    fn a_prefetch_takes_any_address() {
        for address in [0, 1, usize::MAX] {
            let item = std::ptr::without_provenance::<u64>(address);
            prefetch(item);
            for isa in Isa::available() {
                with_narrow_vectors!(isa, |vectors| vectors.prefetch_to_write(item));
            }
        }
    }

    /// Otherwise the tests that compare instruction sets would have nothing to compare.
    #[test]
    #[cfg(target_arch = "aarch64")]
    fn arm_has_neon_and_prefers_it() {
        assert_eq!(Isa::available().into_iter().map(Isa::name).collect::<Vec<_>>(), ["portable", "neon"]);
        assert_eq!(Isa::best().name(), "neon");
    }

    #[test]
    fn a_full_set_lists_every_lane() {
        assert_eq!(LaneSet::first(LANES).list(&mut [0; LANES + 8]), (0..=255).collect::<Vec<u8>>());
    }
}
