//! Which EnvoyFilters are for a proxy, and in which order.

use std::rc::Rc;

use manifest::{Kind, Labels, PolicyTarget, ProxyMatch, Resource};
use regex_automata::nfa::thompson::{self, pikevm::PikeVM};
use regex_automata::util::syntax;
use source::{Order, Span};

use super::allowance::Allowance;
use super::patcher::Patcher;
use crate::mesh::Config;
use crate::{Fate, Mesh, Outcome, Pod, Reason, Role};

const ISTIO_VERSION: &str = "1.30.3";
const GATEWAY_NAME: &str = "gateway.networking.k8s.io/gateway-name";

/// Whom a resource is for.
pub(super) struct Audience<'a> {
    pub namespace: &'a str,
    pub selector: Option<(&'a Labels, Span)>,
    pub targets: Vec<&'a PolicyTarget>,
}

impl Audience<'_> {
    /// Why the proxy is not among them.
    pub fn excludes(&self, mesh: &Mesh, proxy: &Pod) -> Option<Reason> {
        let is_local = proxy.namespace == self.namespace;
        if !is_local && mesh.settings().root_namespace != self.namespace {
            return Some(Reason::SidecarOfOtherNamespace);
        }
        if let Some(first) = self.targets.first() {
            let gateway = proxy.labels.text(GATEWAY_NAME).filter(|_| is_local);
            let names_it = |it: &&PolicyTarget| {
                it.kind.value == "Gateway" && Some(it.name.as_str()) == gateway
            };
            return (!self.targets.iter().any(names_it))
                .then_some(Reason::OtherTarget { target: first.span });
        }
        let (labels, selector) = self.selector?;
        (!labels.selects(&proxy.labels)).then_some(Reason::OtherPods { selector })
    }
}

fn audience<'a>(resource: &'a Resource, filter: &'a manifest::EnvoyFilter) -> Audience<'a> {
    Audience {
        namespace: &resource.meta.namespace,
        selector: filter.selector.as_ref().map(|it| (&it.labels, it.span)),
        targets: filter.target_refs.iter().collect(),
    }
}

/// Whether `resource` is an EnvoyFilter that selects this pod's proxy.
pub fn patches_pod(resource: &Resource, mesh: &Mesh, pod: &Pod) -> bool {
    let Kind::EnvoyFilter(filter) = &resource.kind else {
        return false;
    };
    pod.role != Role::Plain && audience(resource, filter).excludes(mesh, pod).is_none()
}

/// By priority, then the root namespace's first, then by age and name.
pub(super) fn patchers(
    mesh: &Mesh,
    proxy: &Pod,
    allowance: &Rc<Allowance>,
    fates: &mut Vec<Fate>,
) -> Vec<Patcher> {
    let mut chosen = Vec::new();
    for resource in mesh.extensions() {
        let Kind::EnvoyFilter(filter) = &resource.kind else {
            continue;
        };
        let config = Config::new(resource, filter);
        match audience(resource, filter).excludes(mesh, proxy) {
            Some(reason) => fates.push(config.id.fate(Outcome::LeftOut(reason))),
            None => chosen.push(config),
        }
    }
    chosen.order_by_key(|it| {
        let priority = it.spec.priority.as_ref().map_or(0, |it| it.value);
        (priority, it.id.namespace != mesh.settings().root_namespace)
    });
    let mut patchers = Vec::new();
    for Config { id, spec } in chosen {
        for (index, written) in spec.patches.iter().enumerate() {
            let patcher = Patcher::new(&id, index, written, allowance.clone());
            let wanted = written.condition.as_ref().and_then(|it| it.proxy.as_ref());
            if let Some((span, why)) = wanted.and_then(|it| other_proxy(it, mesh, proxy)) {
                patcher.fall_short(0, span, why);
            }
            patchers.push(patcher);
        }
    }
    patchers
}

fn other_proxy(wanted: &ProxyMatch, mesh: &Mesh, proxy: &Pod) -> Option<(Span, String)> {
    if let Some(pattern) = wanted.version.as_ref().filter(|it| !fits_version(it)) {
        let why = format!(
            "`{}` does not fit the proxy's version, {ISTIO_VERSION}",
            pattern.value
        );
        return Some((pattern.span, why));
    }
    wanted.metadata.iter().find_map(|pair| {
        let why = match metadata(&pair.key, mesh, proxy) {
            Some(value) if pair.value.value == value => return None,
            Some(value) => format!("the proxy's `{}` is `{value}`", pair.key),
            None => format!(
                "the proxy has no metadata `{}`, as far as xdslab can tell",
                pair.key
            ),
        };
        Some((pair.span, why))
    })
}

fn fits_version(pattern: &str) -> bool {
    let regex = PikeVM::builder()
        .syntax(syntax::Config::new().unicode(false).utf8(false))
        .thompson(
            thompson::Config::new()
                .utf8(false)
                .nfa_size_limit(Some(1 << 20)),
        )
        .build(pattern);
    regex.is_ok_and(|regex| regex.is_match(&mut regex.create_cache(), ISTIO_VERSION))
}

/// What an injected proxy says of itself.
fn metadata(key: &str, mesh: &Mesh, proxy: &Pod) -> Option<String> {
    let value: &str = match key {
        "ISTIO_VERSION" => ISTIO_VERSION,
        "CLUSTER_ID" => "Kubernetes",
        "MESH_ID" => &mesh.settings().trust_domain,
        "NAME" => &proxy.name,
        "NAMESPACE" => &proxy.namespace,
        "WORKLOAD_NAME" => &proxy.workload,
        "SERVICE_ACCOUNT" => &proxy.service_account,
        "NODE_NAME" => &proxy.node,
        "INTERCEPTION_MODE" => "REDIRECT",
        "INSTANCE_IPS" => return Some(proxy.ip.to_string()),
        _ => return None,
    };
    Some(value.to_owned())
}
