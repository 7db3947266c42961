//! What `istioctl analyze` reports, under its codes, and what it means for traffic.
//!
//! Where istioctl complains but traffic is fine, the level is `Info` and the message says why.

mod bypassed_subsets;
mod deprecated;
mod entrance;
mod envoy_patch;
mod gateway_binding;
mod gateway_conflict;
mod gateway_port;
mod hidden_service;
mod idle_selector;
mod ineffective_selector;
mod mesh_host_conflict;
mod missing_address;
mod missing_port;
mod not_injected;
mod port_name;
mod repeated_match;
mod rule;
mod shared_certificate;
mod shared_pod_port;
mod sidecar_conflict;
mod survey;
mod tcp_denial;
mod unknown_host;
mod unverified_claim;
mod unverified_tls;
mod webhook_warning;

use source::{Diagnostic, Level, Span};
use translate::Mesh;

use survey::Survey;

/// How much of a cluster the input is. Only then is the lack of something a finding.
#[derive(Clone, Copy)]
pub struct Coverage<'a> {
    /// Nothing exists but the input.
    pub is_whole: bool,
    /// False for what was made up to complete the input.
    pub is_written: &'a dyn Fn(Span) -> bool,
}

/// Leaves out what `validation` and [`Mesh::diagnostics`] say already, unless it knows better.
pub fn check(mesh: &Mesh, coverage: Coverage, validation: &[Diagnostic]) -> Vec<Diagnostic> {
    let (survey, mut found) = (
        Survey::new(mesh, coverage, validation),
        Findings(Vec::new()),
    );
    for rule in [
        bypassed_subsets::check,
        deprecated::check,
        envoy_patch::check,
        gateway_binding::check,
        gateway_conflict::check,
        gateway_port::check,
        hidden_service::check,
        idle_selector::check,
        ineffective_selector::check,
        mesh_host_conflict::check,
        missing_address::check,
        missing_port::check,
        not_injected::check,
        port_name::check,
        repeated_match::check,
        // After `gateway_conflict`, which tells which servers are dropped.
        shared_certificate::check,
        shared_pod_port::check,
        sidecar_conflict::check,
        tcp_denial::check,
        unknown_host::check,
        unverified_claim::check,
        unverified_tls::check,
        webhook_warning::check,
    ] {
        rule(&survey, &mut found);
    }
    found.0
}

struct Findings(Vec<Diagnostic>);

impl Findings {
    fn add(&mut self, level: Level, code: &'static str, span: Span, message: &str) {
        self.0.push(Diagnostic::new(level, code, span, message));
    }
}
