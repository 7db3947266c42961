//! A Deployment for each subset of each Service.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use manifest::{Kind, Resource, Subset};
use smol_str::{SmolStr, format_smolstr};

use super::services::Service;
use super::{LabelList, ServiceName, is_dns_label, listed};
use crate::{Settings, host};

pub(super) struct Deployment<'a> {
    pub name: SmolStr,
    pub service: &'a Service,
    pub subset: Option<&'a str>,
    pub labels: LabelList,
}

/// The subsets that DestinationRules define. One that only a route names must stay broken.
pub(super) struct Subsets<'a> {
    by_host: HashMap<SmolStr, Vec<&'a Subset>>,
    settings: &'a Settings,
}

impl<'a> Subsets<'a> {
    pub fn index(resources: &'a [Rc<Resource>], settings: &'a Settings) -> Self {
        let mut by_host = HashMap::<_, Vec<&Subset>>::default();
        let mut seen = HashSet::default();
        for resource in resources {
            if let Kind::DestinationRule(rule) = &resource.kind {
                let host = settings.full_host(&rule.host, &resource.meta.namespace);
                let usable = rule.subsets.iter().filter(|subset| {
                    is_dns_label(&subset.name) && seen.insert((host.clone(), &subset.name.value))
                });
                by_host.entry(host.clone()).or_default().extend(usable);
            }
        }
        Subsets { by_host, settings }
    }

    pub fn of(&self, ServiceName { namespace, name }: &ServiceName) -> &[&'a Subset] {
        let host = self.settings.full_host(name, namespace);
        let most_specific = host::patterns(&host).find_map(|pattern| self.by_host.get(&pattern));
        most_specific.map_or(&[], Vec::as_slice)
    }
}

pub(super) fn assume<'a>(services: &'a [Service], subsets: &Subsets<'a>) -> Vec<Deployment<'a>> {
    let mut deployments = Vec::new();
    for service in services {
        let before = deployments.len();
        let subsets = subsets.of(&service.id).iter();
        deployments.extend(subsets.filter_map(|subset| for_subset(service, subset)));
        if deployments.len() == before {
            deployments.push(Deployment {
                name: service.id.name.clone(),
                service,
                subset: None,
                labels: service.selector.clone(),
            });
        }
    }
    make_names_unique(&mut deployments);
    deployments
}

/// `None` if the subset contradicts the Service's selector, so that no pod can be in it.
pub(super) fn for_subset<'a>(service: &'a Service, subset: &'a Subset) -> Option<Deployment<'a>> {
    let mut labels = service.selector.clone();
    for (key, value) in listed(&subset.labels) {
        match labels.iter().find(|(selected, _)| *selected == key) {
            Some((_, wanted)) if *wanted != value => return None,
            Some(_) => {}
            None => labels.push((key, value)),
        }
    }
    Some(Deployment {
        name: format_smolstr!("{}-{}", service.id.name, subset.name.value),
        service,
        subset: Some(&subset.name),
        labels,
    })
}

/// Subset `v1` of `reviews` and the Service `reviews-v1` both want the same name.
fn make_names_unique(deployments: &mut [Deployment<'_>]) {
    let mut taken = HashSet::default();
    for deployment in deployments {
        let namespace = &deployment.service.id.namespace;
        while !taken.insert((namespace, deployment.name.clone())) {
            deployment.name = format_smolstr!("{}-other", deployment.name);
        }
    }
}
