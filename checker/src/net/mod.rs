//! Place/transition nets, as machines built at run time.

mod claim;
mod encoding;
mod machine;
mod structure;
mod test;

use std::sync::Arc;

use crate::{AnyModel, Error};
use claim::Claim;
use machine::NetMachine;
use structure::Structure;

/// A place/transition net, and what is to be checked of it.
#[derive(Clone, Debug)]
pub struct Net {
    structure: Arc<Structure>,
    claims: Vec<Claim>,
}

impl Net {
    /// The net as a model, with a rule for each transition and a field for each place.
    pub fn model(&self) -> Result<AnyModel, Error> {
        AnyModel::of_wide_machine(NetMachine::new(&self.structure, &self.claims))
    }
}
