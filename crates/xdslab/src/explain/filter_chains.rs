//! Which connections a filter chain takes, in words.

use xds::Node;

use super::words::listed;
use super::{Atlas, Layer, NodeId};

impl<'a> Atlas<'a> {
    /// Without an index, the listener's default one.
    pub fn filter_chain(&self, listener: &str, index: Option<usize>) -> Option<&'a Node> {
        let listener = self.resource(&NodeId::new(Layer::Listener, listener))?;
        match index {
            Some(index) => listener.each("filter_chains").get(index),
            None => listener.get("default_filter_chain"),
        }
    }
}

/// As in `port 9080, mTLS`. Empty for a chain that takes anything.
pub(crate) fn conditions(chain: &Node) -> String {
    let port = chain.int("filter_chain_match.destination_port");
    let parts = [
        port.map(|port| format!("port {port}")),
        addresses(chain).map(|addresses| format!("to {addresses}")),
        server_names(chain).map(|names| format!("server name (SNI) {names}")),
        wrapping(chain).map(str::to_owned),
        protocol(chain).map(str::to_owned),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

pub(crate) fn server_names(chain: &Node) -> Option<String> {
    let names = chain.each("filter_chain_match.server_names");
    let names: Vec<_> = names.iter().filter_map(Node::as_text).collect();
    (!names.is_empty()).then(|| listed(&names))
}

pub(crate) fn addresses(chain: &Node) -> Option<String> {
    let range = |range: &Node| {
        let ip = range.text("address_prefix")?;
        let whole = if ip.contains(':') { 128 } else { 32 };
        Some(match range.int("prefix_len").unwrap_or(0) {
            length if length == whole => ip.to_string(),
            length => format!("{ip}/{length}"),
        })
    };
    let ranges = chain.each("filter_chain_match.prefix_ranges");
    let ranges: Vec<_> = ranges.iter().filter_map(range).collect();
    (!ranges.is_empty()).then(|| listed(&ranges))
}

pub(crate) fn wrapping(chain: &Node) -> Option<&'static str> {
    if chain.flag("transport_socket.typed_config.require_client_certificate") == Some(true) {
        return Some("mTLS");
    }
    match chain
        .text("filter_chain_match.transport_protocol")?
        .as_str()
    {
        "tls" if chain.get("transport_socket").is_some() => Some("TLS"),
        "tls" => Some("the app's own TLS"),
        "raw_buffer" => Some("plaintext"),
        _ => None,
    }
}

/// Only where the chain tells HTTP from other bytes.
fn protocol(chain: &Node) -> Option<&'static str> {
    let offers = chain.each("filter_chain_match.application_protocols");
    let is_http = |offer: &Node| {
        let name = offer
            .as_text()
            .map_or("", |it| it.trim_start_matches("istio-"));
        name.starts_with("http/") || name.starts_with("h2")
    };
    (!offers.is_empty() && offers.iter().all(is_http)).then_some("HTTP")
}
