//! The spellings that proto JSON allows for a scalar.

use std::time::Duration;

use smol_str::{SmolStr, ToSmolStr};
use source::Value as Written;

use crate::Value;
use crate::schema::{EnumType, Type};

/// Protobuf's limit: ten thousand years.
const MAX_SECONDS: u64 = 315_576_000_000;

/// The error says what was wanted.
pub(super) fn read(node: &source::Node, of: Type) -> Result<Value, String> {
    let written = &node.value;
    let (value, wanted) = match of {
        Type::Int32 => return integer(written, i32::MIN.into(), i32::MAX.into()),
        Type::Uint32 => return integer(written, 0, u32::MAX.into()),
        Type::Int64 => return integer(written, i64::MIN.into(), i64::MAX.into()),
        Type::Uint64 => return integer(written, 0, u64::MAX.into()),
        Type::Enum(id) => return enum_value(written, id.get()),
        Type::Bool => (flag(written).map(Value::Bool), "true or false"),
        Type::Double => (double(written).map(Value::Float), "a number"),
        Type::Duration => (
            duration(node).map(Value::Duration),
            "seconds, such as 5s or 0.25s",
        ),
        _ => match written {
            Written::Text(text) => return Ok(Value::Text(text.clone())),
            Written::Bool(_) | Written::Int(_) | Written::Float(_) => (None, "a quoted string"),
            _ => (None, "a string"),
        },
    };
    value.ok_or_else(|| wanted.into())
}

fn flag(written: &Written) -> Option<bool> {
    match written {
        Written::Bool(flag) => Some(*flag),
        Written::Text(text) => text.parse().ok(),
        _ => None,
    }
}

fn double(written: &Written) -> Option<f64> {
    match written {
        Written::Int(number) => Some(*number as f64),
        Written::Float(number) => Some(*number),
        Written::Text(text) => text.parse().ok(),
        _ => None,
    }
}

fn whole(written: &Written) -> Option<i128> {
    match written {
        Written::Int(number) => Some((*number).into()),
        Written::Float(number) if number.fract() == 0.0 => Some(*number as i128),
        Written::Text(text) => text.parse().ok(),
        _ => None,
    }
}

fn integer(written: &Written, least: i128, most: i128) -> Result<Value, String> {
    let number = whole(written).filter(|number| (least..=most).contains(number));
    let number = number.ok_or_else(|| format!("a whole number from {least} to {most}"))?;
    // The top half of uint64 does not fit an `Int`. As text, it is written back unchanged.
    Ok(i64::try_from(number).map_or_else(|_| Value::Text(number.to_smolstr()), Value::Int))
}

fn enum_value(written: &Written, of: &EnumType) -> Result<Value, String> {
    let found = of.values.iter().find(|(name, number)| match written {
        Written::Text(text) => text.eq_ignore_ascii_case(name),
        Written::Int(written) => written == number,
        _ => false,
    });
    let Some((name, _)) = found else {
        let names: Vec<_> = of.values.iter().map(|(name, _)| *name).collect();
        return Err(format!("one of {}", names.join(", ")));
    };
    Ok(Value::Text(SmolStr::new_static(name)))
}

fn duration(node: &source::Node) -> Option<Duration> {
    let (seconds, nanos) = match &node.value {
        Written::Text(text) => decimal_seconds(text.strip_suffix('s')?)?,
        Written::Map(entries) => spelt_out_seconds(entries)?,
        _ => return None,
    };
    (seconds <= MAX_SECONDS && nanos < 1_000_000_000).then(|| Duration::new(seconds, nanos))
}

fn decimal_seconds(text: &str) -> Option<(u64, u32)> {
    let (seconds, fraction) = text.split_once('.').unwrap_or((text, ""));
    let mut digits = seconds.bytes().chain(fraction.bytes());
    if fraction.len() > 9 || !digits.all(|digit| digit.is_ascii_digit()) {
        return None;
    }
    Some((
        seconds.parse().ok()?,
        format!("{fraction:0<9}").parse().ok()?,
    ))
}

/// Envoy also takes a duration as the message that it is: `{seconds: 1, nanos: 5}`.
fn spelt_out_seconds(entries: &[source::Entry]) -> Option<(u64, u32)> {
    entries.iter().try_fold((0, 0), |(seconds, nanos), entry| {
        let number = whole(&entry.value.value)?;
        match entry.key.as_str() {
            "seconds" => Some((number.try_into().ok()?, nanos)),
            "nanos" => Some((seconds, number.try_into().ok()?)),
            _ => None,
        }
    })
}
