//! Place/transition nets, as machines built at run time.

mod claim;
mod dependence;
mod encoding;
mod fingerprint;
mod firing;
mod ltl;
mod machine;
mod meaning;
mod read;
mod structure;
mod test;

use std::collections::HashSet;
use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use crate::{AnyModel, Error};
use claim::{Claim, Question};
use machine::NetMachine;
use read::Directory;
use structure::Structure;

pub(crate) const NO_DEADLOCK: &str = "no_deadlock";

/// A place/transition net, and what is to be checked of it.
///
/// A file that is malformed, beyond a limit, or about another kind of net gives [`Error::InvalidModel`].
///
/// ```
/// use statepack::{Verdict, net::Net};
///
/// let net = Net::parse(
///     r#"<pnml><net id="countdown">
///          <place id="left"><initialMarking><text>3</text></initialMarking></place>
///          <transition id="tick"/>
///          <arc id="a" source="left" target="tick"/>
///        </net></pnml>"#,
/// )?;
/// let report = net.deadlock(true).model()?.checker().run()?;
/// assert_eq!(report.verdict(), Verdict::Violated);
/// assert_eq!(report.trace("no_deadlock").unwrap().labels(), ["tick"; 3]);
/// # Ok::<(), statepack::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Net {
    structure: Arc<Structure>,
    directory: Arc<Directory>,
    formulas: Vec<Claim>,
    deadlock: bool,
}

impl Net {
    /// Reads a PNML file, or standard input for `-`.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        from_file(path.as_ref(), Self::parse)
    }

    /// Reads the text of a PNML file.
    pub fn parse(pnml: &str) -> Result<Self, Error> {
        let (structure, directory) = read::net(pnml).map_err(Error::InvalidModel)?;
        Ok(Net { structure: structure.into(), directory: directory.into(), formulas: Vec::new(), deadlock: false })
    }

    /// Adds each formula in a file of the Model Checking Contest, as a property that is named by its `id`.
    pub fn read_formulas(self, path: impl AsRef<Path>) -> Result<Self, Error> {
        from_file(path.as_ref(), |text| self.parse_formulas(text))
    }

    /// The same for the text of such a file.
    pub fn parse_formulas(mut self, xml: &str) -> Result<Self, Error> {
        self.formulas.extend(read::claims(xml, &self.structure, &self.directory).map_err(Error::InvalidModel)?);
        let mut names = HashSet::new();
        match self.formulas.iter().find(|claim| !names.insert(&claim.name)) {
            Some(claim) => Err(Error::InvalidModel(format!("two properties have the id `{}`", claim.name))),
            None => Ok(self),
        }
    }

    /// Whether to add the property `no_deadlock`, which holds if every reachable marking enables a transition.
    #[must_use]
    pub fn deadlock(self, deadlock: bool) -> Self {
        Net { deadlock, ..self }
    }

    /// The net as a model, with a rule for each transition and a field for each place.
    pub fn model(&self) -> Result<AnyModel, Error> {
        let no_deadlock = self.deadlock.then(|| Claim { name: NO_DEADLOCK.into(), question: Question::NoDeadlock });
        let claims: Vec<_> = self.formulas.iter().cloned().chain(no_deadlock).collect();
        AnyModel::of_wide_machine(NetMachine::new(&self.structure, &claims))
    }
}

fn from_file(path: &Path, parse: impl FnOnce(&str) -> Result<Net, Error>) -> Result<Net, Error> {
    let in_file = |problem: &dyn Display| Error::InvalidModel(format!("{}: {problem}", path.display()));
    parse(&read::text_of_file(path).map_err(|error| in_file(&error))?).map_err(|error| in_file(&error))
}
