//! The likely cause of a failure, and the command that would show it in a cluster.

use engine::trace::{AttemptResult, Fault, Verdict};
use engine::{Event, Step};
use translate::{BLACK_HOLE_CLUSTER, ClusterName, INBOUND_LISTENER};

use super::words::{duration, listed, percentage, shell_word};
use super::{Atlas, Diagnosis, Layer, NodeId, access, balancing, connection, omissions};

pub(crate) fn no_cluster(name: &str, atlas: &Atlas) -> String {
    if let Some(cause) = super::in_flight::no_cluster(name, atlas) {
        return cause;
    }
    let Some(wanted) = ClusterName::parse(name) else {
        if name == "UnknownService" {
            return "istiod could not use this backend: no ReferenceGrant allows it, or it is not a Service.".to_owned();
        }
        return format!("The proxy has no cluster named {name}.");
    };
    let names = atlas
        .snapshot
        .clusters
        .iter()
        .map(|it| xds::Layer::Cluster.name_of(it));
    let known: Vec<_> = names
        .filter_map(ClusterName::parse)
        .filter(|it| it.host == wanted.host)
        .collect();
    let ClusterName { host, port, subset } = &wanted;
    let on_port: Vec<_> = known
        .iter()
        .filter(|it| it.port == *port)
        .map(|it| &it.subset)
        .collect();
    let subsets: Vec<_> = on_port.iter().filter(|subset| !subset.is_empty()).collect();
    let ports: Vec<_> = known
        .iter()
        .filter(|it| it.subset.is_empty())
        .map(|it| it.port.to_string())
        .collect();
    if known.is_empty() {
        let why = omissions::service(host, atlas).unwrap_or_default();
        format!("This proxy knows no Service {host}.{why}")
    } else if on_port.is_empty() {
        format!("{host} has no port {port}, only {}.", listed(&ports))
    } else if subsets.is_empty() {
        let why = omissions::subset(&wanted, atlas).unwrap_or_default();
        format!("No DestinationRule that this proxy uses gives {host} a subset \"{subset}\".{why}")
    } else {
        format!(
            "The DestinationRule for {host} has no subset \"{subset}\", only {}.{}",
            listed(&subsets),
            omissions::subset(&wanted, atlas).unwrap_or_default()
        )
    }
}

pub(crate) fn no_endpoint(cluster: &str) -> String {
    match ClusterName::parse(cluster) {
        Some(ClusterName { host, subset, .. }) if !subset.is_empty() => {
            format!("No ready pod of {host} has the labels of subset \"{subset}\".")
        }
        Some(ClusterName { host, .. }) => format!("{host} selects no ready pod."),
        None if cluster == BLACK_HOLE_CLUSTER => {
            "The mesh blocks what it has no Service for.".to_owned()
        }
        None => format!("The cluster {cluster} has no endpoint that can take a request."),
    }
}

fn no_listener(atlas: &Atlas) -> String {
    const LISTED: usize = 8;
    let bound = atlas.standalone.into_iter().flat_map(|it| it.bound());
    let addresses: Vec<_> = bound.take(LISTED).map(|(_, at)| at.to_string()).collect();
    match addresses.is_empty() {
        true => "The proxy has no listener at that address.".to_owned(),
        false => format!(
            "The proxy has no listener at that address. It listens on {}.",
            listed(&addresses)
        ),
    }
}

fn no_filter_chain(listener: &str) -> &'static str {
    match listener {
        INBOUND_LISTENER => {
            "The server's sidecar has no filter chain for this kind of connection on this port, \
             as when TLS is sent to a port that is declared HTTP."
        }
        _ => {
            "The listener has no filter chain for this connection's address, server name or protocol."
        }
    }
}

/// The last step that went wrong, explained.
pub(super) fn diagnose(steps: &[Step], atlas: &Atlas) -> Option<Diagnosis> {
    let routed = steps.iter().any(|it| {
        matches!(
            it.event,
            Event::Route {
                verdict: Verdict::Matched,
                ..
            }
        )
    });
    let blamed = steps.iter().rev().find_map(|step| {
        let (cause, node, view) = blame(step, routed, atlas)?;
        let mut link = atlas.line_link(step.origin);
        link.node = node;
        let command = view.map(|view| atlas.command(view));
        Some(Diagnosis {
            cause,
            link,
            command,
        })
    });
    blamed.or_else(|| steps.iter().find_map(|step| blocked(step, atlas)))
}

/// REGISTRY_ONLY has answered for a service that exists, but that the proxy is not told of.
fn blocked(step: &Step, atlas: &Atlas) -> Option<Diagnosis> {
    let Event::VirtualHost {
        authority,
        matched: Some(found),
        ..
    } = &step.event
    else {
        return None;
    };
    if found.virtual_host != translate::BLOCK_ALL {
        return None;
    }
    let (host, _) = sim::split_authority(authority).ok()?;
    let (id, reason) = omissions::hidden(&host, atlas)?;
    Some(Diagnosis {
        cause: format!(
            "REGISTRY_ONLY blocks what the proxy does not know. {id} is left out: {reason}."
        ),
        link: atlas.line_link(reason.span().map_or(step.origin, Into::into)),
        command: None,
    })
}

/// A `proxy-config` table, and the flag and value that narrow it.
pub(crate) type View = (&'static str, String);

fn blame(
    step: &Step,
    routed: bool,
    atlas: &Atlas,
) -> Option<(String, Option<NodeId>, Option<View>)> {
    let view =
        |table, flag: &str, value: &str| Some((table, format!("--{flag} {}", shell_word(value))));
    Some(match &step.event {
        Event::NoListener { port } => (
            no_listener(atlas),
            None,
            view("listener", "port", &port.to_string()),
        ),
        Event::FilterChain {
            listener,
            chosen: None,
            ..
        } => (
            no_filter_chain(listener).to_owned(),
            Some(NodeId::new(Layer::Listener, listener)),
            Some(("listener", "-o json".to_owned())),
        ),
        Event::Handshake { result } => {
            let failure = connection::handshake_failure(result)?;
            (format!("The TLS handshake failed: {failure}."), None, None)
        }
        Event::ClusterMissing { name } => {
            let host = name.rsplit('|').next().unwrap_or_default();
            let node = NodeId::new(Layer::Cluster, name);
            (
                no_cluster(name, atlas),
                Some(node),
                view("cluster", "fqdn", host),
            )
        }
        Event::ClusterEmpty { name } => (
            no_endpoint(name) + &omissions::pods(name, atlas).unwrap_or_default(),
            Some(NodeId::no_endpoint(name)),
            view("endpoint", "cluster", name),
        ),
        Event::VirtualHost {
            table,
            authority,
            matched,
        } if !routed => {
            let cause = match matched {
                Some(_) if atlas.is_plain() => {
                    "The host is known, but none of its routes matches. A last route with \
                     `prefix: /` would take the rest."
                        .to_owned()
                }
                Some(found) => {
                    let why = omissions::routes(table, found.index, authority, atlas);
                    let why = why
                        .as_deref()
                        .unwrap_or("A last rule without `match` would take the rest.");
                    format!("The host is known, but none of its routes matches. {why}")
                }
                None => format!(
                    "No virtual host has the domain \"{authority}\", so no route was tried."
                ),
            };
            let node = matched
                .as_ref()
                .map(|found| atlas.host_id(table, found.index));
            (cause, node, view("route", "name", table))
        }
        Event::Access(_) | Event::Token(_) | Event::Consultation(_) => {
            (access::cause(step, atlas)?, None, None)
        }
        Event::Pick(pick) => (balancing::no_pick(pick, atlas)?, None, None),
        Event::Fault {
            fault: Fault::Abort { .. } | Fault::GrpcAbort { .. },
            chance,
            injected: true,
        } => (
            format!(
                "A fault is set to abort {} of these requests.",
                percentage(*chance)
            ),
            None,
            None,
        ),
        Event::Overflow { limit } => (
            format!("The circuit breaker {limit} is set to 0."),
            None,
            None,
        ),
        Event::Timeout { limit, .. } => (
            format!("No answer came within the timeout of {}.", duration(*limit)),
            None,
            None,
        ),
        Event::Attempt {
            cluster,
            endpoint,
            result,
            ..
        } => {
            let app = atlas.endpoint_title(endpoint);
            let cause = match result {
                AttemptResult::Status(status @ 500..) if atlas.app_misbehaves(endpoint) => {
                    format!("The routing worked: the app in {app} is set to answer {status}.")
                }
                AttemptResult::Refused => {
                    format!("Nothing accepts connections at {app} ({endpoint}).")
                }
                AttemptResult::HandshakeFailed => format!("The TLS handshake with {app} failed."),
                AttemptResult::Reset => {
                    let is_own = atlas.pod.is_some() && atlas.app_misbehaves(endpoint);
                    let why = omissions::early_close(cluster, atlas).filter(|_| is_own);
                    format!(
                        "{app} closed the connection before it answered.{}",
                        why.unwrap_or_default()
                    )
                }
                _ => return None,
            };
            let node = atlas.endpoint_id(cluster, endpoint);
            (cause, Some(node), view("endpoint", "cluster", cluster))
        }
        _ => return None,
    })
}
