//! Properties, and their kinds.

use std::ops::Range;

use serde::Serialize;

use crate::state::encoding::{Bounds, Layout};

/// A property, with one check for each choice of its arguments.
#[derive(Clone, Debug)]
pub struct Property {
    /// Its name, which is unique in the model.
    pub name: String,
    /// What it claims.
    pub kind: PropertyKind,
    /// The numbers of its checks.
    pub checks: Range<usize>,
    /// Whether as many checks follow those, each the `after` of one of them.
    pub has_after: bool,
    /// The type of each parameter. From one check to the next, the last changes fastest.
    pub parameters: Vec<(&'static Layout, Bounds)>,
    /// The parts of a state that it may read, such as `.members.*.phase`. The empty path is all of it.
    pub reads: &'static [&'static str],
    /// Code in it that tells parties apart.
    pub bias: Option<String>,
}

impl Property {
    pub(crate) fn new(name: String, kind: PropertyKind, checks: Range<usize>) -> Self {
        Property { name, kind, checks, has_after: false, parameters: Vec::new(), reads: &[""], bias: None }
    }

    /// Its checks, and those of its `after`.
    pub(crate) fn all_checks(&self) -> Range<usize> {
        self.checks.start..self.checks.end + usize::from(self.has_after) * self.checks.len()
    }

    /// The `after` of one of its checks.
    pub(crate) fn after(&self, check: usize) -> Option<usize> {
        self.has_after.then_some(check + self.checks.len())
    }

    /// Whether it is about paths, so that only the whole graph decides it.
    pub(crate) fn is_liveness(&self) -> bool {
        matches!(self.kind, PropertyKind::Recoverable | PropertyKind::Eventually)
    }
}

/// What a property claims.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum PropertyKind {
    /// True in every reachable state.
    Always,
    /// True in some reachable state.
    Sometimes,
    /// True in every reachable state with no enabled rule.
    Terminal,
    /// From every reachable state, some path makes it true.
    Recoverable,
    /// Every fair run makes it true.
    Eventually,
}

impl PropertyKind {
    /// The attribute that marks it, such as `always`.
    pub fn name(self) -> &'static str {
        match self {
            PropertyKind::Always => "always",
            PropertyKind::Sometimes => "sometimes",
            PropertyKind::Terminal => "terminal",
            PropertyKind::Recoverable => "recoverable",
            PropertyKind::Eventually => "eventually",
        }
    }
}
