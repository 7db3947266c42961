//! RequestAuthentications as the filter that verifies tokens.

use manifest::{JwtRule, Kind, Resource};
use source::Order;
use xds::{Message, Node, Origin};

use super::matchers::{JWT_FILTER, PAYLOAD};
use crate::emit::proto::{any, extension, filled, marker, only};
use crate::mesh::Config;
use crate::{Fate, Outcome};

const FETCHED_KEYS: Origin = Origin::Default(&"a stand-in for the keys that istiod would fetch");

/// A gateway routes again once it knows the claims.
pub(super) fn filter(
    policies: &[&Resource],
    reroutes: bool,
    fates: &mut Vec<Fate>,
) -> Option<Node> {
    let (mut rules, mut origin) = (Vec::new(), None);
    for policy in policies {
        if let Kind::RequestAuthentication(spec) = &policy.kind {
            fates.push(Config::new(policy, spec).id.fate(Outcome::Applied));
            rules.extend(&spec.jwt_rules);
            origin = origin.or(spec.jwt_rules.first().map(|_| policy.meta.name.span));
        }
    }
    let origin = origin?;
    rules.order_by(|a, b| a.issuer.as_deref().cmp(&b.issuer.as_deref()));
    let (mut providers, mut verified) = (Message::new(), Vec::new());
    for (index, rule) in rules.into_iter().enumerate() {
        let name = format!("origins-{index}");
        verified.push(only("provider_name", name.as_str()).because(rule.span));
        providers = providers.entry(name, provider(rule, reroutes));
    }
    let everywhere = only("match", only("prefix", "/")).set("requires", requirement(verified));
    let config = any!("envoy.extensions.filters.http.jwt_authn.v3.JwtAuthentication")
        .set("providers", providers)
        .set_all("rules", [everywhere])
        .set("bypass_cors_preflight", true);
    Some(extension(JWT_FILTER, config).because(origin))
}

/// One rule's token is valid, or no rule finds a token.
fn requirement(mut verified: Vec<Node>) -> Node {
    let group = |field, items: Vec<Node>| only(field, only("requirements", Node::list(items)));
    let or_missing = |it: &Node| {
        Node::from(group(
            "requires_any",
            vec![it.clone(), marker("allow_missing").into()],
        ))
    };
    if let [one] = verified.as_slice() {
        return or_missing(one);
    }
    let each = group("requires_all", verified.iter().map(or_missing).collect());
    verified.push(each.into());
    group("requires_any", verified).into()
}

fn provider(rule: &JwtRule, reroutes: bool) -> Node {
    let keys = filled(&rule.jwks).map_or(
        Node::from(r#"{"keys":[]}"#).because(FETCHED_KEYS),
        Node::from,
    );
    let mut lists = vec!["permission", "scope"];
    lists.extend(rule.space_delimited_claims.iter().map(|it| it.as_str()));
    lists.order_by(|a, b| a.cmp(b));
    lists.dedup();
    let from_headers = (rule.from_headers.iter())
        .map(|it| only("name", &it.name).set_some("value_prefix", filled(&it.prefix)));
    let to_headers = (rule.claim_headers.iter())
        .map(|it| only("header_name", &it.header).set("claim_name", &it.claim));
    Message::new()
        .set_some("issuer", filled(&rule.issuer))
        .set_all("audiences", &rule.audiences)
        .set("local_jwks", only("inline_string", keys))
        .set_some("forward", rule.forward.as_ref().filter(|it| it.value))
        .set_all("from_headers", from_headers)
        .set_all("from_params", &rule.from_params)
        .set_all("from_cookies", &rule.from_cookies)
        .set_some("forward_payload_header", filled(&rule.payload_header))
        .set("payload_in_metadata", PAYLOAD)
        .set_all("claim_to_headers", to_headers)
        .set_some("clear_route_cache", reroutes.then_some(true))
        .set(
            "normalize_payload_in_metadata",
            only("space_delimited_claims", Node::list(lists)),
        )
        .because(rule.span)
}
