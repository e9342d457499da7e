use statepack::prelude::*;

struct Bell(bool);

#[protocol]
impl Bell {
    #[init]
    fn start() -> Self {
        Bell(false)
    }

    #[rule(when = !self.0)]
    fn ring(&mut self) {
        self.0 = true;
    }

    #[always]
    fn silent(&self) -> bool {
        !self.0
    }
}

fn main() {}
