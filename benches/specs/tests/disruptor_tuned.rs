//! `disruptor.rs`, rewritten for speed. It has the same graph.

use statepack::prelude::*;

const MAX: i8 = 10;
const SIZE: usize = 4;
const W: usize = 2;

#[protocol]
struct Slot<const R: usize> {
    #[range(0..MAX)]
    value: Option<i8>,
    readers: Set<Id<R>>,
    writers: Set<Id<W>>,
    published: bool,
}

#[protocol]
struct Writer {
    #[range(-1..MAX)]
    claimed: i8,
    busy: bool,
}

#[protocol]
struct Reader {
    #[range(-1..MAX)]
    read: i8,
    busy: bool,
    #[range(0..MAX)]
    consumed: Fifo<i8, { MAX as usize }>,
}

#[protocol]
struct Disruptor<const R: usize> {
    ring: [Slot<R>; SIZE],
    #[range(0..=MAX)]
    next: i8,
    writers: ById<Writer, W>,
    readers: ById<Reader, R>,
}

#[protocol]
impl<const R: usize> Disruptor<R> {
    #[init]
    fn init() -> Self {
        Self::default()
    }

    fn index(seq: i8) -> usize {
        seq.rem_euclid(SIZE as i8) as usize
    }

    fn is_published(&self, seq: i8) -> bool {
        self.ring[Self::index(seq)].published == (seq.rem_euclid(2 * SIZE as i8) < SIZE as i8)
    }

    // `next < MAX` stands in for CONSTRAINT StateConstraint.
    #[rule(when = !self.writers[w].busy && self.next < MAX && self.readers.iter().map(|r| r.read).min().unwrap() >= self.next - SIZE as i8)]
    fn begin_write(&mut self, w: Id<W>) {
        self.writers[w] = Writer { claimed: self.next, busy: true };
        let slot = &mut self.ring[Self::index(self.next)];
        slot.writers.insert(w);
        slot.value = Some(self.next);
        self.next += 1;
    }

    #[rule(when = self.writers[w].busy)]
    fn end_write(&mut self, w: Id<W>) {
        self.writers[w].busy = false;
        let slot = &mut self.ring[Self::index(self.writers[w].claimed)];
        slot.writers.remove(&w);
        slot.published ^= true;
    }

    #[rule(fair, when = !self.readers[r].busy && self.is_published(self.readers[r].read + 1))]
    fn begin_read(&mut self, r: Id<R>) {
        let reader = &mut self.readers[r];
        let slot = &mut self.ring[Self::index(reader.read + 1)];
        reader.busy = true;
        slot.readers.insert(r);
        reader.consumed.push(slot.value.unwrap());
    }

    #[rule(fair, when = self.readers[r].busy)]
    fn end_read(&mut self, r: Id<R>) {
        let reader = &mut self.readers[r];
        reader.busy = false;
        reader.read += 1;
        self.ring[Self::index(reader.read)].readers.remove(&r);
    }

    #[always]
    fn no_data_races(&self) -> bool {
        self.ring.iter().all(|s| (s.readers.is_empty() || s.writers.is_empty()) && s.writers.len() <= 1)
    }

    fn available(&self) -> i8 {
        let stops = |c: i8| {
            !self.is_published(c) || !self.writers.iter().any(|w| w.claimed == c + 1 && self.is_published(w.claimed))
        };
        let floor = self.writers.iter().map(|w| w.claimed).min().unwrap() - 1;
        if stops(floor) { floor } else { self.writers.iter().map(|w| w.claimed).filter(|&c| stops(c)).min().unwrap() }
    }

    // The spec asks for <>[]P. Only []<>P can be said, which is weaker.
    #[eventually(after = true)]
    fn consumes_in_order(&self, r: Id<R>, #[range(0..MAX)] i: i8) -> bool {
        i > self.available() || self.readers[r].consumed.iter().enumerate().any(|(k, &v)| k == i as usize && v == i)
    }
}

#[test]
fn matches_tlc() {
    let report = Checker::<Disruptor<3>>::new().properties(["no_data_races"]).threads(1).run().unwrap();
    println!("states={}", report.states());
    report.assert_holds();
    assert_eq!(report.states(), 112_929);
}

#[test]
fn liveness_matches_tlc() {
    let report = Checker::<Disruptor<2>>::new().threads(1).run().unwrap();
    println!("states={}", report.states());
    report.assert_holds();
    assert_eq!(report.states(), 14_365);
}
