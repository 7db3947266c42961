//! A route's policy on requests from other origins.

use manifest::{CorsPolicy, Text, UnmatchedPreflights};
use xds::Node;

use super::matching::string_matcher;
use super::percent::Share;
use crate::emit::proto::{any, only};
use crate::mesh::span_of;

pub(super) fn config(policy: &CorsPolicy) -> Node {
    let max_age = (policy.max_age.as_ref())
        .map(|age| Node::from(age.as_secs().to_string()).because(age.span));
    let forward = match &policy.unmatched_preflights {
        Some(mode) => Node::from(mode.value != UnmatchedPreflights::Ignore).because(mode.span),
        None => true.into(),
    };
    any!("envoy.extensions.filters.http.cors.v3.CorsPolicy")
        .set_all("allow_origin_string_match", origins(policy))
        .set_some("allow_methods", joined(&policy.allow_methods))
        .set_some("allow_headers", joined(&policy.allow_headers))
        .set_some("expose_headers", joined(&policy.expose_headers))
        .set_some("max_age", max_age)
        .set_some("allow_credentials", policy.allow_credentials.as_ref())
        .set("filter_enabled", only("default_value", Share::ALL))
        .set("forward_not_matching_preflights", forward)
        .because(policy.span)
}

/// The older `allowOrigin` counts only where there is no `allowOrigins`.
fn origins(policy: &CorsPolicy) -> Vec<Node> {
    if policy.allow_origins.is_empty() {
        let exact = |origin: &Text| only("exact", origin).because(origin.span);
        return policy.allow_origin.iter().map(exact).collect();
    }
    (policy.allow_origins.iter())
        .filter_map(|origin| Some(string_matcher(origin)?.because(origin.span)))
        .collect()
}

fn joined(list: &[Text]) -> Option<Node> {
    let names: Vec<_> = list.iter().map(|name| name.as_str()).collect();
    Some(Node::from(names.join(",")).because(span_of(list)?))
}
