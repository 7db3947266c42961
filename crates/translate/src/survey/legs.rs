//! Follows a caller's requests to the cluster that they are sent to, and on to its endpoints.

use std::rc::Rc;

use manifest::{ConsistentHash, Destination, HttpRoute, Subset};
use smol_str::SmolStr;

use super::callers::Caller;
use super::{RuleSet, Survey};
use crate::mesh::{Traffic, http_destinations};
use crate::scope::Egress;
use crate::scope::routing::{export_list, not_exported};
use crate::{Callee, Pod, Port, Reason, Resolution, ResourceId, Service};

/// What a host, port or subset that does not exist at all leads to is no leg: see `check`.
pub struct Leg<'a> {
    pub caller: &'a Rc<Pod>,
    /// The port that a sidecar's app calls.
    pub called_port: Option<u16>,
    /// `None` for a service that has no rules.
    pub written: Option<Written<'a>>,
    pub service: &'a Service,
    pub hash: Option<&'a ConsistentHash>,
    /// One ready endpoint of each workload.
    pub end: Result<Vec<Callee<'a>>, DeadEnd>,
}

#[derive(Clone, Copy)]
pub struct Written<'a> {
    pub rule: &'a HttpRoute,
    pub destination: &'a Destination,
}

pub enum DeadEnd {
    /// The destination names no port, and its service lacks the one that was called.
    NoPort(u16),
    ServiceNotExported,
    /// An ExternalName stands for this host, which istiod does not know.
    UnknownAlias(SmolStr),
    /// The caller's Sidecar lets it have only another port of the service.
    PortNotImported(u16),
    /// The subset is in this DestinationRule, which the caller does not use.
    SubsetElsewhere(ResourceId),
    NoPods,
    /// It has pods, but none has the port that `targetPort` names.
    NoTargetPort,
    /// It has no selector, and nothing else gives it an endpoint.
    NoEndpoints,
    NoneReady,
}

impl<'a> Survey<'a> {
    /// Of every `http` rule, and of every service that has none. A rule's stand together.
    pub fn legs(&'a self) -> Vec<Leg<'a>> {
        let mut legs = Vec::new();
        for set in self.rule_sets() {
            let entrances = self.entrances(set);
            for (_, rule) in set.http() {
                let home = &set.id().namespace;
                for (destination, traffic) in http_destinations(rule) {
                    for (caller, port) in entrances.iter().filter(|_| traffic == Traffic::Requests)
                    {
                        let mut conditions = rule.matches.iter();
                        if rule.matches.is_empty()
                            || conditions.any(|it| caller.may_meet(it, home, *port))
                        {
                            legs.extend(self.routed_leg(
                                set,
                                Written { rule, destination },
                                caller,
                                *port,
                            ));
                        }
                    }
                }
            }
        }
        for service in self.mesh.services().filter(|it| !self.is_routed(&it.host)) {
            let caller = self.callers.near(&service.namespace);
            let Some(caller) = caller.filter(|it| self.imports(it, service)) else {
                continue;
            };
            legs.extend(service.captured_ports().map(|port| Leg {
                caller: caller.pod,
                called_port: Some(port.number),
                written: None,
                service,
                hash: None,
                end: callees(service, port, None),
            }));
        }
        legs
    }

    /// Who follows the rules, and for a sidecar, on which ports.
    fn entrances(&'a self, set: RuleSet<'a>) -> Vec<(&'a Caller<'a>, Option<u16>)> {
        let mut entrances = Vec::new();
        for caller in self.callers.following(set.0, set.is_for_sidecars()) {
            if caller.pod.is_gateway() {
                entrances.push((caller, None));
                continue;
            }
            let mut numbers = Vec::new();
            for service in set
                .hosts()
                .iter()
                .filter_map(|host| self.mesh.service(host))
            {
                for port in service
                    .ports
                    .iter()
                    .filter(|port| port.protocol.may_be_http())
                {
                    let serves =
                        |it: &&Egress| it.only_port().is_none_or(|only| only == port.number);
                    let listener = caller.egress(self.mesh).iter().find(serves);
                    let is_open = listener
                        .is_some_and(|it| it.imports_service(service) && it.imports_routing(set.0));
                    if is_open
                        && self.hidden(caller, service).is_none()
                        && !numbers.contains(&port.number)
                    {
                        numbers.push(port.number);
                        entrances.push((caller, Some(port.number)));
                    }
                }
            }
        }
        entrances
    }

    fn routed_leg(
        &'a self,
        set: RuleSet<'a>,
        written: Written<'a>,
        caller: &'a Caller<'a>,
        called_port: Option<u16>,
    ) -> Option<Leg<'a>> {
        let (to, home) = (written.destination, &set.id().namespace);
        let mut service =
            self.service_for(caller, &self.mesh.settings().full_host(&to.host, home))?;
        let leg = |service, hash, end| {
            Some(Leg {
                caller: caller.pod,
                called_port,
                written: Some(written),
                service,
                hash,
                end,
            })
        };
        if let Resolution::Alias(target) = &service.resolution {
            service = match self.service_for(caller, target) {
                Some(target) => target,
                None => return leg(service, None, Err(DeadEnd::UnknownAlias(target.clone()))),
            };
        }
        let dead = |why| leg(service, None, Err(why));
        // A sidecar gets a destination of its own namespace whatever `exportTo` says.
        let is_brought_in = caller.pod.has_sidecar() && caller.pod.namespace == service.namespace;
        if self.hidden(caller, service).is_some() && !is_brought_in {
            return dead(DeadEnd::ServiceNotExported);
        }
        let sole = service.ports.first().filter(|_| service.ports.len() == 1);
        let number = (to.port_number().or(called_port)).or(sole.map(|port| port.number))?;
        let Some(port) = service.port(number) else {
            return dead(DeadEnd::NoPort(number)).filter(|_| to.port_number().is_none());
        };
        let brings = |it: &Egress| {
            it.only_port().is_none_or(|only| only == number)
                && (it.imports_service(service) || it.imports_routing(set.0))
        };
        if caller.pod.has_sidecar() && !caller.egress(self.mesh).iter().any(brings) {
            return dead(DeadEnd::PortNotImported(number));
        }
        let rule = self.rules.for_client(service, caller.pod);
        let name = to.subset.as_deref().map_or("", SmolStr::as_str);
        let subset = rule.and_then(|rule| rule.subset(name));
        if subset.is_none() && !name.is_empty() {
            let defines = |subsets: &[Subset]| subsets.iter().any(|it| it.name.value == name);
            let at_home = self.rules.used(service, home);
            let owner = at_home.iter().find(|it| defines(&it.spec.subsets))?;
            // One with a selector may be meant for just the pods that do call.
            return dead(DeadEnd::SubsetElsewhere(owner.id.clone()))
                .filter(|_| owner.spec.workload_selector.is_none());
        }
        let hash = rule.and_then(|rule| rule.route_hash(name, to.port_number().map(u32::from)));
        leg(service, hash, callees(service, port, subset))
    }

    /// Of those that share a host, one that the caller sees.
    fn service_for(&self, caller: &Caller, host: &str) -> Option<&'a Service> {
        let rivals = self.mesh.services_named(host);
        let own = rivals
            .iter()
            .find(|it| it.namespace == caller.pod.namespace);
        let seen = || rivals.iter().find(|it| self.hidden(caller, it).is_none());
        own.or_else(seen).or(rivals.first()).map(|it| &**it)
    }

    fn hidden(&self, caller: &Caller, service: &Service) -> Option<Reason> {
        let list = export_list(&service.export_to, &self.mesh.settings().service_export_to);
        not_exported(list, &service.namespace, &caller.pod.namespace)
    }

    fn imports(&self, caller: &Caller<'a>, service: &Service) -> bool {
        let mut listeners = caller.egress(self.mesh).iter();
        self.hidden(caller, service).is_none() && listeners.any(|it| it.imports_service(service))
    }
}

fn callees<'a>(
    service: &'a Service,
    port: &'a Port,
    subset: Option<&'a Subset>,
) -> Result<Vec<Callee<'a>>, DeadEnd> {
    let (mut callees, mut members) = (Vec::<Callee>::new(), 0);
    for endpoint in service.members(port) {
        if subset.is_none_or(|subset| subset.labels.selects(&endpoint.labels)) {
            members += 1;
            let is_new = callees
                .last()
                .is_none_or(|it| it.endpoint.workload != endpoint.workload);
            if endpoint.ready && is_new {
                callees.push(Callee {
                    service,
                    port,
                    subset: subset.map_or("", |subset| &subset.name),
                    endpoint,
                });
            }
        }
    }
    let picks = |pod: &Rc<Pod>| subset.is_none_or(|subset| subset.labels.selects(&pod.labels));
    match members {
        _ if !callees.is_empty() || service.resolution != Resolution::Static => Ok(callees),
        1.. => Err(DeadEnd::NoneReady),
        _ if !service.has_selector => Err(DeadEnd::NoEndpoints),
        _ if service.pods.iter().any(picks) => Err(DeadEnd::NoTargetPort),
        // `check` reports the subset itself.
        _ if subset.is_some() => Ok(callees),
        _ => Err(DeadEnd::NoPods),
    }
}
