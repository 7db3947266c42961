//! The virtual hosts of one port, and which VirtualService gets each.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use smol_str::{SmolStr, format_smolstr};
use source::Order;
use source::Span;

use super::domains;
use super::rules::{self, Route, Verdict};
use crate::scope::{Claim, Routing, Scope};
use crate::{Fate, Outcome, Part, Place, Port, Reason, ResourceId, Service, host};

/// Every VirtualService is put on this port, whatever ports its hosts have.
const DEFAULT_HTTP_PORT: u16 = 80;

#[derive(Clone)]
pub(crate) struct VirtualHost<'a> {
    pub host: SmolStr,
    pub port: u16,
    pub domains: Vec<SmolStr>,
    /// The VirtualService's host, or else the Service's port.
    pub origin: Span,
    pub routes: Routes<'a>,
    /// Its host is a Service's, but that Service has no such port.
    pub is_copy: bool,
    /// Their places lack the route configuration, as a virtual host can stand in two.
    pub(super) fates: Vec<Fate>,
    /// Who gets a domain that two want: the lower.
    precedence: (usize, bool),
}

#[derive(Clone)]
pub(crate) enum Routes<'a> {
    /// Everything goes to the Service's own cluster.
    Default,
    Written(&'a ResourceId, Vec<Route<'a>>),
}

/// `services` are all that have the port, in any protocol. The result is by host.
pub(super) fn on_port<'a>(
    scope: &'a Scope,
    number: u16,
    services: &[(&Service, &Port)],
) -> BTreeMap<SmolStr, VirtualHost<'a>> {
    let mut hosts = Vec::new();
    let mut served = HashSet::new();
    let mut present = BTreeSet::new();
    for (service, port) in services {
        let claims = scope.claims_on(&service.host);
        served.extend(claims.iter().map(|claim| &claim.host.value));
        if port.protocol.may_be_http() {
            let mut host = VirtualHost::new(&service.host, number, port.span);
            host.domains = domains::of_service(service, &scope.proxy.namespace);
            present.extend(host.settle(scope, &claims));
            hosts.push(host);
        }
    }
    if number == DEFAULT_HTTP_PORT {
        present.extend(0..scope.routings.len());
    }
    hosts.extend(without_service(scope, number, &present, &served));
    share_out_domains(&mut hosts);
    let by_host = hosts.into_iter().map(|host| (host.host.clone(), host));
    by_host.collect()
}

/// A VirtualService that is `present` on a port brings along its hosts that are not `served` there.
fn without_service<'a>(
    scope: &'a Scope,
    port: u16,
    present: &BTreeSet<usize>,
    served: &HashSet<&SmolStr>,
) -> Vec<VirtualHost<'a>> {
    let mut claims = BTreeMap::<_, Vec<_>>::new();
    for &rank in present {
        let routing = &scope.routings[rank];
        for host in routing
            .hosts
            .iter()
            .filter(|host| !served.contains(&host.value))
        {
            let rivals = claims.entry(&host.value).or_default();
            rivals.push(Claim {
                rank,
                routing,
                host,
            });
        }
    }
    let hosts = claims.into_iter().filter_map(|(name, claims)| {
        let mut host = VirtualHost::new(name, port, claims.first()?.host.span);
        host.domains = vec![domains::of_host(name)];
        host.is_copy = scope.has_service(name);
        host.settle(scope, &claims);
        host.precedence.1 = false;
        matches!(host.routes, Routes::Written(..)).then_some(host)
    });
    hosts.collect()
}

/// Envoy refuses a table in which a domain repeats.
fn share_out_domains(hosts: &mut Vec<VirtualHost>) {
    hosts.order_by_key(|host| host.precedence);
    let mut taken = HashSet::new();
    hosts.retain_mut(|host| {
        host.domains.retain(|domain| taken.insert(domain.clone()));
        !host.domains.is_empty()
    });
}

impl<'a> VirtualHost<'a> {
    fn new(host: &SmolStr, port: u16, origin: Span) -> Self {
        VirtualHost {
            host: host.clone(),
            port,
            domains: Vec::new(),
            origin,
            routes: Routes::Default,
            is_copy: false,
            fates: Vec::new(),
            precedence: (usize::MAX, true),
        }
    }

    pub fn name(&self) -> SmolStr {
        format_smolstr!("{}:{}", domains::of_host(&self.host), self.port)
    }

    /// Gives the host to the first claim that has a route for this proxy: sidecars never merge
    /// VirtualServices. Returns the ranks of those that were in the running.
    fn settle(&mut self, scope: &Scope, claims: &[Claim<'a>]) -> Vec<usize> {
        let best = claims.iter().find(|claim| claim.routing.barred.is_none());
        let mut heard = HashSet::new();
        let mut running = Vec::new();
        for claim in claims.iter().filter(|claim| heard.insert(claim.rank)) {
            // A wildcard yields to a closer host even if that one has no route to offer.
            let is_wider = host::is_wildcard(claim.host) && claim.host.value != self.host;
            let closer = best.filter(|best| is_wider && best.rank != claim.rank);
            let outdone = || closer.map(|best| Reason::LostTo(best.routing.id.clone()));
            match claim.routing.barred.clone().or_else(outdone) {
                Some(reason) => self.turn_down(claim, reason),
                None => running.extend(self.consider(scope, claim).then_some(claim.rank)),
            }
        }
        running
    }

    /// Returns whether the claim has any route for this proxy.
    fn consider(&mut self, scope: &Scope, claim: &Claim<'a>) -> bool {
        let selection = rules::select(claim.routing, scope.proxy, self.port);
        let has_routes = !selection.routes.is_empty();
        if let Routes::Written(winner, _) = self.routes {
            self.turn_down(claim, Reason::LostTo(winner.clone()));
            return has_routes;
        }
        if has_routes {
            self.routes = Routes::Written(&claim.routing.id, selection.routes);
            self.origin = claim.host.span;
            self.precedence.0 = claim.rank;
            self.record_host(claim, Outcome::Applied);
        } else if let Some(first) = selection.verdicts.first() {
            self.record_host(claim, first.outcome.clone());
        }
        self.record(claim.routing, selection.verdicts);
        has_routes
    }

    fn turn_down(&mut self, claim: &Claim, reason: Reason) {
        let position = match &self.routes {
            Routes::Default => 0,
            Routes::Written(_, routes) => routes.len(),
        };
        let verdicts = rules::reject_all(claim.routing, &reason, position);
        self.record_host(claim, Outcome::LeftOut(reason));
        self.record(claim.routing, verdicts);
    }

    fn record_host(&mut self, claim: &Claim, outcome: Outcome) {
        let verdict = Verdict {
            part: Part::Host(claim.host.value.clone()),
            span: claim.host.span,
            position: 0,
            outcome,
        };
        self.record(claim.routing, vec![verdict]);
    }

    fn record(&mut self, routing: &Routing, verdicts: Vec<Verdict>) {
        let virtual_host = self.name();
        self.fates.extend(verdicts.into_iter().map(|verdict| Fate {
            place: Some(Place {
                route_config: SmolStr::default(),
                virtual_host: virtual_host.clone(),
                position: verdict.position,
            }),
            ..(routing.id).fate_of(verdict.part, verdict.span, verdict.outcome)
        }));
    }
}
