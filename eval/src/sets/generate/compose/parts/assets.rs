//! Keys, contexts and the like. A party's asset field holds the number of the run that installed it, or 0.

use crate::base::Random;
use crate::sets::generate::compose::procedure::{Message, Procedure, Step};

/// One more party installs an asset.
pub(super) fn asset(procedure: &mut Procedure, random: &mut Random) -> Option<()> {
    let party = *random.pick(&procedure.parties());
    procedure.install_of(party).is_none().then(|| _ = procedure.installing(party, random))
}

/// An asset lapses unless a later run renews it.
pub(super) fn lifetime(procedure: &mut Procedure, random: &mut Random) -> Option<()> {
    let party = *random.pick(&procedure.parties());
    let (install, asset) = (procedure.installing(party, random), procedure.asset(party));
    let left = procedure.start_timer(format!("{party}_lifetime"), install, random)?;
    let idle = if install.before + install.after > 0 { format!("{party}_state == 0 |") } else { String::new() };
    procedure.draft.rule(
        format!("expire_{asset}"),
        &format!("{asset} > 0; {left} == 0; {idle} -> {asset} = 0"),
        random,
    );
    Some(())
}

impl Procedure {
    /// The step at which a party installs its asset. It is given one if it has none.
    pub(super) fn installing(&mut self, party: &'static str, random: &mut Random) -> Step {
        if let Some(install) = self.install_of(party) {
            return install;
        }
        let install = self.some_step(random, |step| step.party == party && step.receives.is_some());
        let install = install.unwrap_or(self.steps[0]);
        let (kind, asset, run) = (self.family.asset, self.asset(party), self.run_at(install));
        self.draft.field(asset.clone(), self.runs);
        self.draft
            .notes
            .push(format!("{asset} holds the number of the run in which {party} installed its {kind}, or 0 for none."));
        let source = install.receives.filter(|_| install.before > 0).map(|it| format!("| {asset} = {it}"));
        let clauses = format!("| {run} > {asset} -> {asset} = {run} {}", source.unwrap_or_default());
        self.draft.extend(install.rule, &clauses, random);
        if let Some(step) = self.some_step(random, |step| step.party == party && *step != install) {
            let (run, is_later) =
                (step.receives.map_or_else(|| self.run_at(step), str::to_owned), step.rule > install.rule);
            let clauses = match is_later {
                true => format!("{asset} == {run} | {asset} > 0 | {asset} >= {run} | -> | {asset} = 0"),
                false => format!("{run} > {asset} | {run} >= {asset} | {run} == {asset} + 1 -> | {asset} = 0"),
            };
            self.draft.extend(step.rule, &clauses, random);
        }
        self.offer_claims(party);
        self.installs.push(install);
        install
    }

    /// The choice of whether a party that gives up a run deletes its asset, if it has one.
    pub(super) fn deleting(&self, party: &str) -> String {
        self.install_of(party).map(|_| format!("{} = 0 |", self.asset(party))).unwrap_or_default()
    }

    fn install_of(&self, party: &str) -> Option<Step> {
        self.installs.iter().copied().find(|step| step.party == party)
    }

    fn offer_claims(&mut self, party: &str) {
        let (kind, asset, number) = (self.family.asset, self.asset(party), self.number(party));
        self.draft.may_assume(&format!("{asset} > 0; {asset} == {number}"));
        self.draft.may_demand(&format!("{kind}_held"), &format!("{asset} > 0"));
        for number in self.parties().into_iter().map(|party| self.number(party)).collect::<Vec<_>>() {
            self.draft.may_demand(&format!("{kind}_current"), &format!("{asset} == {number}"));
            self.draft.may_demand(&format!("{kind}_known"), &format!("{asset} <= {number}"));
        }
        for other in self.installs.iter().map(|step| self.asset(step.party)).collect::<Vec<_>>() {
            self.draft.may_assume(&format!("{asset} == {other}"));
            self.draft.may_demand(&format!("{kind}_agreement"), &format!("{asset} == {other}"));
            self.draft.may_demand(&format!("{kind}_order"), &format!("{asset} <= {other}; {other} <= {asset}"));
        }
        for Message { name, .. } in self.messages.iter().filter(|message| message.received.party == party) {
            self.draft.may_demand(&format!("{name}_fresh"), &format!("{name} >= {asset}"));
        }
    }
}
