//! What a proxy knows before it hears from istiod.

use xds::{Message, Node, Origin};

use super::proto::only;
use crate::{Pod, Settings};

pub(super) fn bootstrap(proxy: &Pod, settings: &Settings) -> Node {
    let Pod {
        ip,
        name,
        namespace,
        ..
    } = proxy;
    let domain = &settings.cluster_domain;
    let kind = if proxy.is_gateway() {
        "router"
    } else {
        "sidecar"
    };
    let id = format!("{kind}~{ip}~{name}.{namespace}~{namespace}.svc.{domain}");
    let app = proxy.label(&["app"]).unwrap_or(&proxy.workload);
    let node = only("id", id).set("cluster", format!("{app}.{namespace}"));
    only("node", node)
        .set("layered_runtime", runtime())
        .because(proxy.span)
}

/// Envoy on its own refuses long regular expressions, and a `#` in a path.
fn runtime() -> Node {
    let flags = only("re2.max_program_size.error_level", 32768).set(
        "envoy.reloadable_features.http_reject_path_with_fragment",
        false,
    );
    let layer = only("name", "global config").set("static_layer", flags);
    Message::new()
        .set_all("layers", [layer])
        .because(Origin::Default(&"Istio's runtime flags"))
}
