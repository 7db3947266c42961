//! The virtual hosts of one port, and which VirtualService gets each.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use smol_str::{SmolStr, StrExt, format_smolstr};
use source::Order;
use source::Span;

use super::domains;
use super::rules::{self, Audience, Route, Verdict};
use crate::host::HostIndex;
use crate::scope::routing::MESH_GATEWAY;
use crate::scope::{Claim, Egress, Scope};
use crate::{Fate, Outcome, Part, Place, Port, Reason, Resolution, ResourceId, Service, host};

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
    /// Its host is that of a service with this port.
    has_service: bool,
    /// Their places lack the route configuration, as a virtual host can stand in two.
    pub(super) fates: Vec<Fate>,
    /// That of its VirtualService.
    rank: usize,
}

#[derive(Clone)]
pub(crate) enum Routes<'a> {
    /// Everything goes to the Service's own cluster.
    Default,
    Written(&'a ResourceId, Vec<Route<'a>>),
}

/// `services` are all of `egress` that have the port, in any protocol. The result is by host.
pub(super) fn on_port<'a>(
    scope: &'a Scope,
    egress: &Egress<'a>,
    number: u16,
    services: &[(&'a Service, &Port)],
) -> BTreeMap<SmolStr, VirtualHost<'a>> {
    let mut hosts = Vec::new();
    let mut served = Served::default();
    let mut present = BTreeSet::new();
    let speaking_http = services
        .iter()
        .filter(|(_, port)| port.protocol.may_be_http());
    let full_names = speaking_http.map(|(one, _)| one.host.clone()).collect();
    for (service, port) in services {
        let name = service.host.to_ascii_lowercase_smolstr();
        let claims = scope.claims_on(&name);
        served.add(&name, &claims);
        if !port.protocol.may_be_http() {
            continue;
        }
        let mut host = VirtualHost::new(&name, number, port.span);
        host.has_service = true;
        present.extend(host.settle(scope, egress, &claims));
        // Left alone, an alias is only more domains of the service that it stands for.
        let is_alias = matches!(service.resolution, Resolution::Alias(_));
        if !is_alias || matches!(host.routes, Routes::Written(..)) {
            host.domains = domains::of_service(scope, egress, service, &full_names);
            hosts.push(host);
        }
    }
    if number == DEFAULT_HTTP_PORT {
        present.extend(0..scope.routings.len());
    }
    hosts.extend(without_service(scope, egress, number, &present, &served));
    share_out_domains(&mut hosts);
    let by_host = hosts.into_iter().map(|host| (host.host.clone(), host));
    by_host.collect()
}

/// The VirtualServices' hosts that meet a service on the port.
#[derive(Default)]
struct Served<'a> {
    claimed: HashSet<&'a str>,
    wildcard_services: HostIndex,
}

impl<'a> Served<'a> {
    fn add(&mut self, service: &str, claims: &[Claim<'a>]) {
        self.claimed
            .extend(claims.iter().map(|claim| claim.host.as_str()));
        if host::is_wildcard(service) {
            self.wildcard_services.insert(service, (0, 0));
        }
    }

    /// A wildcard under a service's wider one counts, although it then steers nothing.
    fn has(&self, host: &str) -> bool {
        self.claimed.contains(host)
            || (host::is_wildcard(host) && !self.wildcard_services.covering(host).is_empty())
    }
}

/// A VirtualService that is `present` on a port brings along its hosts that are not `served` there.
/// A Gateway API route never does.
fn without_service<'a>(
    scope: &'a Scope,
    egress: &Egress,
    port: u16,
    present: &BTreeSet<usize>,
    served: &Served,
) -> Vec<VirtualHost<'a>> {
    let mut claims = BTreeMap::<_, Vec<_>>::new();
    for &rank in present {
        let routing = &scope.routings[rank];
        for host in routing
            .hosts
            .iter()
            .filter(|host| !served.has(host) && routing.id.lowered_as.is_none())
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
        host.settle(scope, egress, &claims);
        matches!(host.routes, Routes::Written(..)).then_some(host)
    });
    hosts.collect()
}

/// Envoy refuses a table in which a domain repeats.
fn share_out_domains(hosts: &mut Vec<VirtualHost>) {
    hosts.order_by_key(|host| (host.rank, host.has_service));
    let mut taken = HashSet::default();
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
            has_service: false,
            fates: Vec::new(),
            rank: usize::MAX,
        }
    }

    pub fn name(&self) -> SmolStr {
        format_smolstr!("{}:{}", domains::of_host(&self.host), self.port)
    }

    /// Gives the host to the first claim that has a route for this proxy: sidecars never merge
    /// VirtualServices. Returns the ranks of those that were in the running.
    fn settle(&mut self, scope: &Scope, egress: &Egress, claims: &[Claim<'a>]) -> Vec<usize> {
        let best = claims
            .iter()
            .find(|claim| egress.bars(claim.routing).is_none());
        let mut heard = HashSet::default();
        let mut running = Vec::new();
        for claim in claims.iter().filter(|claim| heard.insert(claim.rank)) {
            // A wildcard yields to a closer host even if that one has no route to offer.
            let is_wildcard = self.has_service && host::is_wildcard(claim.host);
            let closer = best.filter(|best| is_wildcard && best.rank != claim.rank);
            let outdone = || closer.map(|best| Reason::LostTo(best.routing.id.clone()));
            match egress.bars(claim.routing).or_else(outdone) {
                Some(reason) => self.turn_down(claim, reason),
                None => running.extend(self.consider(scope, claim).then_some(claim.rank)),
            }
        }
        running
    }

    /// Returns whether the claim has any route for this proxy.
    fn consider(&mut self, scope: &Scope, claim: &Claim<'a>) -> bool {
        let audience = Audience {
            proxy: scope.proxy,
            gateway: MESH_GATEWAY,
            port: self.port,
        };
        let selection = rules::select(claim.routing, audience);
        let has_routes = !selection.routes.is_empty();
        if let Routes::Written(winner, _) = self.routes {
            self.turn_down(claim, Reason::LostTo(winner.clone()));
            return has_routes;
        }
        if has_routes {
            self.routes = Routes::Written(&claim.routing.id, selection.routes);
            self.origin = claim.host.span;
            self.rank = claim.rank;
            self.record_host(claim, Outcome::Applied);
        } else if let Some(first) = selection
            .verdicts
            .iter()
            .find(|one| one.fate.outcome != Outcome::Applied)
        {
            self.record_host(claim, first.fate.outcome.clone());
        }
        self.record(selection.verdicts);
        has_routes
    }

    fn turn_down(&mut self, claim: &Claim, reason: Reason) {
        let position = match &self.routes {
            Routes::Default => 0,
            Routes::Written(_, routes) => routes.len(),
        };
        let verdicts = rules::reject_all(claim.routing, &reason, position);
        self.record_host(claim, Outcome::LeftOut(reason));
        self.record(verdicts);
    }

    fn record_host(&mut self, claim: &Claim, outcome: Outcome) {
        let part = Part::Host(claim.host.value.clone());
        let fate = claim.routing.id.fate_of(part, claim.host.span, outcome);
        self.record(vec![Verdict { fate, position: 0 }]);
    }

    fn record(&mut self, verdicts: Vec<Verdict>) {
        let virtual_host = self.name();
        self.fates.extend(verdicts.into_iter().map(|verdict| Fate {
            place: Some(Place {
                route_config: SmolStr::default(),
                virtual_host: virtual_host.clone(),
                position: verdict.position,
            }),
            ..verdict.fate
        }));
    }
}
