//! Passes over a finished snapshot: WasmPlugins add their filters, then EnvoyFilters patch it.

mod allowance;
mod clusters;
mod conditions;
mod filters;
mod listeners;
mod lists;
mod patcher;
mod record;
mod references;
mod routes;
mod select;
mod wasm;

use std::rc::Rc;

use manifest::{ApplyTo, PatchContext};
use source::Span;
use xds::{Node, Snapshot};

use self::allowance::Allowance;
use self::patcher::Patcher;
pub use self::record::{Edit, Miss, PatchRecord, Patching};
pub use self::select::patches_pod;
use crate::{Fate, Mesh, Outcome, Part, Pod, Reason, Role, Translation};

pub(crate) fn apply(mut translation: Translation, mesh: &Mesh, proxy: &Pod) -> Translation {
    let Translation {
        snapshot,
        fates,
        patching,
        ..
    } = &mut translation;
    wasm::add(snapshot, mesh, proxy, fates);
    let allowance = Rc::new(Allowance::new(snapshot));
    let patchers = select::patchers(mesh, proxy, &allowance, fates);
    if !patchers.is_empty() {
        patching.unpatched = snapshot.clone();
        run(snapshot, &patchers, mesh, proxy);
        patching.overrun = allowance.overrun.get();
        if allowance.is_spent() {
            *snapshot = patching.unpatched.clone();
        }
        patching.records = patchers.into_iter().map(Patcher::finish).collect();
        fates.extend(patching.records.iter().map(fate));
    }
    translation
}

impl Patching {
    /// What the proxy would get if the patch at `span` were not there.
    pub fn without(&self, span: Span, mesh: &Mesh, proxy: &Pod) -> Snapshot {
        let allowance = Rc::new(Allowance::new(&self.unpatched));
        let mut patchers = select::patchers(mesh, proxy, &allowance, &mut Vec::new());
        patchers.retain(|it| it.span() != span);
        let mut snapshot = self.unpatched.clone();
        run(&mut snapshot, &patchers, mesh, proxy);
        snapshot
    }

    /// Whether a patch has routes that lead to other services.
    pub(crate) fn routes_outbound(&self) -> bool {
        let routing = [
            ApplyTo::RouteConfiguration,
            ApplyTo::VirtualHost,
            ApplyTo::HttpRoute,
            ApplyTo::NetworkFilter,
        ];
        let records = self.records.iter().filter(|it| routing.contains(&it.kind));
        let mut results = records.flat_map(|it| &it.edits).flat_map(|it| &it.after);
        results.any(references::names_outbound_cluster)
    }
}

fn run(snapshot: &mut Snapshot, patchers: &[Patcher], mesh: &Mesh, proxy: &Pod) {
    let live: Vec<_> = patchers.iter().filter(|it| it.is_live()).collect();
    let side = |inbound| match (proxy.role, inbound) {
        (Role::Gateway, _) => PatchContext::Gateway,
        (_, true) => PatchContext::SidecarInbound,
        (_, false) => PatchContext::SidecarOutbound,
    };
    routes::patch_all(&mut snapshot.routes, &live, side(false));
    listeners::patch_all(&mut snapshot.listeners, &live, &side);
    clusters::patch_all(&mut snapshot.clusters, &live, &side, &mesh.targets(proxy));
    references::settle(snapshot, &live);
}

fn fate(record: &PatchRecord) -> Fate {
    let outcome = match &record.miss {
        None => Outcome::Applied,
        Some(miss) => Outcome::LeftOut(Reason::PatchMissed {
            why: miss.to_string().into(),
            span: miss.span,
        }),
    };
    record
        .resource
        .fate_of(Part::Patch(record.index), record.span, outcome)
}

fn name_of(node: &Node) -> &str {
    node.text("name").map_or("", |name| name)
}

/// A copy of `holder` in which the list in `field` has these items.
fn with_items(holder: &Node, field: &str, items: Vec<Node>) -> Node {
    if items.is_empty() {
        return holder.without(field);
    }
    let origin = holder.get(field).map(|list| list.origin);
    holder.with(field, Node::list(items).because(origin.unwrap_or_default()))
}

/// As a place names it: `route default`, or `route 2` if it has no name.
fn label(kind: ApplyTo, node: &Node, index: usize) -> String {
    match name_of(node) {
        "" => format!("{} {}", kind.noun(), index + 1),
        name => format!("{} {name}", kind.noun()),
    }
}
