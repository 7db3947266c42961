//! What access policies decided, and the line that the proxy logged.

use engine::Handled;
use engine::trace::{Access, PolicyAction, TriedPolicy};
use xds::Origin;

use super::{Atlas, Mark, Row, Stage};

pub(super) fn stage(access: &Access, origin: Origin, atlas: &Atlas) -> Stage {
    let (mark, label) = match (access.shadow, access.denied) {
        (true, _) => (Mark::Plain, "Dry run"),
        (false, true) => (Mark::Failed, "Authorization"),
        (false, false) => (Mark::Taken, "Authorization"),
    };
    let row = |policy: &TriedPolicy| {
        let (mark, text) = match (policy.principal, policy.permission) {
            (true, true) => (Mark::Taken, "matches the client and what it asks for"),
            (true, false) => (Mark::Missed, "matches the client, but not what it asks for"),
            (false, true) => (
                Mark::Missed,
                "matches what is asked for, but not the client",
            ),
            (false, false) => (
                Mark::Missed,
                "matches neither the client nor what it asks for",
            ),
        };
        Row::new(mark, &*policy.name, text).linked(atlas.line_link(policy.origin))
    };
    Stage {
        head: Row::new(mark, label, decision(access)).linked(atlas.line_link(origin)),
        rows: access.tried.iter().map(row).collect(),
        open: access.denied && !access.shadow,
    }
}

fn decision(access: &Access) -> String {
    let verb = match (access.action, access.shadow) {
        (PolicyAction::Allow, false) => "allows",
        (PolicyAction::Allow, true) => "would allow",
        (PolicyAction::Deny, false) => "denies",
        (PolicyAction::Deny, true) => "would deny",
        (PolicyAction::Log, _) => "audits",
    };
    match &access.matched {
        Some(name) => format!("policy \"{name}\" {verb} it"),
        None => format!("no policy {verb} it"),
    }
}

/// Why the request was denied.
pub(super) fn cause(access: &Access) -> String {
    let rule = match &access.matched {
        Some(name) => format!("The DENY policy \"{name}\" matches this request."),
        None => {
            "Where there are ALLOW policies a request must match one, and this one matches none."
                .to_owned()
        }
    };
    let about_identity = access
        .tried
        .iter()
        .any(|it| it.permission && it.asks_identity);
    match &access.peer {
        _ if !about_identity => rule,
        Some(peer) if !peer.is_empty() => format!("{rule} The client's identity is {peer}."),
        _ => format!("{rule} Without mutual TLS, the client has no identity."),
    }
}

pub(super) fn log_stage(handled: &Handled) -> Option<Stage> {
    let line = handled.access_log_line()?;
    let note = "the clock is virtual, only the proxy's own bodies count as bytes, and its port \
                towards the upstream is left out";
    Some(Stage {
        head: Row::new(Mark::Plain, "Access log", "in Istio's default format"),
        rows: vec![
            Row::new(Mark::Plain, "line", line),
            Row::new(Mark::Plain, "note", note),
        ],
        open: false,
    })
}
