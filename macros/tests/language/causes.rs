//! Every cause of a fallback is found at once.

use statepack::__private::audit;
use statepack::AnyModel;
use statepack::prelude::*;

#[protocol]
struct Row {
    #[range(0..4)]
    items: [u8; 3],
}

fn half(number: u8) -> u8 {
    number / 2
}

impl Row {
    fn front(&self) -> u8 {
        self.items[0]
    }

    #[expect(dead_code, reason = "the `len` of an array must not be taken for it")]
    fn len(&self) -> usize {
        self.items.len()
    }
}

#[protocol]
/// Its mark is not its last attribute.
impl Row {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    fn total(&self) -> u8 {
        self.items.iter().fold(0, |sum, item| sum + item)
    }

    #[rule]
    fn lowered(&mut self) {}

    #[rule(when = half(self.items[0]) == 0 && self.total() < 3)]
    fn by_syntax(&mut self) {
        let first;
        first = self.items[0];
        while self.items[1] > first {
            self.items[1] = half(self.items[1]);
        }
    }

    #[rule(when = self.items.iter().zip(self.items).all(|(a, b)| *a == b))]
    fn by_a_step_of_a_chain(&mut self) {}

    #[rule]
    fn by_both(&mut self) {
        self.items[self.items.len() - 1] = half(self.items[1]);
        self.items[1] = self.front();
    }

    #[always]
    fn by_types(&self) -> bool {
        let square = self.items[0].pow(2);
        let bits = square.leading_zeros() + 1;
        let root = self.items[1].isqrt();
        bits > 0 && root < self.total()
    }
}

#[test]
fn each_cause_is_listed_once_and_its_consequences_are_not() {
    let (model, source) = (AnyModel::of::<Row>().unwrap(), Vec::from_iter(include_str!("causes.rs").lines()));
    let expected = [
        ("the guard of `by_syntax`", "`half`", "when = half"),
        ("the guard of `by_syntax`", "`fold`", ".fold("),
        ("the body of `by_syntax`", "a `let` without", "let first;"),
        ("the body of `by_syntax`", "`half`", "= half("),
        ("the body of `by_syntax`", "a loop other", "while "),
        ("the guard of `by_a_step_of_a_chain`", "`all` on an iterator that", ".all("),
        ("the guard of `by_a_step_of_a_chain`", "`zip` on", ".zip("),
        ("the body of `by_both`", "`half`", "= half("),
        ("the body of `by_both`", "`front`", ".front("),
        ("the property `by_types`", "`pow`", ".pow("),
        ("the property `by_types`", "`isqrt`", ".isqrt("),
        ("the property `by_types`", "`fold`", ".fold("),
    ];
    let causes = audit::causes(&model);
    assert_eq!((causes.len(), model.fallbacks().len()), (expected.len(), 5), "{causes:#?}");
    for (found, (item, reason, code)) in causes.iter().zip(expected) {
        let line: usize = found.location.rsplit_once(':').unwrap().1.parse().unwrap();
        assert!(found.item == item && found.reason.contains(reason) && source[line - 1].contains(code), "{found:?}");
    }
}
