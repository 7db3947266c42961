//! Gives each WasmPlugin's filter its place among Istio's own.

mod config;

use std::cell::Cell;

use manifest::{CONNECTION_MANAGER, Kind, WasmPhase, WasmPlugin, WasmSide, WasmTraffic};
use source::Order;
use xds::{Node, Snapshot};

use super::listeners::{CHAIN_PORT, PORT, is_inbound, map_chains};
use super::select::Audience;
use super::{name_of, with_items};
use crate::mesh::Config;
use crate::{Fate, Mesh, Outcome, Pod, Reason};

struct Plugin<'a> {
    config: Config<'a, WasmPlugin>,
    filter: Node,
    is_used: Cell<bool>,
}

pub(super) fn add(snapshot: &mut Snapshot, mesh: &Mesh, proxy: &Pod, fates: &mut Vec<Fate>) {
    let plugins = select(mesh, proxy, fates);
    if plugins.is_empty() {
        return;
    }
    for listener in &mut snapshot.listeners {
        let (inbound, port) = (is_inbound(listener), listener.int(PORT));
        *listener = map_chains(listener, &mut |chain, _| {
            let port = if inbound { chain.int(CHAIN_PORT) } else { port };
            let is_open = !name_of(chain).ends_with("-blackhole");
            let fitting = plugins
                .iter()
                .filter(|it| is_open && it.fits(inbound, port));
            Some(equip(chain, &fitting.collect::<Vec<_>>()))
        });
    }
    for Plugin {
        config, is_used, ..
    } in &plugins
    {
        let mut outcome = Outcome::Applied;
        if is_used.get() {
            snapshot.extensions.push(config::extension(config));
        } else {
            let condition = config
                .spec
                .matches
                .first()
                .map_or(config.id.span, |it| it.span);
            outcome = Outcome::LeftOut(Reason::OtherPort { condition });
        }
        fates.push(config.id.fate(outcome));
    }
}

/// The highest priority first, then those of the proxy's own namespace.
fn select<'a>(mesh: &'a Mesh, proxy: &Pod, fates: &mut Vec<Fate>) -> Vec<Plugin<'a>> {
    let mut plugins = Vec::new();
    for resource in mesh.extensions() {
        let Kind::WasmPlugin(spec) = &resource.kind else {
            continue;
        };
        let config = Config::new(resource, &**spec);
        let audience = Audience {
            namespace: &resource.meta.namespace,
            selector: spec.selector.as_ref().map(|it| (&it.match_labels, it.span)),
            targets: spec.target_ref.iter().chain(&spec.target_refs).collect(),
        };
        match audience.excludes(mesh, proxy) {
            Some(reason) => fates.push(config.id.fate(Outcome::LeftOut(reason))),
            None => plugins.push(Plugin {
                filter: config::filter(&config),
                config,
                is_used: Cell::new(false),
            }),
        }
    }
    plugins.order_by_key(|Plugin { config, .. }| {
        let priority = config
            .spec
            .priority
            .as_ref()
            .map_or(i32::MIN, |it| it.value);
        (-i64::from(priority), config.id.namespace != proxy.namespace)
    });
    plugins
}

impl Plugin<'_> {
    fn fits(&self, inbound: bool, port: Option<i64>) -> bool {
        let other_side = if inbound {
            WasmSide::Client
        } else {
            WasmSide::Server
        };
        let fits = |traffic: &WasmTraffic| {
            traffic
                .mode
                .as_ref()
                .is_none_or(|it| it.value != other_side)
                && (traffic.ports.is_empty()
                    || traffic
                        .ports
                        .iter()
                        .any(|it| Some(it.number.value.into()) == port))
        };
        let matches = &self.config.spec.matches;
        matches.is_empty() || matches.iter().any(fits)
    }
}

fn equip(chain: &Node, plugins: &[&Plugin]) -> Node {
    let mut filters = placed(chain.each("filters"), plugins, true);
    for manager in filters
        .iter_mut()
        .filter(|it| name_of(it) == CONNECTION_MANAGER)
    {
        if let Some(config) = manager.get("typed_config") {
            let inner = placed(config.each("http_filters"), plugins, false);
            *manager = manager.with("typed_config", with_items(config, "http_filters", inner));
        }
    }
    with_items(chain, "filters", filters)
}

/// Each phase goes in before Istio's filters for it, and all come after an outside authorizer.
fn placed(filters: &[Node], plugins: &[&Plugin], network: bool) -> Vec<Node> {
    let past = |endings: &[&str]| {
        let is_early = |it: &Node| endings.iter().any(|end| name_of(it).ends_with(end));
        filters.iter().rposition(is_early).map_or(0, |at| at + 1)
    };
    let authn = past(&[".metadata_exchange", ".ext_authz"]);
    let authz = authn.max(past(&[".jwt_authn"]));
    let stats = authz.max(past(&[".rbac"]));
    let mut filters = filters.to_vec();
    for (phase, at) in [
        (WasmPhase::Unspecified, stats),
        (WasmPhase::Stats, stats),
        (WasmPhase::Authz, authz),
        (WasmPhase::Authn, authn),
    ] {
        for plugin in plugins.iter().rev() {
            let spec = plugin.config.spec;
            let own = spec
                .phase
                .as_ref()
                .map_or(WasmPhase::Unspecified, |it| it.value);
            if own == phase && config::is_network(spec) == network {
                plugin.is_used.set(true);
                filters.insert(at, plugin.filter.clone());
            }
        }
    }
    filters
}
