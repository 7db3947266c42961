//! What routes and Gateways refer to, indexed.

use std::rc::Rc;

use foldhash::HashMap;
use manifest::gateway_api::{GROUP, NamespaceSelector, ReferenceGrant};
use manifest::{Kind, Resource};

use super::served_by_istio;
use crate::{Service, Settings};

pub(super) struct Cluster<'a> {
    pub settings: &'a Settings,
    /// Without any, every Secret that is named is taken to exist.
    pub has_secrets: bool,
    classes: Vec<Rc<Resource>>,
    /// By kind, namespace and name.
    resources: HashMap<[&'a str; 3], &'a Resource>,
    /// By namespace and host.
    services: HashMap<[&'a str; 2], &'a Service>,
    grants: HashMap<&'a str, Vec<&'a ReferenceGrant>>,
}

impl<'a> Cluster<'a> {
    pub fn new(
        resources: &'a [Rc<Resource>],
        services: &'a [Rc<Service>],
        settings: &'a Settings,
    ) -> Self {
        let mut cluster = Cluster {
            settings,
            has_secrets: false,
            classes: Vec::new(),
            resources: HashMap::default(),
            services: HashMap::default(),
            grants: HashMap::default(),
        };
        for resource in resources {
            let (namespace, name) = (
                resource.meta.namespace.as_str(),
                resource.meta.name.as_str(),
            );
            cluster
                .resources
                .insert([resource.kind.distinct_name(), namespace, name], resource);
            match &resource.kind {
                Kind::Secret(_) => cluster.has_secrets = true,
                Kind::GatewayClass(_) => cluster.classes.push(resource.clone()),
                Kind::ReferenceGrant(grant) => {
                    cluster.grants.entry(namespace).or_default().push(grant)
                }
                _ => {}
            }
        }
        for service in services.iter().rev() {
            cluster
                .services
                .insert([&service.namespace, &service.host], service);
        }
        cluster
    }

    pub fn find<'b>(
        &'b self,
        kind: &'b str,
        namespace: &'b str,
        name: &'b str,
    ) -> Option<&'b Resource> {
        self.resources.get(&[kind, namespace, name]).copied()
    }

    pub fn service<'b>(&'b self, namespace: &'b str, host: &'b str) -> Option<&'b Service> {
        self.services.get(&[namespace, host]).copied()
    }

    pub fn is_istios(&self, class: &str) -> bool {
        served_by_istio(class, &self.classes)
    }

    /// Whether a `kind` in the namespace `home` may refer to a core resource, given by its kind,
    /// namespace and name.
    pub fn grants(&self, kind: &str, home: &str, [to_kind, namespace, name]: [&str; 3]) -> bool {
        let allows = |grant: &&ReferenceGrant| {
            (grant.from.iter()).any(|it| {
                it.group.value == GROUP && it.kind.value == kind && it.namespace.value == home
            }) && grant.to.iter().any(|it| {
                it.group.is_empty()
                    && it.kind.value == to_kind
                    && it.name.as_deref().is_none_or(|only| only == name)
            })
        };
        home == namespace
            || self
                .grants
                .get(namespace)
                .is_some_and(|all| all.iter().any(allows))
    }

    pub fn selects(&self, selector: &NamespaceSelector, namespace: &str) -> bool {
        let written = self.find("Namespace", "", namespace);
        let label = |key: &str| match key {
            "kubernetes.io/metadata.name" => Some(namespace),
            _ => written?.meta.labels.text(key),
        };
        (selector.labels.iter()).all(|pair| label(&pair.key) == Some(pair.value.as_str()))
            && selector.expressions.iter().all(|condition| {
                let value = label(&condition.key);
                let is_listed = condition.values.iter().any(|it| Some(it.as_str()) == value);
                match (condition.operator.as_str(), condition.values.is_empty()) {
                    ("In", false) => is_listed,
                    ("NotIn", false) => !is_listed,
                    ("Exists", true) => value.is_some(),
                    ("DoesNotExist", true) => value.is_none(),
                    _ => false,
                }
            })
    }
}
