//! The causes of failures that no step of a proxy's trace shows.

use engine::{Event, Flag};
use sim::control::Downtime;
use sim::{DeadEnd, Errand, Hop, MOST_CALLS, MOST_HOPS, Scheme};

use super::sentence::app_title;
use super::words::listed;
use super::{Atlas, Diagnosis, Link, NodeId};
use crate::Lab;

pub(super) fn dead_end(end: &DeadEnd, lab: &Lab) -> Option<Diagnosis> {
    let (cause, service) = match end {
        DeadEnd::UnknownName(name) => {
            let mut services = lab.network.mesh().services();
            let elsewhere = services.find(|it| it.cluster_ip.is_some() && it.name == *name);
            let mut cause = format!("DNS knows no Service \"{name}\" from this pod's namespace.");
            if let Some(namespace) = elsewhere.map(|it| &it.namespace) {
                cause +=
                    &format!(" The one in {namespace} is called {name}.{namespace} from here.");
            }
            (cause, elsewhere)
        }
        DeadEnd::NoSuchPort(service, port) => {
            let ports: Vec<_> = service
                .ports
                .iter()
                .map(|port| port.number.to_string())
                .collect();
            (
                format!(
                    "The Service {} has no port {port}, only {}.",
                    service.name,
                    listed(&ports)
                ),
                Some(service),
            )
        }
        DeadEnd::NoReadyPod(service, port) => (
            format!(
                "The Service {} has no ready pod for port {port}.",
                service.name
            ),
            Some(service),
        ),
        DeadEnd::NoMeshIdentity(app) => (
            format!(
                "The proxy began the mesh's mutual TLS, but no sidecar ends it at {}.",
                app_title(app)
            ),
            None,
        ),
        DeadEnd::NoListener(pod, port) => {
            return Some(super::gateway::no_listener(pod, *port, lab));
        }
        DeadEnd::Down(pod, downtime) => {
            let state = match downtime {
                Downtime::Dead => "is dead",
                Downtime::Deleted => "has been deleted",
                Downtime::Starting => "is starting, and has no configuration from istiod yet",
            };
            (format!("The pod {} {state}.", pod.name), None)
        }
        DeadEnd::Loop => (
            format!(
                "The routes form a loop: the request was stopped after {MOST_HOPS} proxies, and \
                 a real mesh would go on."
            ),
            None,
        ),
        DeadEnd::Flood => (
            format!(
                "Retries and mirrors multiply from proxy to proxy: the request was stopped after \
                 {MOST_CALLS} calls, and a real mesh would go on."
            ),
            None,
        ),
        DeadEnd::Local(path) => (format!("Nothing is simulated behind {path}."), None),
        DeadEnd::Refused(_) | DeadEnd::NoSecret(_) => return None,
    };
    let link = Link {
        node: None,
        lines: service.and_then(|service| lab.lines(service.span)),
    };
    Some(Diagnosis {
        cause,
        link,
        command: None,
    })
}

/// A proxy that reads HTTP got TLS or other bytes.
pub(super) fn not_http(hop: &Hop, errand: &Errand, atlas: &Atlas) -> Option<Diagnosis> {
    let sent = match errand.url.scheme {
        _ if !hop
            .handled
            .log
            .flags
            .contains(Flag::DownstreamProtocolError) =>
        {
            return None;
        }
        Scheme::Tcp => "bytes that are not HTTP",
        // A chain that ends the TLS does get HTTP.
        Scheme::Https if atlas.pod.is_some() => "TLS",
        _ => return None,
    };
    let link = hop
        .handled
        .trace
        .iter()
        .find_map(|step| match &step.event {
            Event::FilterChain {
                listener,
                chosen: Some(chain),
                ..
            } => Some(atlas.link(NodeId::chain(listener, chain.index), step.origin)),
            _ => None,
        })?;
    let advice = match atlas.pod {
        Some(pod) if pod.is_gateway() => " A server's `protocol` declares what it speaks.",
        Some(_) => " The name or `appProtocol` of a Service's port declares what it speaks.",
        None => "",
    };
    Some(Diagnosis {
        cause: format!("The proxy reads this port as HTTP, and got {sent}.{advice}"),
        link,
        command: None,
    })
}
