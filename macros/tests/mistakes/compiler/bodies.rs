use statepack::prelude::*;

#[protocol]
struct Counter {
    count: u8,
    done: bool,
    queue: Fifo<bool, 2>,
}

#[protocol]
impl Counter {
    #[init]
    fn start() -> Self {
        Self::default()
    }

    #[rule(when = self.count)]
    fn guard_is_no_bool(&mut self) {}

    #[rule]
    fn typos(&mut self) {
        self.cuont += 1;
        self.done = 1;
    }

    #[rule]
    fn wrong_types(&mut self) {
        self.done = self.count + 1;
        self.count = Some(1);
    }

    #[rule]
    fn names_from_std(&mut self) {
        self.queue.push_back(true);
    }

    #[rule]
    fn not_mutable(&mut self) {
        let step = 1;
        step += 1;
        self.count = step;
    }

    #[always]
    fn changes_the_state(&self) -> bool {
        self.done = true;
        self.done
    }

    #[always]
    fn ends_in_a_semicolon(&self) -> bool {
        self.done;
    }

    #[rule]
    fn wrong_operands(&mut self) {
        self.done -= 1;
        self.count -= true;
    }
}

fn main() {}
