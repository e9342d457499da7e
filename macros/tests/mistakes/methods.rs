use statepack::prelude::*;

#[protocol]
struct Door {
    open: bool,
    queue: Fifo<bool, 2>,
}

#[protocol]
impl Door {
    #[init]
    fn start(&self) -> bool {
        true
    }

    #[rule]
    fn shared(&self) {}

    #[rule]
    fn answers(&mut self) -> bool {
        self.open
    }

    #[rule(if = self.open)]
    fn unknown_option(&mut self) {}

    #[rule(self.open)]
    fn bare_guard(&mut self) {}

    #[rule(when = self.open, when = true)]
    fn two_guards(&mut self) {}

    #[rule]
    #[always]
    fn two_marks(&mut self) {}

    #[rule]
    fn parameters(&mut self, _wide: usize, _borrowed: &bool, #[range(0..2)] #[from(self.queue)] _both: bool) {}

    #[always]
    fn changes(&mut self) {}

    #[always]
    fn draws(&self, #[from(self.queue)] item: bool) -> bool {
        item
    }

    #[sometimes(name = "draws")]
    fn same_name(&self) -> bool {
        self.open
    }
}

#[protocol]
struct Window(bool);

#[protocol(fast)]
impl Window {
    #[rule]
    fn without_an_init(&mut self) {}
}

#[protocol]
struct Lamp(u8);

fn dimmer(level: u8) -> u8 {
    level / 2
}

#[protocol(branch_free)]
impl Lamp {
    #[init]
    fn start() -> Self {
        Lamp(dimmer(8))
    }

    fn levels(&self) -> Vec<u8> {
        (0..self.0).collect()
    }

    #[rule(when = self.levels().len() > 1)]
    fn dim(&mut self) {
        self.0 = dimmer(self.0);
    }
}

#[protocol]
struct Bell(bool);

#[protocol]
impl Bell {
    #[init]
    fn start() -> Self {
        Bell(false)
    }

    #[invariant]
    fn silent(&self) -> bool {
        !self.0
    }
}

struct Gong;

impl Gong {
    #[init]
    fn start() -> Self {
        Gong
    }
}

#[protocol]
struct Latch(Option<bool>);

#[protocol]
impl Latch {
    #[init]
    fn start() -> Self {
        Latch(None)
    }

    #[rule(when = let Some(is_up) = self.0 && is_up)]
    fn lift(&mut self) {}
}

fn main() {
    // A model with mistakes causes no further errors where it is used.
    let _ = Checker::<Door>::new();
}
