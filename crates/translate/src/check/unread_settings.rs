//! Settings of pods and Services that change what a real proxy does, and that xdslab does not follow.

use std::net::Ipv6Addr;

use manifest::{Kind, Labels};
use source::Diagnostic;

use crate::Mesh;

/// The sidecar's own, which the injector lists as excluded on the pods that it has changed.
const SIDECAR_PORTS: [&str; 3] = ["15020", "15021", "15090"];

pub(super) fn check(mesh: &Mesh, found: &mut Vec<Diagnostic>) {
    for resource in mesh.in_force() {
        match &resource.kind {
            Kind::Service(_) => sessions(&resource.meta.labels, found),
            Kind::Pod(pod) => {
                capture(&resource.meta.annotations, found);
                let address = pod.status.as_ref().and_then(|it| it.pod_ip.as_ref());
                if let Some(address) = address.filter(|it| it.parse::<Ipv6Addr>().is_ok()) {
                    found.push(Diagnostic::not_modelled(
                        address.span,
                        "A pod with an IPv6 address",
                    ));
                }
            }
            kind => {
                if let Some(meta) = kind.workload().and_then(|it| it.template.metadata.as_ref()) {
                    capture(&meta.annotations, found);
                }
            }
        }
    }
}

fn sessions(labels: &Labels, found: &mut Vec<Diagnostic>) {
    for label in labels {
        if let "istio.io/persistent-session" | "istio.io/persistent-session-header" = &*label.key {
            found.push(Diagnostic::not_modelled(label.span, "A persistent session"));
        }
    }
}

fn capture(annotations: &Labels, found: &mut Vec<Diagnostic>) {
    for annotation in annotations {
        if changes_capture(&annotation.key, annotation.value.trim()) {
            let what = "Choosing which traffic the sidecar captures";
            found.push(Diagnostic::not_modelled(annotation.span, what));
        }
    }
}

/// A value that only spells out the default does not.
fn changes_capture(key: &str, value: &str) -> bool {
    match key.strip_prefix("traffic.sidecar.istio.io/").unwrap_or("") {
        "includeInboundPorts" | "includeOutboundIPRanges" => value != "*",
        "excludeInboundPorts" => (value.split(',').map(str::trim))
            .any(|port| !port.is_empty() && !SIDECAR_PORTS.contains(&port)),
        "excludeOutboundPorts"
        | "excludeOutboundIPRanges"
        | "includeOutboundPorts"
        | "excludeInterfaces"
        | "kubevirtInterfaces" => !value.is_empty(),
        _ => key == "sidecar.istio.io/interceptionMode" && value != "REDIRECT",
    }
}
