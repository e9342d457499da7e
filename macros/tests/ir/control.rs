impl Model {
    fn branches(&self) -> u8 {
        if let Some(n) = self.last
            && n > 0
        {
            n
        } else if self.ready {
            1
        } else {
            return 2;
        }
    }

    fn arms(&mut self) -> u8 {
        match self.phase {
            Phase::Busy(n) if n > 0 => n,
            Phase::Idle | Phase::Done if self.advance() => 1,
            _ => 2,
        }
    }

    fn early_exits(&self) -> Option<u8> {
        let Some(first) = self.first else { return None };
        let second: u8 = self.second?;
        Some(first + second)
    }

    fn jumps_count_loops_from_the_innermost(&mut self) {
        'rows: for row in &mut self.rows {
            for k in 0..N - 1 {
                if row[k] {
                    continue 'rows;
                }
                break;
            }
        }
    }

    fn a_name_ends_with_its_block(&self) {
        {
            let inner = 1;
            inner;
        }
        inner;
    }
}
