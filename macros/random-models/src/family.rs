//! The families of random models.

use crate::generate;

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    /// Models that mix every type and most lowered constructs.
    Mixed,
    /// Models whose rules only count, and near misses.
    Counting,
    /// Models that treat their parties alike.
    Symmetric,
}

impl Family {
    pub const ALL: [Family; 3] = [Family::Mixed, Family::Counting, Family::Symmetric];

    pub fn program(self, seed: u64) -> String {
        match self {
            Family::Mixed => generate::program(seed),
            Family::Counting => generate::counting::program(seed),
            Family::Symmetric => generate::symmetric::program(seed),
        }
    }

    /// The option that chooses it.
    pub fn flag(self) -> &'static str {
        match self {
            Family::Mixed => "--mixed",
            Family::Counting => "--counting",
            Family::Symmetric => "--symmetric",
        }
    }

    /// The one whose models must reach the fast path with this name.
    pub fn of_path(name: &str) -> Family {
        match name {
            _ if name.starts_with("Table") => Family::Counting,
            _ if name.starts_with("Symmetry") => Family::Symmetric,
            _ => Family::Mixed,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Family;

    #[test]
    fn a_seed_gives_one_program_and_no_other_seed_gives_the_same() {
        for (family, seed) in Family::ALL.into_iter().flat_map(|it| (0..10).map(move |seed| (it, seed))) {
            let without_main = |seed| family.program(seed).split("fn main").next().map(str::to_owned);
            assert_eq!(family.program(seed), family.program(seed));
            assert_ne!(without_main(seed), without_main(seed + 420));
        }
    }
}
