//! An AuthorizationPolicy's action and rules.

use source::Span;

use super::access_values::{self, Attribute};
use super::destination_rule::{self, WEBHOOK_WARNING};
use super::{Report, filled, names, policy_target};
use crate::{
    AccessAction, AccessCondition, AccessOperation, AccessRule, AccessSource, AuthorizationPolicy,
    Meta, Text,
};

/// What a pair of fields tests, with the values that match and those that do not.
type Test<'a> = (Attribute, &'a [Text], &'a [Text]);

pub(super) fn check(policy: &AuthorizationPolicy, meta: &Meta, report: &mut Report) {
    names::resource_name(meta, report);
    if let Some(selector) = &policy.selector {
        destination_rule::selector(selector, report);
    }
    for target in policy.target_ref.iter().chain(&policy.target_refs) {
        policy_target::reference(target, report);
    }
    too_many(
        "targetRefs",
        16,
        policy.target_refs.get(16).map(|it| it.span),
        report,
    );
    too_many(
        "rules",
        512,
        policy.rules.get(512).map(|it| it.span),
        report,
    );
    let action = action(policy, report);
    for written in &policy.rules {
        rule(written, action, report);
    }
}

pub(super) fn too_many(field: &str, limit: usize, excess: Option<Span>, report: &mut Report) {
    if let Some(span) = excess {
        report.refuse(span, &format!("`{field}` takes at most {limit} entries"));
    }
}

fn action(policy: &AuthorizationPolicy, report: &mut Report) -> AccessAction {
    let (action, span) = (policy.action.as_ref())
        .map_or((AccessAction::Allow, policy.span), |it| (it.value, it.span));
    let provider = policy.provider.as_ref();
    if policy.rules.is_empty() && matches!(action, AccessAction::Deny | AccessAction::Custom) {
        report.refuse(span, "without `rules` this action would apply to no request: write `rules: [{}]` for all of them");
    }
    if action != AccessAction::Custom {
        if let Some(provider) = provider {
            report.refuse(provider.span, "`provider` is only for `action: CUSTOM`");
        }
    } else if provider.and_then(|it| filled(&it.name)).is_none() {
        report.refuse(
            span,
            "a CUSTOM policy needs the authorizer to ask, as `provider: {name: …}`",
        );
    }
    action
}

fn rule(rule: &AccessRule, action: AccessAction, report: &mut Report) {
    too_many("from", 512, rule.from.get(512).map(|it| it.span), report);
    let (mut callers, mut calls) = (Vec::new(), Vec::new());
    for from in &rule.from {
        let found = tests(
            "source",
            from.source.span,
            &source_tests(&from.source),
            action,
            report,
        );
        let has = |wanted| found.contains(&wanted);
        if has(Attribute::ServiceAccount)
            && (has(Attribute::Principal) || has(Attribute::Namespace))
        {
            report.refuse(from.source.span, "service accounts cannot be used together with principals or namespaces: give each its own `source`");
        }
        callers.extend(found);
    }
    for to in &rule.to {
        calls.extend(tests(
            "operation",
            to.operation.span,
            &operation_tests(&to.operation),
            action,
            report,
        ));
    }
    for written in &rule.when {
        condition(written, action, report);
    }
    // A test that needs HTTP counts as met on a TCP port.
    let spares_tcp = match calls.is_empty() {
        true => {
            callers.is_empty()
                || callers
                    .iter()
                    .any(|it| !matches!(it, Attribute::Token | Attribute::TrustDomain))
        }
        false => calls.contains(&Attribute::Port),
    };
    if action == AccessAction::Deny && !spares_tcp {
        let message = "on TCP ports, this rule denies without its HTTP conditions. That does no harm while its pods have only HTTP ports; to be sure, limit it with `ports`";
        let note =
            source::Diagnostic::new(source::Level::Info, WEBHOOK_WARNING, rule.span, message);
        report.0.push(note);
    }
}

fn source_tests(source: &AccessSource) -> [Test<'_>; 7] {
    [
        (
            Attribute::Principal,
            &source.principals,
            &source.not_principals,
        ),
        (
            Attribute::Token,
            &source.request_principals,
            &source.not_request_principals,
        ),
        (
            Attribute::Namespace,
            &source.namespaces,
            &source.not_namespaces,
        ),
        (
            Attribute::ServiceAccount,
            &source.service_accounts,
            &source.not_service_accounts,
        ),
        (
            Attribute::TrustDomain,
            &source.trust_domains,
            &source.not_trust_domains,
        ),
        (Attribute::Address, &source.ip_blocks, &source.not_ip_blocks),
        (
            Attribute::Address,
            &source.remote_ip_blocks,
            &source.not_remote_ip_blocks,
        ),
    ]
}

fn operation_tests(operation: &AccessOperation) -> [Test<'_>; 4] {
    [
        (Attribute::Other, &operation.hosts, &operation.not_hosts),
        (Attribute::Port, &operation.ports, &operation.not_ports),
        (Attribute::Other, &operation.methods, &operation.not_methods),
        (Attribute::Path, &operation.paths, &operation.not_paths),
    ]
}

/// Checks a source or an operation, and returns what it tests.
fn tests(
    what: &str,
    span: Span,
    all: &[Test],
    action: AccessAction,
    report: &mut Report,
) -> Vec<Attribute> {
    let mut tested = Vec::new();
    for &(attribute, values, not_values) in all {
        if let Some(first) = values.first().or(not_values.first()) {
            test((attribute, values, not_values), first.span, action, report);
            tested.push(attribute);
        }
    }
    if tested.is_empty() {
        report.refuse(
            span,
            &format!("this `{what}` is empty: add a condition, or remove the entry to match any"),
        );
    }
    tested
}

fn test(
    (attribute, values, not_values): Test,
    span: Span,
    action: AccessAction,
    report: &mut Report,
) {
    if action == AccessAction::Custom && attribute.is_identity() {
        report.refuse(span, "a CUSTOM policy cannot test who the caller is: leave that to its provider, or to another policy");
    }
    for list in [values, not_values] {
        access_values::check(attribute, list, report);
    }
}

fn condition(condition: &AccessCondition, action: AccessAction, report: &mut Report) {
    let AccessCondition {
        key,
        values,
        not_values,
        ..
    } = condition;
    if values.is_empty() && not_values.is_empty() {
        report.refuse(key.span, "a condition needs `values` or `notValues`");
    } else if let Some(attribute) = access_values::attribute(key, report) {
        test((attribute, values, not_values), key.span, action, report);
    }
}
