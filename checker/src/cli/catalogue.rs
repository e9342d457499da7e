//! Models by name, such as `krack` or `two_phase:9`.

use std::fmt;
use std::panic::Location;

use crate::api::AnyModel;
use crate::base::{Error, Escaped};
use crate::model::Model;

/// A name less like every known one than this gets no suggestion.
const LEAST_SIMILARITY: f64 = 0.7;

/// Builds a model when it is asked for, such as `AnyModel::of::<TwoPhase<3>>`.
pub type Build = fn() -> Result<AnyModel, Error>;

/// The sizes of a model with one `usize` const generic, for [`Catalogue::family`]: `sizes!(TwoPhase: 1, 2, 3)`.
///
/// For a model with more generics, name the size: `sizes!(N in 4, 8 => Window<N, { N / 2 }, true>)`.
#[macro_export]
macro_rules! sizes {
    ($name:ident in $($size:literal),+ => $model:ty) => {
        [$({
            const $name: usize = $size;
            ($name, $crate::AnyModel::of::<$model> as $crate::cli::Build)
        }),+]
    };
    ($($model:ident)::+ : $($size:literal),+ $(,)?) => {
        $crate::sizes!(@each ($($model)::+) $($size)+)
    };
    (@each $model:tt $($size:literal)+) => {
        [$($crate::sizes!(@one $model $size)),+]
    };
    (@one ($($model:tt)+) $size:literal) => {
        ($size, $crate::AnyModel::of::<$($model)+<$size>> as $crate::cli::Build)
    };
}

/// The models that a command line offers.
#[derive(Clone, Debug, Default)]
pub struct Catalogue {
    entries: Vec<Entry>,
}

/// A model, or a family of them that differ in size.
#[derive(Clone, Debug)]
pub struct Entry {
    name: String,
    description: String,
    members: Members,
    /// The call that added it.
    location: &'static Location<'static>,
}

#[derive(Clone, Debug)]
enum Members {
    One(Build),
    Sized(Vec<(usize, Build)>),
}

/// Why a name gives no model. Its message says what to type instead.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LookupError(String);

impl Catalogue {
    /// An empty catalogue.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a model that has no size.
    ///
    /// # Panics
    /// If the name is taken or has a colon in it.
    #[must_use]
    #[track_caller]
    pub fn model<M: Model>(self, name: &str, description: &str) -> Self {
        self.built(name, description, AnyModel::of::<M>)
    }

    /// As [`model`](Self::model), for one that a function builds, such as a [`Machine`](crate::Machine).
    #[must_use]
    #[track_caller]
    pub fn built(self, name: &str, description: &str, build: Build) -> Self {
        self.with(name, description, Members::One(build))
    }

    /// Adds a model that is asked for as `name:size`. [`sizes!`](crate::sizes) writes the list.
    ///
    /// # Panics
    /// If the name is taken or has a colon in it, or if there are no sizes or one is repeated.
    #[must_use]
    #[track_caller]
    pub fn family(self, name: &str, description: &str, sizes: impl IntoIterator<Item = (usize, Build)>) -> Self {
        let mut sizes: Vec<_> = sizes.into_iter().collect();
        sizes.sort_unstable_by_key(|&(size, _)| size);
        assert!(!sizes.is_empty() && sizes.is_sorted_by(|a, b| a.0 < b.0), "{name:?} needs one or more distinct sizes");
        self.with(name, description, Members::Sized(sizes))
    }

    /// The entries in the order they were added.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Builds the model called `name` or `name:size`.
    pub fn find(&self, wanted: &str) -> Result<AnyModel, LookupError> {
        let (entry, size) = self.entry(wanted)?;
        let name = &entry.name;
        let build = match (&entry.members, size) {
            (Members::One(build), None) => build,
            (Members::One(_), Some(_)) => {
                return Err(LookupError(format!("`{name}` takes no size; did you mean `{name}`?")));
            }
            (Members::Sized(sizes), size) => {
                let (nearest, build) = nearest_size(sizes, size);
                if size.and_then(|size| size.parse().ok()) != Some(*nearest) {
                    let problem = size.map_or("needs a size".into(), |size| format!("has no size `{size}`"));
                    let known = entry.size_list();
                    let advice = format!("did you mean `{name}:{nearest}`? Its sizes are {known}");
                    return Err(LookupError(format!("`{name}` {problem}; {advice}")));
                }
                build
            }
        };
        build().map_err(|error| LookupError(error.to_string()))
    }

    /// Where in the source the model called `name` or `name:size` was added.
    pub(super) fn location_of(&self, wanted: &str) -> Result<&'static Location<'static>, LookupError> {
        Ok(self.entry(wanted)?.0.location)
    }

    fn entry<'a>(&self, wanted: &'a str) -> Result<(&Entry, Option<&'a str>), LookupError> {
        let (name, size) = wanted.split_once(':').map_or((wanted, None), |(name, size)| (name, Some(size)));
        Ok((self.entries.iter().find(|entry| entry.name == name).ok_or_else(|| self.unknown(name, size))?, size))
    }

    fn unknown(&self, name: &str, size: Option<&str>) -> LookupError {
        if std::path::Path::new(name).is_file() {
            let advice = "only a Petri net is read from one, and its name must end in .pnml, .xml or .tapn. Any other \
                          model is compiled in, so put it in a crate whose `main` runs a `statepack::cli::Catalogue`";
            return LookupError(format!("`{name}` is a file, but {advice}"));
        }
        let typed = name.to_lowercase();
        let similarity = |entry: &Entry| {
            let known = entry.name.to_lowercase();
            // A memorable part of a long name, such as `krack`, is a likelier slip than a typo.
            let bonus = if typed.len() > 2 && known.contains(&typed) { 1.0 } else { 0.0 };
            strsim::jaro(&typed, &known) + bonus
        };
        let scored = self.entries.iter().rev().map(|entry| (similarity(entry), entry));
        let advice = match scored.filter(|(score, _)| *score >= LEAST_SIMILARITY).max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, Entry { name, members: Members::One(_), .. })) => format!("did you mean `{name}`?"),
            Some((_, Entry { name, members: Members::Sized(sizes), .. })) => {
                format!("did you mean `{name}:{}`?", nearest_size(sizes, size).0)
            }
            None => "the `models` command lists them".into(),
        };
        LookupError(format!("there is no model `{name}`; {advice}"))
    }

    #[track_caller]
    fn with(mut self, name: &str, description: &str, members: Members) -> Self {
        assert!(!name.contains(':'), "the name {name:?} has a colon, which would start a size");
        assert!(self.entries.iter().all(|entry| entry.name != name), "the catalogue already has {name:?}");
        self.entries.push(Entry {
            name: name.into(),
            description: description.into(),
            members,
            location: Location::caller(),
        });
        self
    }
}

fn nearest_size<'a>(sizes: &'a [(usize, Build)], typed: Option<&str>) -> &'a (usize, Build) {
    let wanted = typed.and_then(|size| size.parse::<u128>().ok()).unwrap_or(0);
    sizes.iter().min_by_key(|(size, _)| wanted.abs_diff(*size as u128)).expect("a family has a size")
}

impl Entry {
    /// The name, without a size.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it models, in a line.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// The sizes in rising order, or none if it takes no size.
    pub fn sizes(&self) -> Vec<usize> {
        match &self.members {
            Members::One(_) => Vec::new(),
            Members::Sized(sizes) => sizes.iter().map(|&(size, _)| size).collect(),
        }
    }

    /// Such as `1-10, 20`.
    pub(super) fn size_list(&self) -> String {
        let run = |run: &[usize]| match run {
            [first, .., last] => format!("{first}-{last}"),
            _ => run[0].to_string(),
        };
        self.sizes().chunk_by(|a, b| a + 1 == *b).map(run).collect::<Vec<_>>().join(", ")
    }
}

impl fmt::Display for LookupError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Escaped(&self.0).fmt(f)
    }
}

impl std::error::Error for LookupError {}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::program::Program;

    /// Its error tells which size was built.
    struct Unbuildable<const N: usize>;

    impl<const N: usize> Model for Unbuildable<N> {
        fn program() -> Result<Box<dyn Program>, String> {
            Err(format!("built {N}"))
        }

        fn from_words(_: &[u64]) -> Self {
            Self
        }
    }

    #[test]
    fn a_name_builds_its_model_or_suggests_the_nearest() {
        let catalogue = Catalogue::new().model::<Unbuildable<0>>("ieee_4way_handshake_krack", "").family(
            "two_phase",
            "",
            sizes!(self::Unbuildable: 20, 1, 2, 3),
        );
        for (typed, message) in [
            ("ieee_4way_handshake_krack", "built 0"),
            ("two_phase:20", "built 20"),
            ("two_phase:4", "`two_phase` has no size `4`; did you mean `two_phase:3`? Its sizes are 1-3, 20"),
            ("two_phase:", "`two_phase` has no size ``; did you mean `two_phase:1`? Its sizes are 1-3, 20"),
            ("two_phase", "`two_phase` needs a size; did you mean `two_phase:1`? Its sizes are 1-3, 20"),
            ("twophase:2", "there is no model `twophase`; did you mean `two_phase:2`?"),
            ("KRACK", "there is no model `KRACK`; did you mean `ieee_4way_handshake_krack`?"),
            ("\x1b[2J", "there is no model `\\u{1b}[2J`; the `models` command lists them"),
        ] {
            assert_eq!(catalogue.find(typed).unwrap_err().to_string(), message);
        }
        assert!(catalogue.find("src/lib.rs").unwrap_err().to_string().contains("model is compiled in"));
        assert!(catalogue.find("ieee_4way_handshake_krack:2").unwrap_err().to_string().contains("takes no size"));
    }
}
