//! The part of a request that picks its endpoint.

use manifest::{ConsistentHash, HashCookie};
use xds::{Message, Node};

use crate::emit::proto::{filled, only};

/// An entry of a route's `hash_policy`. `None` if no key is named.
pub(super) fn policy(hash: &ConsistentHash) -> Option<Node> {
    let (kind, key) = if let Some(name) = &hash.header {
        ("header", only("header_name", name))
    } else if let Some(name) = &hash.query_parameter {
        ("query_parameter", only("name", name))
    } else if let Some(written) = &hash.cookie {
        ("cookie", cookie(written))
    } else {
        let on = Some(hash.use_source_ip.as_ref()?).filter(|on| on.value);
        (
            "connection_properties",
            Message::new().set_some("source_ip", on),
        )
    };
    Some(only(kind, key).because(hash.span))
}

fn cookie(cookie: &HashCookie) -> Message {
    let attributes = (cookie.attributes.iter())
        .map(|it| only("name", &it.name).set_some("value", filled(&it.value)));
    only("name", &cookie.name)
        .set_some("ttl", cookie.ttl.as_ref())
        .set_some("path", filled(&cookie.path))
        .set_all("attributes", attributes)
}
