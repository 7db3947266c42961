//! A destination names a host, port or subset that does not exist. istiod sends the route anyway.

use manifest::{Destination, VirtualService};
use source::{Diagnostic, Fix, Level, Span};

use super::remedies;
use crate::mesh::{Config, DestinationRules, Rule, Traffic, destinations};
use crate::{Mesh, Service};

/// A subset's fix looks through all destinations and pods, so only the first findings get one.
const MOST_FIXES: usize = 200;
const MOST_NAMED: usize = 12;

pub(super) fn check(mesh: &Mesh, found: &mut Vec<Diagnostic>) {
    let rules = DestinationRules::new(mesh);
    for routing in mesh.virtual_services() {
        let namespace = &routing.id.namespace;
        for (destination, traffic) in destinations(routing.spec) {
            let host = mesh.settings().full_host(&destination.host, namespace);
            let with_fix = found.len() < MOST_FIXES;
            let missing = match mesh.service(&host) {
                Some(service) => missing_port(destination, service).or_else(|| {
                    missing_subset(mesh, destination, service, &rules, &routing, with_fix)
                }),
                None => Some(missing_host(mesh, destination, &host, &routing)),
            };
            found.extend(missing.map(|missing| missing.report(traffic)));
        }
    }
}

struct Missing {
    span: Span,
    cause: String,
    /// False where a ServiceEntry that was not pasted could supply it.
    certain: bool,
    fix: Option<Fix>,
}

impl Missing {
    fn certain(span: Span, cause: String, fix: Option<Fix>) -> Self {
        Missing {
            span,
            cause,
            certain: true,
            fix,
        }
    }

    fn report(self, traffic: Traffic) -> Diagnostic {
        let effect = match traffic {
            Traffic::Requests => "requests sent here get a 503 (NC: no such cluster)",
            Traffic::Connections => "connections sent here are closed (NC: no such cluster)",
            Traffic::Copies => "the mirrored copies are dropped",
            Traffic::Nothing => {
                "requests will get a 503 (NC: no such cluster) once it has a weight"
            }
        };
        let level = match traffic {
            Traffic::Requests | Traffic::Connections if self.certain => Level::Error,
            _ => Level::Warning,
        };
        let message = format!("{}, so {effect}", self.cause);
        Diagnostic::new(level, "IST0101", self.span, message).with_fix(self.fix)
    }
}

fn missing_host(
    mesh: &Mesh,
    destination: &Destination,
    host: &str,
    routing: &Config<VirtualService>,
) -> Missing {
    let (span, domain) = (destination.host.span, &mesh.settings().cluster_domain);
    let stem = host.strip_suffix(".svc").unwrap_or(host);
    let meant = format!("{stem}.svc.{domain}");
    if mesh.service(&meant).is_some() {
        let cause =
            format!("Istio does not complete a name with a dot, such as {host}, to {meant}");
        Missing::certain(span, cause, Some(Fix::reword(span, host, &meant)))
    } else if host.ends_with(domain.as_str()) {
        let fix = remedies::for_host(mesh, routing, destination);
        Missing::certain(span, format!("there is no Service {host}"), fix)
    } else {
        Missing {
            span,
            cause: format!("{host} is no Service, and no ServiceEntry here has it"),
            certain: false,
            fix: None,
        }
    }
}

fn missing_port(destination: &Destination, service: &Service) -> Option<Missing> {
    let number = destination.port.as_ref()?.number.as_ref()?;
    let mut ports = service.captured_ports();
    if ports.any(|port| u32::from(port.number) == number.value) {
        return None;
    }
    let cause = format!("the Service {} has no port {}", service.name, number.value);
    let fix = match &service.ports[..] {
        [sole] => Some(Fix::reword(
            number.span,
            &number.value.to_string(),
            &sole.number.to_string(),
        )),
        _ => None,
    };
    Some(Missing::certain(number.span, cause, fix))
}

fn missing_subset(
    mesh: &Mesh,
    destination: &Destination,
    service: &Service,
    rules: &DestinationRules,
    routing: &Config<VirtualService>,
    with_fix: bool,
) -> Option<Missing> {
    let namespace = &routing.id.namespace;
    let wanted = destination
        .subset
        .as_ref()
        .filter(|name| !name.is_empty())?;
    let used = rules.used(service, namespace);
    let subsets = used.iter().flat_map(|rule| &rule.spec.subsets);
    let names: Vec<_> = subsets.map(|subset| subset.name.as_str()).collect();
    if names.contains(&wanted.as_str()) {
        return None;
    }
    let (host, subset) = (&service.name, &wanted.value);
    let defines = |rule: &&Rule| rule.spec.subsets.iter().any(|it| it.name.value == *subset);
    let covering = rules.covering(service);
    let unused = covering.iter().flat_map(|it| &it.rules).find(defines);
    let stray = || {
        let mut all = rules.all().iter();
        all.find(|rule| rule.spec.host.value == *host && rule.id.namespace != service.namespace)
    };
    let mut fix = None;
    let cause = if let Some(unused) = unused {
        format!(
            "the subset \"{subset}\" is in {}, which callers in the namespace {namespace} do not use",
            unused.id
        )
    } else if let Some(stray) = names.is_empty().then(stray).flatten() {
        let (theirs, ours) = (&stray.id.namespace, &service.namespace);
        if theirs == namespace || *theirs == mesh.settings().root_namespace {
            fix = Some(Fix::reword(stray.spec.host.span, host, &service.host));
        }
        format!(
            "the DestinationRule for {host} is in the namespace {theirs}, and means the {host} there, not the one in {ours}"
        )
    } else if names.is_empty() {
        format!("no DestinationRule defines the subset \"{subset}\" of {host}")
    } else if names.len() > MOST_NAMED {
        format!(
            "{host} has no subset \"{subset}\" among its {}",
            names.len()
        )
    } else {
        format!(
            "{host} has no subset \"{subset}\" (only {})",
            names.join(", ")
        )
    };
    if with_fix && unused.is_none() && fix.is_none() {
        fix = remedies::for_subset(mesh, routing, destination, service, &used);
    }
    Some(Missing::certain(wanted.span, cause, fix))
}
