//! What older guides still show, and Istio no longer has.

/// What to write in place of a field that a message does not have.
pub(crate) fn field(key: &str) -> Option<&'static str> {
    Some(match key {
        "appendHeaders" | "appendRequestHeaders" => "use `headers.request.add`",
        "appendResponseHeaders" => "use `headers.response.add`",
        "removeRequestHeaders" => "use `headers.request.remove`",
        "removeResponseHeaders" => "use `headers.response.remove`",
        "websocketUpgrade" => "remove it, since WebSockets need no setting",
        "percent" => "use `percentage`, with the number under `value`",
        "configScope" => "use `exportTo`",
        "precedence" => "put the rules in the order in which they are to be tried",
        "workloadLabels" => "use `workloadSelector.labels`",
        "filters" => "use `configPatches`",
        "httpHeader" => "use `httpHeaderName`",
        _ => return None,
    })
}

/// What has replaced the kinds of an API group.
pub(crate) fn group(group: &str) -> Option<&'static str> {
    Some(match group {
        "authentication.istio.io" => "use a PeerAuthentication or a RequestAuthentication",
        "rbac.istio.io" => "use an AuthorizationPolicy",
        "config.istio.io" => {
            "use a VirtualService and a DestinationRule for routing, and an EnvoyFilter for what Mixer did"
        }
        _ => return None,
    })
}
