//! The places and transitions of a net.

#[derive(Clone, Debug, Default)]
pub(super) struct Structure {
    pub(super) name: String,
    pub(super) places: Vec<Place>,
    pub(super) transitions: Vec<Transition>,
}

#[derive(Clone, Debug)]
pub(super) struct Place {
    /// What traces call it. No other place has the same.
    pub(super) name: String,
    pub(super) tokens: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Transition {
    /// What traces call it. No other transition has the same.
    pub(super) name: String,
    /// One for each place that it takes from or gives to, in the order of the places.
    pub(super) arcs: Vec<Arcs>,
}

/// The weights between a transition and one place, of which at least one is not zero.
#[derive(Clone, Copy, Debug)]
pub(super) struct Arcs {
    pub(super) place: usize,
    pub(super) takes: u32,
    pub(super) gives: u32,
}

impl Transition {
    pub(super) fn inputs(&self) -> impl Iterator<Item = &Arcs> + Clone {
        self.arcs.iter().filter(|arcs| arcs.takes > 0)
    }
}

impl Arcs {
    pub(super) fn change(self) -> i64 {
        i64::from(self.gives) - i64::from(self.takes)
    }
}
