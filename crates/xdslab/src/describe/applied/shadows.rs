//! The rules that a proxy gets, but that no request reaches on it.

use std::rc::Rc;

use analyze::proof::{Budget, Prover, Reach};
use foldhash::HashMap;
use source::Span;
use translate::Pod;

use crate::Lab;
use crate::findings::{Analysis, Case, shadow};

/// The list is drawn at once, so past this a rule simply counts as applied.
const STEPS: u64 = 5_000_000;

/// By a rule's span: why it is dead and the rule responsible, or `None` if it may be live.
pub(super) type Shadows = HashMap<Span, Option<(String, Span)>>;

pub(super) fn find(lab: &Lab, pod: &Rc<Pod>) -> Shadows {
    let (mut analysis, mut shadows) = (Analysis::new(lab), Shadows::default());
    let Some(subject) = analysis.open(lab, Some(pod)) else {
        return shadows;
    };
    analysis.prover = Prover::new(Budget::new(STEPS));
    for site in &subject.probe.sites {
        let (subject, proof) = (&*subject, &*analysis.prove(site));
        let case = Case {
            lab,
            subject,
            site,
            proof,
        };
        let origin = |index: usize| site.routes().get(index)?.origin.span();
        for index in 0..site.routes().len() {
            let Some(rule) = origin(index) else { continue };
            match (proof.routes.get(index), shadow(case, index)) {
                (Some(Reach::Dead { by, .. }), Some((_, why))) => {
                    let by = by.first().and_then(|it| origin(*it)).unwrap_or(rule);
                    shadows.entry(rule).or_insert(Some((why, by)));
                }
                _ => drop(shadows.insert(rule, None)),
            }
        }
    }
    shadows
}
