//! Patches to listeners and their filter chains.

use manifest::{ApplyTo, PatchContext, PatchOperation};
use xds::Node;

use super::conditions::Key;
use super::patcher::{Patcher, narrow};
use super::{filters, label, name_of, routes, with_items};
use crate::INBOUND_LISTENER;

pub(super) const PORT: &str = "address.socket_address.port_value";
pub(super) const CHAIN_PORT: &str = "filter_chain_match.destination_port";

pub(super) fn is_inbound(listener: &Node) -> bool {
    listener
        .text("traffic_direction")
        .is_some_and(|it| it == "INBOUND")
}

/// These take all captured connections, so a port is looked for in their filter chains.
fn captures(listener: &Node) -> bool {
    [INBOUND_LISTENER, "virtualOutbound"].contains(&name_of(listener))
}

/// A copy in which each chain, the default one last, is what `change` makes of it.
pub(super) fn map_chains(
    listener: &Node,
    change: &mut dyn FnMut(&Node, usize) -> Option<Node>,
) -> Node {
    let chains = listener.each("filter_chains");
    let kept = chains
        .iter()
        .enumerate()
        .filter_map(|(at, it)| change(it, at));
    let listener = with_items(listener, "filter_chains", kept.collect());
    match listener
        .get("default_filter_chain")
        .and_then(|it| change(it, chains.len()))
    {
        Some(chain) => listener.with("default_filter_chain", chain),
        None => listener.without("default_filter_chain"),
    }
}

/// `side` tells the context of an inbound listener, and of any other.
pub(super) fn patch_all(
    listeners: &mut Vec<Node>,
    patchers: &[&Patcher],
    side: &dyn Fn(bool) -> PatchContext,
) {
    use ApplyTo::*;
    let own = narrow(patchers, &|it| {
        matches!(
            it.kind,
            ListenerFilter | FilterChain | NetworkFilter | HttpFilter
        ) || it.reworks(Listener)
    });
    listeners.retain_mut(|listener| {
        let context = side(is_inbound(listener));
        if context == PatchContext::SidecarInbound {
            *listener = routes::patch_inline(listener, patchers);
        }
        let patchers = narrow(&own, &|it| it.is_for(context));
        patchers.is_empty() || patch(listener, &patchers)
    });
    for patcher in patchers
        .iter()
        .filter(|it| it.is(Listener, PatchOperation::Add))
    {
        if !patcher.is_for(side(false)) && !patcher.is_for(side(true)) {
            continue;
        }
        if name_of(&patcher.value).is_empty() {
            patcher.idle("istiod drops a listener that has no `name`".into());
        } else {
            patcher.note(
                label(Listener, &patcher.value, 0),
                None,
                Some(&patcher.value),
            );
            listeners.push(patcher.value.clone());
        }
    }
}

/// Returns whether the listener stays.
fn patch(listener: &mut Node, patchers: &[&Patcher]) -> bool {
    let place = label(ApplyTo::Listener, listener, 0);
    for patcher in patchers.iter().filter(|it| it.kind == ApplyTo::Listener) {
        if matches(patcher, listener) && !patcher.rework(&place, listener, &|it| patcher.merged(it))
        {
            return false;
        }
    }
    let patchers = narrow(patchers, &|it| {
        it.kind != ApplyTo::Listener && matches(it, listener)
    });
    let is_added = |it: &Patcher| it.is(ApplyTo::FilterChain, PatchOperation::Add);
    let inner = narrow(&patchers, &|it| {
        it.kind != ApplyTo::ListenerFilter && !is_added(it)
    });
    let by_port = captures(listener);
    *listener = map_chains(
        &filters::of_listener(listener, &patchers, &place),
        &mut |chain, index| {
            let place = format!("{place} › {}", label(ApplyTo::FilterChain, chain, index));
            patch_chain(chain.clone(), &inner, by_port, &place)
        },
    );
    for patcher in narrow(&patchers, &is_added) {
        if patcher.value.each("filters").is_empty() {
            patcher.idle("istiod drops a filter chain that has no `filters`".into());
            continue;
        }
        patcher.note(place.clone(), None, Some(&patcher.value));
        let chains = [
            listener.each("filter_chains"),
            std::slice::from_ref(&patcher.value),
        ];
        *listener = with_items(listener, "filter_chains", chains.concat());
    }
    true
}

fn matches(patcher: &Patcher, listener: &Node) -> bool {
    let by_chain = patcher.kind != ApplyTo::Listener && captures(listener);
    patcher.accepts(Key::ListenerName, name_of(listener))
        && (by_chain || patcher.accepts_at(Key::ListenerPort, listener, PORT))
}

fn patch_chain(mut chain: Node, patchers: &[&Patcher], by_port: bool, place: &str) -> Option<Node> {
    for patcher in patchers.iter().filter(|it| it.kind == ApplyTo::FilterChain) {
        if matches_chain(patcher, &chain, by_port)
            && !patcher.rework(place, &mut chain, &|it| merged_chain(it, patcher))
        {
            return None;
        }
    }
    let inner = narrow(patchers, &|it| {
        it.kind != ApplyTo::FilterChain && matches_chain(it, &chain, by_port)
    });
    Some(filters::of_chain(&chain, &inner, place))
}

fn matches_chain(patcher: &Patcher, chain: &Node, by_port: bool) -> bool {
    let fields = [
        (Key::ChainName, "name"),
        (Key::Sni, "filter_chain_match.server_names"),
        (Key::Transport, "filter_chain_match.transport_protocol"),
        (Key::Alpn, "filter_chain_match.application_protocols"),
        (Key::DestinationPort, CHAIN_PORT),
    ];
    (!by_port || patcher.accepts_at(Key::ListenerPort, chain, CHAIN_PORT))
        && fields
            .iter()
            .all(|(key, path)| patcher.accepts_at(*key, chain, path))
}

/// A value with a transport socket like the chain's own is merged into that socket, and no further.
fn merged_chain(chain: &Node, patcher: &Patcher) -> Node {
    match (
        chain.get("transport_socket"),
        patcher.value.get("transport_socket"),
    ) {
        (Some(old), Some(new)) if name_of(old) == name_of(new) => {
            let socket = filters::with_settings(old, new, patcher);
            chain.with("transport_socket", socket.unwrap_or(old.clone()))
        }
        _ => patcher.merged(chain),
    }
}
