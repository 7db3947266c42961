//! The filters that authenticate and authorize, and their place in a listener.
//!
//! They stand right after the exchange of peer metadata: CUSTOM, JWT, AUDIT, DENY, ALLOW.

mod aliases;
mod attribute;
mod jwt;
mod matchers;
mod policies;
mod provider;
mod rule;

use xds::{Message, Node};

pub(super) use self::matchers::claim_matcher;
use self::policies::Policies;
use crate::plumbing::INBOUND_LISTENER;
use crate::{BLACK_HOLE_CLUSTER, Fate, Mesh, Pod, Role};

/// What a filter can look into.
#[derive(Clone, Copy, PartialEq)]
enum Level {
    Http,
    Tcp,
}

/// Adds the filters to every chain that takes traffic for `proxy` itself.
pub(crate) fn guard(listeners: &mut [Node], mesh: &Mesh, proxy: &Pod, fates: &mut Vec<Fate>) {
    let resources = mesh.access_policies(proxy);
    if resources.is_empty() {
        return;
    }
    let is_gateway = proxy.role == Role::Gateway;
    let policies = Policies::new(&resources, mesh);
    let mut http = policies.custom(Level::Http, fates);
    http.extend(jwt::filter(&resources, is_gateway, fates));
    http.extend(policies.local(Level::Http, fates));
    let mut tcp = policies.custom(Level::Tcp, fates);
    tcp.extend(policies.local(Level::Tcp, fates));
    for listener in listeners {
        if is_gateway || is_named(listener, INBOUND_LISTENER) {
            let chains = listener.each("filter_chains").iter();
            let chains = Node::list(chains.map(|chain| guarded(chain, &http, &tcp)));
            *listener = with(listener, "filter_chains", chains);
        }
    }
}

/// Whether `proxy` may call an outside authorizer, for which it needs its outbound clusters.
pub(crate) fn calls_out(mesh: &Mesh, proxy: &Pod) -> bool {
    Policies::new(&mesh.access_policies(proxy), mesh).has_custom()
}

fn guarded(chain: &Node, http: &[Node], tcp: &[Node]) -> Node {
    let filters = chain.each("filters");
    let Some((last, before)) = filters.split_last() else {
        return chain.clone();
    };
    let config = last.get("typed_config").unwrap_or(last);
    let filters = match config.get("http_filters") {
        Some(own) => {
            let config = with(config, "http_filters", inserted(own.items(), http));
            Node::list([before, &[with(last, "typed_config", config)]].concat())
        }
        None if is_exempt(chain, config) => return chain.clone(),
        None => inserted(filters, tcp),
    };
    with(chain, "filters", filters)
}

/// A sidecar's black hole, and the chains of an AUTO_PASSTHROUGH server.
fn is_exempt(chain: &Node, tcp_proxy: &Node) -> bool {
    let names = chain.each("filter_chain_match.server_names");
    let names_a_cluster = |it: &Node| it.as_text().is_some_and(|it| it.starts_with("outbound_."));
    names.iter().any(names_a_cluster)
        || (tcp_proxy.text("cluster")).is_some_and(|it| it == BLACK_HOLE_CLUSTER)
}

fn inserted(filters: &[Node], guards: &[Node]) -> Node {
    let is_exchange = |it: &Node| is_named(it, "istio.metadata_exchange");
    let place = filters.iter().position(is_exchange).map_or(0, |it| it + 1);
    let (first, rest) = filters.split_at(place);
    Node::list([first, guards, rest].concat())
}

fn is_named(node: &Node, name: &str) -> bool {
    node.text("name").is_some_and(|it| it == name)
}

/// Replaces a field's value, and keeps the origins of both.
fn with(node: &Node, field: &'static str, value: Node) -> Node {
    let origin = node.get(field).map(|old| old.origin).unwrap_or_default();
    let message = Message::from(node).set(field, value.because(origin));
    message.because(node.origin)
}
