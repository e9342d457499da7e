use statepack::prelude::*;

#[protocol]
struct Unbounded {
    log: Vec<u8>,
    name: Option<String>,
    ratio: f32,
    borrowed: &'static u8,
}

#[protocol]
struct Ranges {
    #[range(4)]
    not_a_range: u8,
    #[range(0..)]
    open: u8,
    #[range(3..3)]
    empty: u8,
    #[range(0..2)]
    #[range(0..3)]
    twice: u8,
}

#[protocol]
enum Misplaced {
    #[range(0..4)]
    Data(u8),
    #[default]
    Idle,
    #[default]
    Busy,
}

#[protocol]
struct Generic<T>(T);

#[protocol]
enum Empty {}

#[protocol(branch_free)]
struct Options;

#[protocol]
fn function() {}

fn main() {}
