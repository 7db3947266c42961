//! Header operations, which a route and each of its weighted clusters can have.

use manifest::{HeaderOperations, Headers, Pair, Text};
use xds::{Message, Node};

use crate::emit::proto::only;

#[derive(Default)]
pub(super) struct HeaderChanges<'a> {
    request: Changes,
    response: Changes,
    /// A new `Host`, which Envoy takes only as a rewrite.
    pub authority: Option<&'a Text>,
}

#[derive(Default)]
struct Changes {
    add: Vec<Node>,
    remove: Vec<Node>,
}

impl<'a> HeaderChanges<'a> {
    pub(super) fn add(&mut self, headers: Option<&'a Headers>) {
        if let Some(request) = headers.and_then(|headers| headers.request.as_ref()) {
            self.request.add(request);
            let mut written = request.set.iter().chain(&request.add);
            let host = written.find(|pair| is_host(&pair.key) && !pair.value.is_empty());
            self.authority = self.authority.or(host.map(|pair| &pair.value));
        }
        if let Some(response) = headers.and_then(|headers| headers.response.as_ref()) {
            self.response.add(response);
        }
    }

    pub(super) fn write(self, message: Message) -> Message {
        message
            .set_all("request_headers_to_add", self.request.add)
            .set_all("request_headers_to_remove", self.request.remove)
            .set_all("response_headers_to_add", self.response.add)
            .set_all("response_headers_to_remove", self.response.remove)
    }
}

impl Changes {
    fn add(&mut self, operations: &HeaderOperations) {
        let overwrite = Some("OVERWRITE_IF_EXISTS_OR_ADD");
        for (headers, action) in [(&operations.set, overwrite), (&operations.add, None)] {
            let allowed = headers.iter().filter(|pair| is_changeable(&pair.key));
            self.add.extend(allowed.map(|pair| addition(pair, action)));
        }
        let allowed = operations.remove.iter().filter(|name| is_changeable(name));
        self.remove.extend(allowed.map(Node::from));
    }
}

fn addition(header: &Pair<Text>, action: Option<&str>) -> Node {
    let value = Some(&header.value).filter(|value| !value.is_empty());
    let entry = only("key", header.key.clone()).set_some("value", value);
    only("header", entry)
        .set_some("append_action", action)
        .because(header.span)
}

fn is_host(name: &str) -> bool {
    name.eq_ignore_ascii_case("host") || name.eq_ignore_ascii_case(":authority")
}

/// Envoy refuses a route that adds or removes `Host` or a pseudo-header.
fn is_changeable(name: &str) -> bool {
    !name.starts_with(':') && !is_host(name)
}
