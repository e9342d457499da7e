impl Model {
    fn functions(a: u8) {
        (Self::helper(a), Clock::at(a), Id::new(0), u16::from(a));
    }

    fn methods(&mut self) {
        self.channel.push(self.next());
        (self.a.max(self.b), self.point.clone(), self.last.expect("a last"));
    }

    fn options(&self) {
        self.last.is_some_and(|n| n > 0);
        self.last.is_none_or(|n| n > 0);
        self.last.filter(|&n| n > 0);
        self.last.map(move |n| n + 1);
        self.last.and_then(|n| n.checked_sub(1));
        self.last.map_or(0, |n| n + 1);
    }

    fn closures_in_variables(&self) {
        let is_small = |n: u8| -> bool { n < 2 };
        is_small(self.a) && self.last.is_some_and(&is_small);
    }

    fn opaque(&mut self) {
        double(self.a);
        (self.function)(1);
        self.last.map(double);
        self.last.unwrap_or_else(|| 0);
        self.last.map(move |n| self.advance());
        self.last.map(|n| return n);
        self.text.parse::<u8>();
        let copied = move || self.a;
    }
}
