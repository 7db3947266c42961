//! Generates the xDS that istiod sends: manifests to a [`Mesh`], and a proxy in it to a
//! [`Translation`]. Knows nothing of what Envoy does with the result.

pub mod assume;
mod bystanders;
mod check;
mod cluster_name;
mod emit;
mod ends;
mod excerpt;
mod fate;
mod gateway_api;
mod host;
pub mod lookup;
mod mesh;
mod names;
mod patch;
mod plan;
mod plumbing;
mod scope;
mod settings;
pub mod size;
pub mod survey;
#[cfg(test)]
mod tests;

use smol_str::SmolStr;

use excerpt::Excerpt;

pub use bystanders::bystanders;
pub use check::move_above;
pub use cluster_name::{BLACK_HOLE_CLUSTER, ClusterName, PASSTHROUGH_CLUSTER};
pub use emit::secrets::{NOT_GENERATED, SecretUse, secret_uses};
pub use ends::{Callee, Ends, SendCause, Sending, Sent};
pub use fate::{Fate, Naming, Outcome, Part, Place, Reason, ResourceId};
pub use gateway_api::{Condition, ParentStatus, RouteStatus};
pub use mesh::peers::{Acceptance, MtlsMode, PeerLevel, PeerRuling};
pub use mesh::secrets::{Lack, SecretName, Supply};
pub use mesh::{
    Circumstances, Endpoint, EndpointHost, Locality, Mesh, Pod, Port, Protocol, ProtocolSource,
    Resolution, Role, Service, Subnet, TrafficDistribution,
};
pub use names::{Meaning, Name, Names};
pub use patch::{Edit, Miss, PatchRecord, Patching, patches_pod};
pub use plumbing::{BLOCK_ALL, INBOUND_LISTENER, INBOUND_PASSTHROUGH_CLUSTER, Plumbing};
pub use settings::Settings;

/// The port to which a pod's outbound connections are redirected.
pub const OUTBOUND_CAPTURE_PORT: u16 = 15001;
/// The port to which the connections that reach a pod are redirected.
pub const INBOUND_CAPTURE_PORT: u16 = 15006;

/// One proxy's configuration, and what became of everything written on the way to it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Translation {
    pub snapshot: xds::Snapshot,
    pub fates: Vec<Fate>,
    pub plumbing: Plumbing,
    pub patching: Patching,
}

/// Empty for a pod that has no proxy.
pub fn translate(mesh: &Mesh, proxy: &Pod) -> Translation {
    translate_within(mesh, proxy, &Excerpt::default())
}

/// Has all that `translate` has for the services with these hosts, and may lack the others.
pub fn translate_around(mesh: &Mesh, proxy: &Pod, hosts: &[SmolStr]) -> Translation {
    translate_within(mesh, proxy, &Excerpt::around(mesh, proxy, hosts))
}

fn translate_within(mesh: &Mesh, proxy: &Pod, excerpt: &Excerpt) -> Translation {
    let mut translation = without_secrets(mesh, proxy, excerpt);
    if proxy.role != Role::Plain {
        translation = patch::apply(guarded(translation, mesh, proxy), mesh, proxy);
    }
    emit::secrets::add(&mut translation.snapshot, mesh, proxy);
    translation
}

fn guarded(mut translation: Translation, mesh: &Mesh, proxy: &Pod) -> Translation {
    let listeners = &mut translation.snapshot.listeners;
    emit::access::guard(listeners, mesh, proxy, &mut translation.fates);
    translation
}

fn without_secrets(mesh: &Mesh, proxy: &Pod, excerpt: &Excerpt) -> Translation {
    if proxy.is_gateway() {
        return translate_gateway(mesh, proxy, excerpt);
    }
    if !proxy.has_sidecar() {
        return Translation::default();
    }
    let mut fates = Vec::new();
    let scope = scope::within(mesh, proxy, excerpt, &mut fates);
    let mut plan = plan::outbound(&scope, &mut fates);
    plan::share_cached_routes(mesh, &scope, &mut plan.tables);
    let mut snapshot = emit::snapshot(&plan, proxy, mesh.settings());
    let inbound = plan::inbound(mesh, proxy);
    emit::inbound::add(&mut snapshot, &inbound, proxy, mesh.settings());
    Translation {
        snapshot,
        fates,
        plumbing: plan.plumbing,
        patching: Patching::default(),
    }
}

fn translate_gateway(mesh: &Mesh, proxy: &Pod, excerpt: &Excerpt) -> Translation {
    let mut fates = Vec::new();
    let scope = scope::within(mesh, proxy, excerpt, &mut fates);
    let plan = plan::gateway(mesh, &scope, &mut fates);
    let snapshot = emit::gateway::snapshot(&plan, proxy, mesh.settings());
    Translation {
        snapshot,
        fates,
        ..Translation::default()
    }
}

/// Only what a sidecar needs to serve its own app: no listener or cluster for other services.
pub fn translate_inbound(mesh: &Mesh, proxy: &Pod) -> Translation {
    if emit::access::calls_out(mesh, proxy) {
        return translate(mesh, proxy);
    }
    let plan = plan::inbound(mesh, proxy);
    let unpatched = Translation {
        snapshot: emit::inbound::alone(&plan, proxy, mesh.settings()),
        ..Translation::default()
    };
    let mut translation = patch::apply(guarded(unpatched, mesh, proxy), mesh, proxy);
    if translation.patching.routes_outbound() {
        return translate(mesh, proxy);
    }
    emit::secrets::add(&mut translation.snapshot, mesh, proxy);
    translation
}
