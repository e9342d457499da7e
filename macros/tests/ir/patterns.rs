impl Model {
    fn variables(&mut self) {
        let (a, mut b, ref c, ref mut d, _, ..) = self.parts;
        let &[first, second, ..] = &self.row;
        let Point { x, y: (renamed), .. } = self.point;
    }

    fn tests(&self) {
        match self.anything {
            1 | LIMIT | Limits::HIGH => {}
            ..3 | 5..=LIMIT => {}
            whole @ Some(_) => {}
            None | Phase::Idle => {}
            Message::Ack(seq) | Message::Data { seq } => {}
        }
    }

    fn opaque(&self) {
        let Capital = 1;
        let (.., last) = self.parts;
        match self.pair {
            by_macro!() => {}
            (n, _) | (_, n) if n > 0 => {}
        }
    }
}
