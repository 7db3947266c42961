//! What a cluster refuses in a resource whose fields all have the right types.

mod access_values;
mod authorization;
mod destination_rule;
mod envoy_filter;
mod gateway;
mod gateway_api;
mod gateway_tls;
mod headers;
mod http_action;
mod http_match;
pub(crate) mod mesh_config;
mod names;
mod peer_authentication;
mod policy_target;
mod regex;
mod request_authentication;
mod service;
mod service_entry;
mod sidecar;
mod tcp_route;
mod virtual_service;
mod wasm_plugin;
mod workload_entry;

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::time::Duration;

use source::{Diagnostic, Level, Span, Spanned};

use crate::schema::check::INVALID;
use crate::{Kind, Resource, Text};
use source::closest;

pub(crate) fn validate(resource: &Resource, found: &mut Vec<Diagnostic>) {
    let report = &mut Report(found);
    match &resource.kind {
        Kind::Sidecar(spec) => sidecar::check(spec, &resource.meta, report),
        Kind::VirtualService(spec) => virtual_service::check(spec, &resource.meta, report),
        Kind::DestinationRule(spec) => destination_rule::check(spec, &resource.meta, report),
        Kind::Gateway(spec) => gateway::check(spec, &resource.meta, report),
        Kind::PeerAuthentication(spec) => peer_authentication::check(spec, &resource.meta, report),
        Kind::AuthorizationPolicy(spec) => authorization::check(spec, &resource.meta, report),
        Kind::EnvoyFilter(spec) => envoy_filter::check(spec, &resource.meta, report),
        Kind::WasmPlugin(spec) => wasm_plugin::check(spec, &resource.meta, report),
        Kind::RequestAuthentication(spec) => {
            request_authentication::check(spec, &resource.meta, report)
        }
        Kind::Service(spec) => service::check(spec, report),
        Kind::ServiceEntry(spec) => service_entry::check(spec, &resource.meta, report),
        Kind::WorkloadEntry(spec) => workload_entry::check(spec, &resource.meta, report),
        _ => gateway_api::check(resource, report),
    }
}

struct Report<'a>(&'a mut Vec<Diagnostic>);

impl Report<'_> {
    fn refuse(&mut self, span: Span, message: &str) {
        self.0.push(Diagnostic::refusal(INVALID, span, message));
    }

    fn warn(&mut self, code: &'static str, span: Span, message: &str) {
        self.0
            .push(Diagnostic::new(Level::Warning, code, span, message));
    }

    fn range<T: PartialOrd + Display>(
        &mut self,
        what: &str,
        number: &Spanned<T>,
        allowed: RangeInclusive<T>,
    ) {
        if !allowed.contains(number) {
            let (min, max, found) = (allowed.start(), allowed.end(), &number.value);
            self.refuse(
                number.span,
                &format!("{what} must be between {min} and {max}, but it is {found}"),
            );
        }
    }

    /// For a port that may be left out, which 0 also means.
    fn optional_port(&mut self, port: &Option<Spanned<u32>>) {
        if let Some(port) = port.as_ref().filter(|port| port.value != 0) {
            self.range("a port", port, 1..=65535);
        }
    }

    fn duration(&mut self, field: &str, duration: &Option<Spanned<Duration>>) {
        let Some(duration) = duration else { return };
        if duration.as_millis() == 0 {
            self.refuse(duration.span, &format!("`{field}` must be at least `1ms`"));
        } else if duration.subsec_nanos() % 1_000_000 != 0 {
            self.refuse(
                duration.span,
                &format!("`{field}` must be a whole number of milliseconds"),
            );
        }
    }

    /// `known` lists the allowed words, with a space between them.
    fn word(&mut self, what: &str, written: &str, span: Span, known: &str) {
        if known.split(' ').any(|word| word == written) {
            return;
        }
        let meant = closest(written, &mut known.split(' '));
        let advice = match meant {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => format!("use one of {}", known.replace(' ', ", ")),
        };
        let message = format!("`{written}` is not {what}: {advice}");
        (self.0).push(Diagnostic::refusal(INVALID, span, message).suggesting(written, meant));
    }
}

/// To Istio, an empty string is the same as none.
fn filled(text: &Option<Text>) -> Option<&Text> {
    text.as_ref().filter(|text| !text.is_empty())
}
