//! What a step means in the light of the route that was taken.

use engine::trace::{Part, Verdict};
use engine::{Event, Step};
use translate::{ClusterName, Protocol};
use xds::Node;

use super::{Atlas, omissions};

/// A clause to follow the words of `step`, which is one of `steps`.
pub(super) fn on(step: &Step, steps: &[Step], atlas: &Atlas) -> Option<String> {
    match &step.event {
        Event::VirtualHost {
            table,
            authority,
            matched: Some(found),
        } if atlas.is_plumbing_host(atlas.hosts(table).get(found.index)?) => {
            let (host, _) = sim::split_authority(authority).ok()?;
            let (id, reason) = omissions::hidden(&host, atlas).filter(|_| found.domain == "*")?;
            let is_inbound = found.virtual_host.starts_with("inbound|");
            (!is_inbound).then(|| format!("; {id} is left out: {reason}"))
        }
        Event::Fault { injected: true, .. } => {
            let route = taken(steps, atlas)?;
            let is_timed = (route.duration("route.timeout")).is_some_and(|it| !it.is_zero());
            (is_timed || route.at("route.retry_policy").is_some()).then(|| {
                "; this comes before the router, so the route's retries and timeout do not act on it".to_owned()
            })
        }
        Event::Rewrite {
            part: Part::Path,
            before,
            ..
        } => {
            let route = taken(steps, atlas)?;
            let (old, new) = (
                route.text("match.prefix")?,
                route.text("route.prefix_rewrite")?,
            );
            let rest = before.get(old.len()..)?;
            Some(format!(
                ": the matched \"{old}\" is replaced by \"{new}\", and \"{rest}\" is kept"
            ))
        }
        Event::Mirror {
            endpoint: Some(_), ..
        } if atlas.pod.is_some() => {
            Some("; the copy carries the request's Host header, not the mirror's name".to_owned())
        }
        Event::Split { .. } => taken(steps, atlas)?
            .each("route.hash_policy")
            .first()
            .map(|_| {
                "; the hash picks a pod only after this roll, so it keeps no user on one side"
                    .to_owned()
            }),
        Event::Cluster { name, .. } => misplaced_tls(name, steps, atlas).map(str::to_owned),
        _ => None,
    }
}

/// Apps here take any bytes, so these two mistakes fail only in a real mesh.
fn misplaced_tls(cluster: &str, steps: &[Step], atlas: &Atlas) -> Option<&'static str> {
    let tls = atlas
        .cluster(cluster)?
        .1
        .at("transport_socket.typed_config")?;
    tls.get("common_tls_context")?;
    if tls
        .text("sni")
        .is_some_and(|it| it.starts_with("outbound_."))
    {
        return None;
    }
    let name = ClusterName::parse(cluster)?;
    let port = atlas.mesh.service(&name.host)?.port(name.port)?;
    let is_read = |it: &Step| {
        matches!(
            it.event,
            Event::Handshake { .. } | Event::VirtualHost { .. }
        )
    };
    if port.protocol == Protocol::Tls && !steps.iter().any(is_read) {
        return Some(
            "; it starts TLS on a port that already carries the app's own, and a real server cannot read TLS inside TLS",
        );
    }
    let is_to_80 = |it: &Step| matches!(&it.event, Event::Attempt { endpoint, .. } if endpoint.to_string().ends_with(":80"));
    (steps.iter().any(is_to_80)).then_some("; it sends TLS to port 80, where a real server would answer in plain text (WRONG_VERSION_NUMBER)")
}

/// A patch may overrule the very rule that the step seems to follow.
pub(super) fn on_patch(step: &Step, atlas: &Atlas) -> Option<String> {
    let span = step.origin.span()?;
    let patch = (atlas.mesh.extensions().iter()).find(|it| it.span.contains(span))?;
    let (kind, name) = (patch.kind.name(), &patch.meta.name.value);
    Some(format!("; set by {kind} {}/{name}", patch.meta.namespace))
}

fn taken<'a>(steps: &[Step], atlas: &Atlas<'a>) -> Option<&'a Node> {
    steps.iter().rev().find_map(|step| match &step.event {
        Event::Route { id, verdict, .. } if *verdict == Verdict::Matched => {
            let host = atlas.hosts(&id.table).get(id.virtual_host)?;
            host.each("routes").get(id.route)
        }
        _ => None,
    })
}

/// istiod makes a route of each item of a rule's `match`.
pub(super) fn on_alternatives(steps: &[Step]) -> Option<String> {
    let is_taken = |it: &&Step| matches!(&it.event, Event::Route { verdict, .. } if *verdict == Verdict::Matched);
    let rule = steps.iter().find(is_taken)?.origin.span()?;
    let count = (steps.iter().filter(|it| it.origin.span() == Some(rule))).count();
    (count > 1).then(|| format!("; its rule lists {count} matches, and any one of them is enough"))
}
