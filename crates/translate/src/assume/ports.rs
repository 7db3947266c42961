//! Which in-cluster hosts the rules name, and the ports that each must have.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use manifest::{Destination, HttpRoute, Kind, Resource, VirtualService};
use smol_str::SmolStr;
use source::{Order, Spanned};

use super::{ServiceName, Usage};
use crate::Settings;

type Ports = BTreeSet<u16>;

#[derive(Default)]
struct Host {
    /// Its place among the hosts, so that a host typed further down doesn't move the others' IPs.
    rank: usize,
    written: Ports,
    called: Ports,
    /// The protocols of the rules that name it.
    protocols: Vec<&'static str>,
    /// The hosts whose rules send here without naming a port, and so on the port that was called.
    fed_by: BTreeSet<ServiceName>,
}

impl Host {
    /// HTTP, unless only `tls` or `tcp` rules name it: they would never apply to an HTTP port.
    fn protocol(&self) -> &'static str {
        let mut named = ["http", "tls", "tcp"].into_iter();
        named
            .find(|it| self.protocols.contains(it))
            .unwrap_or("http")
    }

    fn own_ports(&self) -> Ports {
        let known = [&self.written, &self.called];
        let first = known.into_iter().find(|ports| !ports.is_empty());
        first.cloned().unwrap_or_else(|| Ports::from([80]))
    }
}

struct Hosts<'a> {
    by_name: BTreeMap<ServiceName, Host>,
    /// The hosts that ServiceEntries have, and that so need no Service.
    entered: HashSet<&'a str>,
    /// The VirtualServices without hosts, by namespace and name.
    delegates: HashMap<(SmolStr, SmolStr), &'a VirtualService>,
    settings: &'a Settings,
}

/// The hosts in the order in which they are first named.
pub(super) fn by_host(
    resources: &[Rc<Resource>],
    usage: &Usage,
    settings: &Settings,
) -> Vec<(ServiceName, Ports, &'static str)> {
    let by_name = BTreeMap::new();
    let (mut entered, mut delegates) = (HashSet::default(), HashMap::default());
    for resource in resources {
        match &resource.kind {
            Kind::ServiceEntry(entry) => entered.extend(entry.hosts.iter().map(|it| it.as_str())),
            Kind::VirtualService(rules) if rules.hosts.is_empty() => {
                let meta = &resource.meta;
                delegates.insert((meta.namespace.clone(), meta.name.value.clone()), rules);
            }
            _ => {}
        }
    }
    let mut hosts = Hosts {
        by_name,
        entered,
        delegates,
        settings,
    };
    resources.iter().for_each(|resource| hosts.read(resource));
    for (name, port) in &usage.calls {
        if let Some(host) = hosts.by_name.get_mut(name) {
            host.called.insert(*port);
        }
    }
    let mut ranked: Vec<_> = hosts.by_name.iter().collect();
    ranked.order_by_key(|(_, host)| host.rank);
    let ranked = ranked.into_iter();
    ranked
        .map(|(name, host)| (name.clone(), hosts.ports(host), host.protocol()))
        .collect()
}

impl Hosts<'_> {
    fn read(&mut self, resource: &Resource) {
        let namespace = &resource.meta.namespace;
        match &resource.kind {
            Kind::VirtualService(rules) => self.read_rules(rules, namespace),
            Kind::DestinationRule(rule) => drop(self.named(&rule.host, namespace)),
            _ => {
                for (host, number) in super::gateway_api::named_services(resource, self.settings) {
                    if let Some((_, host)) = self.named(&host, namespace) {
                        host.written.extend(number.and_then(port));
                    }
                }
            }
        }
    }

    fn read_rules(&mut self, rules: &VirtualService, namespace: &str) {
        // Behind a gateway, `hosts` are names that outsiders call, not Services.
        let on_sidecars =
            rules.gateways.is_empty() || rules.gateways.iter().any(|name| name.value == "mesh");
        let (mut fronts, kinds) = (Vec::new(), by_protocol(rules));
        let kinds = || kinds.iter().filter(|kind| kind.is_written);
        for host in rules.hosts.iter().filter(|_| on_sidecars) {
            if let Some((name, host)) = self.named(host, namespace) {
                for kind in kinds() {
                    host.written.extend(&kind.ports);
                    host.protocols.push(kind.protocol);
                }
                fronts.push(name);
            }
        }
        self.read_destinations(rules, namespace, &fronts);
        for to in rules.http.iter().filter_map(|rule| rule.delegate.as_ref()) {
            let home = to.namespace.as_ref().map_or(namespace, |it| it.as_str());
            let name = to.name.as_ref().map_or("", |it| it.as_str());
            if let Some(&delegate) = self.delegates.get(&(home.into(), name.into())) {
                self.read_destinations(delegate, home, &fronts);
            }
        }
    }

    /// `fronts` are the hosts whose traffic the rules steer.
    fn read_destinations(
        &mut self,
        rules: &VirtualService,
        namespace: &str,
        fronts: &[ServiceName],
    ) {
        let kinds = by_protocol(rules);
        for (kind, destination) in kinds
            .iter()
            .flat_map(|kind| kind.destinations.iter().map(move |to| (kind, to)))
        {
            let Some((_, host)) = self.named(&destination.host, namespace) else {
                continue;
            };
            host.protocols.push(kind.protocol);
            let selector = destination.port.as_ref();
            match selector.and_then(|selector| port(selector.number.as_ref()?.value)) {
                Some(number) => host.written.extend([number]),
                None => host.fed_by.extend(fronts.iter().cloned()),
            }
        }
    }

    fn named(&mut self, host: &str, namespace: &str) -> Option<(ServiceName, &mut Host)> {
        if self
            .entered
            .contains(&*self.settings.full_host(host, namespace))
        {
            return None;
        }
        let name = ServiceName::of_host(host, namespace, self.settings)?;
        let new = Host {
            rank: self.by_name.len(),
            ..Host::default()
        };
        Some((name.clone(), self.by_name.entry(name).or_insert(new)))
    }

    fn ports(&self, host: &Host) -> Ports {
        if !host.written.is_empty() || host.fed_by.is_empty() {
            return host.own_ports();
        }
        let fronts = host.fed_by.iter().filter_map(|name| self.by_name.get(name));
        let inherited = fronts.flat_map(Host::own_ports);
        inherited.chain(host.called.iter().copied()).collect()
    }
}

/// What a VirtualService's rules for one protocol name.
struct Rules<'a> {
    protocol: &'static str,
    is_written: bool,
    ports: Vec<u16>,
    destinations: Vec<&'a Destination>,
}

fn by_protocol(rules: &VirtualService) -> [Rules<'_>; 3] {
    let kinds = [
        ("http", rules.http.len()),
        ("tls", rules.tls.len()),
        ("tcp", rules.tcp.len()),
    ];
    let [mut http, mut tls, mut tcp] = kinds.map(|(protocol, count)| Rules {
        protocol,
        is_written: count > 0,
        ports: Vec::new(),
        destinations: Vec::new(),
    });
    let number = |written: &Option<Spanned<u32>>| port(written.as_ref()?.value);
    for rule in &rules.http {
        http.ports
            .extend(rule.matches.iter().filter_map(|it| number(&it.port)));
        http.destinations.extend(destinations(rule));
    }
    for rule in &rules.tls {
        tls.ports
            .extend(rule.matches.iter().filter_map(|it| number(&it.port)));
        tls.destinations
            .extend(rule.route.iter().map(|it| &it.destination));
    }
    for rule in &rules.tcp {
        tcp.ports
            .extend(rule.matches.iter().filter_map(|it| number(&it.port)));
        tcp.destinations
            .extend(rule.route.iter().map(|it| &it.destination));
    }
    [http, tls, tcp]
}

fn destinations(rule: &HttpRoute) -> impl Iterator<Item = &Destination> {
    let routed = rule.route.iter().map(|route| &route.destination);
    let mirrored = rule.mirrors.iter().map(|mirror| &mirror.destination);
    routed.chain(&rule.mirror).chain(mirrored)
}

fn port(number: u32) -> Option<u16> {
    u16::try_from(number).ok().filter(|port| *port != 0)
}
