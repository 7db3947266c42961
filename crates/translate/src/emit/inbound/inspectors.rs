//! The inbound listener's filters. Each waits for the client to speak, so it runs only where a
//! filter chain asks about what it finds.

use xds::{Message, Node, Origin};

use crate::INBOUND_CAPTURE_PORT;
use crate::emit::proto::{any, extension, only};
use crate::plan::{Inbound, InboundChain};
use source::Order;

const SNIFFING: Origin = Origin::Default("Istio's protocol detection");

pub(super) fn all(plan: &Inbound) -> [Node; 3] {
    let original = any!("envoy.extensions.filters.listener.original_dst.v3.OriginalDst");
    let tls = any!("envoy.extensions.filters.listener.tls_inspector.v3.TlsInspector")
        .set("initial_read_buffer_size", 512);
    let http = any!("envoy.extensions.filters.listener.http_inspector.v3.HttpInspector");
    let inspector = |name, config, needed| {
        extension(name, config)
            .set("filter_disabled", any_of(&idle_ports(plan, needed)))
            .because(SNIFFING)
    };
    [
        extension("envoy.filters.listener.original_dst", original).into(),
        inspector(
            "envoy.filters.listener.tls_inspector",
            tls,
            InboundChain::needs_tls_inspector as fn(&InboundChain) -> bool,
        ),
        inspector(
            "envoy.filters.listener.http_inspector",
            http,
            InboundChain::needs_http_inspector,
        ),
    ]
}

fn idle_ports(plan: &Inbound, needed: fn(&InboundChain) -> bool) -> Vec<u16> {
    let mut idle = vec![INBOUND_CAPTURE_PORT];
    for port in &plan.ports {
        if !port.chains.is_empty() && !port.chains.iter().any(needed) {
            idle.push(port.target.number);
        }
    }
    idle.order_by(Ord::cmp);
    idle
}

fn any_of(ports: &[u16]) -> Message {
    let exactly = |port: &u16| {
        let range = only("start", *port).set("end", u32::from(*port) + 1);
        only("destination_port_range", range)
    };
    match ports {
        [port] => exactly(port),
        _ => only(
            "or_match",
            only("rules", Node::list(ports.iter().map(exactly))),
        ),
    }
}
