//! Turns checked values into typed ones. Whatever is absent reads as empty or zero.

use std::time::Duration;

use smol_str::SmolStr;
use source::Order;
use source::{Span, Spanned, Value};

use super::{Type, scalar};
use crate::{Bytes, Map, Opaque, Pair, PortRef};

pub(crate) trait Decode {
    const TYPE: Type;
    const REQUIRED: bool = true;

    fn decode(value: &Value, span: Span) -> Self;
}

/// A value that needs `Spanned` to know its place.
pub(crate) trait Leaf {
    const TYPE: Type;

    fn read(value: &Value) -> Self;
}

pub(crate) fn field<T: Decode>(parent: &Value, key: &str, parent_span: Span) -> T {
    let (value, span) = find(parent, key, parent_span);
    T::decode(value, span)
}

fn find<'a>(parent: &'a Value, key: &str, parent_span: Span) -> (&'a Value, Span) {
    match parent {
        Value::Map(entries) => entries.iter().find(|entry| source::same(&entry.key, key)),
        _ => None,
    }
    .map_or((&Value::Null, parent_span), |entry| {
        (&entry.value.value, entry.span())
    })
}

pub(crate) fn variant(value: &Value, names: &[&str]) -> usize {
    let written = text(value);
    names.iter().position(|name| *name == written).unwrap_or(0)
}

fn text(value: &Value) -> &str {
    match value {
        Value::Text(text) => text,
        _ => "",
    }
}

impl<T: Leaf> Decode for Spanned<T> {
    const TYPE: Type = T::TYPE;

    fn decode(value: &Value, span: Span) -> Self {
        Spanned {
            value: T::read(value),
            span,
        }
    }
}

impl<T: Decode> Decode for Option<T> {
    const TYPE: Type = T::TYPE;
    const REQUIRED: bool = false;

    fn decode(value: &Value, span: Span) -> Self {
        (!matches!(value, Value::Null)).then(|| T::decode(value, span))
    }
}

/// Keeps large, rarely written fields out of their parents.
impl<T: Decode> Decode for Box<T> {
    const TYPE: Type = T::TYPE;

    fn decode(value: &Value, span: Span) -> Self {
        Box::new(T::decode(value, span))
    }
}

impl<T: Decode> Decode for Vec<T> {
    const TYPE: Type = Type::List(&T::TYPE);
    const REQUIRED: bool = false;

    fn decode(value: &Value, _: Span) -> Self {
        let Value::List(items) = value else {
            return Vec::new();
        };
        items
            .iter()
            .map(|item| T::decode(&item.value, item.span))
            .collect()
    }
}

impl<T: Decode> Decode for Map<T> {
    const TYPE: Type = Type::Map(&T::TYPE);
    const REQUIRED: bool = false;

    fn decode(value: &Value, _: Span) -> Self {
        let pairs = sorted_entries(value).into_iter().map(|entry| Pair {
            key: entry.key.clone(),
            value: T::decode(&entry.value.value, entry.span()),
            span: entry.span(),
        });
        Map::new(pairs.collect())
    }
}

/// The API server drops a key without a value.
fn sorted_entries(value: &Value) -> Vec<&source::Entry> {
    let Value::Map(entries) = value else {
        return Vec::new();
    };
    let mut kept: Vec<_> = entries
        .iter()
        .filter(|entry| entry.value.value != Value::Null)
        .collect();
    kept.order_by(|a, b| a.key.cmp(&b.key));
    kept
}

impl Decode for Opaque {
    const TYPE: Type = Type::Any;

    fn decode(_: &Value, span: Span) -> Self {
        Opaque { span }
    }
}

macro_rules! leaves {
    ($($type:ty: $table:expr, $read:expr;)*) => {$(
        impl Leaf for $type {
            const TYPE: Type = $table;

            fn read(value: &Value) -> Self {
                $read(value)
            }
        }
    )*};
}

leaves! {
    bool: Type::Bool, |value| matches!(value, &Value::Bool(true));
    u16: Type::Integer { min: 0, max: u16::MAX as i64 }, integer;
    i32: Type::Integer { min: i32::MIN as i64, max: i32::MAX as i64 }, integer;
    u32: Type::Integer { min: 0, max: u32::MAX as i64 }, integer;
    u64: Type::Integer { min: 0, max: i64::MAX }, integer;
    f64: Type::Number, |value| scalar::number(value).unwrap_or_default();
    SmolStr: Type::Text, |value| SmolStr::new(text(value));
    Bytes: Type::Bytes, |value| Bytes(scalar::base64(text(value)).unwrap_or_default());
    Duration: Type::Duration, |value| scalar::duration(text(value)).unwrap_or_default();
    PortRef: Type::Port, port;
}

fn integer<T: TryFrom<i64> + Default>(value: &Value) -> T {
    scalar::integer(value)
        .and_then(|number| T::try_from(number).ok())
        .unwrap_or_default()
}

fn port(value: &Value) -> PortRef {
    match value {
        Value::Text(name) => PortRef::Name(name.clone()),
        _ => PortRef::Number(integer(value)),
    }
}
