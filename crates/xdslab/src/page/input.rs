//! What the editor and the request bar are told about the files.

use std::collections::BTreeMap;

use engine::Rejection;
use source::{Diagnostic, Level, Location, Span};
use translate::{Fate, Outcome, Reason};

use super::{Input, Problem, Unused};
use crate::Lab;
use crate::explain::{Atlas, Lines};

pub(super) fn draw(lab: &Lab) -> Input {
    let prose = lab.input.sources.set_aside().iter().map(|range| Unused {
        lines: Lines {
            file: range.file,
            first: range.first,
            last: range.last,
        },
        reason: None,
    });
    Input {
        problems: lab
            .diagnostics()
            .into_iter()
            .filter(matters)
            .map(problem)
            .collect(),
        assumed: lab.assumed().to_owned(),
        stale: lab.is_stale(),
        unused: prose.collect(),
        senders: lab.senders(),
        sender: lab.sender().unwrap_or_default(),
        suggested_url: None,
    }
}

/// On the page, a setting for an app simply outlives the pod when other YAML is pasted.
fn matters((found, _): &(Diagnostic, Option<Location>)) -> bool {
    found.code != crate::lab::UNKNOWN_APP
}

/// Adds what only holds for the shown proxy.
pub(super) fn with_proxy(
    lab: &Lab,
    atlas: &Atlas,
    fates: &[Fate],
    rejections: &[Rejection],
) -> Input {
    let mut input = draw(lab);
    input.problems.extend(rejections.iter().map(|rejection| {
        let span = rejection.origin.span();
        let message = format!("Envoy would refuse this: {}", rejection.message);
        let found = Diagnostic::new(Level::Error, "rejected", span.unwrap_or_default(), message);
        problem((found, span.and_then(|span| lab.input.sources.locate(span))))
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
    input.suggested_url = suggested_url(atlas);
    input
}

fn problem((found, at): (Diagnostic, Option<Location>)) -> Problem {
    Problem {
        code: found.code.to_owned(),
        level: found.level,
        message: found.message,
        refused: found.refused,
        lines: at.map(Lines::from),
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

/// Leads to the first virtual host that has rules of the user's.
fn suggested_url(atlas: &Atlas) -> Option<String> {
    let host = atlas.table_names().find_map(|table| {
        let mut hosts = atlas.hosts(table).iter();
        hosts.find(|host| atlas.is_written_host(table, host) && !atlas.is_plumbing_host(host))
    })?;
    let authority = atlas.host_title(host).replace('*', "any");
    let exact_or_prefix = |route: &xds::Node| {
        route
            .text("match.prefix")
            .or(route.text("match.path"))
            .cloned()
    };
    let path = host
        .each("routes")
        .first()
        .and_then(exact_or_prefix)
        .filter(|path| path.starts_with('/'));
    let authority = authority.strip_suffix(":80").unwrap_or(&authority);
    Some(format!(
        "http://{authority}{}",
        path.as_deref().unwrap_or("/")
    ))
}
