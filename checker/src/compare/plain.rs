//! A model whose methods run as plain Rust although they were lowered.

use std::sync::Arc;

use super::{Culprit, Difference};
use crate::base::{Column, Isa};
use crate::program::{FAULT, Fallback, Outline, PlainRunner, Program, Site, check_label, forward_plain_methods, label};

/// It has no footprints, so a search of it makes no guard diagrams and skips nothing.
pub(crate) struct Plain {
    model: Arc<dyn Program>,
    outline: Outline,
}

impl Plain {
    /// The plain methods alone, with the same report.
    pub(crate) fn all(model: &Arc<dyn Program>) -> Arc<dyn Program> {
        Arc::new(Plain { model: Arc::clone(model), outline: model.outline().clone() })
    }

    /// The plain methods alone, because the lowered code is wrong. What it says of symmetry may be too.
    ///
    /// There are no differences if a trace did not replay and no method was to blame.
    pub(crate) fn distrusting(model: &Arc<dyn Program>, differences: &[Difference]) -> Arc<dyn Program> {
        let mut outline = Outline { has_id_loop: true, ..model.outline().clone() };
        for difference in differences {
            let (fallback, warning) = describe(&**model, difference);
            outline.fallbacks.push(fallback);
            outline.warnings.push(warning);
        }
        if differences.is_empty() {
            outline.warnings.push(
                "a trace did not replay, so the search was repeated with every method as plain Rust. Either a method \
                 of the model is not pure, or this is a bug in statepack"
                    .into(),
            );
        }
        Arc::new(Plain { model: Arc::clone(model), outline })
    }
}

fn describe(model: &dyn Program, Difference { is_probe, culprit, site, state }: &Difference) -> (Fallback, String) {
    let outline = model.outline();
    let (kind, name, call, annotation) = match *site {
        Site::Instance(i) => ("rule", &outline.rule_of(i).name, label(model, i, state), outline.rule_annotation(i)),
        Site::Check(check) => {
            let name = &outline.property_of(check).name;
            ("property", name, check_label(model, check), outline.property_annotation(name))
        }
    };
    let location = annotation.map_or(outline.name.clone(), |at| format!("{}:{}", at.file, at.line));
    let (made_up, state) = (if *is_probe { "made-up " } else { "" }, model.view(state));
    let (culprit, cause) = match (outline.layout, culprit, site) {
        (Some(_), ..) => (culprit.name(), "it uses a name from std in a meaning of its own"),
        (None, Culprit::Code, _) => ("code for blocks", "that code is wrong"),
        (None, Culprit::Dependence, _) => (
            "declared dependence",
            "`access`, `reads` or `dependence` is wrong for it, or for a rule that it is said not to depend on",
        ),
        (None, Culprit::Footprint, Site::Check(_)) => ("declared `reads`", "it reads other bits too"),
        (None, Culprit::Footprint, _) => ("declared `access`", "it reads or writes other bits too"),
        (None, ..) => ("declared `access`", "it tests other bits too, or its `needs` and `adds` are not what it does"),
    };
    let warning = format!(
        "the {culprit} of {kind} `{call}` ({location}) differs from the plain method in the {made_up}state {state}. \
         The search was repeated with every method as plain Rust. Either the method is not pure, or {cause}, or this is a \
         bug in statepack"
    );
    let reason = format!("its {culprit} differs from the plain method");
    (Fallback { item: format!("the {kind} `{name}`"), location, reason }, warning)
}

impl Program for Plain {
    forward_plain_methods!(model);

    fn outline(&self) -> &Outline {
        &self.outline
    }

    fn run_lowered(&self, _: Isa, _: Site, _: usize, _: &[Column], _: &mut [Column], marks: &mut Column) {
        marks.0.fill(FAULT);
    }

    fn plain_runner<'a>(&'a self, states: &'a [u64]) -> PlainRunner<'a> {
        self.model.plain_runner(states)
    }

    fn has_lowered_code(&self) -> bool {
        false
    }
}
