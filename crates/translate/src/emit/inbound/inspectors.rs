//! The inbound listener's filters. Each waits for the client to speak, so it runs only where a
//! filter chain asks about what it finds.

use xds::{Message, Node, Origin};

use crate::INBOUND_CAPTURE_PORT;
use crate::emit::proto::{any, extension, only};
use crate::plan::{InboundChain, Opening};
use source::Order;

/// istiod counts the ports that nothing lists as this one.
const UNLISTED: u16 = 0;
const SNIFFING: Origin = Origin::Default(&"Istio's protocol detection");

pub(super) fn of_capture(openings: &[&Opening]) -> Vec<Node> {
    let original = any!("envoy.extensions.filters.listener.original_dst.v3.OriginalDst");
    let mut filters = vec![extension("envoy.filters.listener.original_dst", original).into()];
    filters.extend(inspectors(openings, vec![INBOUND_CAPTURE_PORT]));
    filters
}

pub(super) fn of_own_port(opening: &Opening) -> Vec<Node> {
    inspectors(&[opening], Vec::new()).collect()
}

/// `dead` has the ports on which nothing is ever inspected.
fn inspectors(openings: &[&Opening], dead: Vec<u16>) -> impl Iterator<Item = Node> {
    let inspector = |name, config, off: Option<Message>| {
        (extension(name, config).set_some("filter_disabled", off)).because(SNIFFING)
    };
    let (busy, idle) = split(openings, &dead, InboundChain::needs_tls_inspector);
    let tls = (!busy.is_empty()).then(|| {
        let config = any!("envoy.extensions.filters.listener.tls_inspector.v3.TlsInspector")
            .set("initial_read_buffer_size", 512);
        // The exceptions are listed, whichever way the unlisted ports go.
        let off = match busy.contains(&UNLISTED) {
            true => any_of(&idle),
            false => any_of(&busy).map(|ports| only("not_match", ports)),
        };
        inspector("envoy.filters.listener.tls_inspector", config, off)
    });
    let (busy, idle) = split(openings, &dead, InboundChain::needs_http_inspector);
    let http = (!busy.is_empty()).then(|| {
        let config = any!("envoy.extensions.filters.listener.http_inspector.v3.HttpInspector");
        inspector(
            "envoy.filters.listener.http_inspector",
            config,
            any_of(&idle),
        )
    });
    tls.into_iter().chain(http)
}

/// The ports that need an inspector and those that do not, in ascending order.
fn split(
    openings: &[&Opening],
    dead: &[u16],
    needs: fn(&InboundChain) -> bool,
) -> (Vec<u16>, Vec<u16>) {
    let (mut busy, mut idle) = (Vec::new(), dead.to_vec());
    for opening in openings {
        let side = match opening.chains.iter().any(needs) {
            true => &mut busy,
            false => &mut idle,
        };
        side.push(opening.number.unwrap_or(UNLISTED));
    }
    busy.order_by(Ord::cmp);
    idle.order_by(Ord::cmp);
    (busy, idle)
}

fn any_of(ports: &[u16]) -> Option<Message> {
    let exactly = |port: &u16| {
        let range = Message::new()
            .set_some("start", Some(*port).filter(|port| *port != UNLISTED))
            .set("end", u32::from(*port) + 1);
        only("destination_port_range", range)
    };
    match ports {
        [] => None,
        [port] => Some(exactly(port)),
        _ => Some(only(
            "or_match",
            only("rules", Node::list(ports.iter().map(exactly))),
        )),
    }
}
