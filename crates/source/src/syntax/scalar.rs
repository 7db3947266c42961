//! Types unquoted scalars as kubectl does, by YAML 1.1.

use std::borrow::Cow;

use crate::Value;

/// Of those that have a meaning, such as `false`.
const LONGEST_WORD: usize = 5;

pub(super) fn resolve(text: &str) -> Value {
    // No word with a meaning starts with one of these, and most keys do.
    if let [b'a'..=b'e' | b'g'..=b'm' | b'p'..=b's' | b'u'..=b'x', ..] = text.as_bytes() {
        return Value::Text(text.into());
    }
    match text {
        _ if text.len() > LONGEST_WORD => number(text).unwrap_or_else(|| Value::Text(text.into())),
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            Value::Bool(true)
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            Value::Bool(false)
        }
        ".nan" | ".NaN" | ".NAN" => Value::Float(f64::NAN),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Value::Float(f64::INFINITY),
        "-.inf" | "-.Inf" | "-.INF" => Value::Float(f64::NEG_INFINITY),
        _ => number(text).unwrap_or_else(|| Value::Text(text.into())),
    }
}

fn number(text: &str) -> Option<Value> {
    let [b'0'..=b'9' | b'+' | b'-' | b'.', ..] = text.as_bytes() else {
        return None;
    };
    let text = match text.contains('_') {
        true => Cow::Owned(text.replace('_', "")),
        false => Cow::Borrowed(text),
    };
    // Finite only: Rust would also read `-inf`, and an overflowing `1e999` is a string to kubectl.
    let float = || text.parse().ok().filter(|number: &f64| number.is_finite());
    integer(&text)
        .map(Value::Int)
        .or_else(|| float().map(Value::Float))
}

fn integer(text: &str) -> Option<i64> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    let size = u64::from_str_radix(digits, radix)
        .ok()
        .filter(|_| !digits.starts_with('+'))?;
    if text.starts_with('-') {
        0i64.checked_sub_unsigned(size)
    } else {
        i64::try_from(size).ok()
    }
}
