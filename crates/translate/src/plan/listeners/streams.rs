//! The filter chains for traffic that is not read as HTTP: a VirtualService's `tls` and `tcp`
//! rules, and what holds without them.

mod tcp;
mod tls;

use std::net::IpAddr;

use foldhash::HashMap;
use manifest::{Labels, Text};
use source::{Order, Spanned};

use super::verdicts::Verdicts;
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
        let (mut routings, mut by_host) = (Vec::new(), HashMap::<_, Vec<_>>::default());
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
                server_names = tls::names_of(service, &self.scope.proxy.namespace);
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
