impl Model {
    fn constants(&self, k: usize) {
        (true, cfg!(test), 1, -1 as i8, b'a', LIMIT, Phase::Idle, TABLE[k]);
    }

    fn places(&mut self, k: usize, other: &u8) {
        (self.rows[k].cell.0, self.rows[1], self.rows[LAST], *other, &self.a, &mut self.b);
    }

    fn operators(a: u8, b: u8) {
        (a + b, a - b, a * b, a / b, a % b);
        (a & b, a | b, a ^ b, a << b, a >> b, -a, !a);
        (a == b, a != b, a < b, a <= b, a > b, a >= b);
        (a as u16, a.into(), (1..=b).contains(&a), (..b).contains(&a));
        a < 1 || (b < 2 && b < a);
    }

    fn assignments(&mut self) {
        self.a = 0;
        (self.a, _) = (self.b, self.a);
        self.a += 1;
        self.a <<= self.b;
    }

    fn constructors(a: u8, other: &Point) {
        ([a, 1], [0; N], [a; 2]);
        (Point { x: a, y: 0 }, Message::Data { seq: a }, Message::Ack(a), Clock(a));
        Point { x: a, ..*other };
        (None, Some(a), (a > 0).then_some(a));
    }

    fn macros_of_std(&self) -> bool {
        assert!(self.ready, "not ready");
        debug_assert_eq!(self.a, self.b);
        assert_ne!(self.a, self.b);
        if self.done {
            unreachable!("done");
        }
        matches!(self.phase, Phase::Busy(n) if n > 0)
    }
}
