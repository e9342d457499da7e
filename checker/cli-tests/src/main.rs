//! A user's crate: some models, and a one-line `main`.

mod awkward;
mod models;

use std::process::ExitCode;

use models::{Counters, Link, Stuck, Transfer, Tree};
use statepack::AnyModel;
use statepack::cli::Catalogue;

fn catalogue() -> Catalogue {
    Catalogue::new()
        .model::<Transfer<false>>("transfer", "A request that is sent again is applied twice")
        .model::<Transfer<true>>("transfer_fixed", "The bank remembers what it has applied")
        .model::<Link<false>>("link", "A message that may be lost every time")
        .model::<Link<true>>("link_fair", "The same, but one gets through in the end")
        .family("counters", "One counter soon overflows, and eight take too long to", statepack::sizes!(Counters: 1, 8))
        .model::<Tree>("tree", "Wide states that take much memory, of which the last is bad")
        .model::<Stuck>("stuck", "One goal is reached, and the other never is")
        .built("awkward", "Every name is markup", || AnyModel::of_machine(awkward::Awkward))
}

fn main() -> ExitCode {
    catalogue().main()
}
