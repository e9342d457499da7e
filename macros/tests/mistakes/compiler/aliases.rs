use statepack::prelude::*;

type Count = u8;

#[protocol]
struct Counter(Count);

#[protocol]
impl Counter {
    #[init]
    fn start() -> Count {
        0
    }

    #[rule]
    fn answers(&mut self) -> Count {
        self.0
    }

    #[always]
    fn counts(&self) -> Count {
        self.0
    }
}

fn main() {}
