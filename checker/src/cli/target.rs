//! The arguments that name what a command works on: a model of the catalogue, or a net in a file.

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;

use super::{Catalogue, Failure, note};
use crate::api::AnyModel;
use crate::net::{NO_DEADLOCK, Net};
use crate::verdict::decide::choose;

/// PIPE saves PNML as `.xml`, and TAPAAL as `.tapn`.
const NET_EXTENSIONS: [&str; 3] = ["pnml", "xml", "tapn"];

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
        if !self.is_net(catalogue) {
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

    /// The same for a command that checks these properties, which a net has only through its flags.
    pub(super) fn load_with(&self, catalogue: &Catalogue, properties: &[String]) -> Result<AnyModel, Failure> {
        let model = self.load(catalogue)?;
        if let Some(advice) = properties.iter().find_map(|name| self.advice_if_missing(catalogue, &model, name)) {
            choose(model.program.outline(), Some(properties)).map_err(|error| format!("{error}; {advice}"))?;
        }
        Ok(model)
    }

    /// How to give a net a property, if its model lacks that one.
    pub(super) fn advice_if_missing(
        &self,
        catalogue: &Catalogue,
        model: &AnyModel,
        name: &str,
    ) -> Option<&'static str> {
        let is_missing = self.is_net(catalogue) && model.program.outline().claims().all(|it| it.name != name);
        is_missing.then_some(match name {
            NO_DEADLOCK => "pass --deadlock to give a net the property `no_deadlock`",
            _ => "pass --formulas FILE to give a net the properties in that file",
        })
    }

    /// The file and line that it comes from: the start of a net's file, or where the catalogue lists a model.
    pub(super) fn origin(&self, catalogue: &Catalogue) -> Result<(String, u32), Failure> {
        if self.is_net(catalogue) {
            return Ok((std::path::absolute(&self.name)?.to_string_lossy().into_owned(), 1));
        }
        let location = catalogue.location_of(&self.name)?;
        Ok((location.file().into(), location.line()))
    }

    /// Tells how to give properties to a net that has none.
    pub(super) fn note_if_bare_net(&self, catalogue: &Catalogue) {
        if self.is_net(catalogue) && self.formulas.is_empty() && !self.deadlock {
            note("note: --deadlock and --formulas FILE give a net properties to check");
        }
    }

    pub(super) fn refuse_overwriting(&self, outputs: &[&Path]) -> Result<(), String> {
        let net = Some(Path::new(&self.name)).filter(|path| has_net_extension(path));
        let inputs = self.formulas.iter().map(PathBuf::as_path).chain(net);
        let inputs: Vec<_> = inputs.flat_map(fs::canonicalize).collect();
        match outputs.iter().find(|output| fs::canonicalize(output).is_ok_and(|it| inputs.contains(&it))) {
            Some(output) => Err(format!("cannot write {}: it is the net or a file of its formulas", output.display())),
            None => Ok(()),
        }
    }

    /// A name in the catalogue is never taken for a file.
    fn is_net(&self, catalogue: &Catalogue) -> bool {
        has_net_extension(Path::new(&self.name)) && catalogue.location_of(&self.name).is_err()
    }
}

fn has_net_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| NET_EXTENSIONS.iter().any(|it| extension.eq_ignore_ascii_case(it)))
}
