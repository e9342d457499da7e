//! The parts of the state that a method names.

use crate::parse::methods::{Block, Method};

/// Those of the guard and of the body. The whole state is always a safe answer.
pub fn of(_: &Block, _: &Method, _is_after: bool) -> [String; 2] {
    ["self".into(), "self".into()]
}
