//! Bounds places by the state equation: a marking is the initial one plus some amount of each transition's effect.
//!
//! The most that this allows in a place is a linear program, which the simplex method solves. Rounding may spoil an
//! answer, and that costs only a search that starts again.

use crate::net::structure::Structure;

/// The tableau has a number for each place and transition, and is not made with more than this.
const MOST_ENTRIES: usize = 1 << 18;
/// The most entries that pivots change in all.
const MOST_WORK: usize = 1 << 24;
const EPSILON: f64 = 1e-7;

/// For each place, a bound if it is wanted and one was found.
pub(super) fn bounds(net: &Structure, may_fire: &[bool], wanted: &[usize]) -> Vec<Option<u64>> {
    let live = Vec::from_iter(net.transitions.iter().zip(may_fire).filter(|(_, may)| **may).map(|(it, _)| it));
    let mut bounds = vec![None; net.places.len()];
    if wanted.is_empty() || net.places.len() * live.len() > MOST_ENTRIES {
        return bounds;
    }
    let row = |tokens: u32| [vec![0.0; live.len()], vec![tokens.into()]].concat();
    let mut tableau = Tableau {
        rows: net.places.iter().map(|place| row(place.tokens)).collect(),
        basic: (0..net.places.len()).collect(),
        nonbasic: (net.places.len()..).take(live.len()).collect(),
        work: 0,
    };
    for (column, transition) in live.iter().enumerate() {
        transition.arcs.iter().for_each(|arcs| tableau.rows[arcs.place][column] = arcs.change() as f64);
    }
    wanted.iter().for_each(|&place| bounds[place] = tableau.maximise(place).map(|most| (most + 1e-3) as u64));
    bounds
}

/// The variables are the tokens of each place, and then the amount of each transition. None may be negative.
struct Tableau {
    /// Each gives a basic variable as a sum of the nonbasic ones, which are zero, and last a constant.
    rows: Vec<Vec<f64>>,
    basic: Vec<usize>,
    nonbasic: Vec<usize>,
    work: usize,
}

impl Tableau {
    /// It starts where the last call ended. Ties go to the lowest variable, which is Bland's rule against cycling.
    fn maximise(&mut self, variable: usize) -> Option<f64> {
        let columns = self.nonbasic.len();
        while self.work < MOST_WORK {
            self.work += self.rows.len() + columns;
            let entering = match self.basic.iter().position(|&basic| basic == variable) {
                Some(row) => {
                    let gaining = (0..columns).filter(|&column| self.rows[row][column] > EPSILON);
                    let Some(column) = gaining.min_by_key(|&column| self.nonbasic[column]) else {
                        return Some(self.rows[row][columns]);
                    };
                    column
                }
                None => self.nonbasic.iter().position(|&nonbasic| nonbasic == variable)?,
            };
            let room = |row: usize| (self.rows[row][columns] / -self.rows[row][entering]).max(0.0);
            let falling = (0..self.rows.len()).filter(|&row| self.rows[row][entering] < -EPSILON);
            let leaving =
                falling.min_by(|&a, &b| room(a).total_cmp(&room(b)).then(self.basic[a].cmp(&self.basic[b])))?;
            self.pivot(leaving, entering);
        }
        None
    }

    fn pivot(&mut self, leaving: usize, entering: usize) {
        let mut solved = std::mem::take(&mut self.rows[leaving]);
        let pivot = std::mem::replace(&mut solved[entering], -1.0);
        solved.iter_mut().for_each(|entry| *entry /= -pivot);
        for row in self.rows.iter_mut().filter(|row| row.get(entering).is_some_and(|entry| entry.abs() > EPSILON)) {
            let factor = std::mem::take(&mut row[entering]);
            row.iter_mut().zip(&solved).for_each(|(entry, solved)| *entry += factor * solved);
            self.work += solved.len();
        }
        self.rows[leaving] = solved;
        std::mem::swap(&mut self.basic[leaving], &mut self.nonbasic[entering]);
    }
}
