//! The commands for each model, at the sizes that `benches/compare/processes.py` runs.

use std::process::ExitCode;

use statepack::cli::Catalogue;
use statepack::sizes;
use statepack_processes::{Filter, Leader, Philosophers, Sieve};

fn main() -> ExitCode {
    Catalogue::new()
        .family("leader", "Leader election on a ring", sizes!(Leader: 4, 9))
        .family("sieve", "A pipeline that finds primes", sizes!(Sieve: 3, 4))
        .family("philosophers", "Dining philosophers", sizes!(Philosophers: 4, 10))
        .family("filter", "Peterson's filter lock", sizes!(Filter: 3, 4))
        .main()
}
