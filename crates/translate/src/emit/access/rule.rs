//! One rule of an AuthorizationPolicy, which Envoy calls a policy.

use manifest::{AccessOperation, AccessRule, AccessSource, Text};
use source::Span;
use xds::{Message, Node};

use super::Level;
use super::attribute::{Attribute, Half, Home};
use crate::emit::proto::only;

/// An attribute, the values that it must be among, and those that it must not.
type Demand<'a> = (Attribute<'a>, &'a [Text], &'a [Text]);

pub(super) struct Rule<'a> {
    span: Span,
    sources: Vec<Vec<Demand<'a>>>,
    operations: Vec<Vec<Demand<'a>>>,
    conditions: Vec<Demand<'a>>,
}

impl<'a> Rule<'a> {
    /// `None` if a condition's key is unknown.
    pub fn read(rule: &'a AccessRule) -> Option<Self> {
        let mut conditions: Vec<Demand<'a>> = Vec::new();
        for it in &rule.when {
            conditions.push((Attribute::named(&it.key)?, &it.values, &it.not_values));
        }
        Some(Rule {
            span: rule.span,
            sources: rule.from.iter().map(|it| source(&it.source)).collect(),
            operations: rule.to.iter().map(|it| operation(&it.operation)).collect(),
            conditions,
        })
    }

    /// The first value that only an HTTP request can be tested for.
    pub fn http_field(&self) -> Option<Span> {
        let all = self.sources.iter().chain(&self.operations).flatten();
        let mut http = all.chain(&self.conditions).filter(|it| it.0.needs_http());
        http.find_map(|(_, values, others)| Some(values.first().or(others.first())?.span))
    }

    /// For TCP, it goes without its HTTP fields.
    pub fn policy(&self, level: Level, home: Home<'_>) -> Node {
        let half = |half: Half, entries: &[Vec<Demand<'a>>]| {
            let one = |own: &[Demand<'a>]| self.entry(half, own, level, home);
            match entries {
                [] => Node::list([one(&[])]),
                _ => Node::list(entries.iter().map(|own| one(own))),
            }
        };
        only("permissions", half(Half::Permission, &self.operations))
            .set("principals", half(Half::Principal, &self.sources))
            .because(self.span)
    }

    fn entry(&self, half: Half, own: &[Demand<'a>], level: Level, home: Home<'_>) -> Node {
        let mut tests = Vec::new();
        for (attribute, values, others) in own.iter().chain(&self.conditions) {
            if attribute.half() == half && (level == Level::Http || !attribute.needs_http()) {
                tests.extend(attribute.among(values, home));
                tests.extend(attribute.among(others, home).map(|it| half.not(it)));
            }
        }
        if tests.is_empty() {
            tests.push(only("any", true).into());
        }
        half.all(tests)
    }
}

/// Stands for a policy that has no rules.
pub(super) fn never() -> Message {
    let nothing = |half: Half| [half.not(only("any", true).into())];
    Message::new()
        .set_all("permissions", nothing(Half::Permission))
        .set_all("principals", nothing(Half::Principal))
}

fn source(it: &AccessSource) -> Vec<Demand<'_>> {
    use Attribute::*;
    vec![
        (Principal, &it.principals, &it.not_principals),
        (
            TokenPrincipal,
            &it.request_principals,
            &it.not_request_principals,
        ),
        (Account, &it.service_accounts, &it.not_service_accounts),
        (TrustDomain, &it.trust_domains, &it.not_trust_domains),
        (Namespace, &it.namespaces, &it.not_namespaces),
        (RemoteIp, &it.remote_ip_blocks, &it.not_remote_ip_blocks),
        (SourceIp, &it.ip_blocks, &it.not_ip_blocks),
    ]
}

fn operation(it: &AccessOperation) -> Vec<Demand<'_>> {
    vec![
        (Attribute::Host, &it.hosts, &it.not_hosts),
        (Attribute::Method, &it.methods, &it.not_methods),
        (Attribute::Path, &it.paths, &it.not_paths),
        (Attribute::Port, &it.ports, &it.not_ports),
    ]
}
