//! Protocol-Bench: protocol verification tasks for language models, scored by replay.
//!
//! ```
//! use protocol_bench::{SubmissionKind, Mode, Submission, published};
//!
//! let tasks = published()?;
//! let mut replies = Submission::new(SubmissionKind::Completions);
//! for task in tasks.iter() {
//!     let prompt = task.prompt(Mode::Spec)?;
//! #   let ask = |_| r#"It holds: {"violated": false}"#;
//!     replies.insert(&task.facts().id, &ask(prompt).into());
//! }
//! assert_eq!(replies.score(&tasks)?.balanced_accuracy, 0.5);
//! # Ok::<(), protocol_bench::Error>(())
//! ```

mod answer;
mod baseline;
pub mod cli;
mod compare;
mod error;
mod export;
mod files;
mod generate;
mod guess;
mod parallel;
mod progress;
mod prompt;
mod published;
#[cfg(feature = "python")]
mod python;
mod random;
mod replay;
mod reply;
mod rules;
mod score;
mod source;
mod statistics;
mod submission;
mod task;
mod task_set;
mod text;
mod walk;
mod wireless;

pub use answer::{Answer, Status};
pub use baseline::Baseline;
pub use compare::Comparison;
pub use error::Error;
pub use export::Row;
pub use generate::{Difficulty, generate};
pub use prompt::Mode;
pub use published::published;
pub use replay::Replay;
pub use score::{Outcome, Score, TaskScore};
pub use statistics::{FamilyScore, Interval, LengthScore, Shares};
pub use submission::{Submission, SubmissionKind};
pub use task::{Edge, Facts, Field, Label, Step, Task};
pub use task_set::{Info, TaskSet};
pub use wireless::wireless;
