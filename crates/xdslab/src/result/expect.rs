//! Compares a result with a request's `expect`.

use std::fmt;

use serde::Serialize;
use serde_json::{Map, Value};

use super::shares::rounded;

/// A field of a result that is not as expected.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Mismatch {
    /// As in `upstream.headers.end-user`.
    pub field: String,
    pub wanted: Value,
    /// `None` if the result has no such field.
    pub got: Option<Value>,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Mismatch { field, wanted, got } = self;
        match got {
            Some(got) => write!(f, "{field}: expected {wanted}, got {got}"),
            None => write!(f, "{field}: expected {wanted}, but the result has none"),
        }
    }
}

pub(super) fn mismatches(expect: &Map<String, Value>, result: &Value) -> Vec<Mismatch> {
    let is_burst = result.get("statuses").is_some();
    let mut found = Vec::new();
    for (field, wanted) in expect {
        // In a tally, what never happened has no entry; nor has a cluster without a share.
        let counts = is_burst || field == "shares";
        let unlisted = if counts { 0.into() } else { Value::Null };
        let got = result.get(field);
        compare(field.clone(), wanted, got, &unlisted, &mut found);
    }
    found
}

/// A mapping needs only the keys that are named; a list needs all its items.
fn compare(
    field: String,
    wanted: &Value,
    got: Option<&Value>,
    unlisted: &Value,
    found: &mut Vec<Mismatch>,
) {
    match (wanted, got) {
        (Value::Object(wanted), Some(Value::Object(got))) => {
            for (key, wanted) in wanted {
                let got = got.get(key).unwrap_or(unlisted);
                compare(format!("{field}.{key}"), wanted, Some(got), unlisted, found);
            }
        }
        (Value::Array(wanted), Some(Value::Array(got))) if wanted.len() == got.len() => {
            for (index, (wanted, got)) in wanted.iter().zip(got).enumerate() {
                compare(
                    format!("{field}[{index}]"),
                    wanted,
                    Some(got),
                    unlisted,
                    found,
                );
            }
        }
        (Value::Number(wanted), Some(got))
            if field.starts_with("shares.")
                && wanted.as_f64().map(rounded).as_ref() == Some(got) => {}
        _ if wanted == got.unwrap_or(&Value::Null) => {}
        _ => found.push(Mismatch {
            field,
            wanted: wanted.clone(),
            got: got.cloned(),
        }),
    }
}
