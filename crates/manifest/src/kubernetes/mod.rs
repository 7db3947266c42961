//! Kubernetes' resources, with only the fields that bear on traffic. Other fields are ignored.

pub(crate) mod endpoints;
pub(crate) mod secret;
pub(crate) mod service;
pub(crate) mod workload;
