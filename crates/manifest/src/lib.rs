//! Typed Kubernetes and Istio resources, and the validation that a cluster applies. Of xDS it
//! knows only how to read an EnvoyFilter's values.
//!
//! Every struct and leaf has a span: a list item's covers the item, a field's its key and value.

#[macro_use]
pub mod schema;
mod fragment;
pub mod gateway_api;
mod istio;
mod kinds;
mod kubernetes;
mod library;
mod mesh_config;
mod read;
mod resource;
mod retired;
mod validate;
mod values;

pub use istio::mesh_config::*;
pub use istio::request_authentication::*;
pub use istio::sidecar::*;
pub use istio::{
    destination_rule::*, http_action::*, load_balancer::*, service_entry::*, tcp_route::*,
    traffic_policy::*, virtual_service::*,
};
pub use istio::{envoy_filter::*, wasm_plugin::*};
pub use istio::{gateway::*, security::*};
pub use kubernetes::{endpoints::*, secret::*, service::*, workload::*};
pub use library::{Contents, Library};
pub use read::{Loaded, read};
pub use resource::{Kind, Meta, Resource};
pub use values::{Bytes, Labels, Map, Opaque, Pair, PortRef, Text};
