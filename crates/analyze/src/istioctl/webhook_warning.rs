//! IST0133: what istiod accepts with a warning, and that mostly does no harm.

use foldhash::HashSet;
use manifest::{EntryResolution, Kind, ServiceEntry, Sidecar, VirtualService};
use source::Level;
use translate::lookup::full_gateway;

use super::{Findings, Survey};

pub(super) fn check(survey: &Survey, found: &mut Findings) {
    for resource in &survey.written {
        let meta = &resource.meta;
        match &resource.kind {
            Kind::VirtualService(spec) => routing(spec, &meta.namespace, found),
            Kind::Sidecar(spec) => sidecar(spec, &meta.namespace, found),
            Kind::ServiceEntry(spec) => entry(spec, found),
            Kind::EnvoyFilter(_) => {
                let message = "Istio warns of every EnvoyFilter: it depends on the details of generated config, so check it again at each upgrade";
                found.add(Level::Info, CODE, meta.name.span, message);
            }
            _ => {}
        }
    }
}

const CODE: &str = "IST0133";

fn routing(spec: &VirtualService, home: &str, found: &mut Findings) {
    let of_matches = spec
        .http
        .iter()
        .flat_map(|it| &it.matches)
        .flat_map(|it| &it.gateways);
    for name in spec.gateways.iter().chain(of_matches) {
        if name.contains('.') && !name.contains('/') {
            let message = format!(
                "this is an old way to name a Gateway, and is read as `{}`",
                full_gateway(name, home)
            );
            found.add(Level::Info, CODE, name.span, &message);
        }
    }
    for rule in &spec.http {
        if let Some(old) = rule
            .mirror_percent
            .as_ref()
            .or(rule.mirror_percent_alias.as_ref())
        {
            let message = "`mirrorPercent` is deprecated in favour of `mirrorPercentage`, and counts only without it";
            found.add(Level::Info, CODE, old.span, message);
        }
    }
}

fn sidecar(spec: &Sidecar, home: &str, found: &mut Findings) {
    for listener in &spec.egress {
        let split = |host| match str::split_once(host, '/') {
            Some((".", name)) => (home, name),
            parts => parts.unwrap_or_default(),
        };
        let all: HashSet<_> = listener
            .hosts
            .iter()
            .map(|host| split(host.as_str()))
            .collect();
        let mut seen = HashSet::default();
        for host in &listener.hosts {
            let own = split(host.as_str());
            let is_within = |wider| wider != own && all.contains(&wider);
            if !seen.insert(own) || is_within((own.0, "*")) || is_within(("*", "*")) {
                let message = "another entry of this list already includes these hosts, so this one changes nothing";
                found.add(Level::Info, CODE, host.span, message);
            }
        }
    }
    for listener in &spec.ingress {
        let limits = listener
            .connection_pool
            .as_ref()
            .and_then(|it| it.http.as_ref());
        if let Some(limits) = limits.filter(|_| is_opaque(listener.port.protocol.as_deref())) {
            let message = "this port is not HTTP, so these limits are never applied";
            found.add(Level::Warning, CODE, limits.span, message);
        }
    }
}

fn entry(spec: &ServiceEntry, found: &mut Findings) {
    if let (Some(selector), EntryResolution::None) = (&spec.workload_selector, spec.resolved_by()) {
        let message = "with `resolution: NONE`, traffic goes to the address that the app dialled, whichever pods this selects";
        found.add(Level::Warning, CODE, selector.span, message);
    }
    let is_tcp = |name: &manifest::Text| name.eq_ignore_ascii_case("TCP");
    let has_tcp = spec
        .ports
        .iter()
        .any(|port| port.protocol.as_ref().is_some_and(is_tcp));
    let is_resolved = spec.resolved_by() != EntryResolution::None && !spec.addresses.is_empty();
    if let Some(second) = spec.hosts.get(1).filter(|_| has_tcp && is_resolved) {
        let message = "a TCP connection names no host, and these hosts share their addresses, so one of them gets all connections";
        found.add(Level::Warning, CODE, second.span, message);
    }
}

fn is_opaque(protocol: Option<&smol_str::SmolStr>) -> bool {
    protocol.is_some_and(|name| {
        ["TCP", "TLS", "HTTPS"]
            .iter()
            .any(|it| name.eq_ignore_ascii_case(it))
    })
}
