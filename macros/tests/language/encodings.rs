//! Packing is exact, keeps order, and works wherever a field falls on a word's edge.

use std::collections::HashSet;
use std::fmt::Debug;

use statepack::__private::{Full, Packed, count, width};
use statepack::prelude::*;

use crate::support::{assert_lowered, pack, random_codes};

#[protocol]
enum Frame {
    Idle,
    Data(#[range(-2..=2)] i8, bool),
    Ack {
        #[range(1..4)]
        upto: Option<u16>,
        to: Id<3>,
    },
}

#[protocol]
struct Unit;

#[protocol]
struct Everything<const N: usize> {
    nothing: (Unit, (), [u8; 0], Id<1>),
    #[range(N..=2 * N)]
    shifted: [(usize, Option<u32>); 2],
    signed: (i8, i64),
    huge: (u128, i128),
    frames: Fifo<Frame, 3>,
    #[range(-1..=1)]
    bag: Bag<(i32, Option<i8>), 3>,
    nested: Bag<Fifo<Frame, 2>, 2>,
    sets: Bag<Set<Option<bool>>, 3>,
    seen: Set<Frame>,
    #[range(1000..1003)]
    pairs: Set<(u16, Id<2>)>,
    peers: ById<Option<Option<Id<N>>>, N>,
}

fn assert_exact<T: Packed + Debug>() {
    let codes = random_codes::<T>(1);
    let values: Vec<T> = codes.iter().map(|code| T::unpack::<Full>(code, 0)).collect();
    for (k, (code, value)) in codes.iter().zip(&values).enumerate().skip(1) {
        assert_eq!(&pack(value), code, "{value:?}");
        let (mut updated, changed) =
            (values[k - 1], Vec::from_iter(code.iter().zip(&codes[k - 1]).map(|(a, b)| a ^ b)));
        updated.update::<Full>(code, &changed, 0);
        assert_eq!(updated, *value);
        assert_eq!(*value == values[k - 1], *code == codes[k - 1]);
        assert_eq!(value.order(&values[k - 1]), code.iter().rev().cmp(codes[k - 1].iter().rev()), "{value:?}");
    }
}

/// Its arrays are long enough to be packed a word at a time, and start and end within words.
#[protocol]
struct Rows {
    flags: [bool; 70],
    #[range(-2..=4)]
    counts: [i8; 50],
    owners: Seq<Id<20>, 40>,
    widest: [u16; 33],
    last: bool,
}

#[test]
fn a_long_array_refuses_any_item_that_is_out_of_range() {
    for k in 0..50 {
        let mut rows = Rows::default();
        rows.counts[k] = 5;
        assert!(rows.pack::<Full>(&mut vec![0; width::<Rows, Full>().div_ceil(64)], 0).is_err());
    }
}

#[test]
fn values_pack_exactly_and_in_order() {
    assert_exact::<Rows>();
    assert_exact::<Everything<3>>();
    assert_exact::<Frame>();
    assert_exact::<Set<Frame>>();
    assert_exact::<[Option<(Set<Id<3>>, Fifo<Set<bool>, 2>)>; 2]>();
    assert_exact::<Bag<Frame, 2>>();
    assert_exact::<Seq<SparseSet<Frame, 2>, 2>>();
    assert_exact::<SparseSet<Seq<bool, 2>, 4>>();
    assert_exact::<Map<Option<bool>, Map<u64, Frame, 2>, 3>>();
    assert_exact::<Map<(Set<bool>, Seq<bool, 1>), u128, 3>>();
    assert_exact::<Set<Map<bool, Seq<bool, 2>, 2>>>();
    assert_exact::<(Option<i8>, [Option<bool>; 3])>();
}

#[test]
fn ranks_list_every_value_once_in_order() {
    fn check<T: Packed>(values: u64) {
        assert_eq!(count::<T, Full>(), values);
        let codes: Vec<u64> = (0..values).map(T::unrank::<Full>).collect();
        assert!(codes.is_sorted_by(|a, b| a < b));
        for (rank, &code) in (0..).zip(&codes) {
            assert_eq!(T::rank::<Full>(code), rank);
            assert_eq!(pack(&T::unpack::<Full>(&[code], 0)), [code]);
        }
    }
    check::<Frame>(1 + 5 * 2 + 4 * 3);
    check::<(Option<Frame>, [Id<3>; 2])>(24 * 9);
    check::<Set<Id<3>>>(8);
    check::<Unit>(1);
    check::<Seq<Id<3>, 3>>(1 + 3 + 9 + 27);
    check::<(Fifo<Unit, 5>, SparseSet<Unit, 5>, Seq<bool, 0>)>(6 * 2);
    check::<Bag<Frame, 2>>(1 + 23 + 23 * 24 / 2);
    check::<SparseSet<Id<5>, 3>>(1 + 5 + 10 + 10);
    check::<SparseSet<Option<bool>, 4>>(8);
    check::<Map<Id<3>, Option<bool>, 2>>(1 + 3 * 3 + 3 * 9);
    check::<Map<Unit, Seq<bool, 1>, 2>>(1 + 3);
}

#[test]
fn widths_are_no_more_than_the_fields_need() {
    assert_eq!((width::<Unit, Full>(), width::<Frame, Full>(), width::<Set<Frame>, Full>()), (0, 7, 23));
    assert_eq!(width::<Fifo<Frame, 3>, Full>(), 3 * 7 + 2);
}

#[test]
fn the_default_is_the_first_variant_and_the_lowest_of_a_range() {
    let state = Everything::<3>::default();
    assert_eq!((state.shifted, state.signed, state.huge), ([(3, None); 2], (0, 0), (0, 0)));
    assert_eq!((Frame::default(), state.frames.len(), state.seen.len()), (Frame::Idle, 0, 0));
}

#[test]
fn a_channel_forgets_what_it_held() {
    let (mut used, fresh) = (Fifo::<u8, 2>::new(), Fifo::<u8, 2>::new());
    used.push(9);
    used.pop();
    assert_eq!((pack(&used), HashSet::from([used, fresh]).len()), (pack(&fresh), 1));
}

/// As `PAD` grows, each field in turn straddles the edge between the first two words.
#[protocol]
struct Straddle<const PAD: usize> {
    #[range(0..=6)]
    items: [u8; 3],
    frames: Fifo<Frame, 2>,
    seen: Set<Id<3>>,
    wide: u64,
    pad: [bool; PAD],
}

#[protocol]
impl<const PAD: usize> Straddle<PAD> {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule(when = self.items[0] < 3)]
    fn touch_everything(&mut self, id: Id<3>) {
        self.items[self.items[0] as usize] = self.items[id.index()];
        self.wide = !self.wide;
        if let Some(frame) = self.frames.pop() {
            self.frames.push(frame);
        }
        if !self.seen.insert(id) {
            self.seen.remove(&id);
        }
    }
}

#[test]
fn fields_work_across_a_word_edge() {
    macro_rules! pads {
        ($($pad:literal)*) => {$(
            assert_exact::<Straddle<$pad>>();
            assert_lowered::<Straddle<$pad>>("");
        )*};
    }
    pads!(0 1 36 37 38 41 44 46 53 60 62 63 64);
}

#[test]
fn every_offset_within_a_word_packs_exactly() {
    for value in random_codes::<Everything<2>>(3).iter().take(20).map(|code| Everything::<2>::unpack::<Full>(code, 0)) {
        for at in 0..=128 {
            let mut words = vec![0; (at + width::<Everything<2>, Full>()).div_ceil(64)];
            value.pack::<Full>(&mut words, at).unwrap();
            assert_eq!(
                words.iter().map(|word| word.count_ones()).sum::<u32>(),
                pack(&value).iter().map(|w| w.count_ones()).sum::<u32>()
            );
            assert_eq!(Everything::unpack::<Full>(&words, at), value);
        }
    }
}

#[protocol]
struct Row {
    key: u64,
    #[range(0..50)]
    uses: u8,
}

#[protocol]
struct Table {
    rows: [Row; 15],
    log: Bag<Row, 2>,
    #[range(0..16)]
    cursor: usize,
}

#[protocol]
impl Table {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule]
    fn rotate(&mut self, #[range(13..15)] other: usize) {
        let row = self.rows[self.cursor];
        self.rows[self.cursor] = self.rows[other];
        self.rows[other] = row;
        if !self.log.remove(&row) {
            self.log.insert(row);
        }
    }
}

#[test]
fn a_state_of_more_than_a_thousand_bits_is_lowered() {
    assert_eq!(width::<Table, Full>(), 1196);
    assert_lowered::<Table>("rotate");
}
