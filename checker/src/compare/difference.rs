//! A place where a fast path and a plain method disagree.

use std::sync::Mutex;

use crate::base::{Error, lock};
use crate::program::{Outline, Site};

/// Of several about one method, the least is reported.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Difference {
    /// Whether the state is made up, so that it need not be reachable.
    pub(crate) is_probe: bool,
    pub(crate) culprit: Culprit,
    pub(crate) site: Site,
    pub(crate) state: Vec<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Culprit {
    Code = 0,
    Footprint = 1,
    GuardDiagram = 2,
    Memo = 3,
    Compression = 4,
    Dependence = 5,
    Arithmetic = 6,
}

impl Culprit {
    const ALL: [Culprit; 7] = [
        Self::Code,
        Self::Footprint,
        Self::GuardDiagram,
        Self::Memo,
        Self::Compression,
        Self::Dependence,
        Self::Arithmetic,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Culprit::Code => "lowered code",
            Culprit::Footprint => "footprint",
            Culprit::GuardDiagram => "guard diagram",
            Culprit::Memo => "memo table",
            Culprit::Compression => "compressed successor",
            Culprit::Dependence => "dependence",
            Culprit::Arithmetic => "arithmetic",
        }
    }
}

impl Difference {
    /// In a checkpoint or a note to other members, so many words come before the state: 1 for a rule or 0 for a
    /// property, the instance or check, the `Culprit`, and 1 if the state is made up.
    const HEAD: usize = 4;

    /// Keeps the least for each method, in the order of the methods.
    pub(crate) fn keep_one_a_method(all: &mut Vec<Difference>, outline: &Outline) {
        all.sort_unstable_by(|a, b| (outline.first_site(a.site), a).cmp(&(outline.first_site(b.site), b)));
        all.dedup_by_key(|difference| outline.first_site(difference.site));
    }

    pub(crate) fn encode(all: &[Difference]) -> Vec<u64> {
        let words = |Difference { is_probe, culprit, site, state }: &Difference| {
            [&site.to_words(), &[*culprit as u64, (*is_probe).into()], &state[..]].concat()
        };
        all.iter().flat_map(words).collect()
    }

    /// `None` if the words are not about this model.
    pub(crate) fn decode(words: &[u64], outline: &Outline) -> Option<Vec<Difference>> {
        let one = |words: &[u64]| {
            let (&[kind, number, culprit, is_probe], state) = words.split_first_chunk::<{ Self::HEAD }>()?;
            let site = Site::from_words([kind, number]);
            let culprit = *Culprit::ALL.get(culprit as usize)?;
            let difference = Difference { is_probe: is_probe == 1, culprit, site, state: state.to_vec() };
            (outline.has(site) && state.len() == outline.words()).then_some(difference)
        };
        words.chunks(Self::HEAD + outline.words()).map(one).collect()
    }
}

/// Why an attempt that compares has ended with [`Error::Disagreement`].
#[derive(Debug, Default)]
pub(crate) struct Differences(Mutex<Distrust>);

#[derive(Debug, Default)]
pub(crate) struct Distrust {
    /// None if a trace did not replay and no method was to blame.
    pub(crate) differences: Vec<Difference>,
    /// Whether a checkpoint told of it, so that it was made without lowered code.
    pub(crate) is_saved: bool,
}

impl Differences {
    pub(crate) fn end_attempt(&self, distrust: Distrust) -> Error {
        *lock(&self.0) = distrust;
        Error::Disagreement("lowered code differs from the plain methods".into())
    }

    pub(crate) fn has_any(&self) -> bool {
        !lock(&self.0).differences.is_empty()
    }

    pub(crate) fn take(&self) -> Distrust {
        std::mem::take(&mut lock(&self.0))
    }
}
