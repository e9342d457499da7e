impl Model {
    fn expressions(&self) {
        while self.busy {}
        Self { a: 0, ..Self::default() };
        vec![1];
        "text";
        [];
        0..2;
        || 0;
        unsafe {}
    }

    fn statements(&self) {
        use Phase::*;
        let later;
    }

    fn jumps(&self) {
        break 'block;
        'same: for a in 0..2 {
            'same: for b in 0..2 {}
        }
    }
    #[requires(self.x > 0)]
    fn rewritten(&self) {}
}
