//! One entry of a scenario's `requests`.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{expect, scalar};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a request, with a `url`")]
#[non_exhaustive]
pub struct Request {
    /// `http://`, `https://`, `grpc://` or `tcp://`. The path is sent verbatim.
    pub url: String,
    /// For `https://`, the server name in the TLS handshake, if not the URL's host.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sni: Option<String>,
    /// For `https://`, the name in a certificate that the client shows: a host name or a URI.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cert: Option<String>,
    /// The time that passes first.
    #[serde(default, skip_serializing_if = "Duration::is_zero")]
    #[serde(with = "scalar::duration")]
    pub after: Duration,
    #[serde(default = "get", skip_serializing_if = "is_get")]
    pub method: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty", with = "headers")]
    pub headers: Vec<(String, String)>,
    /// It carries a JWT with these claims, which is taken as verified.
    #[serde(default, skip_serializing_if = "serde_json::Map::is_empty")]
    pub claims: serde_json::Map<String, serde_json::Value>,
    /// The pod that sends it, if not the scenario's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    /// How many times it is sent.
    #[serde(default = "scalar::one", skip_serializing_if = "scalar::is_one")]
    pub count: u64,
    /// The access-log line that it replays, with which the page compares its outcome.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub logged: Option<String>,
    /// Fields of the result, and the values that they must have.
    #[serde(default, skip_serializing_if = "serde_json::Map::is_empty")]
    #[serde(deserialize_with = "expect::deserialize")]
    pub expect: serde_json::Map<String, serde_json::Value>,
}

impl Request {
    /// The largest `count`.
    pub const MAX_COUNT: u64 = 10_000_000;

    pub fn get(url: impl Into<String>) -> Self {
        Request {
            url: url.into(),
            sni: None,
            cert: None,
            after: Duration::ZERO,
            method: get(),
            headers: Vec::new(),
            claims: serde_json::Map::new(),
            from: None,
            count: 1,
            logged: None,
            expect: serde_json::Map::new(),
        }
    }

    /// Whether it expects anything.
    pub fn is_check(&self) -> bool {
        !self.expect.is_empty()
    }

    #[must_use]
    pub fn with_header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }
}

impl Default for Request {
    fn default() -> Self {
        Request::get("")
    }
}

fn get() -> String {
    "GET".to_owned()
}

fn is_get(method: &str) -> bool {
    method == "GET"
}

/// A mapping, or a list of pairs so that names can repeat.
mod headers {
    use foldhash::HashSet;
    use std::fmt;

    use serde::de::{self, MapAccess, SeqAccess, Visitor};
    use serde::{Deserializer, Serializer};

    type Pair = (String, String);

    pub fn serialize<S: Serializer>(headers: &[Pair], serializer: S) -> Result<S::Ok, S::Error> {
        let mut seen = HashSet::default();
        match headers.iter().all(|(name, _)| seen.insert(name.as_str())) {
            true => serializer.collect_map(headers.iter().map(|(name, value)| (name, value))),
            false => serializer.collect_seq(headers),
        }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Pair>, D::Error> {
        deserializer.deserialize_any(MapOrPairs)
    }

    struct MapOrPairs;

    impl<'de> Visitor<'de> for MapOrPairs {
        type Value = Vec<Pair>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a mapping of headers, or a list of [name, value]")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Vec<Pair>, A::Error> {
            std::iter::from_fn(|| map.next_entry().transpose()).collect()
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<Pair>, A::Error> {
            let items = std::iter::from_fn(|| list.next_element::<Vec<String>>().transpose());
            let pair = |item: Vec<String>| match <[String; 2]>::try_from(item) {
                Ok([name, value]) => Ok((name, value)),
                Err(item) => Err(de::Error::custom(format_args!(
                    "a header is [name, value], but one has {} items",
                    item.len()
                ))),
            };
            items.map(|item| pair(item?)).collect()
        }
    }
}
