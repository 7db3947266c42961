//! A file of a scenario: its text, or the path to it.

use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct File {
    pub name: String,
    pub text: String,
    /// `name` is a path, and whoever can reach the disk has yet to read it.
    pub unread: bool,
}

impl File {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        File {
            name: name.into(),
            text: text.into(),
            unread: false,
        }
    }

    pub fn at_path(path: impl Into<String>) -> Self {
        File {
            unread: true,
            ..File::new(path, "")
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Inline<T> {
    name: T,
    text: T,
}

impl Serialize for File {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let File { name, text, unread } = self;
        match unread {
            true => name.serialize(serializer),
            false => Inline { name, text }.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for File {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(PathOrInline)
    }
}

struct PathOrInline;

impl<'de> Visitor<'de> for PathOrInline {
    type Value = File;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a path, or a mapping with `name` and `text`")
    }

    fn visit_str<E: de::Error>(self, path: &str) -> Result<File, E> {
        Ok(File::at_path(path))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<File, A::Error> {
        let file = Inline::<String>::deserialize(MapAccessDeserializer::new(map))?;
        Ok(File::new(file.name, file.text))
    }
}
