//! Labels that ask for ambient mode or for several clusters, neither of which is modelled.

use manifest::{Kind, Pair, Text};
use source::Diagnostic;

use crate::Mesh;

pub(super) fn check(mesh: &Mesh, found: &mut Vec<Diagnostic>) {
    for resource in mesh.in_force() {
        let of_pods = resource
            .kind
            .workload()
            .and_then(|it| Some(&it.template.metadata.as_ref()?.labels));
        for label in resource
            .meta
            .labels
            .iter()
            .chain(of_pods.into_iter().flatten())
        {
            let mode = asked_for(label, &resource.kind);
            found.extend(mode.map(|what| Diagnostic::not_modelled(label.span, what)));
        }
    }
}

fn asked_for(label: &Pair<Text>, kind: &Kind) -> Option<&'static str> {
    Some(match (label.key.as_str(), label.value.as_str()) {
        (_, "none" | "false") => return None,
        ("istio.io/dataplane-mode", "ambient") => "Ambient mode",
        ("istio.io/use-waypoint" | "istio.io/waypoint-for", _)
        | ("gateway.istio.io/managed", "istio.io-mesh-controller") => "A waypoint (ambient mode)",
        ("istio/multiCluster" | "istio.io/global", _) => "A mesh of several clusters",
        ("topology.istio.io/network", _) if matches!(kind, Kind::Namespace | Kind::Service(_)) => {
            "A mesh of several networks"
        }
        _ => return None,
    })
}
