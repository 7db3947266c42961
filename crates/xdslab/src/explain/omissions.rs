//! What was written to prevent a failure, and why it did not.

use manifest::{DestinationRule, Kind};
use translate::{ClusterName, Fate, Outcome, Part, Reason, ResourceId};

use super::Atlas;
use super::words::listed;

/// A diagnosis stays a few sentences long.
const MOST_PODS: usize = 4;

fn left_out(fate: &Fate) -> Option<&Reason> {
    match &fate.outcome {
        Outcome::LeftOut(reason) => Some(reason),
        _ => None,
    }
}

fn rules_for<'a>(host: &str, atlas: &Atlas<'a>) -> Vec<(source::Span, &'a DestinationRule)> {
    let mut rules = Vec::new();
    for resource in atlas.resources() {
        if let Kind::DestinationRule(rule) = &resource.kind
            && (atlas.mesh.settings()).full_host(&rule.host, &resource.meta.namespace) == host
        {
            rules.push((resource.meta.name.span, rule));
        }
    }
    rules
}

/// The DestinationRule that defines the subset, if this proxy does not use it.
pub(super) fn subset(wanted: &ClusterName, atlas: &Atlas) -> Option<String> {
    let mut rules = rules_for(&wanted.host, atlas);
    rules.retain(|(_, rule)| rule.subsets.iter().any(|it| it.name.value == wanted.subset));
    let (name, _) = rules.first()?;
    let fate = atlas.fates().iter().find(|it| it.span == *name)?;
    let (id, reason) = (&fate.resource, left_out(fate)?);
    Some(format!(" {id} has it, but is left out: {reason}."))
}

/// Why the proxy has no cluster for a host that the YAML mentions.
pub(super) fn service(host: &str, atlas: &Atlas) -> Option<String> {
    for resource in atlas.resources() {
        if let Kind::Service(spec) = &resource.kind
            && (spec.external_name.as_ref()).is_some_and(|it| it.trim_end_matches('.') == host)
        {
            return Some(format!(
                " The ExternalName Service {} is only an alias for it, and has no cluster of its own: add a ServiceEntry for {host}.",
                resource.meta.name.value
            ));
        }
    }
    let (id, reason) = hidden(host, atlas)?;
    Some(format!(" {id} is left out: {reason}."))
}

/// The Service or ServiceEntry that a client means by `host`, if the proxy is not told of it.
pub(super) fn hidden<'a>(host: &str, atlas: &Atlas<'a>) -> Option<(&'a ResourceId, &'a Reason)> {
    let meant = sim::service_hosts(host, &atlas.pod?.namespace, atlas.mesh.settings());
    let mut meant = meant.into_iter().filter_map(|it| atlas.mesh.service(&it));
    let service = meant.next().or_else(|| atlas.mesh.service(host))?;
    let is_its = |it: &&Fate| it.span == service.span && !matches!(it.part, Part::Port(_));
    let fate = atlas.fates().iter().find(is_its)?;
    Some((&fate.resource, left_out(fate)?))
}

/// What keeps each of the Service's pods out of an empty cluster.
pub(super) fn pods(cluster: &str, atlas: &Atlas) -> Option<String> {
    let wanted = ClusterName::parse(cluster)?;
    let rules = rules_for(&wanted.host, atlas);
    let is_used = |name| (atlas.fates().iter()).any(|it| it.span == name && left_out(it).is_none());
    let used = rules.iter().filter(|(name, _)| is_used(*name));
    let subset =
        (used.flat_map(|(_, rule)| &rule.subsets)).find(|it| it.name.value == wanted.subset);
    let mut faults = Vec::new();
    for pod in atlas
        .mesh
        .service(&wanted.host)?
        .pods
        .iter()
        .take(MOST_PODS)
    {
        let mut lacks = Vec::new();
        for label in subset.iter().flat_map(|it| it.labels.iter()) {
            let (key, value) = (label.key.as_str(), label.value.as_str());
            match pod.labels.text(key) {
                Some(own) if own == value => {}
                Some(own) => lacks.push(format!("has {key}={own}, not {value}")),
                None => lacks.push(format!("lacks {key}={value}")),
            }
        }
        lacks.extend((!pod.ready).then(|| "is not ready".to_owned()));
        if !lacks.is_empty() {
            faults.push(format!("{} {}", pod.name, lacks.join(", and ")));
        }
    }
    (!faults.is_empty()).then(|| format!(" Pod {}.", faults.join("; ")))
}

/// Where the routes are that a known host was hoped to have.
pub(super) fn routes(table: &str, index: usize, authority: &str, atlas: &Atlas) -> Option<String> {
    let hosts = atlas.hosts(table);
    let name = hosts.get(index)?.text("name")?;
    if let Some(fate) = atlas.dropped_from(table, name).first() {
        let (id, reason) = (&fate.resource, left_out(fate)?);
        return Some(format!("A rule of {id} is left out: {reason}."));
    }
    let (host, _) = sim::split_authority(authority).ok()?;
    let mut wider = Vec::new();
    for (_, other) in hosts.iter().enumerate().filter(|(at, _)| *at != index) {
        let domains = other.each("domains").iter().filter_map(xds::Node::as_text);
        let covers = |it: &str| it.strip_prefix('*').is_some_and(|end| host.ends_with(end));
        wider.extend(domains.filter(|it| covers(it) && !atlas.is_plumbing_host(other)));
    }
    (!wider.is_empty()).then(|| {
        format!(
            "The routes of {} are not tried: Envoy picks the most specific host, and never goes back.",
            listed(&wider)
        )
    })
}

/// No setting decides whether an app closes a connection, but these decide how often it shows.
pub(super) fn early_close(cluster: &str, atlas: &Atlas) -> Option<String> {
    let (_, cluster) = atlas.cluster(cluster)?;
    let options = cluster.get("typed_extension_protocol_options");
    let options = options
        .and_then(|it| it.get(HTTP_OPTIONS))
        .unwrap_or(cluster);
    let idle = match options.duration("common_http_protocol_options.idle_timeout") {
        Some(idle) if idle.is_zero() => "for ever".to_owned(),
        Some(idle) => format!("for {}", super::words::duration(idle)),
        None => "for Envoy's default of 1 hour".to_owned(),
    };
    Some(format!(
        " YAML cannot tell why. If it happens now and then, the app may close idle connections just as the proxy reuses them: this proxy keeps them {idle} (`idleTimeout`). A rule retries it with `reset` in `retryOn`."
    ))
}

const HTTP_OPTIONS: &str = "envoy.extensions.upstreams.http.v3.HttpProtocolOptions";
