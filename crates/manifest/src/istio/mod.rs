//! Istio's resources. An unknown field is an error in all of them.

pub(crate) mod destination_rule;
pub(crate) mod envoy_filter;
pub(crate) mod gateway;
pub(crate) mod http_action;
pub(crate) mod load_balancer;
pub(crate) mod mesh_config;
pub mod request_authentication;
pub(crate) mod security;
pub(crate) mod service_entry;
pub(crate) mod sidecar;
pub(crate) mod tcp_route;
pub(crate) mod traffic_policy;
pub(crate) mod virtual_service;
pub(crate) mod wasm_plugin;
