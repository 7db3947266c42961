//! How istiod reads names and references, for those who judge a mesh without translating it.

pub use crate::host::{covers, patterns};
pub use crate::mesh::{Traffic, destinations, http_destinations, stream_destinations};
pub use crate::scope::routing::{export_list, full_gateway, is_public};
use crate::{Mesh, Service};

/// Whether the service's `exportTo` lets the proxies of `namespace` know it.
pub fn is_exported(mesh: &Mesh, service: &Service, namespace: &str) -> bool {
    let list = export_list(&service.export_to, &mesh.settings().service_export_to);
    crate::mesh::exports(list, &service.namespace, namespace)
}
