//! Lets serde read a parsed document, and ties each error to its place.

use std::fmt;

use manifest::schema::notation::likely_meant;
use serde::de::{self, DeserializeSeed, Deserializer, Visitor};
use smol_str::SmolStr;
use source::{Entry, Node, Span, Value};

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub(super) struct Misfit {
    pub message: String,
    /// The innermost place that is known.
    pub span: Option<Span>,
    /// The innermost key whose value is at fault.
    pub key: Option<SmolStr>,
}

impl Misfit {
    pub fn at(mut self, span: Span) -> Self {
        self.span.get_or_insert(span);
        self
    }

    fn under(mut self, key: &SmolStr) -> Self {
        self.key.get_or_insert_with(|| key.clone());
        self
    }
}

impl de::Error for Misfit {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Misfit {
            message: message.to_string(),
            span: None,
            key: None,
        }
    }

    fn unknown_field(field: &str, known: &'static [&'static str]) -> Self {
        Self::custom(match likely_meant(field, known) {
            Some(meant) => format!("unknown key `{field}`: did you mean `{meant}`?"),
            None => format!("unknown key `{field}`: the keys are {}", known.join(", ")),
        })
    }

    fn missing_field(field: &'static str) -> Self {
        Self::custom(format_args!("`{field}` is missing"))
    }
}

#[derive(Clone, Copy)]
pub(super) struct Tree<'a>(pub &'a Node);

impl Tree<'_> {
    fn is_not(self, wanted: &dyn fmt::Display) -> Misfit {
        let found = self.0.value.describe();
        let message = format_args!("expected {wanted}, but this is {found}");
        <Misfit as de::Error>::custom(message).at(self.0.span)
    }
}

impl<'de> Deserializer<'de> for Tree<'_> {
    type Error = Misfit;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        let read = match &self.0.value {
            Value::Null => visitor.visit_unit(),
            Value::Bool(flag) => visitor.visit_bool(*flag),
            Value::Int(number) => visitor.visit_i64(*number),
            Value::Float(number) => visitor.visit_f64(*number),
            Value::Text(text) => visitor.visit_str(text),
            Value::List(items) => visitor.visit_seq(Items(items)),
            Value::Map(entries) => visitor.visit_map(Entries(entries)),
        };
        read.map_err(|misfit: Misfit| misfit.at(self.0.span))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        match self.0.value {
            Value::Null => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    // Turning `010` or `yes` back into text would send something other than what was typed.
    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        match self.0.value {
            Value::Text(_) => self.deserialize_any(visitor),
            Value::List(_) | Value::Map(_) => Err(self.is_not(&"a string")),
            _ => Err(self.is_not(&"a string (put it in quotes)")),
        }
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        match self.0.value {
            Value::Int(0..) => self.deserialize_any(visitor),
            _ => Err(self.is_not(&"a whole number from 0 up")),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        match self.0.value {
            Value::List(_) | Value::Null => visitor.visit_seq(Items(self.0.items())),
            _ => Err(self.is_not(&"a list")),
        }
    }

    // Left alone, serde would also take a list, as the fields in order.
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        _fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Misfit> {
        match self.0.value {
            Value::Map(_) => self.deserialize_any(visitor),
            _ => Err(self.is_not(&(&visitor as &dyn de::Expected))),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Misfit> {
        match self.0.as_str() {
            Some(word) => visitor.visit_enum(de::value::StrDeserializer::new(word)),
            None => Err(self.is_not(&format_args!("one of {}", variants.join(", ")))),
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 f32 f64 char str bytes byte_buf unit unit_struct
        newtype_struct tuple tuple_struct map identifier ignored_any
    }
}

struct Items<'a>(&'a [Node]);

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = Misfit;

    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Misfit> {
        let read = |item| seed.deserialize(Tree(item)).map_err(|e| e.at(item.span));
        self.0.split_off_first().map(read).transpose()
    }
}

struct Entries<'a>(&'a [Entry]);

impl<'de> de::MapAccess<'de> for Entries<'_> {
    type Error = Misfit;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, Misfit> {
        let read = |entry: &Entry| {
            let key = de::value::StrDeserializer::<Misfit>::new(&entry.key);
            seed.deserialize(key).map_err(|e| e.at(entry.key_span))
        };
        self.0.first().map(read).transpose()
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Misfit> {
        let Some(Entry { key, value, .. }) = self.0.split_off_first() else {
            return Err(de::Error::custom("a value is missing"));
        };
        let read = seed.deserialize(Tree(value));
        read.map_err(|misfit| misfit.at(value.span).under(key))
    }
}
