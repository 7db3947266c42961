//! How a scenario spells its single values, and their defaults.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

pub(super) fn one() -> u64 {
    1
}

pub(super) fn is_one(number: &u64) -> bool {
    *number == 1
}

pub(super) fn yes() -> bool {
    true
}

/// The format's only version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Version;

impl Serialize for Version {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u64(1)
    }
}

impl<'de> Deserialize<'de> for Version {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match u64::deserialize(deserializer)? {
            1 => Ok(Version),
            0 => Err(de::Error::custom("versions start at 1")),
            newer => Err(de::Error::custom(format_args!(
                "version {newer} needs a newer xdslab: this one reads version 1"
            ))),
        }
    }
}

pub(super) mod duration {
    use std::time::Duration;

    use super::*;

    pub fn serialize<S: Serializer>(time: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&sim::spell_duration(*time))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
        let written = serde_json::Value::deserialize(deserializer)?;
        let read = written
            .as_str()
            .and_then(manifest::schema::notation::duration);
        read.ok_or_else(|| {
            de::Error::custom(format_args!(
                "{written} is not a duration such as 30s or 500ms"
            ))
        })
    }
}

/// A number, or a string of digits where JavaScript would round the number.
pub(super) mod seed {
    use super::*;

    pub fn serialize<S: Serializer>(seed: &u64, serializer: S) -> Result<S::Ok, S::Error> {
        match *seed < 1 << f64::MANTISSA_DIGITS {
            true => serializer.serialize_u64(*seed),
            false => serializer.collect_str(seed),
        }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
        let written = serde_json::Value::deserialize(deserializer)?;
        let read = written.as_u64().or_else(|| written.as_str()?.parse().ok());
        read.ok_or_else(|| {
            de::Error::custom(format_args!(
                "{written} is not a whole number from 0 up (a very large one goes in quotes)"
            ))
        })
    }
}
