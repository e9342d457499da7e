//! Checkpoints on disk: their directory and their framing.
//!
//! What a search puts in one is in `engine/search/saved/`. docs/formats.md gives the format.

mod fields;
mod sections;
mod store;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub(crate) use fields::{Decoder, Encoder};
pub(crate) use sections::{Kind, Reader, Unusable, Writer};
pub(crate) use store::{Generation, Store};

use crate::base::{Count, Error, Escaped};

/// Something that happened to the checkpoints of a search. It prints as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CheckpointEvent {
    /// The search was told to resume, but nothing is saved.
    StartedAfresh,
    /// The search goes on from a checkpoint.
    #[non_exhaustive]
    Resumed {
        /// The level that it goes on with.
        depth: u64,
        /// The states in the levels that were checked to their end.
        states: u64,
    },
    /// A checkpoint is damaged, so the one before it is tried.
    #[non_exhaustive]
    Damaged {
        /// Its file.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// The checkpoint that is resumed comes from a release that did not compare lowered code with the plain methods.
    NotCompared,
    /// Lowered code that proved wrong may have found the states of a checkpoint, so it is renamed and never resumed.
    #[non_exhaustive]
    SetAside {
        /// Its new name.
        path: PathBuf,
    },
    /// A checkpoint is on the disk, and synced.
    #[non_exhaustive]
    Saved {
        /// The level that a resumed search would go on with.
        depth: u64,
        /// The size of its file.
        bytes: u64,
        /// How long the search stood still for it.
        pause: Duration,
    },
    /// A checkpoint could not be written. The earlier ones are intact, and the search goes on.
    #[non_exhaustive]
    NotSaved {
        /// Why not.
        reason: String,
    },
}

impl fmt::Display for CheckpointEvent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::StartedAfresh => f.write_str("no checkpoint is saved, so the search starts afresh"),
            Self::Resumed { depth, states } => write!(f, "resumed at depth {depth}, after {}", Count(*states, "state")),
            Self::Damaged { path, reason } => write!(f, "{} is damaged: {}", Escaped(path.display()), Escaped(reason)),
            Self::NotCompared => f.write_str(
                "the checkpoint is from a release that did not compare its search with the plain methods. Its samples \
                 are tested, but only a fresh search is compared throughout",
            ),
            Self::SetAside { path } => {
                write!(f, "lowered code was wrong, so a checkpoint is set aside as {}", Escaped(path.display()))
            }
            Self::Saved { depth, bytes, .. } => write!(f, "saved at depth {depth}, in {}", Count(*bytes, "byte")),
            Self::NotSaved { reason } => write!(f, "no checkpoint was saved: {}", Escaped(reason)),
        }
    }
}

/// What a search is told about checkpoints.
#[derive(Clone, Default)]
pub(crate) struct Settings {
    /// Without one, nothing is saved.
    pub(crate) directory: Option<PathBuf>,
    pub(crate) every: Option<Duration>,
    pub(crate) resume: bool,
    pub(crate) on_event: Option<Arc<dyn Fn(CheckpointEvent) + Send + Sync>>,
}

impl Settings {
    const FURTHER_SEARCH: &str = "statepack-check-";
    const USUAL_INTERVAL: Duration = Duration::from_secs(60);
    /// Unless an interval is given, a search runs at least this many times as long as it last stood still. So all
    /// checkpoints but the latest cost at most 2% of the search.
    const WORK_PER_PAUSE: u32 = 50;

    /// The time from one checkpoint, for which the search stood still for `pause`, to the next.
    pub(crate) fn interval_after(&self, pause: Duration) -> Duration {
        self.every.unwrap_or(Self::USUAL_INTERVAL.max(pause * Self::WORK_PER_PAUSE))
    }

    pub(crate) fn tell(&self, event: CheckpointEvent) {
        if let Some(on_event) = &self.on_event {
            on_event(event);
        }
    }

    /// Renames the checkpoints of a check so that none is resumed, since wrong code may have found their states.
    pub(crate) fn set_aside(&self) -> Result<(), Error> {
        let Some(directory) = &self.directory else { return Ok(()) };
        let entries = std::fs::read_dir(directory).into_iter().flatten().flatten();
        let further = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(Self::FURTHER_SEARCH));
        for directory in further.map(|entry| entry.path()).chain([directory.clone()]) {
            Store::open(&directory, true)?.set_aside(|path| self.tell(CheckpointEvent::SetAside { path }))?;
        }
        Ok(())
    }

    /// The settings of a further search that one check of a property needs.
    pub(crate) fn of_check(&self, check: usize) -> Self {
        self.within(&format!("{}{check}", Self::FURTHER_SEARCH))
    }

    /// The settings of the search on one encoding of a machine. The first keeps the directory itself.
    pub(crate) fn of_encoding(&self, number: usize) -> Self {
        if number == 0 { self.clone() } else { self.within(&format!("statepack-encoding-{number}")) }
    }

    /// The same settings, with a directory within.
    pub(crate) fn within(&self, name: &str) -> Self {
        Settings { directory: self.directory.as_ref().map(|directory| directory.join(name)), ..self.clone() }
    }
}

impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Settings { directory, every, resume, .. } = self;
        let mut fields = f.debug_struct("Settings");
        fields.field("directory", directory).field("every", every).field("resume", resume).finish_non_exhaustive()
    }
}
