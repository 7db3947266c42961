//! Why a route matched or did not: what it wanted, and what it got.

use engine::trace::{Condition, Field, Wanted};

/// The conditions that failed, or all of them if none did.
pub(super) fn explain(conditions: &[Condition]) -> String {
    let matched = conditions.iter().all(|condition| condition.met);
    let telling = conditions
        .iter()
        .filter(|it| it.met == matched && !is_trivial(it));
    let sentences: Vec<String> = telling.map(sentence).collect();
    match sentences.is_empty() {
        true => "has no condition, so it takes every request".to_owned(),
        false => sentences.join("; "),
    }
}

/// istiod writes `prefix: /` where a rule says nothing of the path.
fn is_trivial(condition: &Condition) -> bool {
    let any_path = matches!(&condition.wanted, Wanted::Prefix(path) if matches!(&**path, "" | "/"));
    condition.met && condition.field == Field::Path && any_path
}

fn sentence(condition: &Condition) -> String {
    worded(condition, "as wanted:")
}

/// A policy's rule may deny what it matches, and then nothing was "wanted".
pub(super) fn of_policy(condition: &Condition) -> String {
    worded(condition, "which matches")
}

fn worded(condition: &Condition, matches: &str) -> String {
    let subject = match &condition.field {
        Field::Path => "path".to_owned(),
        Field::Header(name) => header_subject(name),
        Field::Query(name) => format!("query parameter {name}"),
        Field::Identity => "identity".to_owned(),
        Field::Other(name) => name.to_string(),
        Field::Chance if condition.met => return "the roll fell in its share".to_owned(),
        Field::Chance => return "the roll fell outside its share".to_owned(),
    };
    let wanted = wish(condition);
    // A list of claims brings its own quotes.
    let quoted = |got: &str| {
        if got.starts_with("[\"") {
            got.to_owned()
        } else {
            format!("\"{got}\"")
        }
    };
    match (condition.got.as_deref().map(quoted), condition.met) {
        (Some(got), true) => format!("{subject} is {got}, {matches} {wanted}"),
        (Some(got), false) => format!("{subject} is {got}, wanted {wanted}"),
        (None, true) => format!("{subject} is missing, {matches} {wanted}"),
        (None, false) => format!("{subject} is missing, wanted {wanted}"),
    }
}

/// `:method` reads as `method`.
pub(crate) fn header_subject(name: &str) -> String {
    name.strip_prefix(':')
        .map_or_else(|| format!("header {name}"), str::to_owned)
}

fn wish(condition: &Condition) -> String {
    let wanted = match (&condition.wanted, condition.inverted) {
        (Wanted::Present, false) | (Wanted::Absent, true) => return "any value".to_owned(),
        (Wanted::Present, true) | (Wanted::Absent, false) => return "none".to_owned(),
        (Wanted::AnyOf(options), _) => {
            let plain = Condition {
                inverted: false,
                ignore_case: false,
                wanted: Wanted::Present,
                ..condition.clone()
            };
            let option = |it: &Wanted| {
                wish(&Condition {
                    wanted: it.clone(),
                    ..plain.clone()
                })
            };
            options.iter().map(option).collect::<Vec<_>>().join(" or ")
        }
        (Wanted::Exact(text), _) => format!("\"{text}\""),
        (Wanted::Prefix(text), _) => format!("prefix \"{text}\""),
        (Wanted::SegmentPrefix(text), _) => format!("\"{text}\" or a path below it"),
        (Wanted::Suffix(text), _) => format!("suffix \"{text}\""),
        (Wanted::Contains(text), _) => format!("a value with \"{text}\" in it"),
        (Wanted::Regex(text), _) => format!("a whole match of regex \"{text}\""),
        (Wanted::Template(text), _) => format!("template \"{text}\""),
        (Wanted::Range { start, end }, _) => format!("a number from {start} to below {end}"),
    };
    let not = if condition.inverted {
        "anything but "
    } else {
        ""
    };
    let case = if condition.ignore_case {
        " in any case"
    } else {
        ""
    };
    format!("{not}{wanted}{case}")
}
