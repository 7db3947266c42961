//! The notations of leaf values.

use std::time::Duration;

use base64::Engine;
use source::Value;

/// `5.0` counts, because kubectl sends it as the JSON number `5`.
pub(super) fn integer(value: &Value) -> Option<i64> {
    match *value {
        Value::Int(number) => Some(number),
        Value::Float(number) if number.fract() == 0.0 => Some(number as i64),
        _ => None,
    }
}

pub(super) fn number(value: &Value) -> Option<f64> {
    match *value {
        Value::Int(number) => Some(number as f64),
        Value::Float(number) => Some(number).filter(|number| number.is_finite()),
        _ => None,
    }
}

pub(super) fn base64(text: &str) -> Option<Vec<u8>> {
    base64::engine::general_purpose::STANDARD
        .decode(text.replace(['\r', '\n'], ""))
        .ok()
}

/// Reads Go's notation, `1h2m3.5s`. Negative durations are not accepted.
pub(super) fn duration(text: &str) -> Option<Duration> {
    let mut rest = text.strip_prefix('+').unwrap_or(text);
    if rest == "0" {
        return Some(Duration::ZERO);
    }
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut total = 0i64;
    loop {
        let (amount, tail) = rest.split_at(rest.find(|c| !is_numeric(c))?);
        let (unit, tail) = tail.split_at(tail.find(is_numeric).unwrap_or(tail.len()));
        total = total.checked_add(nanoseconds(amount, unit)?)?;
        if tail.is_empty() {
            return Some(Duration::from_nanos(total.unsigned_abs()));
        }
        rest = tail;
    }
}

fn nanoseconds(amount: &str, unit: &str) -> Option<i64> {
    let mut scale: i64 = match unit {
        "ns" => 1,
        "us" | "µs" | "μs" => 1_000,
        "ms" => 1_000_000,
        "s" => 1_000_000_000,
        "m" => 60_000_000_000,
        "h" => 3_600_000_000_000,
        _ => return None,
    };
    let (whole, fraction) = amount.split_once('.').unwrap_or((amount, ""));
    let mut total = match whole {
        "" if !fraction.is_empty() => 0,
        _ => whole.parse::<i64>().ok()?.checked_mul(scale)?,
    };
    for digit in fraction.chars() {
        scale /= 10;
        total = total.checked_add(i64::from(digit.to_digit(10)?) * scale)?;
    }
    Some(total)
}
