//! A RequestAuthentication's rules.

use super::authorization::too_many;
use super::{Report, destination_rule, names, policy_target};
use crate::{JwtRule, Meta, RequestAuthentication, Text};

pub(super) fn check(policy: &RequestAuthentication, meta: &Meta, report: &mut Report) {
    names::resource_name(meta, report);
    if let Some(selector) = &policy.selector {
        destination_rule::selector(selector, report);
    }
    for target in policy.target_ref.iter().chain(&policy.target_refs) {
        policy_target::reference(target, report);
    }
    let excess = policy.target_refs.get(16).map(|it| it.span);
    too_many("targetRefs", 16, excess, report);
    let excess = policy.jwt_rules.get(4096).map(|it| it.span);
    too_many("jwtRules", 4096, excess, report);
    for rule in &policy.jwt_rules {
        keys(rule, report);
        names_in(rule, report);
        report.duration("timeout", &rule.timeout);
    }
}

fn keys(rule: &JwtRule, report: &mut Report) {
    match rule.jwks_uri.as_ref().or(rule.old_jwks_uri.as_ref()) {
        Some(uri) if !is_web_address(uri) => report.refuse(
            uri.span,
            "`jwksUri` must be an http:// or https:// address of at most 2048 characters",
        ),
        None if rule.issuer.is_none() => {
            report.refuse(rule.span, "a JWT rule needs an `issuer` or a `jwksUri`");
        }
        _ => {}
    }
    let written = rule.jwks.as_ref().filter(|it| !it.is_empty());
    if let Some(jwks) = written.filter(|it| !is_key_set(it)) {
        let message = "`jwks` must be JSON, as in `{\"keys\": […]}`, and each key needs a `kty`";
        report.refuse(jwks.span, message);
    }
}

fn is_web_address(uri: &str) -> bool {
    let scheme = uri.split_once("://").map(|(it, _)| it.to_ascii_lowercase());
    matches!(scheme.as_deref(), Some("http" | "https")) && uri.len() <= 2048
}

/// One key alone counts as a set.
fn is_key_set(text: &str) -> bool {
    let Ok(json) = serde_json::from_str::<serde_json::Value>(text) else {
        return false;
    };
    let is_key = |key: &serde_json::Value| key["kty"].is_string();
    match json["keys"].as_array() {
        Some(keys) => keys.iter().all(is_key),
        None => is_key(&json),
    }
}

fn names_in(rule: &JwtRule, report: &mut Report) {
    let mut not_empty = |what: &str, texts: &mut dyn Iterator<Item = &Text>| {
        for text in texts.filter(|text| text.is_empty()) {
            report.refuse(text.span, &format!("{what} must not be empty"));
        }
    };
    not_empty("`issuer`", &mut rule.issuer.iter());
    not_empty("an audience", &mut rule.audiences.iter());
    not_empty("a parameter's name", &mut rule.from_params.iter());
    not_empty("a cookie's name", &mut rule.from_cookies.iter());
    let headers = &mut rule.from_headers.iter().map(|it| &it.name);
    not_empty("a header's name", headers);
    let claims = rule.claim_headers.iter().map(|it| &it.claim);
    let claims = &mut claims.chain(&rule.space_delimited_claims);
    not_empty("a claim's name", claims);
    let excess = rule.space_delimited_claims.get(64).map(|it| it.span);
    too_many("spaceDelimitedClaims", 64, excess, report);
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
    for header in rule.claim_headers.iter().map(|it| &it.header) {
        if header.is_empty() || !header.chars().all(is_plain) {
            let message = "this header's name takes only letters, digits, `-` and `_`";
            report.refuse(header.span, message);
        }
    }
}
