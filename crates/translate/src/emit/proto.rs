//! Shapes that recur throughout Envoy's API.

use std::net::SocketAddr;
use std::time::Duration;

use smol_str::{SmolStr, ToSmolStr};
use source::Spanned;
use xds::{Message, Node};

/// An `Any` that holds the message of this full name.
macro_rules! any {
    ($message:literal) => {
        xds::Message::typed(concat!("type.googleapis.com/", $message))
    };
}
pub(super) use any;

/// A filter, transport socket or other plug-in.
pub(super) fn extension(name: &'static str, config: impl Into<Node>) -> Message {
    Message::new()
        .set("name", SmolStr::new_static(name))
        .set("typed_config", config)
}

/// A message of one field.
pub(super) fn only(field: &'static str, value: impl Into<Node>) -> Message {
    Message::new().set(field, value)
}

/// A message of one field, which is set and empty.
pub(super) fn marker(field: &'static str) -> Message {
    only(field, Message::new())
}

pub(super) fn address(address: SocketAddr) -> Message {
    let socket = only("address", address.ip().to_smolstr()).set("port_value", address.port());
    only("socket_address", socket)
}

/// Where a proxy fetches a resource from. It waits for it without limit.
pub(super) fn config_source(source: Message) -> Message {
    source
        .set("initial_fetch_timeout", Duration::ZERO)
        .set("resource_api_version", "V3")
}

pub(super) fn istio_metadata(fields: Message) -> Message {
    only("filter_metadata", only("istio", fields))
}

/// Protobuf cannot tell an empty string from an unset one.
pub(super) fn filled(text: &Option<Spanned<SmolStr>>) -> Option<&Spanned<SmolStr>> {
    text.as_ref().filter(|text| !text.is_empty())
}
