//! PeerAuthentication: what each port of a workload accepts, and which policy says so.

use std::fmt;
use std::rc::Rc;

use foldhash::HashMap;
use manifest::{Kind, Labels, PeerAuthentication, PeerMode, PeerMtls, Resource, WorkloadSelector};
use smol_str::SmolStr;
use source::Span;

use super::Config;
use crate::{ResourceId, Settings};

/// Displays as it is written in YAML.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MtlsMode {
    Disable,
    #[default]
    Permissive,
    Strict,
}

/// What a server's sidecar accepts on a port.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Acceptance {
    pub mode: MtlsMode,
    /// `None` for Istio's default.
    pub by: Option<PeerRuling>,
}

/// The `mode` of a PeerAuthentication.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PeerRuling {
    pub resource: ResourceId,
    pub level: PeerLevel,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PeerLevel {
    Mesh,
    Namespace,
    Workload,
    Port,
}

pub(crate) type PeerPolicy<'a> = Config<'a, PeerAuthentication>;

#[derive(Debug, Default)]
pub(crate) struct PeerPolicies {
    /// Oldest first.
    all: Vec<Rc<Resource>>,
    root_namespace: SmolStr,
    /// Each namespace's oldest without a selector.
    wide: HashMap<SmolStr, usize>,
    /// The others, by their namespace and the first label of their selector.
    selective: HashMap<[SmolStr; 3], Vec<usize>>,
}

/// The policies that count for one workload, widest first.
pub(crate) struct PeerStack<'a>(pub [(PeerLevel, Option<PeerPolicy<'a>>); 3]);

impl PeerPolicies {
    pub(super) fn new(resources: &[Rc<Resource>], settings: &Settings) -> Self {
        let mut policies = PeerPolicies {
            root_namespace: settings.root_namespace.clone(),
            ..PeerPolicies::default()
        };
        for resource in resources {
            let Kind::PeerAuthentication(spec) = &resource.kind else {
                continue;
            };
            let (index, namespace) = (policies.all.len(), resource.meta.namespace.clone());
            policies.all.push(resource.clone());
            match selector(spec).and_then(|it| it.match_labels.iter().next()) {
                None => _ = policies.wide.entry(namespace).or_insert(index),
                // istiod heeds no selector in the root namespace, even for the pods there.
                Some(_) if namespace == settings.root_namespace => {}
                Some(label) => {
                    let key = [namespace, label.key.clone(), label.value.value.clone()];
                    policies.selective.entry(key).or_default().push(index);
                }
            }
        }
        policies
    }

    pub fn all(&self) -> impl Iterator<Item = PeerPolicy<'_>> {
        (0..self.all.len()).filter_map(|index| self.get(index))
    }

    fn get(&self, index: usize) -> Option<PeerPolicy<'_>> {
        let resource = self.all.get(index)?;
        match &resource.kind {
            Kind::PeerAuthentication(spec) => Some(Config::new(resource, spec)),
            _ => None,
        }
    }

    /// Of those without a selector, the one that counts.
    pub fn wide(&self, namespace: &str) -> Option<PeerPolicy<'_>> {
        self.get(*self.wide.get(namespace)?)
    }

    pub fn for_workload(&self, namespace: &str, labels: &Labels) -> PeerStack<'_> {
        let own = (self.wide(namespace)).filter(|_| namespace != self.root_namespace);
        PeerStack([
            (PeerLevel::Mesh, self.wide(&self.root_namespace)),
            (PeerLevel::Namespace, own),
            (PeerLevel::Workload, self.oldest_picking(namespace, labels)),
        ])
    }

    /// What holds where no workload's policy does.
    pub fn of_namespace(&self, namespace: &str) -> Acceptance {
        self.for_workload(namespace, &Labels::default()).on(None)
    }

    fn oldest_picking(&self, namespace: &str, labels: &Labels) -> Option<PeerPolicy<'_>> {
        if self.selective.is_empty() {
            return None;
        }
        let picks = |index: &&usize| {
            let selector = self.get(**index).and_then(|it| selector(it.spec));
            selector.is_some_and(|it| it.match_labels.selects(labels))
        };
        let oldest = labels.iter().filter_map(|it| {
            let key = [namespace.into(), it.key.clone(), it.value.value.clone()];
            self.selective.get(&key)?.iter().find(picks)
        });
        self.get(*oldest.min()?)
    }
}

impl PeerStack<'_> {
    /// The narrowest mode that is set. `port` is the pod's own; `None` is any that is not excepted.
    pub fn on(&self, port: Option<u16>) -> Acceptance {
        let exception = self.exceptions().find(|(number, _)| Some(*number) == port);
        let exception = exception.zip(self.workload());
        let exception = exception.and_then(|((_, mtls), it)| ruling(it, PeerLevel::Port, mtls));
        let general = self.0.iter().rev().find_map(|(level, policy)| {
            let policy = policy.as_ref()?;
            ruling(policy, *level, policy.spec.mtls.as_ref()?)
        });
        exception.or(general).unwrap_or_default()
    }

    pub fn workload(&self) -> Option<&PeerPolicy<'_>> {
        let [_, _, (_, workload)] = &self.0;
        workload.as_ref()
    }

    /// The entries of `portLevelMtls`.
    pub fn exceptions(&self) -> impl Iterator<Item = (u16, &PeerMtls)> {
        let ports = (self.workload()).and_then(|it| it.spec.port_level_mtls.as_ref());
        let ports = ports.into_iter().flatten();
        ports.filter_map(|entry| Some((entry.key.parse().ok()?, &entry.value)))
    }
}

/// One without labels is as good as none.
pub(crate) fn selector(policy: &PeerAuthentication) -> Option<&WorkloadSelector> {
    (policy.selector.as_ref()).filter(|it| !it.match_labels.is_empty())
}

fn ruling(policy: &PeerPolicy, level: PeerLevel, mtls: &PeerMtls) -> Option<Acceptance> {
    let written = mtls.mode.as_ref()?;
    let mode = match written.value {
        PeerMode::Unset => return None,
        PeerMode::Disable => MtlsMode::Disable,
        PeerMode::Permissive => MtlsMode::Permissive,
        PeerMode::Strict => MtlsMode::Strict,
    };
    let by = Some(PeerRuling {
        resource: policy.id.clone(),
        level,
        span: written.span,
    });
    Some(Acceptance { mode, by })
}

impl Acceptance {
    pub fn span(&self) -> Option<Span> {
        self.by.as_ref().map(|ruling| ruling.span)
    }

    /// The ruling that turns mutual TLS off, if one does.
    pub(crate) fn disabling(self) -> Option<PeerRuling> {
        self.by.filter(|_| self.mode == MtlsMode::Disable)
    }
}

impl fmt::Display for MtlsMode {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            MtlsMode::Disable => "DISABLE",
            MtlsMode::Permissive => "PERMISSIVE",
            MtlsMode::Strict => "STRICT",
        })
    }
}
