//! Says why a message has no such field: misplaced, misspelt or retired.

use source::{Diagnostic, Edit, Entry, Fix, Level, closest};

use super::{INVALID, Place, listed, slips};
use crate::retired;
use crate::schema::{Message, Type};

/// The refusal, and the field that the key was meant for.
pub(super) fn refuse(
    entry: &Entry,
    message: &Message,
    place: &Place,
) -> (Diagnostic, Option<&'static str>) {
    let (key, span) = (entry.key.as_str(), entry.key_span);
    let names = || message.fields.iter().map(|field| field.name);
    let tight = key.split_once(':');
    let meant = closest(tight.map_or(key, |(name, _)| name), &mut names());
    if let Some(found) = slips::refusal(key, span) {
        return (found, meant);
    }
    let (advice, fix) = if let Some((advice, fix)) = too_deep(entry, place, 1) {
        (advice, fix)
    } else if let Some(holder) = holder(key, message) {
        (
            format!("it belongs one level down, inside `{holder}`"),
            None,
        )
    } else if let Some((name, value)) = tight {
        let advice = format!("put a space after the colon, `{name}: {value}`");
        (advice, slips::space_after_colon(key, span))
    } else if let Some(instead) = retired::field(key) {
        (format!("Istio has retired it, so {instead}"), None)
    } else if let Some(meant) = meant {
        (
            format!("did you mean `{meant}`?"),
            Some(Fix::reword(span, key, meant)),
        )
    } else if let Some(found) = too_deep(entry, place, 3) {
        found
    } else {
        (format!("it takes {}", listed(&mut names())), None)
    };
    let text = format!("{} has no field `{key}`: {advice}", place.name);
    (
        Diagnostic::refusal(INVALID, span, text).with_fix(fix),
        meant,
    )
}

/// The tables of Kubernetes' kinds list only some fields, so only a sure slip is pointed out.
pub(super) fn in_open(entry: &Entry, message: &Message, place: &Place) -> Option<Diagnostic> {
    let (key, span) = (entry.key.as_str(), entry.key_span);
    let outermost = std::iter::successors(Some(place), |it| Some(it.outer?.1)).last()?;
    // The mesh's settings are protobuf, which reads snake_case too.
    if outermost.name == super::Name::Field("mesh") {
        return None;
    }
    let folded = key.replace(['_', '-'], "");
    let mut names = message.fields.iter().map(|field| field.name);
    let (advice, fix) = match names.find(|name| name.eq_ignore_ascii_case(&folded)) {
        Some(meant) => (
            format!("did you mean `{meant}`?"),
            Some(Fix::reword(span, key, meant)),
        ),
        None if ["selector", "template", "containers", "replicas"].contains(&key) => {
            too_deep(entry, place, 1)?
        }
        None => return None,
    };
    let text = format!(
        "{} has no field `{key}`, so it is ignored: {advice}",
        place.name
    );
    Some(Diagnostic::new(Level::Warning, "ignored-field", span, text).with_fix(fix))
}

/// Recognises a field of one of the `levels` messages around `place`.
pub(super) fn too_deep(
    entry: &Entry,
    place: &Place,
    levels: usize,
) -> Option<(String, Option<Fix>)> {
    let around = std::iter::successors(place.outer, |(_, place)| place.outer);
    let mut around = around.take(levels).enumerate();
    let (level, (_, home)) = around.find(|(_, (table, _))| table.field(&entry.key).is_some())?;
    let distance = ["one level", "two levels", "three levels"].get(level)?;
    let advice = format!(
        "it belongs {distance} up, in {}, so indent it less",
        home.name
    );
    Some((advice, (level == 0).then(|| outdent(entry))))
}

pub(crate) fn outdent(entry: &Entry) -> Fix {
    Fix::new(
        "Move it one level up",
        Edit::Outdent {
            key: entry.key_span,
        },
    )
}

/// The field in whose value the key belongs.
fn holder(key: &str, message: &Message) -> Option<&'static str> {
    let holder = message.fields.iter().find(|field| match field.value {
        Type::Message(inner) | Type::List(&Type::Message(inner)) => inner.field(key).is_some(),
        _ => false,
    });
    Some(holder?.name)
}
