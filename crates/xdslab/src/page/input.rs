//! What the editor and the request bar are told about the files.

use std::collections::BTreeMap;

use engine::Rejection;
use source::Order;
use source::{Diagnostic, Level, Location, Span};
use translate::{Fate, Outcome, Reason};

use super::{Input, Problem, Remedy, Unused, suggestion};
use crate::Lab;
use crate::explain::{Atlas, Lines};
use crate::lab::{doubted, rejected};

/// Until the rest is asked for, since each is drawn at every keystroke.
pub(super) const MOST_PROBLEMS: usize = 200;
/// Making a fix ready parses its document again, so later ones appear as the first are made.
const MOST_FIXES: usize = 30;

pub(super) fn draw(lab: &Lab, most_problems: usize) -> Input {
    let prose = lab.input.sources.set_aside().iter().map(|range| Unused {
        lines: Lines {
            file: range.file,
            first: range.first,
            last: range.last,
        },
        reason: None,
    });
    let (problems, hints) = match lab.network.has_spotlight() {
        true => {
            let errors = reading_errors(lab).take(most_problems);
            let placed = errors.map(|it| problem((it.clone(), lab.input.sources.locate(it.span))));
            (placed.collect(), Vec::new())
        }
        false => (problems(lab, most_problems), super::hints::draw(lab)),
    };
    Input {
        problems,
        assumed: lab.assumed().to_owned(),
        stale: lab.is_stale(),
        unused: prose.collect(),
        hints,
        senders: Default::default(),
        sender: lab.sender().unwrap_or_default(),
        reads_claims: (lab.input.contents.resources.iter())
            .any(|it| matches!(it.kind, manifest::Kind::RequestAuthentication(_))),
        suggested_url: None,
        mentions: Default::default(),
    }
}

/// What is wrong with a document by itself, which is known without a look at the mesh.
pub(super) fn reading_errors(lab: &Lab) -> impl Iterator<Item = &Diagnostic> {
    let all = lab.input.contents.diagnostics.iter();
    all.filter(|it| it.level == Level::Error && !lab.is_suppressed(it))
}

/// Of too many, the gravest stay.
fn problems(lab: &Lab, most: usize) -> Vec<Problem> {
    let mut all = lab.diagnostics();
    all.retain(|(found, _)| matters(lab, found));
    if all.len() > most {
        all.order_by_key(|(found, _)| std::cmp::Reverse(found.level));
        let rest = all.drain(most..).len();
        all.order_by_key(|(_, at)| *at);
        all.push((more(rest), None));
    }
    let (mut problems, mut offered) = (Vec::new(), 0);
    for (found, at) in all {
        problems.push(Problem {
            witness: lab
                .witness(found.span)
                .map(|it| super::proofs::trial(it, lab)),
            fix: remedy(lab, &found, &mut offered),
            ..problem((found, at))
        });
    }
    problems
}

/// In a long list, an error would be lost among the notes on the lines above it.
pub(super) fn put_the_gravest_first(problems: &mut [Problem]) {
    const MOST_IN_VIEW: usize = 10;
    if problems.len() > MOST_IN_VIEW {
        problems.order_by_key(|it| (it.code == Problem::MORE, std::cmp::Reverse(it.level)));
    }
}

pub(super) fn remedy(lab: &Lab, found: &Diagnostic, offered: &mut usize) -> Option<Remedy> {
    let fix = found.fix.as_ref()?;
    *offered += 1;
    if *offered > MOST_FIXES {
        return None;
    }
    Some(Remedy {
        edit: lab.text_edit(fix)?,
        title: fix.title.clone(),
    })
}

pub(super) fn more(rest: usize) -> Diagnostic {
    let message = format!("{rest} more are not listed");
    Diagnostic::new(Level::Info, Problem::MORE, Span::default(), message)
}

/// On the page, a setting for an app simply outlives the pod when other YAML is pasted. And what
/// is found in the last good version of a broken document is about text that is no longer there.
pub(super) fn matters(lab: &Lab, found: &Diagnostic) -> bool {
    let document = found.span.document;
    let is_outdated = (lab.input.sources.current(document)).is_some_and(|it| it != document);
    found.code != crate::lab::UNKNOWN_APP && !is_outdated
}

/// Adds what only holds for the shown proxy.
pub(super) fn with_proxy(
    lab: &Lab,
    atlas: &Atlas,
    fates: &[Fate],
    rejections: &[Rejection],
    doubts: &[Rejection],
    most_problems: usize,
) -> Input {
    let mut input = draw(lab, most_problems);
    // Those of a standalone proxy are among the lab's own problems.
    let found = (rejections.iter().map(rejected)).chain(doubts.iter().map(doubted));
    let found = found.filter(|_| atlas.pod.is_some());
    input.problems.extend(found.map(|found| {
        let at = lab.input.sources.locate(found.span);
        problem((found, at))
    }));
    input
        .unused
        .extend(never_applied(fates).filter_map(|(span, reason)| {
            Some(Unused {
                lines: lab.lines(span)?,
                reason: Some(format!(
                    "Not sent to the proxy of {}: {reason}.",
                    atlas.proxy_title()
                )),
            })
        }));
    suggestion::add_to(&mut input, atlas);
    input
}

pub(super) fn problem((found, at): (Diagnostic, Option<Location>)) -> Problem {
    Problem {
        code: found.code.to_owned(),
        level: found.level,
        message: found.message,
        refused: found.refused,
        lines: at.map(Lines::from),
        witness: None,
        fix: None,
        columns: at.map_or((0, 0), |at| (at.start.column, at.end.column)),
    }
}

/// A rule that is left out on one port but applied on another is in use.
fn never_applied(fates: &[Fate]) -> impl Iterator<Item = (Span, &Reason)> {
    let mut reasons: BTreeMap<Span, Option<&Reason>> = BTreeMap::new();
    for fate in fates {
        match &fate.outcome {
            Outcome::LeftOut(reason) => drop(reasons.entry(fate.span).or_insert(Some(reason))),
            _ => drop(reasons.insert(fate.span, None)),
        }
    }
    reasons
        .into_iter()
        .filter_map(|(span, reason)| Some((span, reason?)))
}
