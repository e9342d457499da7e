//! Holds real code to a model. Only the plain methods run here, so no verdict rests on a fast path.

pub(crate) mod driven;
#[cfg(feature = "logs")]
#[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "the commands use the rest"))]
pub mod json_text;
#[cfg(feature = "logs")]
pub(crate) mod log;
#[cfg(feature = "logs")]
#[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "`replay` uses the rest"))]
pub(crate) mod matching;
