//! A shard of one-word states. Each time it grows, it takes whichever of three formats is smallest.
//!
//! Long slots have 64 bits and hold any key. Short slots have 32, and serve once the table is so large that a position
//! implies the rest of the key. A bitmap has a bit for every possible key, which suits narrow or dense states.

use super::bucket::Bucket;
use super::quotient::Quotient;
use super::sizing::{Sizing, round_lines};
use super::{AHEAD, Answers, Batch};
use crate::base::{Isa, Line, OutOfMemory, Pages, prefetch, with_vectors};
use crate::state::encoding::bits;

/// The share of its slots that a table may fill.
const LOAD_PERCENT: usize = 85;

/// So many keys are read from a table before they are put in a larger one.
const MOVED_KEYS: usize = 256;

type Short = [u32; 16];
type Long = [u64; 8];

pub(crate) struct Narrow {
    format: Format,
    key_bits: u32,
    pub(super) len: usize,
    slots: usize,
    sizing: Sizing,
}

enum Format {
    Unallocated,
    Long(Quotient<Long>),
    Short(Quotient<Short>),
    /// A bit for every possible key.
    Bitmap(Pages),
}

impl Narrow {
    pub(super) fn new(key_bits: u32, sizing: Sizing) -> Self {
        Narrow { format: Format::Unallocated, key_bits, len: 0, slots: 0, sizing }
    }

    pub(super) fn admit(&mut self, isa: Isa, batch: &Batch, answers: &mut Answers) -> Result<(), OutOfMemory> {
        match batch.has_states() {
            true => self.admit_rows(isa, batch.rows::<4>(), answers),
            false => self.admit_rows(isa, batch.rows::<2>(), answers),
        }
    }

    pub(super) fn request(&self, batch: &Batch) {
        let keys = (0..batch.len()).map(|row| batch.key(row));
        match &self.format {
            Format::Long(table) => keys.for_each(|key| table.request(key)),
            Format::Short(table) => keys.for_each(|key| table.request(key)),
            Format::Unallocated | Format::Bitmap(_) => {}
        }
    }

    fn admit_rows<const N: usize>(
        &mut self,
        isa: Isa,
        rows: &[[u64; N]],
        answers: &mut Answers,
    ) -> Result<(), OutOfMemory> {
        loop {
            self.make_room(rows.len())?;
            let before = answers.fresh_len;
            let all_placed = match &mut self.format {
                Format::Unallocated => rows.is_empty(),
                Format::Long(table) => with_vectors!(isa, |vectors| table.admit(vectors, rows, answers)),
                Format::Short(table) => with_vectors!(isa, |vectors| table.admit(vectors, rows, answers)),
                Format::Bitmap(pages) => {
                    admit_to_bitmap(pages, self.key_bits, rows, answers);
                    true
                }
            };
            self.len += answers.fresh_len - before;
            if all_placed {
                return Ok(());
            }
            // The rows placed so far are found again on the next pass, so none is reported twice.
            self.grow()?;
        }
    }

    pub(super) fn for_each_key(&self, visit: impl FnMut(u64)) {
        self.format.for_each_key(self.key_bits, visit);
    }

    #[inline]
    pub(super) fn make_room(&mut self, keys: usize) -> Result<(), OutOfMemory> {
        while !matches!(self.format, Format::Bitmap(_))
            && self.len + keys > (self.slots as u64 * LOAD_PERCENT as u64 / 100) as usize
        {
            self.grow()?;
        }
        Ok(())
    }

    #[cold]
    fn grow(&mut self) -> Result<(), OutOfMemory> {
        let bytes = self.slots * if matches!(self.format, Format::Long(_)) { 8 } else { 4 };
        let mut wanted = self.sizing.next_capacity(self.slots, bytes).max(Short::SLOTS);
        while !self.rebuild(wanted)? {
            wanted *= 2;
        }
        Ok(())
    }

    /// Moves to a format with about `wanted` slots, unless some key finds no place in it.
    fn rebuild(&mut self, wanted: usize) -> Result<bool, OutOfMemory> {
        let (key_bits, budget) = (self.key_bits, &self.sizing.budget);
        let long = round_lines(wanted / Long::SLOTS);
        let short = (round_lines(wanted / Short::SLOTS) as u64).max(Quotient::<Short>::fewest_lines(key_bits));
        let bitmap = (1_u64 << key_bits).div_ceil(8 * size_of::<Line>() as u64);
        if bitmap <= short.min(long as u64) {
            let mut pages = Pages::zeroed(bitmap as usize, budget)?;
            self.for_each_key(|key| bits::set(pages.view_mut(), (key >> (64 - key_bits)) as usize, 1, 1));
            self.format = Format::Bitmap(pages);
        } else if short <= long as u64 {
            let Some(table) = self.copy_to(short as usize)? else { return Ok(false) };
            (self.format, self.slots) = (Format::Short(table), short as usize * Short::SLOTS);
        } else {
            let Some(table) = self.copy_to(long)? else { return Ok(false) };
            (self.format, self.slots) = (Format::Long(table), long * Long::SLOTS);
        }
        Ok(true)
    }

    fn copy_to<B: Bucket>(&self, lines: usize) -> Result<Option<Quotient<B>>, OutOfMemory> {
        let mut table = Quotient::new(self.key_bits, lines, &self.sizing.budget)?;
        let mut loader = table.loader()?;
        let (mut all_placed, mut keys, mut len) = (true, [0; MOVED_KEYS], 0);
        self.format.for_each_key(
            self.key_bits,
            #[inline(always)]
            |key| {
                keys[len % MOVED_KEYS] = key;
                len += 1;
                if len % MOVED_KEYS == 0 {
                    all_placed &= loader.place(&keys);
                }
            },
        );
        Ok((all_placed && loader.place(&keys[..len % MOVED_KEYS])).then_some(table))
    }
}

impl Format {
    #[inline(always)]
    fn for_each_key(&self, key_bits: u32, visit: impl FnMut(u64)) {
        match self {
            Format::Unallocated => {}
            Format::Long(table) => table.for_each_key(visit),
            Format::Short(table) => table.for_each_key(visit),
            Format::Bitmap(pages) => {
                bits::positions(pages.view()).map(|bit| (bit as u64) << (64 - key_bits)).for_each(visit)
            }
        }
    }
}

fn admit_to_bitmap<const N: usize>(pages: &mut Pages, key_bits: u32, rows: &[[u64; N]], answers: &mut Answers) {
    let words = pages.view_mut::<u64>();
    let bit = |row: &[u64; N]| (row[0] >> (64 - key_bits)) as usize;
    for (number, row) in rows.iter().enumerate() {
        if let Some(later) = rows.get(number + AHEAD) {
            prefetch(&words[bit(later) / 64]);
        }
        let (word, mask) = (&mut words[bit(row) / 64], 1 << (bit(row) % 64));
        answers.decide(number, *word & mask == 0);
        *word |= mask;
    }
}
