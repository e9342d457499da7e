//! Which code found the states of a checkpoint, so that a resumed search trusts no more than an unbroken one.

use super::saver::Saver;
use super::{CODE, IDENTITY, JOINT, Task};
use crate::base::Error;
use crate::compare::{Difference, Distrust};
use crate::engine::options::Options;
use crate::program::Outline;
use crate::store::checkpoint::{Decoder, Encoder, Generation, Reader, Unusable};

/// A checkpoint without its section was made by the model as it was lowered.
#[derive(Default)]
pub(super) struct Code {
    is_plain: bool,
    /// The differences that made it plain, if the user did not.
    distrust: Option<Vec<Difference>>,
}

impl Code {
    pub(super) fn encode(options: &Options) -> Option<Encoder> {
        let (mut out, differences) = (Encoder::default(), options.distrust.as_deref());
        out.number(differences.is_some().into()).list(&Difference::encode(differences.unwrap_or_default()));
        options.is_plain.then_some(out)
    }

    pub(super) fn read(reader: &mut Reader, outline: &Outline) -> Result<Self, Unusable> {
        let Some(payload) = reader.next_if(CODE)? else { return Ok(Code::default()) };
        let mut fields = Decoder(&payload);
        let is_distrustful = fields.number()? == 1;
        let differences = Difference::decode(&fields.list()?, outline).ok_or_else(Unusable::malformed)?;
        Ok(Code { is_plain: true, distrust: is_distrustful.then_some(differences) })
    }

    pub(super) fn confirm(&self, options: &Options) -> Result<(), Unusable> {
        if options.is_plain && !self.is_plain {
            return Err(Unusable::Refused("lowered code found its states, and a plain search trusts none".into()));
        }
        Ok(())
    }
}

impl Task<'_> {
    /// Ends this attempt if the saved search had given up its lowered code, so that the next goes on without it.
    pub(super) fn adopt_saved_differences(self, saver: &mut Saver) -> Result<(), Error> {
        let Some(attempt) = &self.options.differences else { return Ok(()) };
        let generations = saver.committed().store.generations().to_vec();
        // Whatever is wrong with a checkpoint is reported when it is loaded.
        let saved = generations.into_iter().find_map(|generation| self.read_code(generation, saver).ok());
        let distrust = saved.and_then(|code| code.distrust);
        if !self.options.peers.any(distrust.is_some())? {
            return Ok(());
        }
        let differences = self.options.of_all_members(self.program.outline(), distrust.unwrap_or_default())?;
        Err(attempt.end_attempt(Distrust { differences, is_saved: true }))
    }

    fn read_code(self, generation: Generation, saver: &mut Saver) -> Result<Code, Unusable> {
        let mut reader = saver.committed().store.read(generation)?;
        saver.identity.confirm(&reader.section(IDENTITY)?)?;
        reader.next_if(JOINT)?;
        Code::read(&mut reader, self.program.outline())
    }
}
