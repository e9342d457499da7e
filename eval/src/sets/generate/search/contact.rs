//! How a property meets two edited rules. Two properties that meet them alike give a reader of single rules no clue.

use super::survey::Claim;
use crate::base::Random;
use crate::sets::generate::compose::Draft;

/// The fields that each premise and each demand of a draft names, as a bit for each.
pub(super) struct Contacts {
    premises: Vec<u64>,
    demands: Vec<u64>,
}

impl Contacts {
    pub fn new(draft: &Draft) -> Self {
        let premises = draft.premises.iter().map(|premise| draft.fields_in(premise)).collect();
        let demands = draft.demands.iter().map(|demand| draft.fields_in(&demand.condition)).collect();
        Contacts { premises, demands }
    }

    /// Keeps in each list the claims whose contact with some fields is also in the other. None if that leaves none.
    pub fn keep_matched(&self, claims: &mut [Vec<Claim>; 2], fields: u64) -> Option<()> {
        for side in 0..2 {
            let mut others = Vec::from_iter(claims[1 - side].iter().map(|claim| self.contact(claim, fields)));
            others.sort_unstable();
            others.dedup();
            claims[side].retain(|claim| others.binary_search(&self.contact(claim, fields)).is_ok());
            claims[side].first()?;
        }
        Some(())
    }

    /// A claim from each of two matched lists. They have the same contact, and differ in as few other fields as any do.
    pub fn pick(&self, claims: &[Vec<Claim>; 2], fields: u64, random: &mut Random) -> [Claim; 2] {
        let all = claims[0].iter().flat_map(|first| claims[1].iter().map(move |second| [*first, *second]));
        let mut matched = Vec::from_iter(all.filter(|it| self.contact(&it[0], fields) == self.contact(&it[1], fields)));
        random.shuffle(&mut matched);
        let assumed = |claim: &Claim| self.premises[claim.premises[0]] | self.premises[claim.premises[1]];
        let distance = |[first, second]: &[Claim; 2]| {
            (assumed(first) ^ assumed(second)).count_ones()
                + (self.demands[first.demand] ^ self.demands[second.demand]).count_ones()
        };
        matched.into_iter().min_by_key(distance).expect("the lists are matched")
    }

    /// The premises and the demand that name any of the fields, each counted from 1, as one number.
    fn contact(&self, claim: &Claim, fields: u64) -> u64 {
        let part = |named: &[u64], at: usize| if named[at] & fields == 0 { 0 } else { at as u64 + 1 };
        let [first, second] = claim.premises.map(|premise| part(&self.premises, premise));
        first.min(second) << 32 | first.max(second) << 16 | part(&self.demands, claim.demand)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_claims_match_only_if_they_differ_away_from_the_edited_rules() {
        // The edited rules name the first field alone.
        let contacts = Contacts { premises: vec![0b001, 0b001, 0b010, 0b100], demands: vec![0b010, 0b100, 0b011] };
        let claim = |first, second, demand| Claim { premises: [first, second], demand };
        let (own, far, near) = (claim(0, 2, 0), claim(0, 3, 1), claim(0, 3, 0));
        let mut claims = [vec![own, claim(2, 3, 2)], vec![claim(1, 2, 0), far, near, claim(0, 2, 2), claim(2, 3, 0)]];
        assert_eq!(contacts.keep_matched(&mut claims, 0b001), Some(()));
        assert_eq!(claims, [vec![own], vec![far, near]]);
        assert_eq!(contacts.pick(&claims, 0b001, &mut Random::named("")), [own, near]);
        assert_eq!(contacts.keep_matched(&mut claims, 0b011), None);
    }
}
