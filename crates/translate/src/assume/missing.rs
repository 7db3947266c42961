//! Fixes that add what the input lacks, written as it would have been assumed.

use manifest::{Destination, Kind, Subset};
use source::{DocumentId, Edit, Fix};

use super::services::{Service, Target, targets};
use super::workloads::{Deployment, for_subset};
use super::{ServiceName, is_dns_label, listed, yaml};
use crate::Mesh;

impl Mesh {
    /// `None` if no Service can have the host.
    pub(crate) fn adding_service(
        &self,
        to: &Destination,
        namespace: &str,
        called: Option<u16>,
    ) -> Option<Fix> {
        let id = ServiceName::of_host(&to.host, namespace, self.settings())?;
        let title = format!("Add the Service {}", id.name);
        let service = Service {
            selector: vec![("app".into(), id.name.clone())],
            targets: vec![Target {
                number: to.port_number().or(called).unwrap_or(80),
                name: None,
            }],
            protocol: "http",
            id,
        };
        Some(adding(
            title,
            to.host.span.document,
            &yaml::service(&service),
        ))
    }

    /// Pods for a Kubernetes Service, or for one subset of it.
    pub fn adding_workload(
        &self,
        of: &crate::Service,
        subset: Option<&Subset>,
        after: DocumentId,
    ) -> Option<Fix> {
        let Kind::Service(spec) = &self.resource_at(of.age, &of.id)?.kind else {
            return None;
        };
        let service = Service {
            id: ServiceName::of_host(&of.name, &of.namespace, self.settings())?,
            selector: listed(&spec.selector),
            targets: targets(&spec.ports),
            protocol: "http",
        };
        let deployment = match subset {
            Some(subset) => for_subset(&service, subset).filter(|_| is_dns_label(&subset.name))?,
            None => Deployment {
                name: of.name.clone(),
                service: &service,
                subset: None,
                labels: service.selector.clone(),
            },
        };
        // It would replace a workload of that name, whose labels are then the mistake.
        if self
            .pod(&of.namespace, &format!("{}-0", deployment.name))
            .is_some()
        {
            return None;
        }
        let title = format!("Add the Deployment {}", deployment.name);
        Some(adding(title, after, &yaml::deployment(&deployment)))
    }

    fn resource_at(&self, age: usize, id: &crate::ResourceId) -> Option<&manifest::Resource> {
        let is_it = |one: &&std::rc::Rc<manifest::Resource>| one.meta.name.span == id.span;
        let all = self.in_force();
        (all.get(age)
            .filter(is_it)
            .or_else(|| all.iter().find(is_it)))
        .map(|one| &**one)
    }
}

/// A subset as flow YAML. It picks the pods whose label `key` is its name.
pub(crate) fn subset(name: &str, key: &str) -> String {
    let (name, key) = (yaml::scalar(name), yaml::scalar(key));
    format!("{{name: {name}, labels: {{{key}: {name}}}}}")
}

pub(crate) fn destination_rule(of: &crate::Service, subsets: &[String], after: DocumentId) -> Fix {
    let name = yaml::scalar(&of.name.replace('*', "any"));
    let (namespace, host) = (yaml::scalar(&of.namespace), yaml::scalar(&of.host));
    let subsets = subsets.join("\n    - ");
    let text = format!(
        "\
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata: {{name: {name}, namespace: {namespace}}}
spec:
  host: {host}
  subsets:
    - {subsets}
"
    );
    adding("Add a DestinationRule".into(), after, &text)
}

/// The comment that says why a resource is assumed does not hold for one that is written.
fn adding(title: String, after: DocumentId, yaml: &str) -> Fix {
    let lines = yaml.split_inclusive('\n');
    let text = lines.filter(|line| !line.starts_with('#')).collect();
    Fix::new(title, Edit::AddDocument { after, text })
}
