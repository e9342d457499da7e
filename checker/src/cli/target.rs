//! The arguments that name what a command works on: a model of the catalogue, or a net in a file.

use std::path::{Path, PathBuf};

use clap::Args;

use super::{Catalogue, Failure};
use crate::api::AnyModel;
use crate::net::Net;

// A doc comment here would replace the description of the command.
#[derive(Clone, Debug, Args)]
pub(super) struct Target {
    /// A name from `models`, with its size if it has one, such as two_phase:9; or a Petri net, such as net.pnml
    #[arg(id = "model", value_name = "MODEL")]
    pub(super) name: String,
    /// For a net, add the properties in this file of the Model Checking Contest; may be repeated
    #[arg(long, value_name = "FILE")]
    formulas: Vec<PathBuf>,
    /// For a net, add the property `no_deadlock`
    #[arg(long)]
    deadlock: bool,
}

impl Target {
    pub(super) fn load(&self, catalogue: &Catalogue) -> Result<AnyModel, Failure> {
        if self.net_file(catalogue).is_none() {
            let model = catalogue.find(&self.name)?;
            let flag = match (self.formulas.is_empty(), self.deadlock) {
                (true, false) => return Ok(model),
                (true, true) => "--deadlock",
                (false, _) => "--formulas",
            };
            return Err(format!("{flag} is for a net in a PNML file, but `{}` is a compiled model", self.name).into());
        }
        let net = self.formulas.iter().try_fold(Net::read(&self.name)?, Net::read_formulas)?;
        Ok(net.deadlock(self.deadlock).model()?)
    }

    /// The file, if this is a net. A name in the catalogue is never one.
    pub(super) fn net_file(&self, catalogue: &Catalogue) -> Option<&Path> {
        let path = Path::new(&self.name);
        let is_xml =
            path.extension().is_some_and(|it| it.eq_ignore_ascii_case("pnml") || it.eq_ignore_ascii_case("xml"));
        (is_xml && catalogue.location_of(&self.name).is_err()).then_some(path)
    }
}
