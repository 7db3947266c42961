//! The token that a route asks for, where Istio routes by a JWT's claims.

use serde_json::{Map, Value};
use xds::Node;

/// Only what is spelt out: a claim that must fit a regular expression is left out.
pub(super) fn wanted_by(route: &Node) -> Map<String, Value> {
    let mut claims = Map::new();
    for test in route.each("match.dynamic_metadata") {
        // The first key is where the filter keeps the claims.
        let mut keys = Vec::from_iter(
            test.each("path")
                .iter()
                .skip(1)
                .filter_map(|it| it.text("key")),
        );
        let value = test.get("value").and_then(literal);
        let (Some(last), Some(value), None | Some(false)) =
            (keys.pop(), value, test.flag("invert"))
        else {
            continue;
        };
        let mut holder = Some(&mut claims);
        for key in keys {
            holder = holder.and_then(|it| {
                it.entry(key.as_str())
                    .or_insert(Map::new().into())
                    .as_object_mut()
            });
        }
        if let Some(holder) = holder {
            holder.insert(last.to_string(), value.into());
        }
    }
    claims
}

fn literal(matcher: &Node) -> Option<&str> {
    if let Some(text) = matcher.text("exact").or(matcher.text("prefix")) {
        return Some(text);
    }
    let fields = matcher.fields().iter().map(|(_, inner)| inner);
    fields.chain(matcher.items()).find_map(literal)
}
