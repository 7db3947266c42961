//! What a correct configuration may well mean, but is worth knowing: an overlap, and a 404.

use foldhash::HashSet;
use source::{Diagnostic, Level, Span};

use super::{Case, Finding};
use crate::Request;

const OVERLAP: &str = "overlap";
const NO_ROUTE: &str = "no-route";

type Told = HashSet<(&'static str, Span)>;

/// Two rules act differently, and neither is an exception to the other. Once for the later one.
pub(super) fn overlaps(case: Case, told: &mut Told, found: &mut Vec<Finding>) {
    for overlap in &case.proof.overlaps {
        let (Some(earlier), Some(later)) = (case.rule(overlap.earlier), case.rule(overlap.later))
        else {
            continue;
        };
        // An HTTPRoute's rule has a span for each match, so its index tells it.
        let key = (
            OVERLAP,
            Span {
                end: later.id.1 as u32,
                ..later.id.0
            },
        );
        if earlier.id == later.id || told.contains(&key) {
            continue;
        }
        let Some(witness) = case.confirm(&overlap.example, Some(overlap.earlier)) else {
            continue;
        };
        told.insert(key);
        let message = format!(
            "{} overlaps {}, which acts differently and is tried first, so it takes the requests that match both, such as {}",
            later.label,
            earlier.seen_from(&later, case.lab),
            in_words(&witness, &overlap.example),
        );
        found.push(Finding {
            diagnostic: Diagnostic::new(Level::Info, OVERLAP, later.mark, message),
            witness: Some(witness),
            is_echo: false,
        });
    }
}

/// Some request matches no rule. Once for a list of rules, whatever hosts and ports have it.
pub(super) fn stray(case: Case, told: &mut Told, found: &mut Vec<Finding>) -> Option<()> {
    let example = case.proof.stray.as_ref()?;
    let last = case.rule(case.site.routes().len().checked_sub(1)?)?;
    let key = (NO_ROUTE, last.id.0);
    if told.contains(&key) {
        return None;
    }
    let witness = case.confirm(example, None)?;
    told.insert(key);
    let message = format!(
        "some requests to {} match no rule and get a 404 (NR: no route), such as {}",
        case.site.title,
        in_words(&witness, example),
    );
    let span = case
        .site
        .host
        .origin
        .span()
        .filter(|_| last.resource.is_some());
    found.push(Finding {
        diagnostic: Diagnostic::new(Level::Info, NO_ROUTE, span.unwrap_or(last.mark), message),
        witness: Some(witness),
        is_echo: false,
    });
    Some(())
}

/// As in `GET /api` with `end-user: jason`.
fn in_words(request: &Request, example: &engine::Request) -> String {
    let mut words = format!("`{} {}`", request.method, example.path);
    for (index, (name, value)) in request.headers.iter().enumerate() {
        let link = if index == 0 { "with" } else { "and" };
        words += &format!(" {link} `{name}: {value}`");
    }
    words
}
