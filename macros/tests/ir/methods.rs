impl Model {
    #[init(when = first < 2)]
    fn start(#[range(0..4)] first: u8) -> Self {
        Self { first, ..Self::default() }
    }

    #[rule(when = self.ready && seq != self.last)]
    fn send(&mut self, #[range(0..N)] seq: u8) {
        self.last = seq;
    }

    #[rule]
    fn receive(&mut self, to: Id<2>, #[from(self.inboxes[to].iter().copied())] message: Message) {
        self.inboxes[to].remove(&message);
    }

    #[eventually(after = self.asked)]
    fn is_answered(self: &Self) -> bool {
        self.answered
    }

    fn by_value(mut self, (low, high): &(u8, u8), other: Option<&Self>) -> &[u8; 2] {
        &self.pair
    }

    #[rule(plain)]
    fn marked_plain(&mut self) {}

    fn generic<T>(&self) {}

    const fn unchecked(number: u8) -> u8 {
        number + 1
    }

    fn returns_a_unique_reference(&mut self) -> &mut u8 {
        &mut self.last
    }

    fn takes_a_slice(items: &[u8]) {}

    fn takes_a_vec(items: Vec<u8>) {}

    fn boxed(self: Box<Self>) {}

    fn conditional(&self) {
        #[cfg(test)]
        self.check();
    }
}
