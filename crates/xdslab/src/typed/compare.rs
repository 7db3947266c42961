//! Compares a replayed request with what its log line says happened.

use engine::{Flag, Log};

use super::log::{self, Logged};
use super::quoted;
use crate::explain::{Side, Story};
use crate::{Outcome, Request};

/// A sentence, and whether the two agree. `None` unless the request replays a log line.
pub(crate) fn against_log(
    request: &Request,
    outcome: &Outcome,
    story: &Story,
) -> Option<(String, bool)> {
    let logged = log::read(request.logged.as_ref()?)?.ok()?;
    let (whose, hop) = match logged.is_inbound() {
        true => (
            "the server's sidecar",
            story.hops.iter().rposition(|hop| hop.side == Side::Server),
        ),
        false => ("a proxy", Some(0)),
    };
    let Some(hop) = hop.and_then(|hop| outcome.journey.hops.get(hop)) else {
        return Some((
            format!("The log line is from {whose}, and here the request reaches none."),
            false,
        ));
    };
    let subject = match logged.is_inbound() {
        true => "the log line of the server's sidecar",
        false => "the log line",
    };
    let (mut same, differing) = compare(&logged, &hop.handled.log);
    if differing.is_empty() {
        let last = same.pop()?;
        let and = if same.is_empty() { "" } else { " and " };
        return Some((
            format!("As in {subject}: the same {}{and}{last}.", same.join(", ")),
            true,
        ));
    }
    let chance = if story.by_chance {
        " Chance plays a part here."
    } else {
        ""
    };
    let differing = differing.join("; ");
    Some((
        format!(
            "Unlike {subject}, which has {differing}.{chance} A log line omits most headers, so add any that your rules read."
        ),
        false,
    ))
}

/// The names of the fields that agree, and the others in words.
fn compare(logged: &Logged, here: &Log) -> (Vec<&'static str>, Vec<String>) {
    let (status, flags) = (here.status.to_string(), here.flags.to_string());
    let fields = [
        ("status", "response_code", Some(status.as_str())),
        ("flags", "response_flags", Some(flags.as_str())),
        ("details", "response_code_details", here.details.as_deref()),
        ("cluster", "upstream_cluster", here.cluster.as_deref()),
        ("route", "route_name", here.route.as_deref()),
    ];
    let (mut same, mut differing) = (Vec::new(), Vec::new());
    for (word, name, ours) in fields {
        let Some(theirs) = logged.field(name) else {
            continue;
        };
        // What Envoy adds in braces varies, and so does the order of flags.
        let [theirs, ours] =
            [theirs, ours.unwrap_or("-")].map(|it| it.split('{').next().unwrap_or(it));
        let covers = |all: &str, some: &str| {
            some.split(',')
                .all(|part| all.split(',').any(|it| it == part))
        };
        match covers(theirs, ours) && covers(ours, theirs) {
            true => same.push(word),
            false => differing.push(format!(
                "{word} {}, here {}",
                in_words(word, theirs),
                in_words(word, ours)
            )),
        }
    }
    (same, differing)
}

fn in_words(field: &str, value: &str) -> String {
    let is_raised =
        |flag: &&Flag| field == "flags" && value.split(',').any(|code| code == flag.code());
    let meanings: Vec<_> = Flag::ALL
        .iter()
        .filter(is_raised)
        .map(|flag| flag.meaning())
        .collect();
    match value {
        "-" => "none".to_owned(),
        _ if meanings.is_empty() => format!("`{}`", super::brief(value, 200)),
        _ => format!("{} ({})", quoted(value), meanings.join(", ")),
    }
}
