//! Finds a safe machine and a violated one whose text does not say which is which.
//!
//! A protocol is repaired in two ways, each by one edit. The two variants make a pair only if each keeps a property that the other
//! breaks. A coin then picks one of those properties for both. So the same rules are as likely to be safe as violated,
//! and so is the same property. The two properties also have the same contact with the edits, so a careful
//! clause beside a property's fields is no sign of safety.

mod contact;
mod explored;
mod scale;
mod states;
mod survey;
mod tabled;

use super::compose::{Draft, Edit, Family};
use crate::base::Random;
use crate::models::{Compiled, Rules, Step};
use contact::Contacts;
use explored::Explored;
pub(super) use scale::Scale;
use survey::{Claim, Survey};

/// How many protocols are drawn for a pair, and how many in a row may have too few flaws of the depth that is wanted.
const DRAWS: usize = 20_000;
const DRAWS_WITHOUT_FLAWS: usize = 1_000;
/// How many of a protocol's flawed claims are tried.
const CLAIMS: usize = 2_000;
/// Where the first walks miss less of a graph than this, the rest leave few flaws.
const HIDDEN_PERCENT: usize = 72;

/// The search among the variants of one protocol.
struct Search<'a> {
    draft: &'a Draft,
    scale: &'a Scale,
    unedited: Survey,
    contacts: Contacts,
}

/// A path, and the claims that a protocol first breaks at its end.
struct Flaw {
    rules: Vec<usize>,
    claims: Vec<Claim>,
}

/// A protocol with one edit.
struct Variant {
    edit: Edit,
    /// The fields of the edited rule, before and after the edit.
    fields: u64,
    /// The claims that the edit may repair, in order. Once there is a survey, it does repair them.
    repaired: Vec<Claim>,
    survey: Option<Survey>,
}

/// The safe half and the violated half, and what their fields mean.
pub(super) struct Pair {
    pub halves: [Rules; 2],
    pub setting: String,
}

/// A pair, or else how many protocols were drawn in vain.
pub(super) fn pair(family: &'static Family, scale: &Scale, random: &mut Random) -> Result<Pair, usize> {
    let (mut drawn, mut last_flawed) = (0, 0);
    while drawn < DRAWS.min(last_flawed + DRAWS_WITHOUT_FLAWS) {
        drawn += 1;
        let Some((draft, explored)) = scale.protocol(family, random) else { continue };
        let unedited = Survey::new(&draft, explored, &scale.steps, random);
        let mut search = Search { draft: &draft, scale, unedited, contacts: Contacts::new(&draft) };
        let Some(flaws) = search.flaws(random) else { continue };
        last_flawed = drawn;
        if let Some(halves) = search.halves(&flaws, random) {
            return Ok(Pair { halves, setting: draft.notes.join(" ") });
        }
    }
    Err(drawn)
}

impl Search<'_> {
    /// Some of the protocol's flaws. None if it has too few to be worth editing.
    fn flaws(&mut self, random: &mut Random) -> Option<Vec<Flaw>> {
        let (survey, Scale { walked_steps, difficulty, fewest_claims, .. }) = (&mut self.unedited, self.scale);
        survey.walk(walked_steps / 16);
        let hidden = survey.hidden_states(*difficulty.steps().start());
        if *walked_steps > 0 && 100 * hidden < HIDDEN_PERCENT * survey.explored.size() {
            return None;
        }
        survey.walk(*walked_steps);
        let mut found = survey.flawed_claims();
        random.shuffle(&mut found);
        found.truncate(CLAIMS);
        found.sort_unstable();
        let flaw = |found: &[(usize, Claim)]| Flaw {
            rules: survey.explored.rules_to(found[0].0),
            claims: found.iter().map(|&(_, claim)| claim).collect(),
        };
        (found.len() >= *fewest_claims).then(|| found.chunk_by(|first, second| first.0 == second.0).map(flaw).collect())
    }

    /// Looks for two edits that repair different flaws.
    fn halves(&mut self, flaws: &[Flaw], random: &mut Random) -> Option<[Rules; 2]> {
        let (mut edits, mut variants) = (self.draft.edits(), Vec::<Variant>::new());
        random.shuffle(&mut edits);
        for edit in edits {
            let Some(mut latest) = self.variant(edit, flaws) else { continue };
            for earlier in variants.iter_mut().filter(|earlier| earlier.edit.rule != edit.rule) {
                if let Some(halves) = self.crossed([earlier, &mut latest], random) {
                    return Some(halves);
                }
            }
            variants.push(latest);
        }
        None
    }

    /// None unless an edit blocks every known way to some of the flaws, and leaves others.
    fn variant(&mut self, edit: Edit, flaws: &[Flaw]) -> Option<Variant> {
        flaws.iter().find(|flaw| flaw.rules.contains(&edit.rule))?;
        let machine = self.unedited.explored.machine();
        let step = Step::new(&self.draft.written(edit.rule, Some(edit)), &|name| machine.slot(name)).ok()?;
        let next = |state, &rule: &usize| {
            let step = if rule == edit.rule { &step } else { &machine.steps()[rule] };
            step.apply(state).filter(|&next| next != Compiled::OUT_OF_RANGE)
        };
        let is_blocked = |flaw: &&Flaw| {
            flaw.rules.contains(&edit.rule) && flaw.rules.iter().try_fold(machine.start(), next).is_none()
        };
        let blocked = Vec::from_iter(flaws.iter().filter(is_blocked));
        if blocked.is_empty() || blocked.len() == flaws.len() {
            return None;
        }
        let kept = self.unedited.explored.kept_by(&step, edit.rule);
        // An edit that cuts off this much seldom leaves a graph that is large enough.
        if kept.count() < self.scale.states.start() * 4 / 5 {
            return None;
        }
        let claims = blocked.iter().flat_map(|flaw| &flaw.claims).copied();
        let mut repaired = Vec::from_iter(claims.filter(|&claim| self.unedited.keeps_within(&kept, claim)));
        repaired.sort_unstable();
        (!repaired.is_empty()).then(|| Variant { edit, fields: self.draft.fields_around(edit), repaired, survey: None })
    }

    /// A pair, if each of two variants keeps a claim that the other breaks. The cheaper tests come first.
    fn crossed(&self, mut variants: [&mut Variant; 2], random: &mut Random) -> Option<[Rules; 2]> {
        let (contacts, fields) = (&self.contacts, variants[0].fields | variants[1].fields);
        let mut claims = [0, 1].map(|safe| {
            let others = &variants[1 - safe].repaired;
            Vec::from_iter(variants[safe].repaired.iter().copied().filter(|it| others.binary_search(it).is_err()))
        });
        contacts.keep_matched(&mut claims, fields)?;
        for (safe, variant) in variants.iter_mut().enumerate() {
            self.survey(variant, random);
            claims[safe].retain(|claim| variant.repaired.binary_search(claim).is_ok());
            contacts.keep_matched(&mut claims, fields)?;
        }
        for steps in [0, self.scale.walked_steps / 16, self.scale.walked_steps / 4, self.scale.walked_steps] {
            for safe in 0..2 {
                variants[1 - safe].survey.as_mut()?.walk(steps);
                let [kept, broken] = [variants[safe].survey.as_ref()?, variants[1 - safe].survey.as_ref()?];
                claims[safe].retain(|&claim| is_fit(claim, kept.explored.machine(), broken));
                contacts.keep_matched(&mut claims, fields)?;
            }
        }
        let safe = random.below(2);
        let property = contacts.pick(&claims, fields, random)[safe].property(self.draft);
        let half = |half: usize| Rules { property: property.clone(), ..self.draft.machine(Some(variants[half].edit)) };
        Some([half(safe), half(1 - safe)])
    }

    /// Searches a variant, unless that is done. One of the wrong size repairs nothing.
    fn survey(&self, variant: &mut Variant, random: &mut Random) {
        if variant.survey.is_none() {
            let explored = Explored::new(self.draft.machine(Some(variant.edit)), *self.scale.states.end());
            let explored = explored.filter(|explored| self.scale.states.contains(&explored.size()));
            variant.survey = explored.map(|explored| Survey::new(self.draft, explored, &self.scale.steps, random));
            variant.repaired.retain(|&claim| variant.survey.as_ref().is_some_and(|it| it.keeps_tightly(claim)));
        }
    }
}

fn is_fit(claim: Claim, safe: &Compiled, violated: &Survey) -> bool {
    let Some(bad) = violated.flaw(claim) else { return false };
    // The safe half can take the last step too, from a state that it never reaches. So the property is no proof.
    let (before, rule) = violated.explored.path_back(bad).next().expect("a counterexample has steps");
    safe.steps()[rule].apply(before) == Some(violated.explored.graph.states()[bad])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::task::Difficulty;

    #[test]
    fn a_depth_at_which_no_protocol_has_flaws_is_given_up_early() {
        let scale = Scale::of(Difficulty::Easy, Some(100..=100));
        let found = pair(Family::named(&["association"])[0], &scale, &mut Random::named("deep"));
        assert_eq!(found.err(), Some(DRAWS_WITHOUT_FLAWS));
    }
}
