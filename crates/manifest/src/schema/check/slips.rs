//! What copying and typing do to a value: placeholders, typographic quotes, lost quotes and spaces.

use source::{Diagnostic, Edit, Fix, Level, Node, Placeholder, Span, Value};

use crate::schema::Type;

pub(crate) const PLACEHOLDER: &str = "placeholder";
const TYPOGRAPHIC: &str = "typographic-quotes";

/// A warning, if the key or value at `span` is surely not what its author meant.
pub(crate) fn in_text(text: &str, span: Span) -> Option<Diagnostic> {
    typographic(text, span).or_else(|| {
        let advice = Placeholder::find(text)?.advice();
        Some(Diagnostic::new(Level::Warning, PLACEHOLDER, span, advice))
    })
}

/// As [`in_text`], where it keeps the resource from being read.
pub(crate) fn refusal(text: &str, span: Span) -> Option<Diagnostic> {
    let mut found = in_text(text, span)?;
    (found.level, found.refused) = (Level::Error, true);
    Some(found)
}

pub(crate) fn typographic(text: &str, span: Span) -> Option<Diagnostic> {
    const QUOTES: [char; 7] = ['“', '”', '„', '‘', '’', '"', '\''];
    let [0x80..=0xFF, ..] = text.as_bytes() else {
        return None;
    };
    let inner = text.strip_prefix(&QUOTES[..5])?.strip_suffix(QUOTES)?;
    let straight = match inner.contains(['"', '\\']) {
        true => format!("'{}'", inner.replace('\'', "''")),
        false => format!("\"{inner}\""),
    };
    let message = "these typographic quotes become part of the value: use straight quotes, \" or '";
    let fix = retype("Use straight quotes", text, span, straight);
    Some(Diagnostic::new(Level::Warning, TYPOGRAPHIC, span, message).with_fix(fix))
}

/// Replaces a scalar, if it is written without quotes.
fn retype(title: &str, old: &str, span: Span, text: String) -> Option<Fix> {
    let is_plain = old.len() == (span.end - span.start) as usize;
    is_plain.then(|| Fix::new(title, Edit::Replace { span, text }))
}

/// For `key:value`, which reads as one word.
pub(crate) fn space_after_colon(text: &str, span: Span) -> Option<Fix> {
    let (key, value) = text.split_once(':')?;
    let is_one = !value.starts_with("//") && !text.contains(' ');
    retype("Add the space", text, span, format!("{key}: {value}")).filter(|_| is_one)
}

/// The fix for a value of the wrong type.
pub(crate) fn retyped(node: &Node, expected: Type) -> Option<Fix> {
    let span = node.span;
    match (expected, &node.value) {
        (Type::Text, Value::Bool(_) | Value::Int(_) | Value::Float(_)) => Some(Fix::quote(span)),
        (Type::Map(_) | Type::Message(_), Value::Text(text)) => space_after_colon(text, span),
        (Type::Integer { .. } | Type::Number | Type::Bool, Value::Text(text)) => {
            let fits = match expected {
                Type::Bool => text == "true" || text == "false",
                // Without its quotes, a leading zero would make it octal.
                _ => text
                    .parse::<u32>()
                    .is_ok_and(|number| number.to_string() == *text),
            };
            let text = text.to_string();
            fits.then(|| Fix::new("Remove the quotes", Edit::Replace { span, text }))
        }
        _ => None,
    }
}

/// Where a slip is why a value is refused, its message names the cause and the other a symptom.
pub(crate) fn take_the_blame(found: &mut [Diagnostic]) -> Vec<Diagnostic> {
    /// A field's span starts at its key.
    const LONGEST_KEY: u32 = 24;
    let is_slip = |it: &Diagnostic| [PLACEHOLDER, TYPOGRAPHIC].contains(&it.code);
    let mut slips = foldhash::HashMap::default();
    for (index, slip) in found.iter().enumerate().filter(|(_, it)| is_slip(it)) {
        slips.insert(slip.span.end as usize, index);
    }
    let mut is_kept = vec![true; found.len()];
    for index in 0..found.len() {
        let symptom = &found[index];
        if let Some(&cause) = slips.get(&(symptom.span.end as usize))
            && symptom.refused
            && !is_slip(symptom)
            && found[cause].span.start.abs_diff(symptom.span.start) <= LONGEST_KEY
        {
            (found[cause].level, found[cause].refused) = (Level::Error, true);
            is_kept[index] = false;
        }
    }
    let kept = found.iter().zip(is_kept).filter(|(_, is_kept)| *is_kept);
    kept.map(|(it, _)| it.clone()).collect()
}
