//! Serde and `Ord` on ids and collections.

use std::collections::{BTreeSet, VecDeque};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use statepack::AnyModel;
use statepack::prelude::*;

#[protocol]
#[derive(PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
struct Office {
    holder: Option<Id<2>>,
    inside: ById<bool, 2>,
    seen: Set<Id<2>>,
    line: Fifo<u8, 2>,
    net: Bag<u8, 3>,
}

#[protocol]
impl Office {
    #[init]
    fn start() -> Self {
        Office {
            holder: Some(Id::new(1)),
            inside: ById::from([false, true]),
            seen: Id::all().collect(),
            line: [7, 3].into_iter().collect(),
            net: [7, 3, 7].into_iter().collect(),
        }
    }
}

#[test]
fn a_state_serialises_as_in_a_trace_and_reads_back() {
    let expected = json!({ "holder": 1, "inside": [false, true], "seen": [0, 1], "line": [7, 3], "net": [3, 7, 7] });
    let model = AnyModel::of::<Office>().unwrap();
    assert_eq!(json!(model.view(&model.initial_states().unwrap()[0])), expected);
    assert_eq!(json!(Office::start()), expected);
    assert_eq!(serde_json::from_value::<Office>(expected).unwrap(), Office::start());
}

#[test]
fn sets_and_bags_are_read_in_any_order() {
    assert_eq!(serde_json::from_str::<Set<u8>>("[7, 3, 7]").unwrap(), [3, 7].into_iter().collect());
    assert_eq!(serde_json::from_str::<Bag<u8, 3>>("[7, 3, 7]").unwrap(), [3, 7, 7].into_iter().collect());
}

#[test]
fn what_does_not_fit_is_an_error() {
    fn refusal<T: DeserializeOwned>(input: Value) -> String {
        serde_json::from_value::<T>(input).err().unwrap().to_string()
    }
    assert_eq!(refusal::<Id<2>>(json!(2)), "invalid value: integer `2`, expected an index below 2");
    assert_eq!(refusal::<ById<u8, 2>>(json!([1])), "invalid length 1, expected 2 items");
    assert_eq!(refusal::<ById<u8, 2>>(json!([1, 2, 3])), "too many items: there is room for 2");
    assert_eq!(refusal::<Fifo<u8, 2>>(json!([1, 2, 3])), "too many items: there is room for 2");
    assert_eq!(refusal::<Bag<u8, 2>>(json!([1, 2, 3])), "too many items: there is room for 2");
    assert_eq!(refusal::<Set<u16>>((0..513).collect()), "too many items: there is room for 512");
}

#[test]
fn collections_compare_as_those_of_std_do() {
    // The codes of an array sort by its last item, and `Ord` by its first.
    type Item = [bool; 2];
    fn both<T: FromIterator<Item> + Ord>(lists: [&[Item]; 2]) -> std::cmp::Ordering {
        let [left, right] = lists.map(|list| list.iter().copied().collect::<T>());
        assert_eq!(left.partial_cmp(&right), Some(left.cmp(&right)));
        left.cmp(&right)
    }
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let mut lists = [(); 2].map(|()| (0..rng.usize(..=3)).map(|_| [rng.bool(), rng.bool()]).collect::<Vec<_>>());
        let given = [&lists[0][..], &lists[1][..]];
        assert_eq!(both::<Fifo<Item, 3>>(given), both::<VecDeque<Item>>(given));
        assert_eq!(both::<Set<Item>>(given), both::<BTreeSet<Item>>(given));
        let as_bags = both::<Bag<Item, 3>>(given);
        lists.iter_mut().for_each(|list| list.sort());
        assert_eq!(as_bags, lists[0].cmp(&lists[1]));
    }
    assert!(ById::from([0, 9]) < ById::from([1, 0]));
}
