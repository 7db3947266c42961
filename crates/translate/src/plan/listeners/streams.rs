//! The filter chains for traffic that is not read as HTTP: a VirtualService's `tls` and `tcp`
//! rules, and what holds without them.

use std::collections::HashMap;
use std::net::IpAddr;

use manifest::{Labels, TcpRoute, Text};
use smol_str::{SmolStr, format_smolstr};
use source::{Order, Spanned};

use super::verdicts::{Verdicts, is_other_port};
use super::{ANYWHERE, Action, Chain, Condition, Opening, forward};
use crate::scope::{Egress, Routing, Scope, only_gateways};
use crate::{Fate, Protocol, Reason, Resolution, Service, Subnet, host};

pub(super) struct Streams<'a> {
    scope: &'a Scope<'a>,
    /// Those in force that have such rules, in order of precedence.
    routings: Vec<&'a Routing<'a>>,
    by_host: HashMap<&'a str, Vec<usize>>,
    /// The Sidecar's listener that chains are being made for.
    pub egress: Option<&'a Egress<'a>>,
    pub verdicts: Verdicts,
}

type Subnets = Vec<Spanned<Subnet>>;

impl<'a> Streams<'a> {
    pub fn new(scope: &'a Scope<'a>) -> Self {
        let (mut routings, mut by_host) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        for routing in &scope.routings {
            if routing.barred.is_none()
                && !(routing.spec.tcp.is_empty() && routing.spec.tls.is_empty())
            {
                for host in &routing.hosts {
                    by_host
                        .entry(host.as_str())
                        .or_default()
                        .push(routings.len());
                }
                routings.push(routing);
            }
        }
        Streams {
            scope,
            routings,
            by_host,
            egress: None,
            verdicts: Verdicts::default(),
        }
    }

    /// `range` is the service's address, if that is more than one.
    pub fn chains(
        &mut self,
        service: &Service,
        opening: Opening,
        ip: IpAddr,
        range: Option<&Spanned<Subnet>>,
    ) -> Vec<Chain> {
        let (routings, subnets) = (self.covering(&service.host), Vec::from_iter(range.cloned()));
        let (mut chains, mut server_names) = (Vec::new(), Vec::new());
        let is_settled = if opening.protocol == Protocol::Tls {
            let has_address = service
                .addresses
                .iter()
                .any(|it| it.single().is_some_and(|ip| ip != ANYWHERE));
            if range.is_some()
                || (ip == ANYWHERE && !has_address)
                || service.resolution == Resolution::DynamicDns
            {
                server_names = names_of(service, &self.scope.proxy.namespace);
            }
            chains = self.tls_chains(&routings, opening, subnets.clone());
            !chains.is_empty()
        } else {
            self.tcp_chains(&routings, opening, &subnets, &mut chains)
        };
        if !is_settled {
            chains.push(Chain {
                when: Condition {
                    server_names,
                    subnets,
                    plain_http: false,
                },
                action: Action::Forward(Box::new(forward::to_service(
                    self.scope, service, opening,
                ))),
                origin: opening.span,
                rules: None,
            });
        }
        chains
    }

    /// Unlike for HTTP, all that match count, and a wildcard on either side may match.
    fn covering(&self, name: &str) -> Vec<&'a Routing<'a>> {
        if self.routings.is_empty() {
            return Vec::new();
        }
        let mut ranks = Vec::new();
        for pattern in host::patterns(name) {
            ranks.extend(self.by_host.get(&*pattern).into_iter().flatten());
        }
        if let Some(suffix) = name.strip_prefix('*') {
            let is_within = |rank: &usize| {
                self.routings[*rank]
                    .hosts
                    .iter()
                    .any(|it| it.ends_with(suffix))
            };
            ranks.extend((0..self.routings.len()).filter(is_within));
        }
        ranks.order_by(usize::cmp);
        ranks.dedup();
        ranks.retain(|&rank| {
            self.egress
                .is_none_or(|it| it.bars(self.routings[rank]).is_none())
        });
        ranks.iter().map(|&rank| self.routings[rank]).collect()
    }

    /// A match's `destinationSubnets` also hold for the later ones that have none, as in istiod.
    fn tls_chains(
        &mut self,
        routings: &[&Routing],
        opening: Opening,
        mut subnets: Subnets,
    ) -> Vec<Chain> {
        let (mut chains, mut seen) = (Vec::new(), HashMap::new());
        let joined = |list: &[Text]| {
            list.iter()
                .map(|it| it.as_str())
                .collect::<Vec<_>>()
                .join(",")
        };
        for routing in routings {
            for rule in &routing.spec.tls {
                for test in &rule.matches {
                    let elsewhere = self.elsewhere(
                        opening,
                        &test.port,
                        &test.gateways,
                        &test.source_labels,
                        &test.source_namespace,
                    );
                    if let Some(reason) = elsewhere {
                        self.verdicts.leave_out(rule.span, reason);
                        continue;
                    }
                    if !test.destination_subnets.is_empty() {
                        subnets = parsed(&test.destination_subnets);
                    }
                    let key = [joined(&test.sni_hosts), joined(&test.destination_subnets)];
                    let first = *seen.entry(key).or_insert(test.span);
                    if first != test.span {
                        self.verdicts
                            .leave_out(rule.span, Reason::RepeatedMatch { first });
                        continue;
                    }
                    let to = forward::by_rule(self.scope, &rule.route, &routing.id, opening);
                    chains.extend(to.map(|to| Chain {
                        when: Condition {
                            server_names: test.sni_hosts.clone(),
                            subnets: subnets.clone(),
                            plain_http: false,
                        },
                        action: Action::Forward(Box::new(to)),
                        origin: rule.span,
                        rules: Some(routing.id.clone()),
                    }));
                }
            }
        }
        chains
    }

    /// Returns whether the rules leave nothing of the service's traffic over.
    fn tcp_chains(
        &mut self,
        routings: &[&Routing],
        opening: Opening,
        own: &Subnets,
        chains: &mut Vec<Chain>,
    ) -> bool {
        let (mut closed, mut covered) = (None::<Reason>, false);
        for routing in routings {
            for (index, rule) in routing.spec.tcp.iter().enumerate() {
                let narrowed = match closed
                    .clone()
                    .map_or_else(|| self.reach(rule, opening), Err)
                {
                    Ok(narrowed) => narrowed,
                    Err(reason) => {
                        self.verdicts.leave_out(rule.span, reason);
                        continue;
                    }
                };
                let Some(to) = forward::by_rule(self.scope, &rule.route, &routing.id, opening)
                else {
                    continue;
                };
                let takes_all = narrowed.is_none();
                if takes_all {
                    let label = format_smolstr!("rule {}", index + 1);
                    closed = Some(Reason::AfterCatchAll {
                        rule: rule.span,
                        label,
                    });
                }
                let subnets = narrowed.unwrap_or_else(|| own.clone());
                covered |= subnets
                    .iter()
                    .map(|it| it.value)
                    .eq(own.iter().map(|it| it.value));
                chains.push(Chain {
                    when: Condition {
                        subnets,
                        ..Condition::default()
                    },
                    action: Action::Forward(Box::new(to)),
                    origin: rule.span,
                    rules: takes_all.then(|| routing.id.clone()),
                });
            }
        }
        covered
    }

    /// The subnets that a rule is limited to here, or `None` if it takes every connection.
    fn reach(&self, rule: &TcpRoute, opening: Opening) -> Result<Option<Subnets>, Reason> {
        let (mut subnets, mut missed) = (Vec::new(), None);
        for test in &rule.matches {
            match self.elsewhere(
                opening,
                &test.port,
                &test.gateways,
                &test.source_labels,
                &test.source_namespace,
            ) {
                Some(reason) if missed.as_ref().is_none_or(is_other_port) => missed = Some(reason),
                Some(_) => {}
                None if test.destination_subnets.is_empty() => return Ok(None),
                None => subnets.extend(parsed(&test.destination_subnets)),
            }
        }
        if subnets.is_empty() {
            missed.map_or(Ok(None), Err)
        } else {
            Ok(Some(subnets))
        }
    }

    /// These conditions never reach Envoy. Unlike in an `http` rule, they all hold together.
    fn elsewhere(
        &self,
        opening: Opening,
        port: &Option<Spanned<u32>>,
        gateways: &[Text],
        labels: &Labels,
        namespace: &Option<Text>,
    ) -> Option<Reason> {
        let proxy = self.scope.proxy;
        if let Some(port) = port
            .as_ref()
            .filter(|it| ![0, opening.number.into()].contains(&it.value))
        {
            return Some(Reason::OtherPort {
                condition: port.span,
            });
        }
        let label = labels
            .iter()
            .find(|it| proxy.labels.text(&it.key) != Some(&it.value));
        let namespace = namespace
            .as_ref()
            .filter(|it| !it.is_empty() && it.value != proxy.namespace);
        let source = label.map(|it| it.span).or(namespace.map(|it| it.span));
        only_gateways(gateways).or(source.map(|condition| Reason::OtherSource { condition }))
    }

    pub fn into_fates(self) -> Vec<Fate> {
        self.verdicts.into_fates(self.scope, &self.routings)
    }
}

fn parsed(subnets: &[Text]) -> Subnets {
    subnets.iter().filter_map(Subnet::written).collect()
}

/// The server names that mean a service: its host, and what DNS completes to one of its aliases.
fn names_of(service: &Service, namespace: &str) -> Vec<Text> {
    let mut names = vec![Text {
        value: service.host.clone(),
        span: service.span,
    }];
    for alias in &service.aliases {
        let qualified = format_smolstr!("{}.{}", alias.name, alias.namespace);
        let short = (alias.namespace == namespace).then(|| alias.name.clone());
        let spellings: [SmolStr; 4] = [
            alias.host.clone(),
            format_smolstr!("{}.", alias.host),
            format_smolstr!("{qualified}.svc"),
            qualified,
        ];
        names.extend(spellings.into_iter().chain(short).map(|value| Text {
            value,
            span: alias.span,
        }));
    }
    names
}
