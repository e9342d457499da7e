use std::fmt;

use statepack::prelude::*;

#[derive(Debug, PartialOrd)]
#[protocol]
struct Above(bool);

#[protocol]
struct Fuel(u8);

impl Default for Fuel {
    fn default() -> Self {
        Fuel(2)
    }
}

impl fmt::Debug for Fuel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} litres", self.0)
    }
}

#[protocol]
struct Parity(u8);

impl PartialEq for Parity {
    fn eq(&self, other: &Self) -> bool {
        self.0 % 2 == other.0 % 2
    }
}

#[protocol(own(Clone))]
struct Sheep;

impl Clone for Sheep {
    fn clone(&self) -> Self {
        Sheep
    }
}

fn main() {}
