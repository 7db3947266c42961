//! A policy's values, which may have a `*` at one end, as Envoy's matchers.

use xds::{Message, Node};

use crate::emit::proto::only;

pub(super) const JWT_FILTER: &str = "envoy.filters.http.jwt_authn";
/// The key under which that filter leaves a token's claims.
pub(super) const PAYLOAD: &str = "payload";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pattern<'a> {
    Any,
    Prefix(&'a str),
    Suffix(&'a str),
    Exact(&'a str),
}

impl<'a> Pattern<'a> {
    pub fn of(value: &'a str) -> Self {
        match (value.strip_prefix('*'), value.strip_suffix('*')) {
            (Some(""), _) => Pattern::Any,
            (Some(end), _) => Pattern::Suffix(end),
            (None, Some(start)) => Pattern::Prefix(start),
            (None, None) => Pattern::Exact(value),
        }
    }

    pub fn covers(self, text: &str) -> bool {
        match self {
            Pattern::Any => true,
            Pattern::Prefix(start) => text.starts_with(start),
            Pattern::Suffix(end) => text.ends_with(end),
            Pattern::Exact(whole) => text == whole,
        }
    }

    pub fn matcher(self) -> Message {
        match self {
            Pattern::Any => regex(".+".to_owned()),
            Pattern::Prefix(start) => only("prefix", start),
            Pattern::Suffix(end) => only("suffix", end),
            Pattern::Exact(whole) => only("exact", whole),
        }
    }

    pub fn header(self, name: &str, ignore_case: bool) -> Message {
        let test = (self.matcher()).set_some("ignore_case", ignore_case.then_some(true));
        let matcher = match self {
            Pattern::Any => only("name", name).set("present_match", true),
            _ => only("name", name).set("string_match", test),
        };
        only("header", matcher)
    }
}

pub(super) fn regex(regex: String) -> Message {
    only("safe_regex", only("regex", regex))
}

/// A regex that matches just this text.
pub(super) fn literal(text: &str) -> String {
    let mut regex = String::new();
    for letter in text.chars() {
        regex.extend(r"\.+*?()|[]{}^$".contains(letter).then_some('\\'));
        regex.push(letter);
    }
    regex
}

pub(super) fn metadata(filter: &str, path: &[&str], value: impl Into<Node>) -> Message {
    only("filter", filter)
        .set_all("path", path.iter().map(|key| only("key", *key)))
        .set("value", value)
}

pub(super) fn any_value(values: Vec<Node>) -> Node {
    match values.as_slice() {
        [one] => one.clone(),
        _ => only("or_match", only("value_matchers", Node::list(values))).into(),
    }
}

pub(super) fn in_list(value: Node) -> Node {
    only("list_match", only("one_of", value)).into()
}

/// A claim matches if it is such a value, or a list with one in it.
pub(in crate::emit) fn claim_matcher(names: &[&str], value: Node) -> Message {
    let either = any_value(vec![in_list(value.clone()), value]);
    metadata(JWT_FILTER, &[&[PAYLOAD], names].concat(), either)
}
