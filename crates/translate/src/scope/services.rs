//! Which services a proxy is told of: those that it imports, and those that routes bring in.

use std::ptr;
use std::rc::Rc;

use foldhash::HashMap;
use manifest::{Destination, HttpRoute};
use source::Order;

use super::egress::{self, Egress};
use crate::excerpt::Excerpt;
use crate::mesh::{http_destinations, stream_destinations};
use crate::scope::routing::{Routing, export_list, is_public, not_exported};
use crate::{Fate, Mesh, Outcome, Part, Port, Reason, Service};

/// The services that get clusters.
pub(super) struct Known<'a> {
    mesh: &'a Mesh,
    /// The proxy's namespace.
    home: &'a str,
    /// The first has the host. Others are there for the ports that they add to it.
    by_host: HashMap<&'a str, Vec<Kept<'a>>>,
}

struct Kept<'a> {
    service: &'a Service,
    ports: Vec<u16>,
    imported: bool,
}

/// Fills in each listener's services.
pub(super) fn import<'a>(
    mesh: &'a Mesh,
    home: &'a str,
    egress: &mut [Egress<'a>],
    routings: &[Routing],
    excerpt: &Excerpt,
) -> Known<'a> {
    let mut known = Known {
        mesh,
        home,
        by_host: HashMap::default(),
    };
    for listener in egress {
        for rivals in mesh
            .services_by_host()
            .filter(|it| excerpt.has_host(&it[0].host))
        {
            let chosen = known.choose(rivals, listener);
            for service in &chosen {
                known.keep(service, listener.only_port(), true);
            }
            listener.services.extend(chosen);
        }
        for routing in routings.iter().filter(|one| listener.bars(one).is_none()) {
            known.bring_in(routing, listener.only_port());
        }
    }
    known
}

impl<'a> Known<'a> {
    fn hidden(&self, service: &Service) -> Option<Reason> {
        not_exported(self.export_to(service), &service.namespace, self.home)
    }

    fn export_to<'b>(&'b self, service: &'b Service) -> &'b [manifest::Text] {
        export_list(&service.export_to, &self.mesh.settings().service_export_to)
    }

    /// One namespace gets a host: the proxy's own, else a Kubernetes Service's, else that of the
    /// service with the narrowest audience, else the oldest's.
    fn choose(&self, rivals: &'a [Rc<Service>], listener: &Egress) -> Vec<&'a Service> {
        let seen = rivals.iter().map(|service| &**service);
        let mut seen: Vec<_> = seen
            .filter(|one| self.hidden(one).is_none() && listener.imports_service(one))
            .collect();
        if seen.len() > 1 {
            seen.order_by_key(|one| (is_public(self.export_to(one)), one.age));
            let best = seen
                .iter()
                .min_by_key(|one| (one.namespace != self.home, !one.is_kubernetes()));
            let namespace = best.map(|best| &best.namespace);
            seen.retain(|one| Some(&one.namespace) == namespace);
        }
        seen
    }

    /// A route must not lead to a missing cluster merely because its destination is not imported.
    fn bring_in(&mut self, routing: &Routing, only_port: Option<u16>) {
        let mut destinations: Vec<&Destination> = stream_destinations(routing.spec)
            .map(|(to, _)| to)
            .collect();
        for rule in &routing.http {
            if rule.dropped.is_none()
                && rule.spec.delegate.is_none()
                && may_start_in(&rule.spec, self.home)
            {
                destinations.extend(http_destinations(&rule.spec).map(|(to, _)| to));
            }
        }
        for to in destinations {
            let host = self
                .mesh
                .settings()
                .full_host(&to.host, &routing.id.namespace);
            let rivals = self.mesh.services_named(&host);
            // The proxy's own namespace is looked into whatever `exportTo` says.
            let own = rivals.iter().find(|one| one.namespace == self.home);
            if let Some(service) =
                own.or_else(|| rivals.iter().find(|one| self.hidden(one).is_none()))
            {
                self.keep(service, only_port.or(to.port_number()), false);
            }
        }
    }

    fn keep(&mut self, service: &'a Service, only_port: Option<u16>, imported: bool) {
        let numbers = service.ports.iter().map(|port| port.number);
        let mut ports: Vec<_> = numbers
            .filter(|number| only_port.is_none_or(|only| only == *number))
            .collect();
        if ports.is_empty() && only_port.is_some() {
            return;
        }
        let kept = self.by_host.entry(&service.host).or_default();
        match kept.first().map(|first| first.service) {
            Some(first) if service.is_kubernetes() && !first.is_kubernetes() => kept.clear(),
            Some(first) if !ptr::eq(first, service) && !can_share_a_host(first, service) => return,
            _ => {}
        }
        ports.retain(|number| !kept.iter().any(|one| one.ports.contains(number)));
        match kept.iter_mut().find(|one| ptr::eq(one.service, service)) {
            Some(same) => {
                same.ports.append(&mut ports);
                same.imported |= imported;
            }
            None => kept.push(Kept {
                service,
                ports,
                imported,
            }),
        }
    }

    fn of_host(&self, host: &str) -> &[Kept<'a>] {
        self.by_host.get(host).map_or(&[], Vec::as_slice)
    }

    fn find(&self, service: &Service) -> Option<&Kept<'a>> {
        (self.of_host(&service.host).iter()).find(|one| ptr::eq(one.service, service))
    }

    pub(super) fn ports(&self, service: &'a Service) -> Vec<&'a Port> {
        let kept = self.find(service).map_or(&[][..], |kept| &kept.ports);
        (service
            .captured_ports()
            .filter(|port| kept.contains(&port.number)))
        .collect()
    }

    /// The services that are imported, and those that are only brought in.
    pub(super) fn sort_out(
        &self,
        egress: &[Egress],
        excerpt: &Excerpt,
        fates: &mut Vec<Fate>,
    ) -> [Vec<&'a Service>; 2] {
        let (mut imported, mut brought_in) = (Vec::new(), Vec::new());
        for service in self.mesh.services().filter(|it| excerpt.has_host(&it.host)) {
            let outcome = match self.find(service) {
                Some(kept) => {
                    let list = if kept.imported {
                        &mut imported
                    } else {
                        &mut brought_in
                    };
                    list.push(kept.service);
                    Some(Outcome::Applied).filter(|_| !service.is_kubernetes())
                }
                None => self.why_not(service, egress).map(Outcome::LeftOut),
            };
            // A ServiceEntry's hosts can fare differently.
            let part = if service.is_kubernetes() {
                Part::Whole
            } else {
                Part::Host(service.host.clone())
            };
            fates.extend(outcome.map(|outcome| service.id.fate_of(part, service.span, outcome)));
        }
        [imported, brought_in]
    }

    fn why_not(&self, service: &Service, egress: &[Egress]) -> Option<Reason> {
        let winner = self.of_host(&service.host).first();
        (self.hidden(service))
            .or_else(|| egress::bar(egress, &|one| one.imports_service(service)))
            .or_else(|| Some(Reason::LostTo(winner?.service.id.clone())))
    }
}

/// False if the rule's matches name source namespaces, and `namespace` is not among them.
fn may_start_in(rule: &HttpRoute, namespace: &str) -> bool {
    let named = rule
        .matches
        .iter()
        .filter_map(|one| one.source_namespace.as_deref());
    let mut named = named.filter(|name| !name.is_empty()).peekable();
    named.peek().is_none() || named.any(|name| name == namespace)
}

/// Whether istiod merges the ports of two ServiceEntries, rather than ignoring the second.
fn can_share_a_host(first: &Service, second: &Service) -> bool {
    let exported = |one: &Service, other: &Service| {
        let listed =
            |entry: &manifest::Text| other.export_to.iter().any(|it| it.value == entry.value);
        one.export_to.iter().all(listed)
    };
    first.namespace == second.namespace
        && first.resolution == second.resolution
        && first.is_kubernetes() == second.is_kubernetes()
        && first.has_selector == second.has_selector
        && exported(first, second)
        && exported(second, first)
}
