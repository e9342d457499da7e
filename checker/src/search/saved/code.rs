//! Which code found the states of a checkpoint, so that a resumed search trusts no more than an unbroken one.

use super::keeper::Keeper;
use super::{CODE, IDENTITY, JOINT, Task};
use crate::Error;
use crate::checkpoint::{Decoder, Encoder, Generation, Reader, Unusable};
use crate::compare::{Difference, News};
use crate::program::Outline;
use crate::search::Options;

/// A checkpoint without its section was made by the model as it was lowered.
#[derive(Default)]
pub(super) struct Code {
    is_plain: bool,
    distrusts_all: bool,
    /// Their methods ran as plain Rust.
    differences: Vec<Difference>,
}

impl Code {
    pub(super) fn encode(options: &Options) -> Option<Encoder> {
        let (differences, distrusts_all) =
            options.differences.as_ref().map_or((&[][..], false), |it| (&it.known, it.distrusts_all));
        let mut out = Encoder::default();
        out.number(options.is_plain.into()).number(distrusts_all.into()).list(&Difference::encode(differences));
        (options.is_plain || !differences.is_empty()).then_some(out)
    }

    pub(super) fn read(reader: &mut Reader, outline: &Outline) -> Result<Self, Unusable> {
        let Some(payload) = reader.next_if(CODE)? else { return Ok(Code::default()) };
        let mut fields = Decoder(&payload);
        let (is_plain, distrusts_all) = (fields.number()? == 1, fields.number()? == 1);
        Ok(Code {
            is_plain,
            distrusts_all,
            differences: Difference::decode(&fields.list()?, outline).ok_or_else(Unusable::malformed)?,
        })
    }

    pub(super) fn confirm(&self, options: &Options) -> Result<(), Unusable> {
        if options.is_plain && !self.is_plain {
            return Err(Unusable::Refused("lowered code found its states, and a plain search trusts none".into()));
        }
        Ok(())
    }
}

impl Task<'_> {
    /// Ends this attempt if the saved search had found differences, so that the next goes on without their code.
    pub(super) fn adopt_saved_differences(self, keeper: &mut Keeper) -> Result<(), Error> {
        let Some(current) = &self.options.differences else { return Ok(()) };
        let generations = keeper.shelf().store.generations().to_vec();
        // Whatever is wrong with a checkpoint is reported when it is loaded.
        let saved = generations.into_iter().find_map(|generation| self.read_code(generation, keeper).ok());
        let Code { mut differences, distrusts_all, .. } = saved.unwrap_or_default();
        differences.retain(|difference| !current.known.contains(difference));
        self.options.report(self.program.outline(), differences, true)?;
        match self.options.team.any(distrusts_all && !current.distrusts_all)? {
            true => Err(current.end_attempt(News { differences: Vec::new(), are_saved: true })),
            false => Ok(()),
        }
    }

    fn read_code(self, generation: Generation, keeper: &mut Keeper) -> Result<Code, Unusable> {
        let mut reader = keeper.shelf().store.read(generation)?;
        keeper.identity.confirm(&reader.section(IDENTITY)?)?;
        reader.next_if(JOINT)?;
        Code::read(&mut reader, self.program.outline())
    }
}
