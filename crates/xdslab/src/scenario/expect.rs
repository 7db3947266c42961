//! A request's `expect`, whose keys must be fields of a result.

use std::fmt;

use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

const RESULT_FIELDS: &[&str] = &[
    "status",
    "flags",
    "details",
    "virtualHost",
    "route",
    "cluster",
    "shares",
    "endpoint",
    "attempts",
    "upstream",
    "mirrors",
    "responseHeaders",
    "body",
    "app",
    "hops",
    "uncertain",
    "statuses",
    "clusters",
    "endpoints",
    "apps",
];

pub(super) fn deserialize<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Map<String, Value>, D::Error> {
    deserializer.deserialize_map(Fields)
}

struct Fields;

impl<'de> Visitor<'de> for Fields {
    type Value = Map<String, Value>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a mapping such as {status: 200}")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut fields = Map::new();
        while let Some((Field(name), value)) = map.next_entry()? {
            fields.insert(name, value);
        }
        Ok(fields)
    }
}

struct Field(String);

impl<'de> Deserialize<'de> for Field {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        match RESULT_FIELDS.contains(&name.as_str()) {
            true => Ok(Field(name)),
            false => Err(de::Error::unknown_field(&name, RESULT_FIELDS)),
        }
    }
}
